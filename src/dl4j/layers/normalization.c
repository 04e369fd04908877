/* Batch normalisation, and local response normalisation. Neither applies its activation. */
#include "dl4j/layer.h"
#include "graph/local_response.h"

#include <math.h>

typedef struct BatchNorm {
    double epsilon;
    double gamma; /* These two serve if there are no such weights. */
    double beta;
    bool has_log_deviation;
} BatchNorm;

enum { GAMMA, BETA, MEAN, SPREAD };

static Tensor *weight_or(const Step *step, int index, double number) {
    Tensor *weight = step->weights[index];
    return weight != NULL ? weight : lc_scalar(step->graph, step->weights[MEAN]->type, number);
}

static Tensor *lower_batch_norm(Step *step) {
    Graph *graph = step->graph;
    const BatchNorm *norm = step->settings;
    Tensor *x = step->x;
    Tensor *variance = step->weights[SPREAD];
    if (x->shape.rank < VECTOR_RANK || tensor_dim(x, 1) != tensor_count(variance)) {
        lc_reject(graph, "the input has shape %s; expected %" PRId64 " channels",
                  lc_shape_text(&step->inputs[0]->shape).text, tensor_count(variance));
    }
    if (norm->has_log_deviation) {
        variance = lc_unary(graph, MAP_EXP, lc_times(graph, variance, 2 * log(10)));
    }
    Tensor *deviation =
        lc_unary(graph, MAP_SQRT, lc_with_number(graph, MAP_ADD, variance, norm->epsilon));
    Tensor *scale = lc_binary(graph, MAP_DIVIDE, weight_or(step, GAMMA, norm->gamma), deviation);
    Tensor *offset = lc_binary(graph, MAP_MULTIPLY, step->weights[MEAN], scale);
    Tensor *shift = lc_binary(graph, MAP_SUBTRACT, weight_or(step, BETA, norm->beta), offset);
    return lc_dl4j_add_bias(
        graph, lc_binary(graph, MAP_MULTIPLY, x, lc_per_channel(graph, scale, x)), shift);
}

static BatchNorm read_batch_norm(const Layer *layer) {
    BatchNorm norm = {.gamma = lc_field_real(layer, "gamma", 1),
                      .beta = lc_field_real(layer, "beta", 0),
                      .has_log_deviation = lc_field_flag(layer, "useLogStd", false)};
    /* Deeplearning4j applies the fixed pair only if neither is its default. */
    if (norm.gamma == 1 || norm.beta == 0) {
        norm.gamma = 1;
        norm.beta = 0;
    }
    /* Older releases added it to the variance that they saved. */
    if (!lc_layer_predates(layer, RELEASE_BETA2, RELEASE_BETA2, "the use of epsilon")) {
        norm.epsilon = lc_field_real(layer, "eps", 1e-5);
    }
    return norm;
}

static void compile_batch_norm(Layer *layer) {
    if (lc_layer_predates(layer, RELEASE_0_6_0, RELEASE_0_6_0, "saving the statistics")) {
        lc_layer_refuse(layer, "Deeplearning4j saved no batch-norm statistics before 0.6.0, so the "
                               "file lacks the mean and the variance that inference needs");
    }
    BatchNorm norm = read_batch_norm(layer);
    int64_t channels = lc_field_size(layer, "nOut");
    bool is_locked = lc_field_flag(layer, "lockGammaBeta", false);
    for (int block = GAMMA; block <= SPREAD; block++) {
        lc_layer_claim_if(layer, block >= MEAN || !is_locked, SHAPE(channels));
    }
    lc_layer_add(layer, &(Operation){lower_batch_norm, KEEP(layer, norm),
                                     .takes = layer_form(layer, 0, channels)});
}

static Tensor *lower_local_response(Step *step) {
    return lc_normalize_locally(step->graph, step->x, *(const LocalResponse *)step->settings);
}

static void compile_local_response(Layer *layer) {
    double size = lc_field_real(layer, "n", 5);
    if (!(size >= 0 && size <= INT32_MAX)) {
        lc_layer_reject(layer, "the field \"n\" is out of range");
    }
    LocalResponse response = {.size = (int64_t)size / 2 * 2 + 1,
                              .bias = lc_field_real(layer, "k", 2),
                              .alpha = lc_field_real(layer, "alpha", 1e-4),
                              .beta = lc_field_real(layer, "beta", 0.75)};
    lc_layer_add(layer, &(Operation){lower_local_response, KEEP(layer, response),
                                     .takes = layer_form(layer, PICTURE_RANK, 0)});
}

static const LayerClass rows[] = {
    {"BatchNormalization", .compile = compile_batch_norm, "cnn2DFormat"},
    {"LocalResponseNormalization", .compile = compile_local_response, "dataFormat"},
};

const LayerFamily lc_dl4j_normalization = {rows, COUNT_OF(rows), ROLE_LAYER};
