/* The graph's values: tensors, which are strided views of buffers. */
#ifndef LICHEN_GRAPH_TENSOR_H
#define LICHEN_GRAPH_TENSOR_H

#include "base/shape.h"
#include "base/types.h"

/* What can change a tensor's elements. Each level includes those before it. */
typedef enum Dependence {
    DEPENDS_ON_WEIGHTS, /* The same for the model's life, so worth keeping in it. */
    DEPENDS_ON_SHAPES,  /* The same for one plan's life. */
    DEPENDS_ON_DATA
} Dependence;

/* Storage that is written once, by one node or from outside the graph; but see in_place.c. */
typedef struct Buffer {
    int64_t bytes;
    struct Node *producer;
    const void *data;      /* The content, where planning knows it. */
    Dependence dependence; /* A view of the buffer may depend on more. */
    uint64_t recipe;       /* Names the content of a buffer that depends only on weights. */
    bool is_lasting;       /* `data` lasts as long as the model, and not just the graph. */
    bool is_mapped;        /* `data` is in a file that lichen mapped. */
    bool is_widened;       /* It is larger than the weights that it comes from. */
    bool is_spread;        /* It repeats weights, perhaps as often as an input's shape says. */
    size_t serial;         /* How many nodes came before its producer. */
    int readers;           /* Kept up to date from lc_graph_prune on. */

    /* Other forms of the content, which a later operator may rather read. Pruning then drops the
     * form that nothing does. A twin is laid out as the buffer itself. */
    struct Buffer *wide;                   /* The float32 twin, before lc_narrow rounded it. */
    struct Buffer *reals;                  /* The float32 twin of integers; see lc_with_reals. */
    struct Buffer *words;                  /* The int16 twin of floats that are integers. */
    const struct Centred *centred;         /* Of codes that lc_quantize made. */
    const struct Dequantized *dequantized; /* Of reals that lc_dequantize made. */
    const struct Margins *margins;         /* Of what lc_pad made by adding zeros. */

    /* For the planner. */
    int base;        /* If not 0, the buffer is a value outside the arena. */
    size_t last_use; /* Counts nodes from 1; 0 if no step reads it. */
    int64_t arena_offset;
    bool is_placed;
    struct Residence *residence; /* Only while a device places its steps. */
    struct Use *uses;            /* Only while concatenations are put in place. */
} Buffer;

/* Constant once made, apart from the memo. */
typedef struct Tensor {
    lichen_type type;
    Dependence dependence;
    Shape shape;
    int64_t strides[MAX_RANK]; /* In elements; 0 where it is broadcast, and may be negative. */
    int64_t offset;            /* In elements. */
    Buffer *buffer;
    struct Tensor *arranged; /* A memo of its last copy into another order. */
} Tensor;

static inline int64_t tensor_count(const Tensor *tensor) {
    return shape_count(&tensor->shape);
}

/* The size of an axis; -1 is the last. */
static inline int64_t tensor_dim(const Tensor *tensor, int axis) {
    return tensor->shape.dims[axis < 0 ? tensor->shape.rank + axis : axis];
}

static inline int64_t tensor_stride(const Tensor *tensor, int axis) {
    return tensor->strides[axis < 0 ? tensor->shape.rank + axis : axis];
}

/* How many elements from its first the one at `index` lies. */
static inline int64_t tensor_locate(const Tensor *tensor, const int64_t *index) {
    int64_t position = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        position += index[axis] * tensor->strides[axis];
    }
    return position;
}

/* The axes from the outermost in memory to the innermost. */
typedef struct AxisOrder {
    int axes[MAX_RANK];
} AxisOrder;

AxisOrder lc_row_major_order(void);
AxisOrder lc_tensor_order(const Tensor *tensor);

/* Which axis a valid one becomes, once its tensor is permuted to that order. */
static inline int axis_place(const AxisOrder *order, int axis) {
    int place = 0;
    while (order->axes[place] != axis) {
        place++;
    }
    return place;
}

/* Whether the elements lie in that order without gaps. */
bool lc_tensor_is_dense_in(const Tensor *tensor, const AxisOrder *order);
bool lc_tensor_is_row_major(const Tensor *tensor);

/* Whether the tensor holds each element of its buffer exactly once. */
bool lc_tensor_covers_buffer(const Tensor *tensor);

/* Whether two tensors are the same elements in the same arrangement. */
bool lc_tensor_same(const Tensor *a, const Tensor *b);

/* `from` and `to` each cover the same buffer, and `companion` has the shape of `from`. Gives the
 * view of `companion` with the shape of `to` in which its elements still meet the same elements of
 * that buffer, or returns false if no strides can say that. This lets fusion see through views. */
bool lc_tensor_follow(const Tensor *companion, const Tensor *from, const Tensor *to, Tensor *view);

enum { MAX_WALKED = 10 };

/* Loops over tensors of one shape, in the memory order of the first: axes of size 1 are dropped and
 * neighbours merged where every tensor allows it. */
typedef struct Loops {
    Shape shape;
    int64_t strides[MAX_WALKED][MAX_RANK];
} Loops;

/* Leading axes of size 1 make up any shortfall from `least_rank`. */
void lc_loops_over(Loops *loops, const Tensor *const *tensors, int count, int least_rank);

/* Exchanges two loops, for the first `count` tensors. */
void lc_loops_swap(Loops *loops, int count, int a, int b);

/* How many elements from its first each tensor's part begins, for the loops at `index`. */
static inline int64_t loops_locate(const Loops *loops, int tensor, const int64_t *index, int rank) {
    int64_t position = 0;
    for (int axis = 0; axis < rank; axis++) {
        position += index[axis] * loops->strides[tensor][axis];
    }
    return position;
}

/* Copies elements of `size` bytes from the loops' second tensor to their first. The loops have a
 * rank of at least 2. */
void lc_loops_copy(const Loops *loops, int64_t size, void *target, const void *source);

#endif
