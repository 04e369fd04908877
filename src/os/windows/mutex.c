#include "os/os.h"
#include "os/windows/system.h"

_Static_assert(sizeof(SRWLOCK) <= sizeof(Mutex), "Mutex is too small");

static SRWLOCK *native(Mutex *mutex) {
    return (SRWLOCK *)mutex->storage;
}

void lc_os_mutex_init(Mutex *mutex) {
    InitializeSRWLock(native(mutex));
}

void lc_os_mutex_destroy(Mutex *mutex) {
    (void)mutex;
}

void lc_os_mutex_lock(Mutex *mutex) {
    AcquireSRWLockExclusive(native(mutex));
}

void lc_os_mutex_unlock(Mutex *mutex) {
    ReleaseSRWLockExclusive(native(mutex));
}

static SRWLOCK process_mutex = SRWLOCK_INIT;

void lc_os_process_lock(void) {
    AcquireSRWLockExclusive(&process_mutex);
}

void lc_os_process_unlock(void) {
    ReleaseSRWLockExclusive(&process_mutex);
}
