#include "dl4j/layers/sliding.h"
#include "graph/movement.h"

#include <math.h>

typedef enum PoolingType { MAXIMUM, AVERAGE, SUM, P_NORM, NO_POOLING } PoolingType;

typedef struct Pooling {
    PoolingType type;
    double power;
    /* Of a window. */
    Sliding sliding;
    bool counts_padding; /* As zeros. */
    /* Of a global pooling. */
    Integers axes;
    bool collapses;
} Pooling;

static Pooling read_pooling(const Layer *layer) {
    static const char *const types[] = {"MAX", "AVG", "SUM", "PNORM", "NONE", NULL};
    Pooling pooling = {.type = (PoolingType)lc_field_choice(layer, "poolingType", types)};
    pooling.power = pooling.type == P_NORM ? (double)lc_field_size(layer, "pnorm") : 1;
    return pooling;
}

static Tensor *to_power(Graph *graph, const Pooling *pooling, Tensor *x) {
    return pooling->type == P_NORM
               ? lc_with_number(graph, MAP_POWER, lc_unary(graph, MAP_ABS, x), pooling->power)
               : x;
}

static Tensor *take_root(Graph *graph, const Pooling *pooling, Tensor *y) {
    return pooling->type == P_NORM ? lc_with_number(graph, MAP_POWER, y, 1 / pooling->power) : y;
}

/* ---- Windows -------------------------------------------------------------------------------- */

static Tensor *write_out_padding(Graph *graph, Tensor *x, Window *window) {
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    for (int i = 0; i < window->rank; i++) {
        before[2 + i] = window->axes[i].pad_before;
        after[2 + i] = window->axes[i].pad_after;
        window->axes[i].pad_before = 0;
        window->axes[i].pad_after = 0;
    }
    return lc_pad(graph, x, before, after, PAD_CONSTANT, NULL);
}

static Tensor *lower_subsampling(Step *step) {
    Graph *graph = step->graph;
    const Pooling *pooling = step->settings;
    Tensor *x = to_power(graph, pooling, step->x);
    Window window = lc_sliding_fit(graph, &pooling->sliding, &x);
    lc_sliding_reduce_mask(step, &pooling->sliding);
    PoolOp op = POOL_SUM;
    if (pooling->type == MAXIMUM) {
        op = POOL_MAX;
        x = pooling->counts_padding ? write_out_padding(graph, x, &window) : x;
    } else if (pooling->type == AVERAGE) {
        op = pooling->counts_padding ? POOL_AVERAGE_WITH_PADDING : POOL_AVERAGE;
    }
    return take_root(graph, pooling, lc_pool(graph, op, x, &window));
}

static bool may_pad(const Sliding *sliding) {
    bool pads = sliding->mode == SLIDING_SAME;
    for (int i = 0; i < sliding->window.rank; i++) {
        pads |= sliding->window.axes[i].pad_before > 0;
    }
    return pads;
}

/* From 1.0.0-beta4 to M1.1, an average goes through a helper that ignores the field. */
static bool counts_padding(const Layer *layer, const Pooling *pooling) {
    static const char what[] = "the use of the padding";
    static const char key[] = "avgPoolIncludePadInDivisor";
    if (!may_pad(&pooling->sliding) || pooling->sliding.window.rank == 3) {
        return false;
    }
    if (pooling->type != AVERAGE) {
        return lc_layer_predates(layer, RELEASE_ALPHA, RELEASE_ALPHA, what);
    }
    if (lc_field(layer, key) == NULL) {
        return lc_layer_predates(layer, RELEASE_BETA4, RELEASE_BETA4, what);
    }
    return lc_field_flag(layer, key, true) &&
           !lc_layer_predates(layer, RELEASE_M2, RELEASE_M1_1, what);
}

static void compile_subsampling(Layer *layer) {
    int rank = layer->row->variant;
    Pooling pooling = read_pooling(layer);
    if (pooling.type == NO_POOLING) {
        return;
    }
    pooling.sliding = lc_layer_sliding(layer, rank);
    if (pooling.sliding.mode == SLIDING_CAUSAL) {
        pooling.sliding.mode = SLIDING_TRUNCATE;
    }
    pooling.counts_padding = counts_padding(layer, &pooling);
    Operation operation = {lower_subsampling, KEEP(layer, pooling),
                           .takes = layer_form(layer, 2 + rank, 0)};
    lc_sliding_describe(&pooling.sliding, false, &operation);
    lc_layer_add(layer, &operation);
}

/* ---- Whole axes ----------------------------------------------------------------------------- */

static Tensor *pool_whole(Graph *graph, const Pooling *pooling, Tensor *x, AxisSet axes) {
    ReduceOp op = pooling->type == MAXIMUM   ? REDUCE_MAX
                  : pooling->type == AVERAGE ? REDUCE_MEAN
                                             : REDUCE_SUM;
    return take_root(graph, pooling, lc_reduce(graph, op, to_power(graph, pooling, x), axes));
}

