#include "onnx/ops/heads.h"

#include "graph/movement.h"

Tensor *lc_op_heads(const Op *op, Tensor *tensor, const char *attribute) {
    lc_require_rank(op->graph, tensor, "an operand", 3, 4);
    if (tensor->shape.rank == 4) {
        return tensor;
    }
    return lc_split_heads(op->graph, tensor, lc_op_size(op, attribute));
}

double lc_op_contrib_scale(const Op *op, const Tensor *queries) {
    double scale = lc_op_real(op, "scale", 0);
    return scale != 0 ? scale : lc_attention_scale(queries);
}

void lc_prepend_past(Graph *graph, Attention *attention, Tensor *keys, Tensor *values) {
    if (keys == NULL && values == NULL) {
        return;
    }
    if (keys == NULL || values == NULL) {
        lc_reject(graph, "only one of the past keys and the past values is given; expected both");
    }
    lc_require_rank(graph, keys, "the past key", 4, 4);
    attention->first_position = lc_integers(graph, &keys->shape.dims[2], 1);
    attention->keys = lc_concat(graph, (Tensor *[]){keys, attention->keys}, 2, 2);
    attention->values = lc_concat(graph, (Tensor *[]){values, attention->values}, 2, 2);
}

void lc_op_check_rotation(const Op *op, const Tensor *heads, const Rotation *rotation) {
    lc_require_rank(op->graph, rotation->cosines, "the table of cosines", 2, 3);
    int64_t rotated = lc_op_integer(op, "rotary_embedding_dim", 0);
    rotated = rotated == 0 ? tensor_dim(heads, -1) : rotated;
    if (2 * tensor_dim(rotation->cosines, -1) != rotated) {
        lc_reject(op->graph,
                  "the table of cosines has shape %s; expected a column for each two of %" PRId64
                  " features",
                  lc_shape_text(&rotation->cosines->shape).text, rotated);
    }
}

Tensor *lc_rotate_heads(Graph *graph, Tensor *heads, const Rotation *rotation) {
    Tensor *cosines = rotation->cosines;
    Tensor *sines = rotation->sines;
    if (!lc_shape_equal(&cosines->shape, &sines->shape)) {
        lc_reject(graph, "the cosines have shape %s, and the sines %s; expected the same",
                  lc_shape_text(&cosines->shape).text, lc_shape_text(&sines->shape).text);
    }
    if (rotation->positions != NULL) {
        lc_require_rank(graph, cosines, "the table of cosines", 2, 2);
        cosines = lc_gather(graph, cosines, rotation->positions, 0);
        sines = lc_gather(graph, sines, rotation->positions, 0);
    }
    return lc_rotate_pairs(graph, heads, cosines, sines, rotation->is_interleaved);
}
