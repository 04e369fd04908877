/* The vertices of a ComputationGraph, other than those of time and attention. */
#include "dl4j/layer.h"
#include "graph/movement.h"

/* ---- Vertices that hold something else ------------------------------------------------------ */

static void compile_layer_vertex(Layer *vertex) {
    if (lc_field(vertex, "preProcessor") != NULL) {
        lc_layer_add_field(vertex, "preProcessor", ROLE_PREPROCESSOR);
    }
    Layer holder = *vertex;
    holder.fields = lc_field_required(vertex, "layerConf", JSON_OBJECT);
    lc_layer_add_field(&holder, "layer", ROLE_LAYER);
    vertex->flow = holder.flow;
}

static void compile_preprocessor_vertex(Layer *vertex) {
    lc_layer_add_field(vertex, "preProcessor", ROLE_PREPROCESSOR);
}

static void compile_frozen(Layer *vertex) {
    Layer inner = lc_layer_open_field(vertex, "underlying", ROLE_VERTEX);
    vertex->flow = lc_layer_compile(&inner, vertex->inputs, vertex->input_count);
}

/* ---- Several inputs ------------------------------------------------------------------------- */

static void add_join(Layer *vertex, Operation operation) {
    operation.others = vertex->inputs + 1;
    operation.other_count = vertex->input_count - 1;
    lc_flow_join(&vertex->flow, operation.others, operation.other_count);
    lc_layer_add(vertex, &operation);
}

/* A step is shown if any input shows it, as one without a mask does. */
static void unite_masks(Step *step) {
    for (int i = 1; i < step->input_count && step->mask != NULL; i++) {
        step->mask = step->masks[i] != NULL
                         ? lc_binary(step->graph, MAP_MAX, step->mask, step->masks[i])
                         : NULL;
    }
}

static Tensor *lower_merge(Step *step) {
    unite_masks(step);
    int axis = lc_checked_axis(step->graph, step->variant, step->x->shape.rank);
    return lc_concat(step->graph, step->inputs, step->input_count, axis);
}

/* 1.0.0-beta7 merges along the channels wherever they are, but does not save their axis. */
static int merge_axis(const Layer *vertex) {
    const Form *form = &vertex->flow.form;
    bool is_last = form->is_channels_last && form->rank < VOLUME_RANK;
    return (int)lc_field_integer(vertex, "mergeAxis", is_last ? form->rank - 1 : 1);
}

static void compile_merge(Layer *vertex) {
    int axis = merge_axis(vertex);
    Operation operation = {lower_merge, .variant = axis};
    const Form *form = &vertex->flow.form;
    bool is_known = form->rank > 0 && axis == (form->is_channels_last ? form->rank - 1 : 1);
    operation.changes = is_known ? CHANNELS : CHANNELS | SIZES;
    int64_t channels = 0;
    for (int i = 0; i < vertex->input_count && is_known; i++) {
        const Form *part = &vertex->inputs[i].form;
        is_known = part->channels > 0 && part->channels <= INT32_MAX &&
                   part->is_channels_last == form->is_channels_last;
        channels += is_known ? part->channels : 0;
    }
    operation.gives.channels = is_known ? channels : 0;
    add_join(vertex, operation);
}

enum { ADD, SUBTRACT, PRODUCT, AVERAGE, MAXIMUM };

static Tensor *lower_elementwise(Step *step) {
    static const MapOp ops[] = {MAP_ADD, MAP_SUBTRACT, MAP_MULTIPLY, MAP_ADD, MAP_MAX};
    unite_masks(step);
    Tensor *y = step->x;
    for (int i = 1; i < step->input_count; i++) {
        y = lc_binary(step->graph, ops[step->variant], y, step->inputs[i]);
    }
    return step->variant == AVERAGE ? lc_with_number(step->graph, MAP_DIVIDE, y, step->input_count)
                                    : y;
}

/* The inputs broadcast, so a size of 1 tells nothing. */
static void compile_elementwise(Layer *vertex) {
    static const char *const names[] = {"Add", "Subtract", "Product", "Average", "Max", NULL};
    const Form *form = &vertex->flow.form;
    bool has_flat_axis = form->sizes[0] == 1 || form->sizes[1] == 1 || form->sizes[2] == 1;
    Operation operation = {lower_elementwise, .variant = lc_field_choice(vertex, "op", names),
                           .changes = has_flat_axis ? CHANNELS | SIZES : CHANNELS};
    for (int i = 0; i < vertex->input_count; i++) {
        int64_t channels = vertex->inputs[i].form.channels;
        operation.gives.channels = channels > 1 ? channels : operation.gives.channels;
    }
    add_join(vertex, operation);
}