/* An average divides by the sum of the mask as it is given, even if that spreads over more. */
static Tensor *pool_shown(Graph *graph, const Pooling *pooling, Tensor *x, Tensor *mask,
                          AxisSet axes) {
    if (pooling->type == MAXIMUM) {
        Tensor *is_hidden = lc_with_number(graph, MAP_EQUAL, mask, 0);
        x = lc_select(graph, is_hidden, lc_scalar(graph, x->type, -INFINITY), x);
        return pool_whole(graph, pooling, x, axes);
    }
    x = lc_binary(graph, MAP_MULTIPLY, x, mask);
    if (pooling->type != AVERAGE) {
        return pool_whole(graph, pooling, x, axes);
    }
    Tensor *count = lc_reduce(graph, REDUCE_SUM, mask, lc_axis_range(1, mask->shape.rank).set);
    return lc_binary(graph, MAP_DIVIDE, lc_reduce(graph, REDUCE_SUM, x, axes), count);
}

/* The mask, ready to broadcast, or NULL if it has none for what is pooled. */
static Tensor *spread_mask(const Step *step, const Axes *axes) {
    Graph *graph = step->graph;
    Tensor *mask = step->mask;
    if (mask != NULL && step->x->shape.rank == SEQUENCE_RANK && axes->count == 1) {
        int time = axes->items[0];
        mask = lc_dl4j_time_mask(graph, mask, lc_move_axis(graph, step->x, time, 2));
        return lc_move_axis(graph, mask, 2, time);
    }
    if (mask == NULL || mask->shape.rank != PICTURE_RANK) {
        return NULL;
    }
    Shape spread = lc_broadcast_shapes(graph, &mask->shape, &step->x->shape);
    if (!lc_shape_equal(&spread, &step->x->shape)) {
        lc_reject(graph, "the mask has shape %s, which is larger than the input's",
                  lc_shape_text(&mask->shape).text);
    }
    return mask;
}

static Tensor *lower_global_pooling(Step *step) {
    Graph *graph = step->graph;
    const Pooling *pooling = step->settings;
    Tensor *x = step->x;
    int rank = x->shape.rank;
    lc_require_rank(graph, x, "the input", SEQUENCE_RANK, VOLUME_RANK);
    Axes axes = pooling->axes.count > 0 ? lc_checked_axes(graph, pooling->axes, rank)
                                        : lc_axis_range(2, rank);
    Tensor *mask = spread_mask(step, &axes);
    Tensor *y = mask != NULL ? pool_shown(graph, pooling, x, mask, axes.set)
                             : pool_whole(graph, pooling, x, axes.set);
    step->mask = NULL;
    return pooling->collapses ? lc_squeeze_axes(graph, y, axes.set) : y;
}

/* Whether it pools just the axes that are neither the batch nor the channels. */
static bool pools_positions(const Pooling *pooling, const Form *form) {
    int first = form->is_channels_last ? 1 : 2;
    bool is_match =
        pooling->axes.count == 0 ? !form->is_channels_last : pooling->axes.count == form->rank - 2;
    for (int64_t i = 0; is_match && i < pooling->axes.count; i++) {
        is_match = pooling->axes.items[i] == first + i;
    }
    return is_match;
}

static void compile_global_pooling(Layer *layer) {
    Pooling pooling = read_pooling(layer);
    pooling.axes = lc_field_integers(layer, "poolingDimensions");
    pooling.collapses = lc_field_flag(layer, "collapseDimensions", true);
    Operation operation = {lower_global_pooling, KEEP(layer, pooling), .changes = EVERY_TRAIT};
    if (pools_positions(&pooling, &layer->flow.form)) {
        operation.changes = pooling.collapses ? RANK | SIZES : SIZES;
        operation.gives.rank = VECTOR_RANK;
    }
    layer->flow.origin->is_pooled = true;
    lc_layer_add(layer, &operation);
}

static const LayerClass rows[] = {
    {"GlobalPoolingLayer", "GlobalPooling", .compile = compile_global_pooling},
    {"Pooling1D", .compile = compile_subsampling, "cnn2dDataFormat", 1},
    {"Pooling2D", .compile = compile_subsampling, "cnn2dDataFormat", 2},
    {"Subsampling1DLayer", "subsampling1d", .compile = compile_subsampling, "cnn2dDataFormat", 1},
    {"Subsampling3DLayer", .compile = compile_subsampling, "dataFormat", 3},
    {"SubsamplingLayer", "subsampling", .compile = compile_subsampling, "cnn2dDataFormat", 2},
};

const LayerFamily lc_dl4j_pooling = {rows, COUNT_OF(rows), ROLE_LAYER};
