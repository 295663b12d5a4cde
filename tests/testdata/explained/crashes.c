#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int walk(int n) { return n == 0 ? 0 : 1 + walk(n - 2); }

/* With an argument it overflows its stack. Without, it dies of a signal that the kernel does not log. */
int main(int argc, char **argv) {
    fprintf(stderr, "%d\n", (int)getpid());
    return argc > 1 ? walk(7) : raise(SIGSEGV);
}