/* Along the batch, with zeros after the shorter ones on that axis, if they have it. */
static Tensor *stack_padded(Graph *graph, Tensor *const *parts, int count, int axis) {
    Tensor **padded = ALLOCATE(graph->attempt, Tensor *, (size_t)count);
    int64_t longest = 0;
    for (int i = 0; i < count; i++) {
        lc_require_rank(graph, parts[i], "an input", axis + 1, axis + 1);
        longest = max_i64(longest, tensor_dim(parts[i], axis));
    }
    for (int i = 0; i < count; i++) {
        int64_t before[MAX_RANK] = {0};
        int64_t after[MAX_RANK] = {0};
        after[axis] = longest - tensor_dim(parts[i], axis);
        padded[i] = lc_pad(graph, parts[i], before, after, PAD_CONSTANT, NULL);
    }
    return lc_concat(graph, padded, count, 0);
}

static Tensor *lower_stack(Step *step) {
    Graph *graph = step->graph;
    for (int i = 1; i < step->input_count; i++) {
        if ((step->masks[i] == NULL) != (step->mask == NULL)) {
            lc_reject(graph, "some of the inputs have a mask; expected all or none");
        }
    }
    if (step->mask != NULL) {
        step->mask = stack_padded(graph, step->masks, step->input_count, 1);
    }
    return step->x->shape.rank == SEQUENCE_RANK
               ? stack_padded(graph, step->inputs, step->input_count, 2)
               : lc_concat(graph, step->inputs, step->input_count, 0);
}

static void compile_stack(Layer *vertex) {
    add_join(vertex, (Operation){lower_stack, .changes = SIZES});
}

static Tensor *lower_distance(Step *step) {
    Graph *graph = step->graph;
    Tensor *difference = lc_binary(graph, MAP_SUBTRACT, step->inputs[0], step->inputs[1]);
    return lc_dl4j_norm(graph, lc_flatten(graph, difference, 1), 1U << 1);
}

static void compile_distance(Layer *vertex) {
    add_join(vertex, (Operation){lower_distance, .changes = EVERY_TRAIT,
                                 .gives = {VECTOR_RANK, .channels = 1}});
}

/* ---- One input ------------------------------------------------------------------------------ */

typedef struct Part {
    int64_t index;
    int64_t count;
} Part;

static Tensor *take_part(Graph *graph, const Part *part, Tensor *x) {
    int64_t size = tensor_dim(x, 0) / part->count;
    return lc_slice(graph, x, 0, part->index * size, size, 1);
}

static Tensor *lower_unstack(Step *step) {
    if (step->mask != NULL) {
        step->mask = take_part(step->graph, step->settings, step->mask);
    }
    return take_part(step->graph, step->settings, step->x);
}

static void compile_unstack(Layer *vertex) {
    Part part = {lc_field_list(vertex, "from", 1, 0)[0], lc_field_size(vertex, "stackSize")};
    if (part.index >= part.count) {
        lc_layer_reject(vertex, "it takes part %" PRId64 " of %" PRId64, part.index, part.count);
    }
    lc_layer_add(vertex, &(Operation){lower_unstack, .settings = KEEP(vertex, part)});
}

static Tensor *lower_subset(Step *step) {
    const Part *part = step->settings;
    if (step->x->shape.rank < VECTOR_RANK || tensor_dim(step->x, 1) < part->index + part->count) {
        lc_reject(step->graph, "the input has shape %s; expected at least %" PRId64 " on axis 1",
                  lc_shape_text(&step->x->shape).text, part->index + part->count);
    }
    return lc_slice(step->graph, step->x, 1, part->index, part->count, 1);
}

/* Both bounds are included, and it is axis 1 in either layout. */
static void compile_subset(Layer *vertex) {
    int64_t first = lc_field_list(vertex, "from", 1, 0)[0];
    Part part = {first, lc_field_list(vertex, "to", 1, first)[0] - first + 1};
    lc_layer_add(vertex,
                 &(Operation){lower_subset, KEEP(vertex, part),
                              .changes = vertex->flow.form.is_channels_last ? SIZES : CHANNELS,
                              .gives.channels = part.count});
}

static Tensor *lower_with_number(Step *step) {
    return lc_with_number(step->graph, (MapOp)step->variant, step->x, step->number);
}

static void compile_scale(Layer *vertex) {
    double factor = lc_field_real(vertex, "scaleFactor", 1);
    lc_layer_add(vertex, &(Operation){lower_with_number, .number = factor, MAP_MULTIPLY});
}

static void compile_shift(Layer *vertex) {
    double shift = lc_field_real(vertex, "shiftFactor", 0);
    lc_layer_add(vertex, &(Operation){lower_with_number, .number = shift, MAP_ADD});
}

