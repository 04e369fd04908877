/* Capsule layers, on [batch, capsules, dimensions]. Their parameters are row-major. */
#include "dl4j/layers/sliding.h"
#include "graph/matmul.h"

enum { MOST_ROUTINGS = 100 };

/* Shrinks each vector along the last axis to a length below 1. */
static Tensor *squash(Graph *graph, Tensor *x) {
    AxisSet last = 1U << (x->shape.rank - 1);
    Tensor *square = lc_reduce(graph, REDUCE_SUM, lc_binary(graph, MAP_MULTIPLY, x, x), last);
    Tensor *length = lc_unary(graph, MAP_SQRT, lc_with_number(graph, MAP_ADD, square, 1e-5));
    Tensor *divisor =
        lc_binary(graph, MAP_MULTIPLY, lc_with_number(graph, MAP_ADD, square, 1), length);
    return lc_binary(graph, MAP_MULTIPLY, x, lc_binary(graph, MAP_DIVIDE, square, divisor));
}

typedef struct PrimaryCapsules {
    Sliding sliding;
    int64_t dimensions;
    double slope; /* Of the negative elements. */
} PrimaryCapsules;

static Tensor *lower_primary(Step *step) {
    Graph *graph = step->graph;
    const PrimaryCapsules *primary = step->settings;
    Tensor *x = step->x;
    Window window = lc_sliding_fit(graph, &primary->sliding, &x);
    Tensor *weights = lc_permute(graph, step->weights[0], &(AxisOrder){{3, 2, 0, 1}});
    Tensor *y =
        lc_dl4j_add_bias(graph, lc_convolve(graph, x, weights, &window, 1), step->weights[1]);
    y = lc_leaky_relu(graph, y, lc_scalar(graph, y->type, primary->slope));
    int64_t capsules = shape_span(&y->shape, 1, PICTURE_RANK) / primary->dimensions;
    return squash(graph,
                  lc_reshape(graph, y, SHAPE(tensor_dim(y, 0), capsules, primary->dimensions)));
}

static void compile_primary(Layer *layer) {
    PrimaryCapsules primary = {
        lc_layer_sliding(layer, 2), lc_field_size(layer, "capsuleDimensions"),
        lc_field_flag(layer, "useRelu", false) ? lc_field_real(layer, "leak", 0) : 1};
    const WindowAxis *axes = primary.sliding.window.axes;
    int64_t inputs = lc_field_size(layer, "inputChannels");
    int64_t outputs = primary.dimensions * lc_field_size(layer, "channels");
    lc_layer_claim(layer, SHAPE(axes[0].size, axes[1].size, inputs, outputs));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(outputs));
    lc_layer_add(layer,
                 &(Operation){lower_primary, KEEP(layer, primary),
                              .takes = {PICTURE_RANK, .channels = inputs}, .changes = EVERY_TRAIT,
                              .gives = {SEQUENCE_RANK, .sizes = {primary.dimensions}}});
}

/* What each input capsule predicts of each output: [batch, inputs, outputs, dimensions]. */
static Tensor *predict(Graph *graph, Tensor *x, Tensor *weights) {
    const int64_t *dims = weights->shape.dims;
    Tensor *matrices = lc_reshape(graph, weights, SHAPE(dims[0], dims[1] * dims[2], dims[3]));
    Tensor *products =
        lc_matmul(graph, lc_move_axis(graph, x, 0, 1), lc_move_axis(graph, matrices, 1, 2));
    products = lc_reshape(graph, products, SHAPE(dims[0], tensor_dim(x, 0), dims[1], dims[2]));
    return lc_move_axis(graph, products, 1, 0);
}

static Tensor *gather_votes(const Step *step, Tensor *votes) {
    Tensor *sum = lc_reduce(step->graph, REDUCE_SUM, votes, 1U << 1);
    Tensor *bias = step->weights[1];
    return squash(step->graph, bias != NULL ? lc_binary(step->graph, MAP_ADD, sum, bias) : sum);
}

/* Older releases take the softmax along an axis of size 1, so every route has the weight 1. */
static Tensor *lower_unrouted(Step *step) {
    Tensor *predictions = predict(step->graph, step->x, step->weights[0]);
    return lc_squeeze(step->graph, gather_votes(step, predictions), 1);
}

/* Routing by agreement, for `variant` rounds. */
static Tensor *lower_capsules(Step *step) {
    Graph *graph = step->graph;
    Tensor *predictions = predict(graph, step->x, step->weights[0]);
    Shape routes = predictions->shape;
    routes.dims[3] = 1;
    Tensor *agreement = lc_broadcast(graph, lc_scalar(graph, predictions->type, 0), routes);
    Tensor *outputs = NULL;
    for (int round = 0; round < step->variant; round++) {
        if (round > 0) {
            Tensor *products = lc_binary(graph, MAP_MULTIPLY, predictions, outputs);
            agreement = lc_binary(graph, MAP_ADD, agreement,
                                  lc_reduce(graph, REDUCE_SUM, products, 1U << 3));
        }
        Tensor *shares = lc_softmax(graph, agreement, 2);
        outputs = gather_votes(step, lc_binary(graph, MAP_MULTIPLY, predictions, shares));
    }
    return lc_squeeze(graph, outputs, 1);
}

static void compile_capsules(Layer *layer) {
    Form takes = {SEQUENCE_RANK, .channels = lc_field_size(layer, "inputCapsules"),
                  .sizes = {lc_field_size(layer, "inputCapsuleDimensions")}};
    Form gives = {SEQUENCE_RANK, .channels = lc_field_size(layer, "capsules"),
                  .sizes = {lc_field_size(layer, "capsuleDimensions")}};
    int64_t routings = lc_field_size(layer, "routings");
    if (routings > MOST_ROUTINGS) {
        lc_fail(layer->attempt->error, LICHEN_ERROR_LIMIT, "it is past the limit of %d routings",
                MOST_ROUTINGS);
        lc_layer_abandon(layer);
    }
    lc_layer_claim(layer, SHAPE(takes.channels, gives.channels, gives.sizes[0], takes.sizes[0]));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", false),
                      SHAPE(gives.channels, gives.sizes[0]));
    bool is_old = lc_layer_predates(layer, RELEASE_BETA7, RELEASE_BETA7, "the routing");
    lc_layer_add(layer,
                 &(Operation){is_old ? lower_unrouted : lower_capsules, .variant = (int)routings,
                              .takes = takes, .changes = EVERY_TRAIT, .gives = gives});
}

static Tensor *lower_strength(Step *step) {
    return lc_squeeze(step->graph, lc_dl4j_norm(step->graph, step->x, 1U << 2), 2);
}

static void compile_strength(Layer *layer) {
    lc_layer_add(layer, &(Operation){lower_strength, .takes.rank = SEQUENCE_RANK,
                                     .changes = RANK | SIZES, .gives.rank = VECTOR_RANK});
}

static const LayerClass rows[] = {
    {"CapsuleLayer", .compile = compile_capsules},
    {"CapsuleStrengthLayer", .compile = compile_strength},
    {"PrimaryCapsules", .compile = compile_primary},
};

const LayerFamily lc_dl4j_capsules = {rows, COUNT_OF(rows), ROLE_LAYER};
