/* Busy waiting that spares a sibling hyperthread and an oversubscribed machine. Private to src/os.
 */
#ifndef LICHEN_OS_SPIN_H
#define LICHEN_OS_SPIN_H

#include "os/os.h"
#include "os/thread.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

/* A yield can cost a whole time slice, so short waits go without. */
enum { SPINS_PER_CLOCK_READING = 64, YIELD_INTERVAL_NANOSECONDS = 50000 };

/* Start it as zeros. */
typedef struct SpinWait {
    uint64_t spins;
    uint64_t start;
    uint64_t waited;
    uint64_t waited_at_yield;
} SpinWait;

static inline void pause_processor(void) {
#if defined(_M_X64) && defined(_MSC_VER)
    _mm_pause();
#elif defined(_M_ARM64) && defined(_MSC_VER)
    __yield();
#elif defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("isb"); /* Most cores take "yield" as no instruction at all. */
#endif
}

/* Waits a moment, and returns roughly the nanoseconds waited so far. */
static inline uint64_t spin_once(SpinWait *wait) {
    pause_processor();
    wait->spins++;
    if (wait->spins % SPINS_PER_CLOCK_READING != 0) {
        return wait->waited;
    }
    uint64_t now = lc_os_nanoseconds();
    if (wait->spins == SPINS_PER_CLOCK_READING) {
        wait->start = now;
    }
    wait->waited = now - wait->start;
    if (wait->waited - wait->waited_at_yield > YIELD_INTERVAL_NANOSECONDS) {
        wait->waited_at_yield = wait->waited;
        lc_os_thread_yield();
    }
    return wait->waited;
}

#endif
