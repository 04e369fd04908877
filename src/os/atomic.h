/* Sequentially consistent atomics, without <stdatomic.h>, which MSVC and old compilers lack. */
#ifndef LICHEN_OS_ATOMIC_H
#define LICHEN_OS_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Atomic {
    volatile int64_t value;
} Atomic;

#if defined(__GNUC__) || defined(__clang__)

static inline int64_t atomic_get(const Atomic *atomic) {
    return __atomic_load_n(&atomic->value, __ATOMIC_SEQ_CST);
}

static inline void atomic_set(Atomic *atomic, int64_t value) {
    __atomic_store_n(&atomic->value, value, __ATOMIC_SEQ_CST);
}

/* Returns the value from before the addition. */
static inline int64_t atomic_add(Atomic *atomic, int64_t amount) {
    return __atomic_fetch_add(&atomic->value, amount, __ATOMIC_SEQ_CST);
}

static inline bool atomic_replace(Atomic *atomic, int64_t expected, int64_t value) {
    return __atomic_compare_exchange_n(&atomic->value, &expected, value, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

#else

#include <intrin.h>

static inline int64_t atomic_get(const Atomic *atomic) {
    return _InterlockedOr64((volatile int64_t *)&atomic->value, 0);
}

static inline void atomic_set(Atomic *atomic, int64_t value) {
    _InterlockedExchange64(&atomic->value, value);
}

static inline int64_t atomic_add(Atomic *atomic, int64_t amount) {
    return _InterlockedExchangeAdd64(&atomic->value, amount);
}

static inline bool atomic_replace(Atomic *atomic, int64_t expected, int64_t value) {
    return _InterlockedCompareExchange64(&atomic->value, value, expected) == expected;
}

#endif

#endif
