/* Layers that hold another. */
#include "dl4j/layer.h"
#include "graph/movement.h"

/* The wrapper takes on the inner layer's layout, for any that is around it in turn. */
static void compile_inner(Layer *layer, Layer *inner) {
    inner->is_mask_imposed = layer->is_mask_imposed;
    layer->flow = lc_layer_compile(inner, &layer->flow, 1);
    layer->is_channels_last = inner->is_channels_last;
    layer->heeded_mask = inner->heeded_mask;
}

static Layer open_inner(const Layer *layer) {
    const char *key = lc_field(layer, "layer") != NULL ? "layer" : "underlying";
    return lc_layer_open_field(layer, key, ROLE_LAYER);
}

static void compile_frozen(Layer *layer) {
    Layer inner = open_inner(layer);
    compile_inner(layer, &inner);
}

/* `variant` is whether the mask counts. */
static Tensor *lower_last_step(Step *step) {
    Tensor *mask = step->variant ? step->mask : NULL;
    step->mask = NULL;
    return lc_dl4j_last_step(step->graph, step->x, mask);
}

static void compile_last_step(Layer *layer) {
    layer->is_mask_imposed =
        !lc_layer_predates(layer, RELEASE_BETA4, RELEASE_BETA4, "the use of the mask");
    compile_frozen(layer);
    bool has_mask = layer->heeded_mask != NO_SLOT;
    layer->flow.mask = has_mask ? layer->heeded_mask : layer->flow.mask;
    lc_layer_add(layer, &(Operation){lower_last_step, .variant = has_mask,
                                     .takes = layer_form(layer, SEQUENCE_RANK, 0),
                                     .changes = RANK | SIZES, .gives.rank = VECTOR_RANK});
}

/* ---- MaskZeroLayer -------------------------------------------------------------------------- */

/* A step is hidden if all its features are that number. `variant` is their axis. */
static Tensor *lower_mask_from_values(Step *step) {
    Graph *graph = step->graph;
    Tensor *x = step->x;
    lc_require_rank(graph, x, "the input", VECTOR_RANK, SEQUENCE_RANK);
    Tensor *differs = lc_unary(graph, MAP_NOT, lc_with_number(graph, MAP_EQUAL, x, step->number));
    step->mask = lc_cast(graph, differs, x->type);
    if (x->shape.rank == SEQUENCE_RANK) {
        Tensor *any = lc_reduce(graph, REDUCE_MAX, step->mask, 1U << step->variant);
        step->mask = lc_squeeze(graph, any, step->variant);
    }
    return x;
}

static Tensor *lower_end_of_mask(Step *step) {
    step->mask = NULL;
    return step->x;
}

/* rnnTimeStep goes straight to the inner layer. */
static void compile_mask_zero(Layer *layer) {
    Layer inner = open_inner(layer);
    bool has_layout = lc_field(&inner, "rnnDataFormat") != NULL;
    if (!lc_layer_streams(layer)) {
        lc_layer_add(layer, &(Operation){lower_mask_from_values,
                                         .number = lc_field_real(layer, "maskingValue", 0),
                                         .variant = has_layout && inner.is_channels_last ? 2 : 1});
    }
    layer->is_mask_imposed = true;
    compile_inner(layer, &inner);
    lc_layer_add(layer, &(Operation){.lower = lower_end_of_mask});
}

/* ---- Bidirectional -------------------------------------------------------------------------- */

/* What LastTimeStep has made a vector of stays as it is. */
static Tensor *lower_reversal(Step *step) {
    if (step->x->shape.rank != SEQUENCE_RANK) {
        return step->x;
    }
    if (step->mask != NULL) {
        step->mask = lc_dl4j_reverse(step->graph, step->mask, 1);
    }
    return lc_dl4j_reverse(step->graph, step->x, 2);
}

enum { CONCATENATE, ADD, MULTIPLY, AVERAGE };

static Tensor *lower_combination(Step *step) {
    Graph *graph = step->graph;
    Tensor *backward = step->inputs[1];
    if (step->x != step->inputs[0]) {
        backward = lc_move_axis(graph, backward, 2, 1);
    }
    if (step->variant == CONCATENATE) {
        return lc_concat(graph, (Tensor *[]){step->x, backward}, 2, 1);
    }
    Tensor *y =
        lc_binary(graph, step->variant == MULTIPLY ? MAP_MULTIPLY : MAP_ADD, step->x, backward);
    return step->variant == AVERAGE ? lc_times(graph, y, 0.5) : y;
}

