// The least that running N commands can cost: two loops that spawn /bin/echo and wait.
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

int main(int argc, char **argv) {
	char *echo[] = {"/bin/echo", "line", NULL};
	int n = argc > 1 ? atoi(argv[1]) : 0, status = 0;
	pid_t other = fork(), pid;
	for (int i = 0; i < n / 2 && status == 0; i++) {
		if (posix_spawn(&pid, echo[0], NULL, NULL, echo, environ) != 0 || waitpid(pid, &status, 0) < 0)
			return 1;
	}
	if (other > 0 && status == 0)
		waitpid(other, &status, 0);
	return other < 0 || status != 0;
}
