#include "graph/tensor.h"

#include "base/integers.h"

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

void lc_loops_swap(Loops *loops, int count, int a, int b) {
    int64_t size = loops->shape.dims[a];
    loops->shape.dims[a] = loops->shape.dims[b];
    loops->shape.dims[b] = size;
    for (int i = 0; i < count; i++) {
        int64_t stride = loops->strides[i][a];
        loops->strides[i][a] = loops->strides[i][b];
        loops->strides[i][b] = stride;
    }
}

/* Two loops of a copy, with strides in bytes. */
typedef struct CopyPlane {
    int64_t rows;
    int64_t columns;
    int64_t target_strides[2];
    int64_t source_strides[2];
} CopyPlane;

/* Tiles keep both sides of a transposition in cache. A size that is known when compiling turns each
 * memcpy into a move. */
ALWAYS_INLINE void copy_tiles(CopyPlane plane, size_t size, char *target, const char *source) {
    enum { TILE = 256 };
    for (int64_t first = 0; first < plane.columns; first += TILE) {
        int64_t end = min_i64(first + TILE, plane.columns);
        for (int64_t row = 0; row < plane.rows; row++) {
            char *to = target + row * plane.target_strides[0];
            const char *from = source + row * plane.source_strides[0];
            for (int64_t column = first; column < end; column++) {
                memcpy(to + column * plane.target_strides[1],
                       from + column * plane.source_strides[1], size);
            }
        }
    }
}

static void copy_plane(CopyPlane plane, int64_t size, char *target, const char *source) {
    enum { SHORT_ROW = 8 };
    if (plane.columns < SHORT_ROW && plane.rows > plane.columns) {
        plane = (CopyPlane){plane.columns,
                            plane.rows,
                            {plane.target_strides[1], plane.target_strides[0]},
                            {plane.source_strides[1], plane.source_strides[0]}};
    }
    if (plane.target_strides[1] == size && plane.source_strides[1] == size) {
        for (int64_t row = 0; row < plane.rows; row++) {
            memcpy(target + row * plane.target_strides[0], source + row * plane.source_strides[0],
                   (size_t)(plane.columns * size));
        }
    } else if (size == 1) {
        copy_tiles(plane, 1, target, source);
    } else if (size == 2) {
        copy_tiles(plane, 2, target, source);
    } else if (size == 4) {
        copy_tiles(plane, 4, target, source);
    } else if (size == 8) {
        copy_tiles(plane, 8, target, source);
    } else {
        copy_tiles(plane, (size_t)size, target, source);
    }
}

void lc_loops_copy(const Loops *loops, int64_t size, void *target, const void *source) {
    int rank = loops->shape.rank - 2;
    const int64_t *to = loops->strides[0] + rank;
    const int64_t *from = loops->strides[1] + rank;
    CopyPlane plane = {loops->shape.dims[rank],
                       loops->shape.dims[rank + 1],
                       {to[0] * size, to[1] * size},
                       {from[0] * size, from[1] * size}};
    if (rank == 0) {
        copy_plane(plane, size, target, source);
        return;
    }
    Shape outer = loops->shape;
    outer.rank = rank;
    int64_t index[MAX_RANK] = {0};
    for (int64_t left = shape_count(&outer); left > 0; left--) {
        copy_plane(plane, size, (char *)target + loops_locate(loops, 0, index, rank) * size,
                   (const char *)source + loops_locate(loops, 1, index, rank) * size);
        lc_shape_advance(&outer, index);
    }
}
