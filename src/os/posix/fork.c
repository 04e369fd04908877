/* Each side counts itself before it looks for the other, so they never both go ahead. Unlike a
 * lock, the counts can simply be cleared in the child. */
#define _GNU_SOURCE
#include "os/fork.h"

#include "os/atomic.h"
#include "os/os.h"

#include <pthread.h>
#include <time.h>

static Atomic holders;
static Atomic forks;

static void wait_for_zero(const Atomic *count) {
    const struct timespec pause = {.tv_nsec = 100000};
    while (atomic_get(count) != 0) {
        nanosleep(&pause, NULL);
    }
}

static void before_fork(void) {
    atomic_add(&forks, 1);
    wait_for_zero(&holders);
}

static void in_parent(void) {
    atomic_add(&forks, -1);
}

static void in_child(void) {
    atomic_set(&forks, 0);
    atomic_set(&holders, 0);
}

static void watch_forks(void) {
    if (lc_os_call_in_forked_children(in_child)) {
        pthread_atfork(before_fork, in_parent, NULL);
    }
}

void lc_os_hold_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    atomic_add(&holders, 1);
    while (atomic_get(&forks) != 0) {
        atomic_add(&holders, -1);
        wait_for_zero(&forks);
        atomic_add(&holders, 1);
    }
}

void lc_os_allow_forks(void) {
    atomic_add(&holders, -1);
}