static Tensor *lower_unit_length(Step *step) {
    Graph *graph = step->graph;
    const Integers *given = step->settings;
    int rank = step->x->shape.rank;
    Axes axes = given->count > 0 ? lc_checked_axes(graph, *given, rank) : lc_axis_range(1, rank);
    Tensor *length =
        lc_with_number(graph, MAP_MAX, lc_dl4j_norm(graph, step->x, axes.set), step->number);
    return lc_binary(graph, MAP_DIVIDE, step->x, length);
}

static void compile_unit_length(Layer *vertex) {
    Integers axes = lc_field_integers(vertex, "dimension");
    lc_layer_add(vertex, &(Operation){lower_unit_length, KEEP(vertex, axes),
                                      .number = lc_field_real(vertex, "eps", 1e-8)});
}

static Tensor *lower_pool_helper(Step *step) {
    static const int64_t before[] = {0, 0, -1, -1};
    static const int64_t after[PICTURE_RANK] = {0};
    return lc_pad(step->graph, step->x, before, after, PAD_CONSTANT, NULL);
}

static void compile_pool_helper(Layer *vertex) {
    lc_layer_add(vertex,
                 &(Operation){lower_pool_helper, .takes.rank = PICTURE_RANK, .changes = SIZES});
}

typedef struct Reshaping {
    Integers shape;
    Integers mask_shape;
    bool is_column_major;
} Reshaping;

static Tensor *reshape_in_order(Graph *graph, const Reshaping *reshaping, Tensor *x,
                                Integers sizes) {
    Shape shape = lc_dl4j_complete_shape(graph, x, sizes);
    if (!reshaping->is_column_major) {
        return lc_reshape(graph, x, shape);
    }
    Shape reversed = {.rank = shape.rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        reversed.dims[axis] = shape.dims[shape.rank - 1 - axis];
    }
    return lc_dl4j_reverse_axes(graph, lc_reshape(graph, lc_dl4j_reverse_axes(graph, x), reversed));
}

/* Without a shape of its own, the mask follows the result: it is a column, except for sequences. */
static Tensor *lower_reshape(Step *step) {
    const Reshaping *reshaping = step->settings;
    Tensor *y = reshape_in_order(step->graph, reshaping, step->x, reshaping->shape);
    if (step->mask != NULL) {
        bool is_sequence = y->shape.rank == SEQUENCE_RANK;
        int64_t sizes[] = {is_sequence ? tensor_dim(y, 0) : -1, is_sequence ? -1 : 1};
        Integers shape =
            reshaping->mask_shape.count == 2 ? reshaping->mask_shape : (Integers){sizes, 2, true};
        step->mask = reshape_in_order(step->graph, reshaping, step->mask, shape);
    }
    return y;
}

static void compile_reshape(Layer *vertex) {
    static const char *const orders[] = {"c", "f", NULL};
    lc_field_required(vertex, "newShape", JSON_ARRAY);
    Reshaping reshaping = {lc_field_integers(vertex, "newShape"),
                           lc_field_integers(vertex, "maskShape"),
                           lc_field_choice(vertex, "reshapeOrder", orders) == 1};
    Form gives = lc_form_of_sizes(reshaping.shape.items + 1, reshaping.shape.count - 1);
    lc_layer_add(vertex, &(Operation){lower_reshape, KEEP(vertex, reshaping),
                                      .changes = EVERY_TRAIT, .gives = gives});
}

static const LayerClass rows[] = {
    {"ElementWiseVertex", .compile = compile_elementwise, .most_inputs = ANY_COUNT},
    {"FrozenVertex", .compile = compile_frozen, .most_inputs = ANY_COUNT},
    {"L2NormalizeVertex", .compile = compile_unit_length},
    {"L2Vertex", .compile = compile_distance, .least_inputs = 2, .most_inputs = 2},
    {"LayerVertex", .compile = compile_layer_vertex},
    {"MergeVertex", .compile = compile_merge, .most_inputs = ANY_COUNT},
    {"PoolHelperVertex", .compile = compile_pool_helper},
    {"PreprocessorVertex", .compile = compile_preprocessor_vertex},
    {"ReshapeVertex", .compile = compile_reshape},
    {"ScaleVertex", .compile = compile_scale},
    {"ShiftVertex", .compile = compile_shift},
    {"StackVertex", .compile = compile_stack, .most_inputs = ANY_COUNT},
    {"SubsetVertex", .compile = compile_subset},
    {"UnstackVertex", .compile = compile_unstack},
};

const LayerFamily lc_dl4j_vertices = {rows, COUNT_OF(rows), ROLE_VERTEX};
