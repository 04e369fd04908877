/* The StableHLO operators that converters leave in a model where no builtin one fits. */
#include "graph/indexing.h"
#include "graph/movement.h"
#include "tflite/compile.h"

/* ---- Combining two elements ----------------------------------------------------------------- */

typedef struct Combiner {
    const char *name;
    MapOp map;
    ReduceOp reduction;
    ScatterOp scatter;
} Combiner;

static const Combiner combiners[] = {
    {"STABLEHLO_ADD", MAP_ADD, REDUCE_SUM, SCATTER_ADD},
    {"STABLEHLO_MULTIPLY", MAP_MULTIPLY, REDUCE_PRODUCT, SCATTER_MULTIPLY},
    {"STABLEHLO_MAXIMUM", MAP_MAX, REDUCE_MAX, SCATTER_MAX},
    {"STABLEHLO_MINIMUM", MAP_MIN, REDUCE_MIN, SCATTER_MIN}};

/* The row's variant is the field that names a subgraph. The node's function finds what that does in
 * `prepared`, which is NULL if it only gives its second input. */
static void compile_with_combiner(LiteScope *scope, const LiteNode *node) {
    const LiteSubgraph *body = lc_lite_enter(scope, node, node->code->row->variant);
    LiteNode *known = lc_duplicate_in(scope->attempt, scope->attempt->arena, node, sizeof *node);
    for (size_t i = 0; i < COUNT_OF(combiners) && body->node_count == 1; i++) {
        if (lite_node_is(body->nodes, combiners[i].name)) {
            known->prepared = &combiners[i];
        }
    }
    if (known->prepared == NULL && body->node_count > 0) {
        lc_abandon(scope->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "%s with other than a sum, product, maximum or minimum is not supported",
                   node->code->name);
    }
    lc_lite_leave(scope);
    lc_lite_emit(scope, known, lc_lite_instruction(scope, known));
}

/* ---- Padding and windows -------------------------------------------------------------------- */

enum { PAD_LOW, PAD_HIGH, PAD_INTERIOR };
enum { WINDOW_SIZES, WINDOW_STRIDES, WINDOW_SPREAD, WINDOW_DILATIONS, WINDOW_PADDING, WINDOW_BODY };
enum { LARGEST_OPTION = 1 << 30 };

/* An option with `count` numbers from `least` on. If it is left out, they are all `otherwise`. */
static int64_t *numbers(const LiteOp *op, int field, int count, int64_t least, int64_t otherwise) {
    Integers given = lc_lite_integers(op, field, LICHEN_I64);
    if (given.count != 0 && given.count != count) {
        lc_reject(op->graph, "an option lists %" PRId64 " numbers; expected %d", given.count,
                  count);
    }
    int64_t *items = ALLOCATE(op->graph->attempt, int64_t, (size_t)count);
    for (int i = 0; i < count; i++) {
        items[i] = given.count != 0 ? given.items[i] : otherwise;
        if (items[i] < least || items[i] > LARGEST_OPTION) {
            lc_reject(op->graph, "an option lists %" PRId64 "; expected %" PRId64 " to 2^30",
                      items[i], least);
        }
    }
    return items;
}

static Tensor *lower_pad(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    int rank = x->shape.rank;
    int64_t *dilations = numbers(op, PAD_INTERIOR, rank, 0, 0);
    for (int axis = 0; axis < rank; axis++) {
        dilations[axis]++;
    }
    return lc_pad(op->graph, lc_dilate(op->graph, x, dilations, lite_input(op, 1)),
                  numbers(op, PAD_LOW, rank, -LARGEST_OPTION, 0),
                  numbers(op, PAD_HIGH, rank, -LARGEST_OPTION, 0), PAD_CONSTANT, lite_input(op, 1));
}

static Tensor *pad_for_windows(const LiteOp *op, Tensor *x, Tensor *initial) {
    int rank = x->shape.rank;
    const int64_t *pairs = numbers(op, WINDOW_PADDING, 2 * rank, -LARGEST_OPTION, 0);
    int64_t before[MAX_RANK];
    int64_t after[MAX_RANK];
    for (int64_t axis = 0; axis < rank; axis++) {
        before[axis] = pairs[2 * axis];
        after[axis] = pairs[2 * axis + 1];
    }
    x = lc_dilate(op->graph, x, numbers(op, WINDOW_SPREAD, rank, 1, 1), initial);
    return lc_pad(op->graph, x, before, after, PAD_CONSTANT, initial);
}

