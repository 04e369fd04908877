#include "graph/views.h"

#include "base/integers.h"
#include "graph/map.h"

Tensor *lc_permute(Graph *graph, Tensor *tensor, const AxisOrder *order) {
    Tensor *view = lc_new_view(graph, tensor);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        view->shape.dims[axis] = tensor->shape.dims[order->axes[axis]];
        view->strides[axis] = tensor->strides[order->axes[axis]];
    }
    return view;
}

Tensor *lc_unpermute(Graph *graph, Tensor *tensor, const AxisOrder *order) {
    AxisOrder inverse = lc_row_major_order();
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        inverse.axes[order->axes[axis]] = axis;
    }
    return lc_permute(graph, tensor, &inverse);
}

Tensor *lc_transpose(Graph *graph, Tensor *tensor, const int64_t *permutation, int64_t count) {
    if (count != tensor->shape.rank) {
        lc_reject(graph, "the permutation has %" PRId64 " axes; expected %d, for shape %s", count,
                  tensor->shape.rank, lc_shape_text(&tensor->shape).text);
    }
    AxisOrder order = lc_row_major_order();
    bool is_used[MAX_RANK] = {false};
    for (int i = 0; i < count; i++) {
        int axis = lc_checked_axis(graph, permutation[i], tensor->shape.rank);
        if (is_used[axis]) {
            lc_reject(graph, "the permutation has axis %d twice", axis);
        }
        is_used[axis] = true;
        order.axes[i] = axis;
    }
    return lc_permute(graph, tensor, &order);
}

Tensor *lc_move_axis(Graph *graph, Tensor *tensor, int from, int to) {
    from = lc_checked_axis(graph, from, tensor->shape.rank);
    to = lc_checked_axis(graph, to, tensor->shape.rank);
    AxisOrder order = lc_row_major_order();
    int direction = from < to ? 1 : -1;
    for (int axis = from; axis != to; axis += direction) {
        order.axes[axis] = axis + direction;
    }
    order.axes[to] = from;
    return lc_permute(graph, tensor, &order);
}

static bool slice_fits(int64_t size, int64_t start, int64_t count, int64_t step) {
    if (count <= 0) {
        return count == 0;
    }
    if (start < 0 || start >= size || count > size) {
        return false;
    }
    return count == 1 || (step <= (size - 1 - start) / (count - 1) && step >= -start / (count - 1));
}

Tensor *lc_slice(Graph *graph, Tensor *tensor, int axis, int64_t start, int64_t count,
                 int64_t step) {
    axis = lc_checked_axis(graph, axis, tensor->shape.rank);
    if (!slice_fits(tensor->shape.dims[axis], start, count, step)) {
        lc_reject(graph, "%" PRId64 " elements from %" PRId64 " do not fit axis %d of shape %s",
                  count, start, axis, lc_shape_text(&tensor->shape).text);
    }
    Tensor *view = lc_new_view(graph, tensor);
    view->shape.dims[axis] = count;
    if (tensor_count(view) > 0) {
        view->offset += start * tensor->strides[axis];
        view->strides[axis] *= count > 1 ? step : 1;
    }
    return view;
}

Tensor *lc_frames(Graph *graph, Tensor *tensor, int axis, int64_t length, int64_t step) {
    int64_t count = (tensor_dim(tensor, axis) - length) / step + 1;
    Tensor *view = lc_unsqueeze(graph, lc_slice(graph, tensor, axis, 0, count, step), axis + 1);
    view->shape.dims[axis + 1] = length;
    view->shape = lc_checked_shape(graph, view->shape.dims, view->shape.rank);
    view->strides[axis + 1] = tensor->strides[axis];
    return view;
}

Shape lc_broadcast_shapes(Graph *graph, const Shape *a, const Shape *b) {
    const Shape *shorter = a->rank < b->rank ? a : b;
    Shape shape = a->rank < b->rank ? *b : *a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *size = &shape.dims[shape.rank - shorter->rank + axis];
        if (*size == 1) {
            *size = shorter->dims[axis];
        } else if (shorter->dims[axis] != 1 && shorter->dims[axis] != *size) {
            lc_reject(graph, "the shapes %s and %s do not broadcast", lc_shape_text(a).text,
                      lc_shape_text(b).text);
        }
    }
    return shape;
}

