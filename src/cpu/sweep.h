/* Walking a window over its input, in runs of positions whose taps need no more bounds checks. */
#ifndef LICHEN_CPU_SWEEP_H
#define LICHEN_CPU_SWEEP_H

#include "cpu/choice.h"
#include "graph/window.h"

typedef struct Sweep {
    WindowAttributes window;
    int64_t sizes[MAX_WINDOW_RANK];   /* Of the input. */
    int64_t strides[MAX_WINDOW_RANK]; /* Likewise. */
    int64_t batch_stride;
    int listed_rank; /* Taps are counted over this many axes. */
    int64_t tap_count;
    const int64_t *tap_offsets;
    int64_t pixel_step;
    int64_t inner_end; /* Along the last axis, the first position whose window passes the end. */
} Sweep;

/* False if the window has too many taps to list. */
bool lc_sweep_can_list(const Node *node);

void lc_sweep_plan(const Choice *choice, int listed_rank, Sweep *sweep);

typedef struct Run {
    int64_t length;
    int64_t origin; /* Where tap 0 of its first position is, or would be, in the input. */
    int64_t *taps;  /* Those on the input, in rising order. The caller gives room for all. */
    int64_t tap_count;
    TapRange along_last_axis;
    int64_t taps_with_padding;
} Run;

/* Finds the run of at most `limit` positions from `position`. */
void lc_sweep_find_run(const Sweep *sweep, int64_t position, int64_t limit, Run *run);

#endif
