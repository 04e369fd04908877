/* Operators on codes that are packed more densely than any element type. */
#include "graph/packing.h"
#include "graph/gguf_blocks.h"
#include "onnx/operator.h"

#include <string.h>

static Packing packing_of(const Op *op) {
    bool has_bits = lc_node_attribute(op->node, "bits") != NULL;
    bool has_radix = lc_node_attribute(op->node, "radix") != NULL;
    bool has_group_size = lc_node_attribute(op->node, "group_size") != NULL;
    if (has_bits == has_radix || has_radix != has_group_size) {
        lc_reject(op->graph, "expected either \"bits\", or both \"radix\" and \"group_size\"");
    }
    if (has_bits) {
        return lc_packing_of_bits(op->graph, lc_op_integer(op, "bits", 0));
    }
    return (Packing){lc_op_integer(op, "radix", 0), lc_op_integer(op, "group_size", 0)};
}

static Tensor *lower_pack(const Op *op) {
    Graph *graph = op->graph;
    int axis = lc_op_axis(op, -1, op_input(op, 0)->shape.rank);
    Tensor *codes = lc_move_axis(graph, op_input(op, 0), axis, -1);
    lichen_type word_type = lc_op_type(op, "output_type", LICHEN_U8);
    return lc_move_axis(graph, lc_pack_codes(graph, codes, packing_of(op), word_type), -1, axis);
}

static Tensor *lower_unpack(const Op *op) {
    Graph *graph = op->graph;
    int64_t count = lc_read_integer(graph, op_input(op, 1));
    int axis = lc_op_axis(op, -1, op_input(op, 0)->shape.rank);
    Tensor *words = lc_move_axis(graph, op_input(op, 0), axis, -1);
    return lc_move_axis(graph, lc_unpack_codes(graph, words, packing_of(op), count), -1, axis);
}

static const void *find_block_format(const Op *op) {
    const size_t prefix = strlen("gguf:");
    lc_op_require(op, "format");
    lc_op_require(op, "shape");
    lichen_string name = lc_op_attribute(op, "format", ATTRIBUTE_STRING)->string;
    const BlockFormat *format = NULL;
    if (name.size > prefix && memcmp(name.bytes, "gguf:", prefix) == 0) {
        format = lc_gguf_format((lichen_string){name.bytes + prefix, name.size - prefix});
    }
    if (format == NULL) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the format \"%.80s\" is not supported", lc_spell(op->graph->attempt, name));
    }
    return format;
}

static Tensor *lower_dequantize_packed(const Op *op) {
    Graph *graph = op->graph;
    Integers dims = lc_op_integers(op, "shape");
    Shape shape = lc_checked_shape(graph, dims.items, dims.count);
    Tensor *reals = lc_gguf_decode(graph, op_input(op, 0), op->prepared, shape);
    Tensor *y = lc_cast(graph, reals, lc_op_type(op, "output_dtype", LICHEN_F32));
    lc_require_float(graph, y);
    return y;
}

#define PACKING "axis bits group_size radix"
#define PACKED "format output_dtype shape"
#define FORMATS "the GGUF formats except iq1_*, iq2_* and iq3_*, to floats"

static const Operator rows[] = {
    {"DequantizePacked",
     29,
     {1, 1},
     {1, 1},
     PACKED,
     .lower = lower_dequantize_packed,
     .prepare = find_block_format,
     .types = FORMATS},
    {"Pack", 29, {1, 1}, {1, 1}, PACKING " output_type", .lower = lower_pack},
    {"Unpack", 29, {2, 2}, {1, 1}, PACKING, .lower = lower_unpack},
};

const OperatorFamily lc_onnx_packing = {rows, COUNT_OF(rows), .domain = "",
                                        .types = "uint8 codes in uint8 or uint32 words"};