static void compile_bidirectional(Layer *layer) {
    static const char *const modes[] = {"CONCAT", "ADD", "MUL", "AVERAGE", NULL};
    lc_layer_require_whole_sequences(layer);
    Layer mirror = *layer;
    Layer forward = lc_layer_open_field(layer, "fwd", ROLE_LAYER);
    Layer backward = lc_layer_open_field(layer, "bwd", ROLE_LAYER);
    compile_inner(layer, &forward);

    Operation reversal = {lower_reversal, .takes = layer_form(layer, 0, 0)};
    lc_layer_add(&mirror, &reversal);
    compile_inner(&mirror, &backward);
    lc_layer_add(&mirror, &reversal);

    int mode = lc_field_choice(layer, "mode", modes);
    int64_t channels = min_i64(layer->flow.form.channels, INT32_MAX);
    lc_layer_add(layer,
                 &(Operation){lower_combination, .variant = mode, .takes = layer_form(layer, 0, 0),
                              .changes = CHANNELS,
                              .gives.channels = mode == CONCATENATE ? 2 * channels : channels,
                              .others = &mirror.flow, .other_count = 1});
}

/* ---- TimeDistributed ------------------------------------------------------------------------ */

/* Each step of each example becomes an example. `variant` is the time's axis. */
static Tensor *lower_folding(Step *step) {
    Graph *graph = step->graph;
    lc_require_rank(graph, step->x, "the input", SEQUENCE_RANK, MAX_RANK);
    int axis = lc_checked_axis(graph, step->variant, step->x->shape.rank);
    Tensor *x = lc_move_axis(graph, step->x, axis, 1);
    Shape folded = {x->shape.rank - 1, {shape_span(&x->shape, 0, 2)}};
    for (int i = 1; i < folded.rank; i++) {
        folded.dims[i] = tensor_dim(x, i + 1);
    }
    /* Deeplearning4j lays the mask out by time first, unlike the rows. */
    if (step->mask != NULL) {
        step->mask = lc_dl4j_mask_as_column(graph, step->mask);
    }
    return lc_reshape(graph, x, folded);
}

static Tensor *lower_unfolding(Step *step) {
    Graph *graph = step->graph;
    const Tensor *original = step->inputs[1];
    lc_require_rank(graph, step->x, "the inner layer's output", VECTOR_RANK, MAX_RANK - 1);
    int64_t time =
        tensor_dim(original, lc_checked_axis(graph, step->variant, original->shape.rank));
    Shape unfolded = {step->x->shape.rank + 1, {tensor_dim(original, 0), time}};
    for (int i = 2; i < unfolded.rank; i++) {
        unfolded.dims[i] = tensor_dim(step->x, i - 1);
    }
    step->mask = step->mask != NULL ? step->masks[1] : NULL;
    Tensor *y = lc_reshape(graph, step->x, lc_checked_shape(graph, unfolded.dims, unfolded.rank));
    return lc_move_axis(graph, y, 1, lc_checked_axis(graph, step->variant, unfolded.rank));
}

/* The form is known only around a layer of vectors. */
static void compile_time_distributed(Layer *layer) {
    int axis = (int)lc_field_integer(layer, "timeAxis", layer->is_channels_last ? 1 : 2);
    Form sequence = {SEQUENCE_RANK, .is_channels_last = axis == 1};
    Flow original = layer->flow;
    Origin folded = {0};
    lc_layer_add(layer, &(Operation){lower_folding, .variant = axis, .changes = EVERY_TRAIT});
    layer->flow.origin = &folded;
    layer->flow.shared = EVERY_TRAIT;
    Layer inner = open_inner(layer);
    layer->flow = lc_layer_compile(&inner, &layer->flow, 1);
    Form result = layer->flow.form;
    layer->flow.origin = original.origin;
    layer->flow.shared = 0;
    lc_layer_add(layer, &(Operation){lower_unfolding, .variant = axis, .changes = EVERY_TRAIT,
                                     .others = &original, .other_count = 1});
    if (folded.form.rank == VECTOR_RANK && result.rank == VECTOR_RANK) {
        sequence.channels = folded.form.channels;
        lc_flow_expect(&original, &sequence);
        sequence.channels = result.channels;
        layer->flow.form = sequence;
    }
}

static const LayerClass rows[] = {
    {"Bidirectional", .compile = compile_bidirectional},
    {"FrozenLayer", .compile = compile_frozen},
    {"FrozenLayerWithBackprop", .compile = compile_frozen},
    {"LastTimeStep", .compile = compile_last_step},
    {"MaskZeroLayer", .compile = compile_mask_zero},
    {"TimeDistributed", .compile = compile_time_distributed, "rnnDataFormat"},
};

const LayerFamily lc_dl4j_wrappers = {rows, COUNT_OF(rows), ROLE_LAYER};
