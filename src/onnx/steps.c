/* Steps that operators of several families share. */
#include "graph/movement.h"
#include "onnx/operator.h"

Tensor *lc_extend_rank(Graph *graph, Tensor *tensor, int rank) {
    Shape shape = tensor->shape;
    while (shape.rank < rank) {
        shape.dims[shape.rank++] = 1;
    }
    return lc_reshape(graph, tensor, shape);
}

Tensor *lc_per_channel(Graph *graph, Tensor *values, const Tensor *like) {
    return lc_broadcast(graph, lc_extend_rank(graph, values, like->shape.rank - 1), like->shape);
}

Tensor *lc_positions(Graph *graph, const Shape *shape, int axis) {
    return lc_extend_rank(graph, lc_iota(graph, shape->dims[axis]), shape->rank - axis);
}

Tensor *lc_flatten(Graph *graph, Tensor *tensor, int axis) {
    const Shape *shape = &tensor->shape;
    return lc_reshape(graph, tensor,
                      SHAPE(shape_span(shape, 0, axis), shape_span(shape, axis, shape->rank)));
}

Tensor *lc_clamp(Graph *graph, Tensor *tensor, double low, double high) {
    return lc_with_number(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, tensor, low), high);
}