Tensor *lc_broadcast(Graph *graph, Tensor *tensor, Shape shape) {
    Tensor *view = lc_new_view(graph, tensor);
    view->shape = lc_checked_shape(graph, shape.dims, shape.rank);
    int added = shape.rank - tensor->shape.rank;
    bool fits = added >= 0;
    for (int axis = 0; axis < shape.rank && fits; axis++) {
        int64_t size = axis < added ? 1 : tensor->shape.dims[axis - added];
        fits = size == 1 || size == shape.dims[axis];
        view->strides[axis] = size == 1 ? 0 : tensor->strides[axis - added];
    }
    if (!fits) {
        lc_reject(graph, "the shape %s does not broadcast to %s",
                  lc_shape_text(&tensor->shape).text, lc_shape_text(&shape).text);
    }
    return view;
}

Tensor *lc_unsqueeze(Graph *graph, Tensor *tensor, int axis) {
    int rank = tensor->shape.rank + 1;
    axis = lc_checked_axis(graph, axis, rank);
    int64_t dims[MAX_RANK + 1];
    for (int i = 0; i < rank; i++) {
        dims[i] = i == axis ? 1 : tensor->shape.dims[i - (i > axis)];
    }
    return lc_reshape(graph, tensor, lc_checked_shape(graph, dims, rank));
}

Tensor *lc_squeeze(Graph *graph, Tensor *tensor, int axis) {
    axis = lc_checked_axis(graph, axis, tensor->shape.rank);
    if (tensor->shape.dims[axis] != 1) {
        lc_reject(graph, "cannot remove axis %d of shape %s; expected size 1", axis,
                  lc_shape_text(&tensor->shape).text);
    }
    Shape shape = tensor->shape;
    shape.rank--;
    for (int i = axis; i < shape.rank; i++) {
        shape.dims[i] = shape.dims[i + 1];
    }
    return lc_reshape(graph, tensor, shape);
}

/* From the innermost axis outwards, deals the new axes out of runs of evenly spaced elements. */
static bool find_strides(const Tensor *tensor, const Shape *shape, int64_t *strides) {
    int source = tensor->shape.rank - 1;
    int64_t run_length = 1;
    int64_t run_stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        int64_t size = shape->dims[axis];
        for (; run_length < size || run_length % size != 0; source--) {
            int64_t source_size = tensor->shape.dims[source];
            if (run_length == 1) {
                run_stride = tensor->strides[source];
            } else if (source_size != 1 && tensor->strides[source] != run_stride * run_length) {
                return false;
            }
            run_length *= source_size;
        }
        strides[axis] = run_stride;
        run_stride *= size;
        run_length /= size;
    }
    return true;
}

/* NULL where strides cannot say it. */
static Tensor *try_reshape(Graph *graph, Tensor *tensor, Shape shape) {
    Tensor *view = lc_new_view(graph, tensor);
    view->shape = lc_checked_shape(graph, shape.dims, shape.rank);
    int64_t count = tensor_count(tensor);
    if (shape_count(&shape) != count) {
        lc_reject(graph, "cannot reshape %s to %s: the numbers of elements differ",
                  lc_shape_text(&tensor->shape).text, lc_shape_text(&shape).text);
    }
    if (count == 0) {
        for (int axis = 0; axis < shape.rank; axis++) {
            view->strides[axis] = 0;
        }
        return view;
    }
    return find_strides(tensor, &shape, view->strides) ? view : NULL;
}

Tensor *lc_reshape(Graph *graph, Tensor *tensor, Shape shape) {
    Tensor *view = try_reshape(graph, tensor, shape);
    return view != NULL ? view : try_reshape(graph, lc_row_major(graph, tensor), shape);
}

Tensor *lc_arrange(Graph *graph, Tensor *tensor, const AxisOrder *order) {
    if (lc_tensor_is_dense_in(tensor, order)) {
        return tensor;
    }
    if (tensor->arranged == NULL || !lc_tensor_is_dense_in(tensor->arranged, order)) {
        tensor->arranged = lc_copy(graph, tensor, order);
    }
    return tensor->arranged;
}

Tensor *lc_row_major(Graph *graph, Tensor *tensor) {
    AxisOrder order = lc_row_major_order();
    return lc_arrange(graph, tensor, &order);
}

Tensor *lc_with_adjacent_columns(Graph *graph, Tensor *tensor) {
    bool is_adjacent =
        tensor->shape.rank == 0 || tensor_dim(tensor, -1) == 1 || tensor_stride(tensor, -1) == 1;
    return is_adjacent ? tensor : lc_row_major(graph, tensor);
}
