/* How one axis of a stage's output is cut into windows of its input.
 *
 * A stage takes each window for a whole image, with its own rule at the edges. A result is right
 * wherever the window holds its halo, or ends where the image does. */
#ifndef LICHEN_TILER_CUTS_H
#define LICHEN_TILER_CUTS_H

#include "tiler/pixels.h"

/* A halo that covers any image. */
#define WHOLE_AXIS ((int64_t)1 << 32)

/* What a stage needs along one axis, in pixels of its input. */
typedef struct Reach {
    int64_t before; /* The halo. */
    int64_t after;
    /* A window's start and size are multiples of `grain`, each of which gives `output_grain`
     * pixels. The image is mirrored up to the next multiple. */
    int64_t grain;
    int64_t output_grain;
    /* What the stage takes at a window's ends without giving anything for it, as a network without
     * padding does. It is no part of the halo or of a window's size, and is mirrored too. */
    int64_t trim_before;
    int64_t trim_after;
    int64_t window;  /* If not 0, the size of every window. */
    int64_t overlap; /* How far windows should overlap, should they have to be blended. */
} Reach;

typedef struct Cutting {
    Reach reach;
    int64_t size; /* Of the input. */
    bool blends;  /* Windows then lie on a fixed grid, and the halo is of no account. */
} Cutting;

typedef struct Cut {
    Extent window;        /* With what is trimmed. It may pass the image's edges. */
    int64_t output_start; /* Where the window's output begins. */
    Extent kept;          /* The part of the output that is taken from it. */
    int64_t number;       /* On the grid of blended windows. */
} Cut;

int64_t lc_cutting_output_size(const Cutting *cutting);

/* Whether each result can be had from one window. */
bool lc_cutting_is_possible(const Cutting *cutting);

/* Goes through the windows that give part of the output. Start `cut` as zeros. */
bool lc_next_cut(const Cutting *cutting, Extent wanted, Cut *cut);

/* The part of the image that all of them read. */
Extent lc_cutting_need(const Cutting *cutting, Extent wanted);

/* The most that a part of that size can take, wherever it lies. */
typedef struct Demand {
    int64_t need;
    int64_t window;
    int64_t kept;
    int64_t window_count;
} Demand;

Demand lc_cutting_demand(const Cutting *cutting, int64_t wanted);

/* For each place that is kept, the window's share of the result. */
void lc_cut_weights(const Cutting *cutting, const Cut *cut, float *weights);

#endif
