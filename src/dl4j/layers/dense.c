/* Layers that multiply by a matrix, or look up its rows. Their matrices are column-major. */
#include "dl4j/layer.h"
#include "graph/indexing.h"
#include "graph/movement.h"

#include <string.h>

enum { MOST_ENCODER_LAYERS = 256 };

/* Deeplearning4j 0.5 saved convolutional networks without the step that flattens. */
static Tensor *lower_dense(Step *step) {
    Graph *graph = step->graph;
    Tensor *x = step->x->shape.rank >= PICTURE_RANK ? lc_flatten(graph, step->x, 1) : step->x;
    Tensor *bias = step->weights[1];
    Tensor *gain = step->weights[2];
    Form form = {VECTOR_RANK, .channels = tensor_dim(step->weights[0], 1)};
    lc_form_require(graph, &form, x);
    if (gain == NULL) {
        return lc_dl4j_project(graph, x, step->weights[0], bias);
    }
    Tensor *product = lc_dl4j_project(graph, x, step->weights[0], NULL);
    return lc_dl4j_add_bias(graph, lc_dl4j_standardize(graph, product, gain), bias);
}

static void add_product(Layer *layer, int64_t inputs, int64_t outputs) {
    lc_layer_claim(layer, SHAPE(outputs, inputs));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(outputs));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasLayerNorm", false), SHAPE(outputs));
    lc_layer_add(layer, &(Operation){lower_dense, .takes = {VECTOR_RANK, .channels = inputs},
                                     .is_lenient = layer->flow.form.rank >= PICTURE_RANK,
                                     .changes = CHANNELS, .gives.channels = outputs});
}

static void compile_dense(Layer *layer) {
    add_product(layer, lc_field_size(layer, "nIn"), lc_field_size(layer, "nOut"));
    lc_layer_activate(layer);
    lc_layer_apply_mask(layer);
}

static void compile_center_loss(Layer *layer) {
    compile_dense(layer);
    lc_layer_skip(layer, SHAPE(lc_field_size(layer, "nOut"), lc_field_size(layer, "nIn")));
}

/* ---- Layers that are trained to reconstruct their input ------------------------------------- */

static void add_encoder(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    add_product(layer, inputs, lc_field_size(layer, "nOut"));
    if (!lc_layer_predates(layer, RELEASE_0_7_0, RELEASE_0_7_0, "saving the visible bias")) {
        lc_layer_skip(layer, SHAPE(inputs));
    }
}

static void compile_autoencoder(Layer *layer) {
    add_encoder(layer);
    lc_layer_activate(layer);
}

enum { UNIT_BINARY, UNIT_IDENTITY, UNIT_RECTIFIED, UNIT_SOFTMAX, UNIT_GAUSSIAN };

static Tensor *lower_hidden_units(Step *step) {
    switch (step->variant) {
    case UNIT_BINARY:
        return lc_unary(step->graph, MAP_SIGMOID, step->x);
    case UNIT_RECTIFIED:
        return lc_with_number(step->graph, MAP_MAX, step->x, 0);
    case UNIT_SOFTMAX:
        return lc_softmax(step->graph, step->x, 1);
    default:
        return step->x;
    }
}

static void compile_boltzmann_machine(Layer *layer) {
    static const char *const units[] = {"BINARY",  "IDENTITY", "RECTIFIED",
                                        "SOFTMAX", "GAUSSIAN", NULL};
    int unit = lc_field_choice(layer, "hiddenUnit", units);
    if (unit == UNIT_GAUSSIAN) {
        lc_layer_refuse(layer, "Gaussian hidden units give random outputs, and are not supported");
    }
    add_encoder(layer);
    lc_layer_add(layer, &(Operation){lower_hidden_units, .variant = unit});
}

/* How many numbers describe the distribution of that many. */
static int64_t distribution_size(const Layer *layer, const Json *object, int64_t size) {
    Layer distribution = *layer;
    const char *class_name = lc_layer_unwrap(&distribution, object);
    if (strstr(class_name, "Composite") == NULL) {
        return strstr(class_name, "Gaussian") != NULL ? 2 * size : size;
    }
    const Json *parts = lc_field_required(&distribution, "reconstructionDistributions", JSON_ARRAY);
    const int64_t *sizes = lc_field_list(&distribution, "distributionSizes", (int)parts->count, 0);
    int64_t sum = 0;
    for (const Json *part = parts->first; part != NULL; part = part->next) {
        sum += distribution_size(layer, part, *sizes++);
    }
    return sum;
}

static void skip_product(Layer *layer, int64_t inputs, int64_t outputs) {
    lc_layer_skip(layer, SHAPE(outputs, inputs + 1));
}

