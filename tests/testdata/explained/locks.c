#include <pthread.h>

pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t both;

void *refund(void *unused) {
    pthread_mutex_lock(&journal);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&accounts);
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_barrier_init(&both, 0, 2);
    pthread_create(&other, 0, refund, 0);
    pthread_mutex_lock(&accounts);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&journal);
}
