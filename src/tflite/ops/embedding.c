/* Looking up the rows of a table. A quantised table stays as it is: only the rows are converted. */
#include "graph/indexing.h"
#include "graph/lookup.h"
#include "graph/movement.h"
#include "tflite/ops/dynamic_range.h"

/* The scales or the zero points of the rows that were looked up, ready to broadcast to them. */
static Tensor *for_rows(Graph *graph, const StoredTensor *stored, int64_t block, Tensor *ids,
                        const Tensor *rows) {
    Tensor *numbers = lc_stored_tensor(graph, stored);
    lc_require_rank(graph, rows, "the table", numbers->shape.rank, numbers->shape.rank);
    if (tensor_dim(numbers, 0) > 1) {
        numbers = lc_gather(graph, numbers, ids, 0);
    }
    int last = rows->shape.rank - 1;
    return block == 0 ? numbers
                      : lc_repeat_blocks(graph, numbers, last, block, tensor_dim(rows, last));
}

static Quantized quantized_rows(Graph *graph, const LiteTensor *table, Tensor *ids, Tensor *rows) {
    const LiteScales *scales = table->scales;
    if (scales == NULL) {
        return lc_lite_quantized(graph, rows, table);
    }
    Quantized quantized = {rows, for_rows(graph, &scales->scales, scales->block, ids, rows), NULL};
    if (scales->zero_points.type != LICHEN_TYPE_UNKNOWN) {
        quantized.zero = for_rows(graph, &scales->zero_points, scales->block, ids, rows);
    }
    return quantized;
}

static Tensor *lower_embedding_lookup(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *ids = lite_input(op, 0);
    Tensor *table = lite_input(op, 1);
    lc_require_rank(graph, ids, "the list of rows", 1, 1);
    lc_require_rank(graph, table, "the table", 2, MAX_RANK);
    ids = lc_checked_indices(graph, ids, tensor_dim(table, 0));
    Tensor *rows = lc_look_up(graph, table, ids, 0);
    const LiteTensor *declared = lc_lite_declared_input(op, 1);
    const LiteTensor *output = lc_lite_declared_output(op, 0);
    if (rows->type == output->type) {
        return rows;
    }
    Tensor *reals =
        lite_is_quantized(declared)
            ? lc_dequantize(
                  graph, lc_lite_signed_weights(graph, quantized_rows(graph, declared, ids, rows)))
            : lc_lite_to_reals(graph, rows, declared);
    return lc_lite_from_reals(graph, reals, output);
}

static const LiteOperator rows[] = {
    {"EMBEDDING_LOOKUP", {2, 2}, {1, 1}, .lower = lower_embedding_lookup},
};

const LiteFamily lc_lite_embedding = {rows, COUNT_OF(rows), "all, dynamic range"};
