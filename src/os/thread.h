/* What the pool asks of the system. Private to src/os. */
#ifndef LICHEN_OS_THREAD_H
#define LICHEN_OS_THREAD_H

#include <stdbool.h>

#ifndef _WIN32
#include <pthread.h>
#endif

/* Systems give new threads anything from 128 KiB to 8 MiB. */
enum { THREAD_STACK_BYTES = 2 << 20 };

/* It must not move between start and join. */
typedef struct Thread {
    void (*function)(void *argument);
    void *argument;
#ifdef _WIN32
    void *handle;
    void *wake_event;
#else
    pthread_t handle;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    bool is_woken;
#endif
} Thread;

/* The new thread receives none of the signals that are sent to the process. */
bool lc_os_thread_start(Thread *thread, void (*function)(void *argument), void *argument);
void lc_os_thread_join(Thread *thread);

/* A thread calls this on itself. It returns once woken, even if the wake came first. */
void lc_os_thread_sleep(Thread *thread);
void lc_os_thread_wake(Thread *thread);

/* Offers the processor to another thread. */
void lc_os_thread_yield(void);

#endif