/* Each combiner may take one axis at a time. */
static Tensor *lower_reduce_window(const LiteOp *op) {
    Graph *graph = op->graph;
    const Combiner *combiner = op->node->prepared;
    if (combiner == NULL) {
        lc_reject(graph, "its subgraph has no operator");
    }
    Tensor *initial = lc_reshape(graph, lite_input(op, 1), SCALAR_SHAPE);
    Tensor *x = pad_for_windows(op, lite_input(op, 0), initial);
    int rank = x->shape.rank;
    const int64_t *sizes = numbers(op, WINDOW_SIZES, rank, 1, 1);
    const int64_t *strides = numbers(op, WINDOW_STRIDES, rank, 1, 1);
    const int64_t *dilations = numbers(op, WINDOW_DILATIONS, rank, 1, 1);
    for (int axis = 0; axis < rank; axis++) {
        int64_t span = (sizes[axis] - 1) * dilations[axis] + 1;
        if (span > tensor_dim(x, axis)) {
            x = lc_slice(graph, x, axis, 0, 0, 1);
            continue;
        }
        Tensor *taps = lc_slice(graph, lc_frames(graph, x, axis, span, strides[axis]), axis + 1, 0,
                                sizes[axis], dilations[axis]);
        if (sizes[axis] > 1) {
            taps = lc_reduce(graph, combiner->reduction, taps, 1U << (axis + 1));
        }
        x = lc_squeeze(graph, taps, axis + 1);
    }
    return lc_binary(graph, combiner->map, x, initial);
}

/* ---- Gathering and scattering slices -------------------------------------------------------- */

enum { GATHER_OFFSETS, GATHER_COLLAPSED, GATHER_STARTS, GATHER_VECTOR, GATHER_SIZES };
enum { SCATTER_OFFSETS = 1, SCATTER_VECTOR = 4, SCATTER_BODY = 6 };

/* How slices of an operand lie in one tensor, of which some axes run within a slice and the others
 * over the vectors that say where slices start. */
typedef struct Slices {
    const Shape *operand;
    Axes within;    /* Of that tensor. */
    Axes collapsed; /* Of the operand: those along which a slice has one element and no axis. */
    Axes started;   /* Of the operand: one for each element of a vector. */
    Tensor *starts; /* The tensor's axes, with size 1 within a slice, and then the vector's. */
} Slices;

/* Both operators have the same four options in a row. */
static Slices read_slices(const LiteOp *op, int first_field) {
    Graph *graph = op->graph;
    Slices slices = {.operand = &lite_input(op, 0)->shape};
    Tensor *starts = lc_cast(graph, lite_input(op, 1), LICHEN_I64);
    int64_t vector = lite_long(op, first_field + GATHER_VECTOR);
    if (vector == starts->shape.rank) {
        starts = lc_unsqueeze(graph, starts, (int)vector);
    }
    starts = lc_move_axis(graph, starts, lc_checked_axis(graph, vector, starts->shape.rank),
                          starts->shape.rank - 1);
    Integers within = lc_lite_integers(op, first_field + GATHER_OFFSETS, LICHEN_I64);
    int rank = starts->shape.rank - 1 + (int)within.count;
    if (rank >= MAX_RANK) {
        lc_reject(graph, "the slices have rank %d; expected less than %d", rank, MAX_RANK);
    }
    slices.within = lc_checked_axes(graph, within, rank);
    slices.collapsed =
        lc_checked_axes(graph, lc_lite_integers(op, first_field + GATHER_COLLAPSED, LICHEN_I64),
                        slices.operand->rank);
    slices.started = lc_checked_axes(
        graph, lc_lite_integers(op, first_field + GATHER_STARTS, LICHEN_I64), slices.operand->rank);
    if (slices.within.count + slices.collapsed.count != slices.operand->rank ||
        slices.started.count != tensor_dim(starts, -1)) {
        lc_reject(graph, "its lists of axes do not fit the shapes %s and %s",
                  lc_shape_text(slices.operand).text,
                  lc_shape_text(&lite_input(op, 1)->shape).text);
    }
    for (int axis = 0; axis < rank; axis++) {
        starts = slices.within.set >> axis & 1 ? lc_unsqueeze(graph, starts, axis) : starts;
    }
    slices.starts = starts;
    return slices;
}

/* Where each element of the slices lies along each of the operand's axes. With `sizes`, a slice is
 * moved to lie within the operand. */
