#include "graph/indexing.h"

#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <string.h>

bool lc_fail_for_index(lichen_error *error, int64_t index, int64_t size) {
    return lc_fail(error, LICHEN_ERROR_INPUT,
                   "index %" PRId64 " is out of range for an axis of size %" PRId64, index, size);
}

static void require_indices(Graph *graph, const Tensor *indices) {
    if (!type_is_integer(indices->type)) {
        lc_reject(graph, "the indices are %s; expected an integer type", type_name(indices->type));
    }
}

/* Sets how many elements into the addressed tensor the block for `position` begins. */
static bool locate_block(const Node *node, const Call *call, const int64_t *position,
                         int64_t *start) {
    const IndexingAttributes *attributes = node->attributes;
    const Tensor *addressed = node->operands[0];
    *start = 0;
    for (int axis = 0, operand = 1; axis < attributes->axis_count; axis++) {
        int64_t size = tensor_dim(addressed, axis);
        int64_t index = position[axis];
        if ((attributes->indexed_axes >> axis & 1) != 0) {
            int64_t offset =
                tensor_locate(node->operands[operand], position) * (int64_t)sizeof index;
            memcpy(&index, (const char *)call->data[operand++] + offset, sizeof index);
        }
        if (index < -size || index >= size) {
            return lc_fail_for_index(call->error, index, size);
        }
        *start += (index < 0 ? index + size : index) * addressed->strides[axis];
    }
    return true;
}

static int64_t block_length(const Tensor *addressed, int axis_count) {
    return shape_span(&addressed->shape, axis_count, addressed->shape.rank);
}

static bool run_gather_at(const Node *node, const Call *call) {
    const IndexingAttributes *attributes = node->attributes;
    int64_t size = type_size(node->operands[0]->type);
    size_t block_bytes = (size_t)(block_length(node->operands[0], attributes->axis_count) * size);
    Shape positions = node_output(node, 0)->shape;
    positions.rank = attributes->address_rank;
    char *target = call_output(node, call, 0);
    int64_t position[MAX_RANK] = {0};
    do {
        int64_t start;
        if (!locate_block(node, call, position, &start)) {
            return false;
        }
        memcpy(target, (const char *)call->data[0] + start * size, block_bytes);
        target += block_bytes;
    } while (lc_shape_advance(&positions, position));
    return true;
}

static Number combine(ScatterOp op, lichen_type type, Number a, Number b) {
    static const MapOp map_ops[] = {[SCATTER_ADD] = MAP_ADD,
                                    [SCATTER_MULTIPLY] = MAP_MULTIPLY,
                                    [SCATTER_MIN] = MAP_MIN,
                                    [SCATTER_MAX] = MAP_MAX};
    if (type_is_float(type)) {
        return (Number){.real = lc_map_apply_real(map_ops[op], a.real, b.real)};
    }
    if (op == SCATTER_MIN || op == SCATTER_MAX) {
        return lc_number_is_less(type, a, b) == (op == SCATTER_MIN) ? a : b;
    }
    uint64_t bits = (uint64_t)a.integer;
    bits = op == SCATTER_ADD ? bits + (uint64_t)b.integer : bits * (uint64_t)b.integer;
    return (Number){.integer = (int64_t)bits};
}

static void combine_block(ScatterOp op, lichen_type type, void *target, const void *source,
                          int64_t count) {
    if (op == SCATTER_REPLACE) {
        memcpy(target, source, (size_t)(count * type_size(type)));
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        Number combined =
            combine(op, type, lc_load_number(type, target, i), lc_load_number(type, source, i));
        lc_store_number(type, target, i, combined);
    }
}

static bool run_scatter_at(const Node *node, const Call *call) {
    const IndexingAttributes *attributes = node->attributes;
    const Tensor *addressed = node->operands[0];
    int64_t size = type_size(addressed->type);
    int64_t length = block_length(addressed, attributes->axis_count);
    Shape positions = node->operands[node->input_count - 1]->shape;
    positions.rank = attributes->address_rank;
    const char *update = call->data[node->input_count - 1];
    char *output = call_output(node, call, 0);
    memcpy(output, call->data[0], (size_t)(tensor_count(addressed) * size));
    int64_t position[MAX_RANK] = {0};
    do {
        int64_t start;
        if (!locate_block(node, call, position, &start)) {
            return false;
        }
        combine_block((ScatterOp)attributes->op, addressed->type, output + start * size, update,
                      length);
        update += length * size;
    } while (lc_shape_advance(&positions, position));
    return true;
}

const Primitive lc_gather_at_primitive = {
    .name = "gather_at", .attributes_size = sizeof(IndexingAttributes), .reference = run_gather_at};

static const Primitive scatter_at_primitive = {.name = "scatter_at",
                                               .attributes_size = sizeof(IndexingAttributes),
                                               .reference = run_scatter_at};

