/* The timings of the last run's steps. */
#ifndef LICHEN_RUNTIME_PROFILE_H
#define LICHEN_RUNTIME_PROFILE_H

#include "runtime/segment.h"

typedef struct ProfileEntry {
    lichen_step step;
    char detail[128]; /* A copy, since the step's plan may be evicted. */
} ProfileEntry;

typedef struct Profile {
    Heap *heap;
    bool is_enabled;
    ProfileEntry *entries;
    size_t count;
    size_t capacity;
} Profile;

/* The shapes of a node's operands, and what is fused into it. */
const char *lc_profile_describe(Attempt *attempt, Arena *plan, const Node *node);

bool lc_profile_record(Profile *profile, Step *step, uint64_t run, const char *device,
                       uint64_t nanoseconds, lichen_error *error);

void lc_profile_release(Profile *profile);

#endif
