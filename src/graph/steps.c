#include "graph/steps.h"

#include "graph/map.h"
#include "graph/movement.h"
#include "graph/views.h"

Axes lc_checked_axes(Graph *graph, Integers axes, int rank) {
    Axes checked = {0};
    for (int64_t i = 0; i < axes.count; i++) {
        int axis = lc_checked_axis(graph, axes.items[i], rank);
        if (checked.set >> axis & 1) {
            lc_reject(graph, "axis %d is given twice", axis);
        }
        checked.items[checked.count++] = axis;
        checked.set |= 1U << axis;
    }
    return checked;
}

AxisSet lc_axis_set(Graph *graph, Integers axes, int rank) {
    AxisSet set = 0;
    for (int64_t i = 0; i < axes.count; i++) {
        set |= 1U << lc_checked_axis(graph, axes.items[i], rank);
    }
    return set;
}

Tensor *lc_squeeze_axes(Graph *graph, Tensor *tensor, AxisSet axes) {
    for (int axis = tensor->shape.rank - 1; axis >= 0; axis--) {
        if ((axes >> axis & 1) != 0) {
            tensor = lc_squeeze(graph, tensor, axis);
        }
    }
    return tensor;
}

Tensor *lc_squeeze_listed(Graph *graph, Tensor *tensor, Integers axes) {
    AxisSet removed = lc_axis_set(graph, axes, tensor->shape.rank);
    for (int axis = 0; axis < tensor->shape.rank && axes.count == 0; axis++) {
        removed |= tensor_dim(tensor, axis) == 1 ? 1U << axis : 0;
    }
    return lc_squeeze_axes(graph, tensor, removed);
}

Axes lc_axis_range(int first, int end) {
    Axes axes = {0};
    for (int axis = first; axis < end; axis++) {
        axes.items[axes.count++] = axis;
        axes.set |= 1U << axis;
    }
    return axes;
}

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