/* The shape of all the addressed blocks. */
static Shape addressed_shape(Graph *graph, const Tensor *input, const Addresses *addresses) {
    lc_require_rank(graph, input, "the indexed tensor", addresses->axis_count, MAX_RANK);
    int64_t dims[2 * MAX_RANK];
    int rank = addresses->shape.rank;
    memcpy(dims, addresses->shape.dims, sizeof addresses->shape.dims);
    for (int axis = addresses->axis_count; axis < input->shape.rank; axis++) {
        dims[rank++] = input->shape.dims[axis];
    }
    return lc_checked_shape(graph, dims, rank);
}

/* `updates` is NULL for a gather. */
static Tensor *add_node(Graph *graph, ScatterOp op, Tensor *input, const Addresses *addresses,
                        Tensor *updates, const Shape *result) {
    IndexingAttributes attributes = {op, addresses->shape.rank, addresses->axis_count, 0};
    Tensor *inputs[MAX_RANK + 2] = {input};
    int count = 1;
    for (int axis = 0; axis < addresses->axis_count; axis++) {
        Tensor *indices = addresses->indices[axis];
        if (indices == NULL) {
            continue;
        }
        require_indices(graph, indices);
        inputs[count++] =
            lc_broadcast(graph, lc_cast(graph, indices, LICHEN_I64), addresses->shape);
        attributes.indexed_axes |= 1U << axis;
    }
    if (updates != NULL) {
        inputs[count++] = updates;
    }
    return lc_add_simple_node(
        graph, updates != NULL ? &scatter_at_primitive : &lc_gather_at_primitive, &attributes,
        inputs, count, lc_new_tensor(graph, input->type, result, NULL));
}

Tensor *lc_gather_at(Graph *graph, Tensor *input, const Addresses *addresses) {
    Shape shape = addressed_shape(graph, input, addresses);
    if (block_length(input, addresses->axis_count) > 1) {
        input = lc_row_major(graph, input);
    }
    return add_node(graph, SCATTER_REPLACE, input, addresses, NULL, &shape);
}

Tensor *lc_scatter_at(Graph *graph, ScatterOp op, Tensor *input, const Addresses *addresses,
                      Tensor *updates) {
    Shape expected = addressed_shape(graph, input, addresses);
    lc_require_same_type(graph, input, updates);
    if (op != SCATTER_REPLACE) {
        lc_require_number(graph, input);
    }
    if (!lc_shape_equal(&updates->shape, &expected)) {
        lc_reject(graph, "the updates have shape %s; expected %s",
                  lc_shape_text(&updates->shape).text, lc_shape_text(&expected).text);
    }
    if (tensor_count(updates) == 0) {
        return input;
    }
    return add_node(graph, op, lc_row_major(graph, input), addresses, lc_row_major(graph, updates),
                    &input->shape);
}

Addresses lc_tuple_addresses(Graph *graph, const Tensor *data, Tensor *indices,
                             int64_t batch_rank) {
    lc_require_rank(graph, indices, "\"indices\"", 1, MAX_RANK);
    int last = indices->shape.rank - 1;
    int64_t length = tensor_dim(indices, -1);
    if (batch_rank < 0 || batch_rank > last || batch_rank + length > data->shape.rank) {
        lc_reject(graph, "indices of shape %s with %" PRId64 " batch axes do not fit the shape %s",
                  lc_shape_text(&indices->shape).text, batch_rank,
                  lc_shape_text(&data->shape).text);
    }
    Addresses addresses = {.shape = indices->shape, .axis_count = (int)(batch_rank + length)};
    addresses.shape.rank = last;
    for (int64_t i = 0; i < length; i++) {
        Tensor *coordinate = lc_slice(graph, indices, last, i, 1, 1);
        addresses.indices[batch_rank + i] = lc_squeeze(graph, coordinate, last);
    }
    return addresses;
}

static bool run_check(const Node *node, const Call *call) {
    const Tensor *list = node->operands[0];
    int64_t size = *(const int64_t *)node->attributes;
    int64_t count = tensor_dim(list, 0);
    Number *indices = call_output(node, call, 0);
    lc_load_numbers(list->type, call->data[0], list->strides[0], count, indices);
    for (int64_t i = 0; i < count; i++) {
        if ((uint64_t)indices[i].integer >= (uint64_t)size) {
            return lc_fail_for_index(call->error, indices[i].integer, size);
        }
    }
    return true;
}

Tensor *lc_checked_indices(Graph *graph, Tensor *indices, int64_t size) {
    static const Primitive check = {
        .name = "check_indices", .attributes_size = sizeof size, .reference = run_check};
    require_indices(graph, indices);
    Tensor *list = lc_reshape(graph, indices, SHAPE(tensor_count(indices)));
    Tensor *checked = lc_add_simple_node(graph, &check, &size, &list, 1,
                                         lc_new_tensor(graph, LICHEN_I64, &list->shape, NULL));
    return lc_reshape(graph, checked, indices->shape);
}
