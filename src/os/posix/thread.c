#define _GNU_SOURCE
#include "os/thread.h"

#include "os/os.h"

#include <sched.h>
#include <signal.h>

#if defined(__linux__)
#include <sys/prctl.h>
#elif defined(__APPLE__)
#include <dlfcn.h>
#endif

static void *enter_thread(void *argument) {
#if defined(__linux__)
    prctl(PR_SET_NAME, "lichen");
#elif defined(__APPLE__)
    pthread_setname_np("lichen");
#endif
    Thread *thread = argument;
    thread->function(thread->argument);
    return NULL;
}

/* A thread inherits its creator's mask. Faults stay unblocked, or else they would kill the process
 * without reaching the host's crash reporter. */
static bool create_without_signals(Thread *thread, const pthread_attr_t *attributes) {
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        sigdelset(&blocked, faults[i]);
    }
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int status = pthread_create(&thread->handle, attributes, enter_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0;
}

bool lc_os_thread_start(Thread *thread, void (*function)(void *argument), void *argument) {
    *thread = (Thread){.function = function,
                       .argument = argument,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .condition = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    bool started = create_without_signals(thread, &attributes);
    pthread_attr_destroy(&attributes);
    return started;
}

void lc_os_thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
    pthread_cond_destroy(&thread->condition);
    pthread_mutex_destroy(&thread->mutex);
}

void lc_os_thread_sleep(Thread *thread) {
    pthread_mutex_lock(&thread->mutex);
    while (!thread->is_woken) {
        pthread_cond_wait(&thread->condition, &thread->mutex);
    }
    thread->is_woken = false;
    pthread_mutex_unlock(&thread->mutex);
}

void lc_os_thread_wake(Thread *thread) {
    pthread_mutex_lock(&thread->mutex);
    thread->is_woken = true;
    pthread_mutex_unlock(&thread->mutex);
    pthread_cond_signal(&thread->condition);
}

void lc_os_thread_yield(void) {
    sched_yield();
}

bool lc_os_call_in_forked_children(void (*handler)(void)) {
#ifdef __APPLE__
    /* glibc and bionic drop a library's handlers when it is unloaded, and musl unloads nothing.
     * macOS would call into unmapped code, so there the library stays loaded. */
    Dl_info library;
    if (dladdr((const void *)handler, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
#endif
    return pthread_atfork(NULL, NULL, handler) == 0;
}
