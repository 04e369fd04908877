/* Concatenation, gathering and counting. */
#include "graph/movement.h"

#include "base/integers.h"
#include "graph/indexing.h"
#include "graph/views.h"

#include <string.h>

/* ---- Concat --------------------------------------------------------------------------------- */

Tensor lc_concat_place(const Node *concat, const Tensor *whole, int input, int64_t *start) {
    int64_t axis = *(const int64_t *)concat->attributes;
    Tensor place = *whole;
    place.shape = concat->operands[input]->shape;
    place.offset += *start * whole->strides[axis];
    *start += place.shape.dims[axis];
    return place;
}

static bool run_concat(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    int64_t size = type_size(output->type);
    int64_t start = 0;
    for (int i = 0; i < node->input_count; i++) {
        Tensor place = lc_concat_place(node, output, i, &start);
        char *target = (char *)call_output(node, call, 0) + (place.offset - output->offset) * size;
        if (target != call->data[i]) {
            Loops loops;
            lc_loops_over(&loops, (const Tensor *[]){&place, node->operands[i]}, 2, 2);
            lc_loops_copy(&loops, size, target, call->data[i]);
        }
    }
    return true;
}

const Primitive lc_concat_primitive = {
    .name = "concat", .attributes_size = sizeof(int64_t), .reference = run_concat};

static void require_joinable(Graph *graph, const Tensor *a, const Tensor *b, int axis) {
    lc_require_same_type(graph, a, b);
    Shape expected = a->shape;
    expected.dims[axis] = b->shape.dims[axis];
    if (!lc_shape_equal(&expected, &b->shape)) {
        lc_reject(graph, "cannot join the shapes %s and %s along axis %d",
                  lc_shape_text(&a->shape).text, lc_shape_text(&b->shape).text, axis);
    }
}

Tensor *lc_concat(Graph *graph, Tensor *const *inputs, int count, int axis) {
    if (count < 1) {
        lc_reject(graph, "there is nothing to join");
    }
    Shape shape = inputs[0]->shape;
    axis = lc_checked_axis(graph, axis, shape.rank);
    shape.dims[axis] = 0;
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)count);
    Tensor *largest = inputs[0];
    int part_count = 0;
    for (int i = 0; i < count; i++) {
        require_joinable(graph, inputs[0], inputs[i], axis);
        shape.dims[axis] = min_i64(shape.dims[axis] + tensor_dim(inputs[i], axis), INT64_MAX / 2);
        if (tensor_dim(inputs[i], axis) > 0) {
            parts[part_count++] = inputs[i];
        }
        if (tensor_dim(inputs[i], axis) > tensor_dim(largest, axis)) {
            largest = inputs[i];
        }
    }
    if (part_count <= 1) {
        return largest;
    }
    AxisOrder order = lc_tensor_order(largest);
    return lc_add_simple_node(graph, &lc_concat_primitive, &(int64_t){axis}, parts, part_count,
                              lc_new_tensor(graph, largest->type, &shape, &order));
}

Tensor *lc_repeat_blocks(Graph *graph, Tensor *tensor, int axis, int64_t block, int64_t size) {
    Tensor *column = lc_unsqueeze(graph, tensor, axis + 1);
    Shape blocks = column->shape;
    blocks.dims[axis + 1] = min_i64(block, size);
    Tensor *repeated = lc_broadcast(graph, column, blocks);
    Shape joined = tensor->shape;
    joined.dims[axis] *= blocks.dims[axis + 1];
    return lc_slice(graph, lc_reshape(graph, repeated, joined), axis, 0, size, 1);
}

Tensor *lc_repeat_each(Graph *graph, Tensor *input, int axis, int64_t times) {
    AxisOrder order = lc_tensor_order(input);
    int place = axis_place(&order, axis);
    int64_t size = multiply_saturating(tensor_dim(input, axis), times);
    input = lc_repeat_blocks(graph, lc_permute(graph, input, &order), place, times, size);
    return lc_unpermute(graph, input, &order);
}

