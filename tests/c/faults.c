#include "faults.h"

#include "base/heap.h"
#include "harness.h"

#include <string.h>

/* The calls of one kind that fail, counted from 1. */
typedef struct Doom {
    Fault kind;
    int64_t first;
    int64_t last;
} Doom;

static Doom doom;
static Atomic calls;

bool is_doomed(Fault kind) {
    if (kind != doom.kind) {
        return false;
    }
    int64_t call = atomic_add(&calls, 1) + 1;
    return call >= doom.first && call <= doom.last;
}

static bool allow_allocation(size_t size) {
    (void)size;
    return !is_doomed(FAULT_ALLOCATION);
}

static void impose(Doom next) {
    doom = next;
    atomic_set(&calls, 0);
    lc_heap_gate = allow_allocation;
}

void watch_allocations(void) {
    impose((Doom){FAULT_ALLOCATION, 0, 0});
}

int64_t allocations_seen(void) {
    return atomic_get(&calls);
}

void refuse_allocations(void) {
    impose((Doom){FAULT_ALLOCATION, 1, INT64_MAX});
}

/* The library does without a thread, and repeats a call that was interrupted. */
static bool is_explained(const lichen_error *error) {
    switch (doom.kind) {
    case FAULT_THREAD:
    case FAULT_INTERRUPTION:
        return false;
    case FAULT_FILE:
        return error->code == LICHEN_ERROR_FILE && strstr(error->message, "Input/output") != NULL;
    default:
        return error->code == LICHEN_ERROR_MEMORY && strstr(error->message, "memory") != NULL;
    }
}

void recover_from(const lichen_error *error) {
    bool has_struck = doom.last > 0 && atomic_get(&calls) >= doom.first;
    CHECKF(has_struck && is_explained(error), "error %d: %s", error->code, error->message);
    doom.last = 0;
}

static bool survives(Doom next, void (*trial)(void)) {
    uint64_t failures = failure_count();
    impose(next);
    open_ledger();
    trial();
    close_ledger();
    return CHECKF(failure_count() == failures, "that was with call %lld failing %s",
                  (long long)next.first, next.last == next.first ? "once" : "from then on");
}

int64_t sweep_faults(Fault kind, void (*trial)(void)) {
    /* This also lets the process set up what it keeps for good, which is no leak. */
    impose((Doom){kind, 0, 0});
    trial();
    bool can_last = kind != FAULT_INTERRUPTION && kind != FAULT_ARENA;
    int64_t call = 1;
    while (survives((Doom){kind, call, call}, trial) && atomic_get(&calls) >= call &&
           (!can_last || survives((Doom){kind, call, INT64_MAX}, trial))) {
        call++;
    }
    watch_allocations();
    return call - 1;
}
