/* Richardson and Lucy's deconvolution, as one node however many iterations it has. Each of them is
 *
 *     ratios   = observed / blur(estimate)
 *     estimate = damp(estimate) * gather(ratios) / weights
 *
 * where `blur` convolves with the point spread function and `gather` correlates with it. Pixels
 * should be of the order of 1, since the constants below are absolute. */
#ifndef LICHEN_GRAPH_DECONVOLUTION_H
#define LICHEN_GRAPH_DECONVOLUTION_H

#include "graph/movement.h"
#include "graph/spectrum.h"

/* A fainter blur is lost in the transforms' rounding, so its ratio is 0. */
#define FAINTEST_BLUR 1e-6F
/* An estimate below the first becomes 0, before it slows the arithmetic. The second keeps sums of
 * squares finite. */
#define LOWEST_ESTIMATE 1e-20F
#define HIGHEST_ESTIMATE 1e15F
/* What a weight lacks of this is made up by ratios of 1, so that rounding is not magnified. */
#define LEAST_WEIGHT 0.01F
/* A gradient's length is softened by this many times the step that total variation takes, or else
 * flat regions would oscillate. */
#define SOFTENING 8.0F

typedef struct Deconvolution {
    int64_t iterations;          /* At least 1. */
    int64_t centre[VOLUME_AXES]; /* The tap that `blur` puts on a pixel. `gather` takes taps / 2. */
    int64_t first[VOLUME_AXES];  /* The part that is wanted. */
    int64_t count[VOLUME_AXES];
    PadMode edges[VOLUME_AXES]; /* Zeros, PAD_REFLECT or PAD_WRAP. */
    float variation;            /* How strongly `damp` lowers the total variation; at most 0.1. */
    float base_weight;          /* With marks, the weights are this plus gather(marks). */
    /* Optional. Called now and then between iterations, on the thread that began the run. */
    void (*report)(const void *listener, double fraction);
    const void *listener;
} Deconvolution;

/* `observed` and `marks` are float32 [bands, depth, height, width], and `start` is that or one
 * number. `psf` is [depth, height, width]. Only marks are ever negative; without them, the weights
 * are 1. Returns the wanted part of each band. */
Tensor *lc_deconvolve(Graph *graph, Tensor *observed, Tensor *start, Tensor *marks, Tensor *psf,
                      const Deconvolution *settings);

/* How far one iteration looks along an axis with so many taps. */
int64_t lc_iteration_reach(int64_t taps, bool damps);

/* Which place of an axis another stands for; or -1 where there are zeros. */
int64_t lc_place_within(PadMode edges, int64_t place, int64_t size);

/* ---- The node ------------------------------------------------------------------------------- */

/* All are row-major. The outputs after the first are room to work in, and those that are not needed
 * have one element. The last two are left for a device to size. */
typedef enum DeconvolutionOperand {
    OBSERVED,
    START,
    MARKS,
    PSF,
    ROOTS,
    ESTIMATE,
    RATIOS,
    DAMPED,
    WEIGHTS,
    SPECTRUM,
    BLOCKS,
    DECONVOLUTION_OPERANDS
} DeconvolutionOperand;

typedef struct DeconvolutionAttributes {
    Deconvolution settings;
    Blocking blocking;
    int64_t sizes[VOLUME_AXES];
    int64_t bands;
    bool is_weighted;
    bool starts_flat;
} DeconvolutionAttributes;

extern const Primitive lc_deconvolution_primitive;

/* Takes the node's attributes, and how many iterations are done. */
void lc_deconvolution_report(const void *attributes, int64_t done);

void lc_deconvolution_reserve(Graph *graph, Node *node, DeconvolutionOperand room, int64_t floats);

#endif