/* ---- Gather --------------------------------------------------------------------------------- */

static bool resolve_index(int64_t *index, int64_t size, lichen_error *error) {
    if (*index < -size || *index >= size) {
        return lc_fail_for_index(error, *index, size);
    }
    *index += *index < 0 ? size : 0;
    return true;
}

static Tensor trailing_axes(const Tensor *tensor, int first) {
    Tensor block = *tensor;
    for (int axis = 0; axis < first; axis++) {
        block.shape.dims[axis] = 1;
    }
    return block;
}

/* A size that is known when compiling turns each memcpy into a move. */
ALWAYS_INLINE void pick_each(char *target, const char *source, int64_t stride, const Number *picks,
                             int64_t count, size_t bytes) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(target + (size_t)i * bytes, source + picks[i].integer * stride, bytes);
    }
}

/* For single elements and small embeddings, a call would cost more than the moves. */
static void pick_runs(char *target, const char *source, int64_t stride, const Number *picks,
                      int64_t count, size_t bytes) {
    if (bytes == 4) {
        pick_each(target, source, stride, picks, count, 4);
    } else if (bytes == 32) {
        pick_each(target, source, stride, picks, count, 32);
    } else if (bytes == 64) {
        pick_each(target, source, stride, picks, count, 64);
    } else if (bytes == 128) {
        pick_each(target, source, stride, picks, count, 128);
    } else {
        pick_each(target, source, stride, picks, count, bytes);
    }
}

/* `stride` is in bytes. The blocks are adjacent in the target. */
static void pick_blocks(const Loops *block, int64_t size, char *target, const char *source,
                        int64_t stride, const Number *picks, int64_t count) {
    int64_t bytes = shape_count(&block->shape) * size;
    bool is_one_run = bytes == size || (bytes == block->shape.dims[1] * size &&
                                        block->shape.rank == 2 && block->strides[1][1] == 1);
    if (is_one_run) {
        pick_runs(target, source, stride, picks, count, (size_t)bytes);
    } else {
        for (int64_t i = 0; i < count; i++) {
            lc_loops_copy(block, size, target + i * bytes, source + picks[i].integer * stride);
        }
    }
}

/* The indices are 1-D, and the output is row-major. */
static bool run_gather(const Node *node, const Call *call) {
    enum { STRIP = 256 };
    int axis = (int)*(const int64_t *)node->attributes;
    const Tensor *input = node->operands[0];
    const Tensor *indices = node->operands[1];
    const Tensor *output = node_output(node, 0);
    int64_t size = type_size(input->type);
    int64_t length = tensor_dim(input, axis);
    Tensor source_block = trailing_axes(input, axis + 1);
    Tensor target_block = trailing_axes(output, axis + 1);
    Loops block;
    lc_loops_over(&block, (const Tensor *[]){&target_block, &source_block}, 2, 2);
    Shape outer = output->shape;
    outer.rank = axis;

    for (int64_t first = 0; first < tensor_dim(indices, 0); first += STRIP) {
        Number picks[STRIP];
        int64_t count = min_i64(STRIP, tensor_dim(indices, 0) - first);
        int64_t skipped = first * indices->strides[0] * type_size(indices->type);
        lc_load_numbers(indices->type, (char *)call->data[1] + skipped, indices->strides[0], count,
                        picks);
        for (int64_t i = 0; i < count; i++) {
            if ((uint64_t)picks[i].integer >= (uint64_t)length &&
                !resolve_index(&picks[i].integer, length, call->error)) {
                return false;
            }
        }
        int64_t index[MAX_RANK] = {0};
        do {
            const char *source = (char *)call->data[0] + tensor_locate(input, index) * size;
            char *target = (char *)call_output(node, call, 0) + tensor_locate(output, index) * size;
            pick_blocks(&block, size, target + first * output->strides[axis] * size, source,
                        input->strides[axis] * size, picks, count);
        } while (lc_shape_advance(&outer, index));
    }
    return true;
}