static Integers read_layer_sizes(const Layer *layer, const char *key) {
    int64_t count = (int64_t)lc_field_required(layer, key, JSON_ARRAY)->count;
    return (Integers){lc_field_list(layer, key, (int)count, 1), count, true};
}

/* It gives the mean of the latent distribution. The variance and the decoder follow unused. */
static void compile_variational(Layer *layer) {
    Integers encoder = read_layer_sizes(layer, "encoderLayerSizes");
    Integers decoder = read_layer_sizes(layer, "decoderLayerSizes");
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t latent = lc_field_size(layer, "nOut");
    if (encoder.count > MOST_ENCODER_LAYERS) {
        lc_fail(layer->attempt->error, LICHEN_ERROR_LIMIT,
                "its encoder is past the limit of %d layers", MOST_ENCODER_LAYERS);
        lc_layer_abandon(layer);
    }
    int64_t width = inputs;
    for (int64_t i = 0; i < encoder.count; width = encoder.items[i++]) {
        add_product(layer, width, encoder.items[i]);
        lc_layer_activate(layer);
    }
    add_product(layer, width, latent);
    lc_layer_add_field(layer, "pzxActivationFn", ROLE_ACTIVATION);

    skip_product(layer, width, latent);
    width = latent;
    for (int64_t i = 0; i < decoder.count; width = decoder.items[i++]) {
        skip_product(layer, width, decoder.items[i]);
    }
    skip_product(layer, width,
                 distribution_size(layer, lc_field(layer, "outputDistribution"), inputs));
}

/* ---- Embeddings ----------------------------------------------------------------------------- */

/* Indices of any shape give [..., outputs]. */
static Tensor *look_up(const Step *step, Tensor *indices) {
    Graph *graph = step->graph;
    Tensor *table = lc_move_axis(graph, step->weights[0], 0, 1);
    indices = lc_checked_indices(graph, lc_cast(graph, indices, LICHEN_I64), tensor_dim(table, 0));
    Tensor *rows = lc_gather(graph, table, indices, 0);
    return step->weights[1] != NULL ? lc_binary(graph, MAP_ADD, rows, step->weights[1]) : rows;
}

static Tensor *lower_embedding(Step *step) {
    int64_t count = tensor_count(step->x);
    if (count != tensor_dim(step->x, 0) && count != tensor_dim(step->x, -1)) {
        lc_reject(step->graph, "the input has shape %s; expected [batch, 1], an index for each",
                  lc_shape_text(&step->x->shape).text);
    }
    return look_up(step, lc_reshape(step->graph, step->x, SHAPE(count)));
}

static Tensor *lower_embedding_sequence(Step *step) {
    Graph *graph = step->graph;
    Tensor *x = step->x;
    if (x->shape.rank > SEQUENCE_RANK ||
        (x->shape.rank == SEQUENCE_RANK && tensor_dim(x, 1) != 1)) {
        lc_reject(graph, "the input has shape %s; expected [batch, time] or [batch, 1, time]",
                  lc_shape_text(&x->shape).text);
    }
    return lc_move_axis(graph, look_up(step, lc_flatten(graph, x, 1)), 2, 1);
}

enum { SINGLE, SEQUENCE };

static void compile_embedding(Layer *layer) {
    bool is_sequence = layer->row->variant == SEQUENCE;
    int64_t outputs = lc_field_size(layer, "nOut");
    lc_layer_claim(layer, SHAPE(outputs, lc_field_size(layer, "nIn")));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", !is_sequence), SHAPE(outputs));
    if ((layer->flow.shared & CHANNELS) != 0) {
        layer->flow.origin->is_lenient = true;
        layer->flow.origin->has_time |= is_sequence;
    }
    lc_layer_add(layer,
                 &(Operation){is_sequence ? lower_embedding_sequence : lower_embedding,
                              .takes = {VECTOR_RANK, .channels = is_sequence ? 0 : 1},
                              .is_lenient = true, .changes = EVERY_TRAIT,
                              .gives = layer_form(layer, VECTOR_RANK + is_sequence, outputs)});
    lc_layer_activate(layer);
    lc_layer_apply_mask(layer);
}

static const LayerClass rows[] = {
    {"AutoEncoder", .compile = compile_autoencoder},
    {"CenterLossOutputLayer", .compile = compile_center_loss},
    {"DenseLayer", "dense", .compile = compile_dense},
    {"EmbeddingLayer", "embedding", .compile = compile_embedding, .variant = SINGLE},
    {"EmbeddingSequenceLayer", .compile = compile_embedding, "outputFormat", SEQUENCE},
    {"OutputLayer", "output", .compile = compile_dense},
    {"RBM", .compile = compile_boltzmann_machine},
    {"VariationalAutoencoder", .compile = compile_variational},
};

const LayerFamily lc_dl4j_dense = {rows, COUNT_OF(rows), ROLE_LAYER};
