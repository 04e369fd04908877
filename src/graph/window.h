/* Primitives that slide a window: convolution and pooling.
 *
 * The builders take and give [batch, channels, spatial...]. The nodes work channels-last, and their
 * results are views of that, so a chain of them rearranges nothing. */
#ifndef LICHEN_GRAPH_WINDOW_H
#define LICHEN_GRAPH_WINDOW_H

#include "graph/matmul.h"

enum { MAX_WINDOW_RANK = 5 };

typedef struct WindowAxis {
    int64_t size;
    int64_t stride;
    int64_t dilation;
    int64_t pad_before;
    int64_t pad_after;
} WindowAxis;

typedef struct Window {
    int rank;
    /* Keep a last, partial step, if it starts before the padding at the end. For pooling. */
    bool rounds_up;
    /* A window that is larger than the padded input takes no places, and is no error. */
    bool may_not_fit;
    /* Only multiply and add, so that sums of small integers do not round. For convolution. */
    bool is_exact;
    WindowAxis axes[MAX_WINDOW_RANK];
} Window;

/* `weights` is [output channels, input channels / groups, window sizes...]. */
Tensor *lc_convolve(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                    int64_t groups);

/* Rejects shapes that cannot be convolved. */
void lc_check_convolution(Graph *graph, const Tensor *input, const Tensor *weights,
                          const Window *window, int64_t groups);

/* `sums` may be NULL. Its depth is the channels of one group. */
Tensor *lc_convolve_summing(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                            int64_t groups, const IntegerSums *sums);

/* `weights` is [input channels, output channels / groups, window sizes...]. Each axis gets
 * (input - 1) * stride + (size - 1) * dilation + 1 - pad_before - pad_after elements; a negative
 * pad adds zeros. */
Tensor *lc_convolve_transposed(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                               int64_t groups);

typedef enum PoolOp {
    POOL_MAX, /* Ignores NaN; a window with no other element gives the type's lowest value. */
    POOL_SUM,
    POOL_AVERAGE,
    POOL_AVERAGE_WITH_PADDING /* The padding counts as zeros. */
} PoolOp;

Tensor *lc_pool(Graph *graph, PoolOp op, Tensor *input, const Window *window);

/* Where each of the `maxima` that lc_pool gave first occurs in its window, as an int64 index into
 * the flattened input. `is_column_major` reverses the spatial axes for that. A window of NaNs gives
 * its first element, and one that lies wholly in the padding gives -1. */
Tensor *lc_pool_indices(Graph *graph, Tensor *input, Tensor *maxima, const Window *window,
                        bool is_column_major);

/* Zeros of that shape, with each value at its flat index. One out of range fails the run. */
Tensor *lc_unpool(Graph *graph, Tensor *values, Tensor *indices, const Shape *shape);

/* Adds each window's elements into the places that it covers. `input` is [batch, channels * taps,
 * positions], and the result is [batch, channels, spatial...]. */
Tensor *lc_overlap_add(Graph *graph, Tensor *input, const Window *window, const Shape *spatial);

/* For an importer that does arithmetic on a window's numbers, before a builder checks them. */
void lc_check_window_axes(Graph *graph, const Window *window, int64_t least_pad);

/* How many places the window takes along its axis `i`, on an input of that size. */
int64_t lc_window_positions(Graph *graph, const Window *window, int i, int64_t size);

/* ---- Nodes ---------------------------------------------------------------------------------- */

/* The input is [batch, spatial..., channels] with adjacent channels, and the output is
 * [batch, positions, channels]. A convolution's weights are
 * [window sizes..., input channels / groups, output channels]. */
typedef struct WindowAttributes {
    WindowAxis axes[MAX_WINDOW_RANK];
    int64_t positions[MAX_WINDOW_RANK]; /* The output's size along each axis. */
    int64_t groups;
    int32_t rank;
    int32_t pool_op;
} WindowAttributes;

extern const Primitive lc_convolve_primitive;
extern const Primitive lc_pool_primitive;

/* The taps of an axis, from `first` up to `end`, that fall within `low` up to `high` when the
 * window is at `position`. */
typedef struct TapRange {
    int64_t first;
    int64_t end;
} TapRange;

TapRange lc_window_taps(const WindowAxis *axis, int64_t position, int64_t low, int64_t high);

#endif
