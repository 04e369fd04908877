/* Output layers, other than those that are dense ones. A loss plays no part in inference. */
#include "dl4j/layer.h"
#include "graph/matmul.h"
#include "graph/movement.h"

static void compile_loss(Layer *layer) {
    lc_layer_activate(layer);
    lc_layer_apply_mask(layer);
}

static Tensor *lower_rearranging(Step *step) {
    step->mask = NULL;
    return step->x;
}

/* With the channels last, a softmax runs along them. The mask ends here, unapplied. */
static void activate_channels(Layer *layer, int rank) {
    Form own = layer_form(layer, rank, 0);
    Form last = {rank, .is_channels_last = true};
    Traits shared = layer->flow.shared;
    lc_layer_add(layer,
                 &(Operation){lower_rearranging, .takes = own, .changes = RANK, .gives = last});
    lc_layer_activate(layer);
    lc_layer_add(layer,
                 &(Operation){lower_rearranging, .takes = last, .changes = RANK, .gives = own});
    layer->flow.shared = shared;
}

static void compile_channel_loss(Layer *layer) {
    activate_channels(layer, layer->row->variant);
}

static Tensor *lower_sequence_product(Step *step) {
    Graph *graph = step->graph;
    Tensor *steps = lc_move_axis(graph, step->x, 1, 2);
    return lc_move_axis(graph, lc_dl4j_project(graph, steps, step->weights[0], step->weights[1]), 2,
                        1);
}

static void compile_sequence_output(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t outputs = lc_field_size(layer, "nOut");
    lc_layer_claim(layer, SHAPE(outputs, inputs));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(outputs));
    lc_layer_add(layer, &(Operation){lower_sequence_product,
                                     .takes = layer_form(layer, SEQUENCE_RANK, inputs),
                                     .changes = CHANNELS, .gives.channels = outputs});
    activate_channels(layer, SEQUENCE_RANK);
}

/* ---- One-class networks --------------------------------------------------------------------- */

static Tensor *lower_hidden(Step *step) {
    return lc_dl4j_project(step->graph, step->x, step->weights[0], NULL);
}

static Tensor *lower_score(Step *step) {
    return lc_matmul(step->graph, step->x, step->weights[0]);
}

/* The weights of the score come first, and the radius last. */
static void compile_one_class(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t hidden = lc_field_size(layer, "hiddenSize");
    Layer scorer = *layer;
    lc_layer_claim(&scorer, SHAPE(hidden));
    lc_layer_claim(layer, SHAPE(hidden, inputs));
    lc_layer_skip(layer, SHAPE(1));
    lc_layer_add(layer, &(Operation){lower_hidden, .takes = {VECTOR_RANK, .channels = inputs},
                                     .changes = CHANNELS, .gives.channels = hidden});
    lc_layer_activate(layer);
    layer->parameters = scorer.parameters;
    lc_layer_add(layer, &(Operation){lower_score, .changes = EVERY_TRAIT, .gives.rank = 1});
}

/* ---- YOLO ----------------------------------------------------------------------------------- */

enum { BOX_CENTER = 0, BOX_SIZE = 2, BOX_CONFIDENCE = 4, BOX_CLASSES = 5 };

static Tensor *lower_yolo(Step *step) {
    Graph *graph = step->graph;
    Tensor *priors = lc_cast(graph, lc_stored_tensor(graph, step->settings), step->x->type);
    const int64_t *dims = step->x->shape.dims;
    int64_t count = tensor_dim(priors, 0);
    if (dims[1] % count != 0 || dims[1] / count <= BOX_CLASSES) {
        lc_reject(graph, "%" PRId64 " channels do not describe %" PRId64 " boxes and their classes",
                  dims[1], count);
    }
    Tensor *boxes =
        lc_reshape(graph, step->x, SHAPE(dims[0], count, dims[1] / count, dims[2], dims[3]));
    Tensor *sizes = lc_unary(graph, MAP_EXP, lc_slice(graph, boxes, 2, BOX_SIZE, 2, 1));
    Tensor *classes = lc_slice(graph, boxes, 2, BOX_CLASSES, dims[1] / count - BOX_CLASSES, 1);
    Tensor *parts[] = {
        lc_unary(graph, MAP_SIGMOID, lc_slice(graph, boxes, 2, BOX_CENTER, 2, 1)),
        lc_binary(graph, MAP_MULTIPLY, sizes, lc_extend_rank(graph, priors, 4)),
        lc_unary(graph, MAP_SIGMOID, lc_slice(graph, boxes, 2, BOX_CONFIDENCE, 1, 1)),
        lc_softmax(graph, classes, 2)};
    return lc_reshape(graph, lc_concat(graph, parts, COUNT_OF(parts), 2), step->x->shape);
}

/* [boxes, 2], which older releases wrote as the array's buffer and its strides. */
static StoredTensor read_priors(const Layer *layer) {
    Layer array = *layer;
    array.fields = lc_field_required(layer, "boundingBoxes", JSON_OBJECT);
    bool is_strided = lc_field(&array, "dataBuffer") != NULL;
    const Json *numbers = lc_field_required(&array, is_strided ? "dataBuffer" : "data", JSON_ARRAY);
    const int64_t *shape = lc_field_list(&array, is_strided ? "shapeField" : "shape", 2, 1);
    if (shape[1] != 2 || (int64_t)numbers->count != 2 * shape[0]) {
        lc_layer_reject(layer, "expected a width and a height for each of its boxes");
    }
    bool is_column_major = is_strided && lc_field_list(&array, "strideField", 2, 0)[0] == 1;
    double *priors = ALLOCATE(layer->attempt, double, numbers->count);
    int64_t i = 0;
    for (const Json *number = numbers->first; number != NULL; number = number->next, i++) {
        int64_t place = is_column_major ? i % shape[0] * 2 + i / shape[0] : i;
        if (!lc_json_real(number, &priors[place])) {
            lc_layer_reject(layer, "the size of a box is %s", lc_json_kind_name(number->kind));
        }
    }
    return (StoredTensor){.type = LICHEN_F64, .shape = SHAPE(shape[0], 2), .data = priors};
}

static void compile_yolo(Layer *layer) {
    StoredTensor priors = read_priors(layer);
    lc_layer_add(layer, &(Operation){lower_yolo, KEEP(layer, priors),
                                     .takes = layer_form(layer, PICTURE_RANK, 0)});
}

static const LayerClass rows[] = {
    {"Cnn3DLossLayer", .compile = compile_channel_loss, "dataFormat", VOLUME_RANK},
    {"CnnLossLayer", .compile = compile_channel_loss, "format", PICTURE_RANK},
    {"LossLayer", "loss", .compile = compile_loss},
    {"OCNNOutputLayer", .compile = compile_one_class},
    {"RnnLossLayer", .compile = compile_channel_loss, "rnnDataFormat", SEQUENCE_RANK},
    {"RnnOutputLayer", "rnnoutput", compile_sequence_output, .layout_key = "rnnDataFormat"},
    {"Yolo2OutputLayer", .compile = compile_yolo, "format"},
};

const LayerFamily lc_dl4j_outputs = {rows, COUNT_OF(rows), ROLE_LAYER};
