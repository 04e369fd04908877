#include "os/os.h"

#include <pthread.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(Mutex), "Mutex is too small");

static pthread_mutex_t *native(Mutex *mutex) {
    return (pthread_mutex_t *)mutex->storage;
}

void lc_os_mutex_init(Mutex *mutex) {
    pthread_mutex_init(native(mutex), NULL);
}

void lc_os_mutex_destroy(Mutex *mutex) {
    pthread_mutex_destroy(native(mutex));
}

void lc_os_mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(native(mutex));
}

void lc_os_mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(native(mutex));
}

static pthread_mutex_t process_mutex = PTHREAD_MUTEX_INITIALIZER;

void lc_os_process_lock(void) {
    pthread_mutex_lock(&process_mutex);
}

void lc_os_process_unlock(void) {
    pthread_mutex_unlock(&process_mutex);
}