const Primitive lc_gather_primitive = {
    .name = "gather", .attributes_size = sizeof(int64_t), .reference = run_gather};

/* Whether known indices take each element in turn, the same number of times, as enlarging does. */
static bool repeats_each(const Tensor *indices, int64_t size) {
    int64_t count = tensor_count(indices);
    /* Broadcast ones could be too many to read. */
    bool repeats = indices->buffer->data != NULL && indices->strides[0] != 0 && size > 0 &&
                   count > size && count % size == 0;
    for (int64_t i = 0; i < count && repeats; i++) {
        int64_t place = indices->offset + i * indices->strides[0];
        repeats =
            lc_load_integer(indices->type, indices->buffer->data, place) == i / (count / size);
    }
    return repeats;
}

static Tensor *gather_list(Graph *graph, Tensor *input, Tensor *indices, int axis) {
    if (tensor_count(indices) == 1 && indices->buffer->data != NULL) {
        int64_t index = lc_read_integer(graph, indices);
        if (!resolve_index(&index, tensor_dim(input, axis), graph->attempt->error)) {
            lc_abandon_as_is(graph->attempt);
        }
        return lc_slice(graph, input, axis, index, 1, 1);
    }
    int64_t size = tensor_dim(input, axis);
    if (input->dependence == DEPENDS_ON_DATA && input->shape.rank < MAX_RANK &&
        repeats_each(indices, size)) {
        return lc_repeat_each(graph, input, axis, tensor_count(indices) / size);
    }
    /* Working in memory order keeps channels last, and the copied blocks long. */
    AxisOrder order = lc_tensor_order(input);
    int64_t place = axis_place(&order, axis);
    Tensor *inputs[] = {lc_permute(graph, input, &order), indices};
    Shape shape = inputs[0]->shape;
    shape.dims[place] = tensor_count(indices);
    Tensor *output = lc_add_simple_node(graph, &lc_gather_primitive, &place, inputs, 2,
                                        lc_new_tensor(graph, input->type, &shape, NULL));
    return lc_unpermute(graph, output, &order);
}

Tensor *lc_gather(Graph *graph, Tensor *input, Tensor *indices, int axis) {
    axis = lc_checked_axis(graph, axis, input->shape.rank);
    if (!type_is_integer(indices->type)) {
        lc_reject(graph, "the indices are %s; expected an integer type", type_name(indices->type));
    }
    int64_t dims[2 * MAX_RANK];
    int rank = 0;
    for (int i = 0; i < input->shape.rank; i++) {
        if (i != axis) {
            dims[rank++] = input->shape.dims[i];
        }
        for (int j = 0; j < indices->shape.rank && i == axis; j++) {
            dims[rank++] = indices->shape.dims[j];
        }
    }
    Shape shape = lc_checked_shape(graph, dims, rank);
    Tensor *list = lc_reshape(graph, indices, SHAPE(tensor_count(indices)));
    return lc_reshape(graph, gather_list(graph, input, list, axis), shape);
}

/* ---- Iota ----------------------------------------------------------------------------------- */

static bool run_iota(const Node *node, const Call *call) {
    int64_t *output = call_output(node, call, 0);
    int64_t count = tensor_count(node_output(node, 0));
    for (int64_t i = 0; i < count; i++) {
        output[i] = i;
    }
    return true;
}

Tensor *lc_iota(Graph *graph, int64_t count) {
    static const Primitive iota = {.name = "iota", .reference = run_iota};
    Tensor *output = lc_new_tensor(graph, LICHEN_I64, &SHAPE(count), NULL);
    Dependence dependence =
        graph->operator_has_only_weights ? DEPENDS_ON_WEIGHTS : DEPENDS_ON_SHAPES;
    lc_add_node(graph, &(Node){.primitive = &iota,
                               .operands = &output,
                               .output_count = 1,
                               .dependence = dependence});
    return output;
}
