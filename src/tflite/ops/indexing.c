/* Operators that read or write at positions that a tensor gives, or that find such positions. */
#include "graph/indexing.h"
#include "graph/lookup.h"
#include "graph/movement.h"
#include "runtime/picking.h"
#include "tflite/operator.h"

enum { GATHER_AXIS, GATHER_BATCH_DIMS };
enum { REVERSE_SEQUENCE_AXIS, REVERSE_BATCH_AXIS };

/* ---- Reading -------------------------------------------------------------------------------- */

/* The axes between the batch's and the indexed one come between the batch's and the indices'. */
static Tensor *gather_in_batches(Graph *graph, Tensor *x, Tensor *indices, int axis,
                                 int batch_rank) {
    Shape batch = x->shape;
    Shape indexed_batch = indices->shape;
    batch.rank = batch_rank;
    indexed_batch.rank = batch_rank;
    if (!lc_shape_equal(&batch, &indexed_batch)) {
        lc_reject(graph, "the shapes %s and %s differ in their %d batch axes",
                  lc_shape_text(&x->shape).text, lc_shape_text(&indices->shape).text, batch_rank);
    }
    for (int i = batch_rank; i < axis; i++) {
        indices = lc_unsqueeze(graph, indices, i);
    }
    Addresses addresses = {.shape = indices->shape, .axis_count = axis + 1};
    for (int i = batch_rank; i < axis; i++) {
        addresses.shape.dims[i] = tensor_dim(x, i);
    }
    addresses.indices[axis] = indices;
    return lc_gather_at(graph, x, &addresses);
}

static Tensor *lower_gather(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    int axis = lc_checked_axis(graph, lite_int(op, GATHER_AXIS, 0), x->shape.rank);
    Tensor *indices = lc_checked_indices(graph, lite_input(op, 1), tensor_dim(x, axis));
    int64_t batch_rank = lite_int(op, GATHER_BATCH_DIMS, 0);
    batch_rank += batch_rank < 0 ? indices->shape.rank : 0;
    if (batch_rank < 0 || batch_rank > axis || batch_rank > indices->shape.rank) {
        lc_reject(graph, "%" PRId64 " batch axes do not fit axis %d and indices of shape %s",
                  batch_rank, axis, lc_shape_text(&indices->shape).text);
    }
    return batch_rank == 0 ? lc_look_up(graph, x, indices, axis)
                           : gather_in_batches(graph, x, indices, axis, (int)batch_rank);
}

static Addresses checked_tuples(Graph *graph, const Tensor *x, Tensor *tuples) {
    Addresses addresses = lc_tuple_addresses(graph, x, tuples, 0);
    for (int axis = 0; axis < addresses.axis_count; axis++) {
        addresses.indices[axis] =
            lc_checked_indices(graph, addresses.indices[axis], tensor_dim(x, axis));
    }
    return addresses;
}

static Tensor *lower_gather_nd(const LiteOp *op) {
    Addresses addresses = checked_tuples(op->graph, lite_input(op, 0), lite_input(op, 1));
    return lc_gather_at(op->graph, lite_input(op, 0), &addresses);
}

static Tensor *lower_reverse_sequence(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    int64_t listed[] = {lite_int(op, REVERSE_BATCH_AXIS, 0),
                        lite_int(op, REVERSE_SEQUENCE_AXIS, 0)};
    Axes axes = lc_checked_axes(graph, (Integers){listed, 2, true}, x->shape.rank);
    int batch_axis = axes.items[0];
    int axis = axes.items[1];
    Tensor *lengths = lc_reshape(graph, lite_input(op, 1), SHAPE(tensor_dim(x, batch_axis)));
    lengths = lc_checked_indices(graph, lengths, tensor_dim(x, axis) + 1);

    Addresses addresses = {.shape = x->shape, .axis_count = (int)max_i64(batch_axis, axis) + 1};
    addresses.shape.rank = addresses.axis_count;
    lengths = lc_extend_rank(graph, lengths, addresses.axis_count - batch_axis);
    Tensor *positions = lc_positions(graph, &addresses.shape, axis);
    Tensor *mirrored =
        lc_binary(graph, MAP_SUBTRACT, lc_with_number(graph, MAP_SUBTRACT, lengths, 1), positions);
    addresses.indices[axis] =
        lc_select(graph, lc_binary(graph, MAP_LESS, positions, lengths), mirrored, positions);
    return lc_gather_at(graph, x, &addresses);
}

/* ---- Writing -------------------------------------------------------------------------------- */

