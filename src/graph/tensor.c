#include "graph/tensor.h"

#include <stdlib.h>
#include <string.h>

AxisOrder lc_row_major_order(void) {
    AxisOrder order;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        order.axes[axis] = axis;
    }
    return order;
}

AxisOrder lc_tensor_order(const Tensor *tensor) {
    /* An axis of size 1, or a broadcast one, has no place in memory and stays where it is. */
    AxisOrder order = lc_row_major_order();
    int places[MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        int64_t stride = llabs(tensor->strides[axis]);
        if (tensor->shape.dims[axis] == 1 || stride == 0) {
            continue;
        }
        places[count] = axis;
        int slot = count++;
        for (; slot > 0 && llabs(tensor->strides[order.axes[places[slot - 1]]]) < stride; slot--) {
            order.axes[places[slot]] = order.axes[places[slot - 1]];
        }
        order.axes[places[slot]] = axis;
    }
    return order;
}

bool lc_tensor_is_dense_in(const Tensor *tensor, const AxisOrder *order) {
    int64_t expected = 1;
    for (int i = tensor->shape.rank - 1; i >= 0; i--) {
        int axis = order->axes[i];
        if (tensor->shape.dims[axis] != 1 && tensor->strides[axis] != expected) {
            return tensor_count(tensor) == 0;
        }
        expected *= tensor->shape.dims[axis];
    }
    return true;
}

bool lc_tensor_is_row_major(const Tensor *tensor) {
    AxisOrder order = lc_row_major_order();
    return lc_tensor_is_dense_in(tensor, &order);
}

bool lc_tensor_covers_buffer(const Tensor *tensor) {
    if (tensor->offset != 0 ||
        tensor_count(tensor) * type_size(tensor->type) != tensor->buffer->bytes) {
        return false;
    }
    AxisOrder order = lc_tensor_order(tensor);
    return lc_tensor_is_dense_in(tensor, &order);
}

bool lc_tensor_same(const Tensor *a, const Tensor *b) {
    if (a->buffer != b->buffer || a->offset != b->offset || a->type != b->type ||
        !lc_shape_equal(&a->shape, &b->shape)) {
        return false;
    }
    for (int axis = 0; axis < a->shape.rank; axis++) {
        if (a->shape.dims[axis] != 1 && a->strides[axis] != b->strides[axis]) {
            return false;
        }
    }
    return true;
}

bool lc_tensor_follow(const Tensor *companion, const Tensor *from, const Tensor *to, Tensor *view) {
    Loops loops;
    lc_loops_over(&loops, (const Tensor *[]){from, companion}, 2, 1);
    *view = *companion;
    view->arranged = NULL;
    view->shape = to->shape;
    for (int axis = 0; axis < to->shape.rank; axis++) {
        view->strides[axis] = 0;
        if (to->shape.dims[axis] == 1) {
            continue;
        }
        /* The axis must lie within one loop. */
        int64_t stride = to->strides[axis];
        int loop = 0;
        while (loops.strides[0][loop] > stride) {
            loop++;
        }
        int64_t loop_stride = loops.strides[0][loop];
        int64_t multiple = stride / loop_stride;
        if (stride % loop_stride != 0 || multiple * to->shape.dims[axis] > loops.shape.dims[loop]) {
            return false;
        }
        view->strides[axis] = multiple * loops.strides[1][loop];
    }
    return true;
}

static bool continues_last_loop(const Loops *loops, const Tensor *const *tensors, int count,
                                int axis) {
    int last = loops->shape.rank - 1;
    for (int i = 0; i < count && last >= 0; i++) {
        if (loops->strides[i][last] != tensors[i]->strides[axis] * tensors[i]->shape.dims[axis]) {
            return false;
        }
    }
    return last >= 0;
}

static void raise_rank(Loops *loops, int count, int rank) {
    int added = rank - loops->shape.rank;
    for (int axis = rank - 1; axis >= 0; axis--) {
        loops->shape.dims[axis] = axis < added ? 1 : loops->shape.dims[axis - added];
        for (int i = 0; i < count; i++) {
            loops->strides[i][axis] = axis < added ? 0 : loops->strides[i][axis - added];
        }
    }
    loops->shape.rank = rank;
}

void lc_loops_over(Loops *loops, const Tensor *const *tensors, int count, int least_rank) {
    const Shape *shape = &tensors[0]->shape;
    AxisOrder order = lc_tensor_order(tensors[0]);
    loops->shape.rank = 0;
    for (int place = 0; place < shape->rank; place++) {
        int axis = order.axes[place];
        if (shape->dims[axis] == 1) {
            continue;
        }
        if (!continues_last_loop(loops, tensors, count, axis)) {
            loops->shape.dims[loops->shape.rank++] = 1;
        }
        int last = loops->shape.rank - 1;
        loops->shape.dims[last] *= shape->dims[axis];
        for (int i = 0; i < count; i++) {
            loops->strides[i][last] = tensors[i]->strides[axis];
        }
    }
    if (loops->shape.rank < least_rank) {
        raise_rank(loops, count, least_rank);
    }
}

/* A size that is known when compiling turns each memcpy into a move. */
ALWAYS_INLINE void copy_strided(char *target, int64_t target_stride, const char *source,
                                int64_t source_stride, int64_t count, int64_t size) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(target + i * target_stride * size, source + i * source_stride * size, (size_t)size);
    }
}

static void copy_row(char *target, int64_t target_stride, const char *source, int64_t source_stride,
                     int64_t count, int64_t size) {
    if (target_stride == 1 && source_stride == 1) {
        memcpy(target, source, (size_t)(count * size));
    } else if (size == 1) {
        copy_strided(target, target_stride, source, source_stride, count, 1);
    } else if (size == 4) {
        copy_strided(target, target_stride, source, source_stride, count, 4);
    } else if (size == 8) {
        copy_strided(target, target_stride, source, source_stride, count, 8);
    } else {
        copy_strided(target, target_stride, source, source_stride, count, size);
    }
}

void lc_loops_copy(const Loops *loops, int64_t size, void *target, const void *source) {
    int inner = loops->shape.rank - 1;
    int64_t count = loops->shape.dims[inner];
    if (inner == 0) {
        copy_row(target, loops->strides[0][0], source, loops->strides[1][0], count, size);
        return;
    }
    if (shape_count(&loops->shape) == 0) {
        return;
    }
    Shape outer = loops->shape;
    outer.rank = inner;
    int64_t index[MAX_RANK] = {0};
    do {
        copy_row((char *)target + loops_locate(loops, 0, index, inner) * size,
                 loops->strides[0][inner],
                 (const char *)source + loops_locate(loops, 1, index, inner) * size,
                 loops->strides[1][inner], count, size);
    } while (lc_shape_advance(&outer, index));
}
