/* Reading and writing at coordinates that tensors give, as NumPy's advanced indexing does. */
#ifndef LICHEN_GRAPH_INDEXING_H
#define LICHEN_GRAPH_INDEXING_H

#include "graph/graph.h"

/* For each position of `shape`, coordinates on a tensor's first `axis_count` axes. They address a
 * block: all of its remaining axes. */
typedef struct Addresses {
    Shape shape;
    int axis_count;
    /* Integers of that shape, which may count from the end; one out of range fails the run.
     * NULL takes the position's own coordinate on that axis. */
    Tensor *indices[MAX_RANK];
} Addresses;

/* The last axis of `indices` holds coordinates in `data`, which follow those of the batch. */
Addresses lc_tuple_addresses(Graph *graph, const Tensor *data, Tensor *indices, int64_t batch_rank);

/* The indices as int64, for formats in which none counts from the end: one that is negative, or not
 * below `size`, fails the run. */
Tensor *lc_checked_indices(Graph *graph, Tensor *indices, int64_t size);

/* The addressed blocks: [addresses' shape..., block...]. */
Tensor *lc_gather_at(Graph *graph, Tensor *input, const Addresses *addresses);

typedef enum ScatterOp {
    SCATTER_REPLACE,
    SCATTER_ADD,
    SCATTER_MULTIPLY,
    SCATTER_MIN,
    SCATTER_MAX
} ScatterOp;

/* A copy of `input` in which the addressed blocks are combined with `updates`, in row-major order.
 * That has the shape which lc_gather_at would give. */
Tensor *lc_scatter_at(Graph *graph, ScatterOp op, Tensor *input, const Addresses *addresses,
                      Tensor *updates);

bool lc_fail_for_index(lichen_error *error, int64_t index, int64_t size);

/* ---- Nodes ---------------------------------------------------------------------------------- */

/* The inputs are the addressed tensor, the int64 indices that are present, and a scatter's updates.
 * The output and the updates are row-major, and so is the addressed tensor unless it is only read,
 * by single elements. */
typedef struct IndexingAttributes {
    int32_t op;
    int32_t address_rank;
    int32_t axis_count;
    uint32_t indexed_axes;
} IndexingAttributes;

extern const Primitive lc_gather_at_primitive;

#endif
