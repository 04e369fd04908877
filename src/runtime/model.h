#ifndef LICHEN_RUNTIME_MODEL_H
#define LICHEN_RUNTIME_MODEL_H

#include "device/device.h"
#include "runtime/files.h"
#include "runtime/import.h"
#include "runtime/weights.h"

struct lichen_model {
    Atomic references; /* The caller's, and one for each session. */
    Heap heap;
    Arena arena;
    ModelFiles files;
    struct CustomOperator *operators;
    Program program;
    Description description;
    const Device *device;
    const Device *fallback; /* If not NULL, a session goes on with this one when the first fails. */
    const char *device_note; /* If not NULL, why `device` is the one to fall back on. */
    bool rewrites;
    int64_t seed; /* Or 0. */
    Atomic seeds_drawn;
    WeightCache weights;
};

/* A model with no files, program or device yet. */
lichen_model *lc_model_create(lichen_error *error);
void lc_model_retain(lichen_model *model);
void lc_model_release(lichen_model *model);

/* Where a new session's random numbers start. */
uint64_t lc_model_draw_seed(lichen_model *model);

#endif
