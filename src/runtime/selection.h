/* The part of a program that some outputs need. */
#ifndef LICHEN_RUNTIME_SELECTION_H
#define LICHEN_RUNTIME_SELECTION_H

#include "runtime/program.h"

typedef struct Selection {
    const SlotId *results; /* The caller's outputs, and then the sources of the updates. */
    size_t result_count;
    size_t output_count;
    bool *is_needed;   /* For each instruction; false for a recipe, which is lowered on demand. */
    size_t *reads_end; /* For each slot, one past the last instruction that reads it; or 0. */
} Selection;

Selection lc_select_results(Attempt *attempt, const Program *program, const SlotId *results,
                            size_t result_count, size_t output_count);

static inline bool selection_needs_slot(const Selection *selection, SlotId slot) {
    return slot != NO_SLOT && selection->reads_end[slot] > 0;
}

#endif
