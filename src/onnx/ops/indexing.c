/* Operators that read or write at positions that a tensor gives, or that find such positions. */
#include "graph/indexing.h"
#include "graph/lookup.h"
#include "graph/movement.h"
#include "graph/sort.h"
#include "onnx/operator.h"

static Tensor *lower_gather(const Op *op) {
    Tensor *data = op_input(op, 0);
    return lc_look_up(op->graph, data, op_input(op, 1), lc_op_axis(op, 0, data->shape.rank));
}

/* Each index replaces one coordinate of its own position. */
static Addresses element_addresses(const Op *op) {
    int rank = op_input(op, 0)->shape.rank;
    Tensor *indices = op_input(op, 1);
    lc_require_rank(op->graph, indices, "\"indices\"", rank, rank);
    Addresses addresses = {.shape = indices->shape, .axis_count = rank};
    addresses.indices[lc_op_axis(op, 0, rank)] = indices;
    return addresses;
}

enum { BY_ELEMENT, BY_TUPLE };

static Addresses addresses_of(const Op *op) {
    if (op->variant == BY_ELEMENT) {
        return element_addresses(op);
    }
    return lc_tuple_addresses(op->graph, op_input(op, 0), op_input(op, 1),
                              lc_op_integer(op, "batch_dims", 0));
}

static Tensor *lower_gather_at(const Op *op) {
    Addresses addresses = addresses_of(op);
    return lc_gather_at(op->graph, op_input(op, 0), &addresses);
}

/* The mean of each element and its updates. Integers round down. */
static Tensor *scatter_mean(Graph *graph, Tensor *data, const Addresses *addresses,
                            Tensor *updates) {
    lc_require_same_type(graph, data, updates);
    lichen_type wide = type_is_float(data->type)  ? LICHEN_F64
                       : data->type == LICHEN_U64 ? LICHEN_U64
                                                  : LICHEN_I64;
    Tensor *sums = lc_scatter_at(graph, SCATTER_ADD, lc_cast(graph, data, wide), addresses,
                                 lc_cast(graph, updates, wide));
    Tensor *one = lc_scalar(graph, wide, 1);
    Tensor *counts = lc_scatter_at(graph, SCATTER_ADD, lc_broadcast(graph, one, data->shape),
                                   addresses, lc_broadcast(graph, one, updates->shape));
    if (wide == LICHEN_I64) {
        sums = lc_binary(graph, MAP_SUBTRACT, sums, lc_binary(graph, MAP_MODULO, sums, counts));
    }
    return lc_cast(graph, lc_binary(graph, MAP_DIVIDE, sums, counts), data->type);
}

static Tensor *lower_scatter(const Op *op) {
    static const ScatterOp reductions[] = {SCATTER_REPLACE, SCATTER_ADD, SCATTER_MULTIPLY,
                                           SCATTER_MIN, SCATTER_MAX};
    enum { MEAN = COUNT_OF(reductions) };
    int choice = lc_op_choice(op, "reduction", "none add mul min max mean");
    Addresses addresses = addresses_of(op);
    if (choice == MEAN) {
        return scatter_mean(op->graph, op_input(op, 0), &addresses, op_input(op, 2));
    }
    return lc_scatter_at(op->graph, reductions[choice], op_input(op, 0), &addresses,
                         op_input(op, 2));
}

static Tensor *lower_top_k(const Op *op) {
    Tensor *x = op_input(op, 0);
    int64_t count =
        op->opset < 10 ? lc_op_size(op, "k") : lc_read_integer(op->graph, op_input(op, 1));
    Sorted top = lc_sort(op->graph, x, lc_op_axis(op, -1, x->shape.rank), count,
                         lc_op_flag(op, "largest", true) ? SORT_DESCENDING : SORT_ASCENDING);
    op_set_output(op, 1, top.positions);
    return top.values;
}

static const Operator rows[] = {
    {"Gather", 1, {2, 2}, {1, 1}, "axis", .lower = lower_gather},
    {"GatherElements", 11, {2, 2}, {1, 1}, "axis", .lower = lower_gather_at, BY_ELEMENT},
    {"GatherND", 11, {2, 2}, {1, 1}, "batch_dims", .lower = lower_gather_at, BY_TUPLE},
    {"Scatter", 9, {3, 3}, {1, 1}, "axis", .lower = lower_scatter, BY_ELEMENT},
    {"ScatterElements", 11, {3, 3}, {1, 1}, "axis reduction", .lower = lower_scatter, BY_ELEMENT},
    {"ScatterND", 11, {3, 3}, {1, 1}, "reduction", .lower = lower_scatter, BY_TUPLE},
    {"TopK", 1, {1, 2}, {2, 2}, "axis k<10 largest sorted", .lower = lower_top_k},
};

const OperatorFamily lc_onnx_indexing = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
