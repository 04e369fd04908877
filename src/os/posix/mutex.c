#include "os/os.h"

#include <pthread.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(os_mutex), "os_mutex is too small");

static pthread_mutex_t *native(os_mutex *mutex) {
    return (pthread_mutex_t *)mutex->storage;
}

void lc_os_mutex_init(os_mutex *mutex) {
    pthread_mutex_init(native(mutex), NULL);
}

void lc_os_mutex_destroy(os_mutex *mutex) {
    pthread_mutex_destroy(native(mutex));
}

void lc_os_mutex_lock(os_mutex *mutex) {
    pthread_mutex_lock(native(mutex));
}

void lc_os_mutex_unlock(os_mutex *mutex) {
    pthread_mutex_unlock(native(mutex));
}
