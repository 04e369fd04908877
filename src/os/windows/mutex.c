#include "os/os.h"
#include "os/windows/system.h"

_Static_assert(sizeof(SRWLOCK) <= sizeof(os_mutex), "os_mutex is too small");

static SRWLOCK *native(os_mutex *mutex) {
    return (SRWLOCK *)mutex->storage;
}

void lc_os_mutex_init(os_mutex *mutex) {
    InitializeSRWLock(native(mutex));
}

void lc_os_mutex_destroy(os_mutex *mutex) {
    (void)mutex;
}

void lc_os_mutex_lock(os_mutex *mutex) {
    AcquireSRWLockExclusive(native(mutex));
}

void lc_os_mutex_unlock(os_mutex *mutex) {
    ReleaseSRWLockExclusive(native(mutex));
}
