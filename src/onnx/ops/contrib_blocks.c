/* ONNX Runtime's operators on weights that are quantised in blocks, to a few bits each. */
#include "graph/lookup.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/packing.h"
#include "onnx/ops/quantized.h"

/* Zero points of that shape: packed along its last axis if they are uint8, and by default the
 * middle code. */
static Tensor *unpacked_zeros(const Op *op, Tensor *zeros, Packing packing, Shape shape) {
    Graph *graph = op->graph;
    if (zeros == NULL) {
        return lc_broadcast(graph, lc_scalar(graph, LICHEN_F32, (double)packing.radix / 2), shape);
    }
    if (zeros->type != LICHEN_U8) {
        return lc_reshape(graph, zeros, shape);
    }
    Shape packed = shape;
    int64_t rows = shape_span(&shape, 0, shape.rank - 1);
    packed.dims[shape.rank - 1] = tensor_count(zeros) / max_i64(rows, 1);
    return lc_unpack_codes(graph, lc_reshape(graph, zeros, packed), packing,
                           shape.dims[shape.rank - 1]);
}

/* MatMulNBits' weights, as float32 [columns, depth]. */
static Tensor *n_bit_weights(const Op *op, int64_t columns, int64_t depth) {
    Graph *graph = op->graph;
    int64_t bits = lc_op_integer(op, "bits", 4);
    Packing packing = lc_packing_of_bits(graph, bits);
    int64_t block = lc_op_size(op, "block_size");
    int64_t blocks = divide_up(depth, block);
    Shape packed = SHAPE(columns, blocks, divide_up(block * bits, 8));
    Tensor *codes =
        lc_unpack_codes(graph, lc_reshape(graph, op_input(op, 1), packed), packing, block);
    Tensor *scales = lc_reshape(graph, op_input(op, 2), SHAPE(columns, blocks));
    Tensor *zeros = unpacked_zeros(op, op_optional(op, 3), packing, scales->shape);
    Shape padded = SHAPE(columns, blocks * block);
    Tensor *block_of_row = op_optional(op, 4);
    if (block_of_row != NULL) {
        lc_require_rank(graph, block_of_row, "g_idx", 1, 1);
        block_of_row = lc_slice(graph, block_of_row, 0, 0, depth, 1);
        codes = lc_slice(graph, lc_reshape(graph, codes, padded), 1, 0, depth, 1);
        return lc_dequantize(graph, (Quantized){codes, lc_gather(graph, scales, block_of_row, 1),
                                                lc_gather(graph, zeros, block_of_row, 1)});
    }
    Quantized weights = {codes, lc_unsqueeze(graph, scales, 2), lc_unsqueeze(graph, zeros, 2)};
    return lc_slice(graph, lc_reshape(graph, lc_dequantize(graph, weights), padded), 1, 0, depth,
                    1);
}

/* It always computes in float32: "accuracy_level" only allows less. */
static Tensor *lower_matmul_n_bits(const Op *op) {
    Graph *graph = op->graph;
    if (lc_op_integer(op, "weight_prepacked", 0) != 0) {
        lc_op_refuse(op, "a weight that is prepacked for CUDA");
    }
    int64_t columns = lc_op_size(op, "N");
    int64_t depth = lc_op_size(op, "K");
    bool is_omitted = tensor_count(op_input(op, 1)) == 0;
    Tensor *a = lc_widen(graph, op_input(op, 0));
    Tensor *zero = lc_scalar(graph, LICHEN_F32, 0);
    Tensor *weights = is_omitted ? lc_broadcast(graph, zero, SHAPE(columns, depth))
                                 : n_bit_weights(op, columns, depth);
    Tensor *y = lc_matmul(graph, a, lc_move_axis(graph, weights, 0, 1));
    return lc_op_add_bias(op, is_omitted ? lc_broadcast(graph, zero, y->shape) : y, 5,
                          op_input(op, 0));
}

/* The reals of a table, or of some of its rows. `parts` are the data, scales and zero points. */
static Tensor *dequantize_blocks(const Op *op, Tensor *const *parts, int axis) {
    Graph *graph = op->graph;
    Quantized table = {parts[0], parts[1], parts[2]};
    lc_require_rank(graph, table.scale, "the scale", parts[0]->shape.rank, parts[0]->shape.rank);
    if (table.codes->type == LICHEN_U8) {
        int64_t bits = lc_op_integer(op, "bits", 4);
        Packing packing = lc_packing_of_bits(graph, bits);
        int64_t count = tensor_dim(table.codes, -1) * 8 / bits;
        table.codes = lc_unpack_codes(graph, table.codes, packing, count);
        table.zero = unpacked_zeros(op, table.zero, packing, table.scale->shape);
    }
    const Shape *shape = &table.codes->shape;
    int64_t block = lc_op_integer(op, "block_size", 128);
    if (block < 0) {
        lc_reject(graph, "the attribute \"block_size\" is negative");
    }
    block = block == 0 ? max_i64(shape->dims[axis], 1) : block;
    /* Scales may broadcast along the other axes. */
    Shape blocks = *shape;
    blocks.dims[axis] = tensor_dim(table.scale, axis);
    Tensor *scale = lc_broadcast(graph, table.scale, blocks);
    table.scale = lc_for_each_in_block(graph, scale, shape, axis, block);
    if (table.zero != NULL) {
        table.zero = lc_for_each_in_block(graph, table.zero, shape, axis, block);
    }
    return lc_dequantize(graph, table);
}

static Tensor *lower_gather_blocks(const Op *op) {
    Graph *graph = op->graph;
    Tensor *parts[] = {op_input(op, 0), op_input(op, 2), op_optional(op, 3)};
    Tensor *indices = op_input(op, 1);
    int rank = parts[0]->shape.rank;
    int axis = lc_checked_axis(graph, lc_op_integer(op, "gather_axis", 0), rank);
    int block_axis = lc_checked_axis(graph, lc_op_integer(op, "quantize_axis", 1), rank);
    lc_require_float(graph, parts[1]);
    lichen_type type = parts[1]->type;
    if (axis == block_axis || (parts[0]->type == LICHEN_U8 && axis == rank - 1)) {
        Tensor *table = dequantize_blocks(op, parts, block_axis);
        return lc_narrow(graph, lc_look_up(graph, table, indices, axis), type);
    }
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i] != NULL; i++) {
        lc_require_rank(graph, parts[i], "a scale or zero point", rank, rank);
        Shape whole = parts[i]->shape;
        whole.dims[axis] = tensor_dim(op_input(op, 0), axis);
        parts[i] = lc_gather(graph, lc_broadcast(graph, parts[i], whole), indices, axis);
    }
    block_axis += block_axis > axis ? indices->shape.rank - 1 : 0;
    return lc_narrow(graph, dequantize_blocks(op, parts, block_axis), type);
}

#define N_BITS "K N accuracy_level bits block_size weight_prepacked"
#define GATHER "bits block_size gather_axis quantize_axis"

static const Operator rows[] = {
    {"GatherBlockQuantized", 1, {3, 4}, {1, 1}, GATHER, .lower = lower_gather_blocks},
    {"MatMulNBits", 1, {3, 6}, {1, 1}, N_BITS, .lower = lower_matmul_n_bits},
};

const OperatorFamily lc_onnx_contrib_blocks = {rows, COUNT_OF(rows), .domain = "com.microsoft",
                                               .types = "floats, with weights of 2, 4 or 8 bits"};