static Addresses address_slices(Graph *graph, const Slices *slices, Shape shape,
                                const int64_t *sizes) {
    Addresses addresses = {shape, slices->operand->rank, {NULL}};
    for (int axis = 0, next = 0; axis < addresses.axis_count; axis++) {
        addresses.indices[axis] = slices->collapsed.set >> axis & 1
                                      ? lc_scalar(graph, LICHEN_I64, 0)
                                      : lc_positions(graph, &shape, slices->within.items[next++]);
    }
    for (int i = 0; i < slices->started.count; i++) {
        int axis = slices->started.items[i];
        Tensor *start =
            lc_squeeze(graph, lc_slice(graph, slices->starts, shape.rank, i, 1, 1), shape.rank);
        if (sizes != NULL) {
            start = lc_clamp(graph, start, 0,
                             (double)max_i64(slices->operand->dims[axis] - sizes[axis], 0));
        }
        addresses.indices[axis] = lc_binary(graph, MAP_ADD, addresses.indices[axis], start);
    }
    for (int axis = 0; axis < addresses.axis_count; axis++) {
        addresses.indices[axis] = lc_broadcast(graph, addresses.indices[axis], shape);
    }
    return addresses;
}

static Tensor *lower_gather(const LiteOp *op) {
    Slices slices = read_slices(op, GATHER_OFFSETS);
    const int64_t *sizes = numbers(op, GATHER_SIZES, slices.operand->rank, 0, 1);
    Shape shape = slices.starts->shape;
    for (int axis = 0, next = 0; axis < slices.operand->rank; axis++) {
        if (!(slices.collapsed.set >> axis & 1)) {
            shape.dims[slices.within.items[next++]] = sizes[axis];
        }
    }
    shape = lc_checked_shape(op->graph, shape.dims, shape.rank - 1);
    Addresses addresses = address_slices(op->graph, &slices, shape, sizes);
    return lc_gather_at(op->graph, lite_input(op, 0), &addresses);
}

/* An update that falls outside is dropped: it goes to a margin, which is then cut off. */
static Tensor *lower_scatter(const LiteOp *op) {
    Graph *graph = op->graph;
    const Combiner *combiner = op->node->prepared;
    Slices slices = read_slices(op, SCATTER_OFFSETS);
    Tensor *updates = lite_input(op, 2);
    int rank = slices.starts->shape.rank - 1;
    lc_require_rank(graph, updates, "the tensor of updates", rank, rank);
    Addresses addresses = address_slices(graph, &slices, updates->shape, NULL);
    int64_t none[MAX_RANK] = {0};
    int64_t margins[MAX_RANK] = {0};
    for (int i = 0; i < slices.started.count; i++) {
        int axis = slices.started.items[i];
        margins[axis] = 1;
        /* The index -1 is the last one too. */
        addresses.indices[axis] =
            lc_clamp(graph, addresses.indices[axis], -1, (double)slices.operand->dims[axis]);
    }
    Tensor *x = lc_pad(graph, lite_input(op, 0), none, margins, PAD_CONSTANT, NULL);
    x = lc_scatter_at(graph, combiner != NULL ? combiner->scatter : SCATTER_REPLACE, x, &addresses,
                      updates);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        x = lc_slice(graph, x, axis, 0, slices.operand->dims[axis], 1);
    }
    return x;
}

#define COMBINES .compile = compile_with_combiner, .takes_reals = true

static const LiteOperator rows[] = {
    {"STABLEHLO_ADD", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_ADD, .takes_reals = true},
    {"STABLEHLO_GATHER", {2, 2}, {1, 1}, .lower = lower_gather},
    {"STABLEHLO_MAXIMUM", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_MAX, .takes_reals = true},
    {"STABLEHLO_MINIMUM", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_MIN, .takes_reals = true},
    {"STABLEHLO_MULTIPLY",
     {2, 2},
     {1, 1},
     .lower = lc_lite_binary,
     MAP_MULTIPLY,
     .takes_reals = true},
    {"STABLEHLO_PAD", {2, 2}, {1, 1}, .lower = lower_pad},
    {"STABLEHLO_REDUCE_WINDOW",
     {2, 2},
     {1, 1},
     .lower = lower_reduce_window,
     WINDOW_BODY,
     COMBINES},
    {"STABLEHLO_SCATTER", {3, 3}, {1, 1}, .lower = lower_scatter, SCATTER_BODY, COMBINES},
};

const LiteFamily lc_lite_stablehlo = {rows, COUNT_OF(rows), "numbers"};
