/* Non-maximum suppression. The data decides how many boxes it keeps, so it is no primitive: host
 * instructions call it. */
#ifndef LICHEN_GRAPH_SUPPRESSION_H
#define LICHEN_GRAPH_SUPPRESSION_H

#include "base/attempt.h"
#include "os/atomic.h"

typedef struct Box {
    float top, left, bottom, right;
} Box;

/* From y and x of two opposite corners, or with `has_centre` from x, y, width and height. */
Box lc_box_read(const float *numbers, bool has_centre);

/* The intersection over the union; 0 if either box is empty. */
float lc_box_overlap(Box a, Box b);

typedef struct Suppression {
    int64_t box_count;
    bool has_centres;
    int64_t most_kept;
    float most_overlap; /* A box that overlaps a kept one by more is dropped. */
    bool has_score_threshold;
    float score_threshold;   /* A box needs a greater score. */
    const Atomic *cancelled; /* Once it is not 0, no more boxes are kept. */

    /* From lc_suppression_prepare. */
    int64_t *chosen; /* The kept boxes, the best first, and of equals the earliest. */
    uint64_t *heap;
    struct BoxBlock *kept;
} Suppression;

/* Takes the memory for any number of calls of lc_suppress. */
void lc_suppression_prepare(Attempt *attempt, Suppression *suppression);

/* Fills in `chosen`, and returns their number. A box has four numbers, and the scores of two
 * neighbours lie `score_stride` apart. */
int64_t lc_suppress(Suppression *suppression, const float *boxes, const float *scores,
                    int64_t score_stride);

#endif