static Tensor *lower_scatter_nd(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *updates = lite_input(op, 1);
    Shape shape = lc_lite_input_shape(op, 2);
    Tensor *zeros = lc_broadcast(graph, lc_scalar(graph, updates->type, 0), shape);
    Addresses addresses = checked_tuples(graph, zeros, lite_input(op, 0));
    ScatterOp kind = updates->type == LICHEN_BOOL ? SCATTER_MAX : SCATTER_ADD;
    return lc_scatter_at(graph, kind, zeros, &addresses, updates);
}

static Tensor *lower_sparse_to_dense(const LiteOp *op) {
    Graph *graph = op->graph;
    Shape shape = lc_lite_input_shape(op, 1);
    Tensor *dense = lc_broadcast(graph, lc_reshape(graph, lite_input(op, 3), SCALAR_SHAPE), shape);
    Addresses addresses = checked_tuples(graph, dense, lc_extend_rank(graph, lite_input(op, 0), 2));
    Tensor *values = lc_broadcast(graph, lite_input(op, 2), addresses.shape);
    return lc_scatter_at(graph, SCATTER_REPLACE, dense, &addresses, values);
}

/* Each start is moved as little as lets the update fit. */
static Tensor *lower_dynamic_update_slice(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    Tensor *update = lite_input(op, 1);
    int rank = x->shape.rank;
    lc_require_rank(graph, update, "the update", rank, rank);
    Tensor *starts = lc_reshape(graph, lite_input(op, 2), SHAPE(rank));
    Addresses addresses = {.shape = update->shape};
    for (int axis = 0; axis < rank; axis++) {
        if (tensor_dim(update, axis) > tensor_dim(x, axis)) {
            lc_reject(graph, "an update of shape %s does not fit the shape %s",
                      lc_shape_text(&update->shape).text, lc_shape_text(&x->shape).text);
        }
        if (tensor_dim(update, axis) < tensor_dim(x, axis)) {
            addresses.axis_count = axis + 1;
        }
    }
    addresses.shape.rank = addresses.axis_count;
    for (int axis = 0; axis < addresses.axis_count; axis++) {
        int64_t slack = tensor_dim(x, axis) - tensor_dim(update, axis);
        Tensor *start = lc_cast(graph, lc_slice(graph, starts, 0, axis, 1, 1), LICHEN_I64);
        start = lc_binary(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, start, 0),
                          lc_integers(graph, &slack, 1));
        addresses.indices[axis] =
            lc_binary(graph, MAP_ADD, start, lc_positions(graph, &addresses.shape, axis));
    }
    return lc_scatter_at(graph, SCATTER_REPLACE, x, &addresses, update);
}

/* ---- Finding -------------------------------------------------------------------------------- */

static void run_where(const LiteOp *op, HostCall *call) {
    (void)op;
    lc_host_set_output(call, 0, lc_host_nonzero(call, call->inputs[0], COORDINATES_BY_ELEMENT));
}

static void run_unique(const LiteOp *op, HostCall *call) {
    const lichen_value *x = call->inputs[0];
    lichen_type index_type = lc_lite_declared_output(op, 1)->type;
    if (x->shape.rank != 1 || !type_is_integer(index_type)) {
        lc_reject(op->graph, "it takes the shape %s to indices of %s; expected a list and integers",
                  lc_shape_text(&x->shape).text, type_name(index_type));
    }
    Slices elements = lc_host_slices(x, x->shape, 0);
    Unique unique = lc_host_unique(call, &elements, false);
    lichen_value *places = lc_value_convert(unique.places, index_type, call->attempt->error);
    lc_host_set_output(call, 1, lc_host_adopt(call, places));
    lc_host_set_output(call, 0, unique.slices);
}

static const LiteOperator rows[] = {
    {"DYNAMIC_UPDATE_SLICE", {3, 3}, {1, 1}, .lower = lower_dynamic_update_slice},
    {"GATHER", {2, 2}, {1, 1}, .lower = lower_gather},
    {"GATHER_ND", {2, 2}, {1, 1}, .lower = lower_gather_nd},
    {"REVERSE_SEQUENCE", {2, 2}, {1, 1}, .lower = lower_reverse_sequence},
    {"SCATTER_ND", {3, 3}, {1, 1}, .lower = lower_scatter_nd, .types = "numbers"},
    {"SPARSE_TO_DENSE", {4, 4}, {1, 1}, .lower = lower_sparse_to_dense},
    {"UNIQUE", {1, 1}, {2, 2}, .run = run_unique, .types = "numbers, strings"},
    {"WHERE", {1, 1}, {1, 1}, .run = run_where, .types = "numbers"},
};

const LiteFamily lc_lite_indexing = {rows, COUNT_OF(rows), "all"};
