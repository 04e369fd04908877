/* Preprocessors, which mostly turn one kind of layer's shape into another's. */
#include "dl4j/layer.h"

#include <math.h>

/* ---- Pictures and volumes as vectors -------------------------------------------------------- */

/* Sizes that are zero were left for the first run to fill in. */
static Form read_picture_form(const Layer *layer, int rank) {
    static const char *const keys[] = {"inputDepth", "inputHeight", "inputWidth"};
    Form form = layer_form(layer, rank, max_i64(lc_field_integer(layer, "numChannels", 0), 0));
    if (rank == VOLUME_RANK) {
        form.is_channels_last =
            !lc_field_flag(layer, "NCDHW", true) || !lc_field_flag(layer, "isNCDHW", true);
    }
    for (int i = 0; i < rank - 2; i++) {
        form.sizes[i] = max_i64(lc_field_integer(layer, keys[VOLUME_RANK - rank + i], 0), 0);
    }
    return form;
}

static int64_t count_features(const Form *form) {
    int64_t count = form->channels;
    for (int i = 0; i < form->rank - 2; i++) {
        count = multiply_saturating(count, form->sizes[i]);
    }
    return count;
}

enum { AS_GIVEN, AS_TENSORFLOW };

static Tensor *lower_flattening(Step *step) {
    Tensor *x = step->inputs[0];
    if (x->shape.rank != VECTOR_RANK) {
        lc_form_require(step->graph, step->settings, x);
        x = step->variant == AS_TENSORFLOW ? lc_move_axis(step->graph, x, 1, -1) : x;
    }
    return lc_flatten(step->graph, x, 1);
}

/* Where Deeplearning4j does not check the sizes, some files have wrong ones. */
static void add_flattening(Layer *layer, Form form, int order, bool is_checked) {
    Hint hint = {layer->flow, form, count_features(&form)};
    if (!is_checked) {
        form = (Form){form.rank, .is_channels_last = form.is_channels_last};
    }
    lc_layer_add(layer, &(Operation){lower_flattening, KEEP(layer, form), .variant = order,
                                     .takes = form, .is_lenient = true, .changes = EVERY_TRAIT,
                                     .gives = {VECTOR_RANK, .channels = count_features(&form)}});
    if (!is_checked && hint.features > 0) {
        hint.flow.hint = NULL;
        layer->flow.hint = KEEP(layer, hint);
    }
}

static void compile_flattening(Layer *layer) {
    int rank = layer->row->variant;
    bool is_checked = rank == PICTURE_RANK &&
                      !lc_layer_predates(layer, RELEASE_ALPHA, RELEASE_0_9_1, "checking the sizes");
    add_flattening(layer, read_picture_form(layer, rank), AS_GIVEN, is_checked);
}

static void compile_tensorflow_flattening(Layer *layer) {
    add_flattening(layer, (Form){.rank = PICTURE_RANK}, AS_TENSORFLOW, false);
}

/* What already has that rank passes. */
static Tensor *lower_unflattening(Step *step) {
    Graph *graph = step->graph;
    const Form *form = step->settings;
    Tensor *x = step->inputs[0];
    if (x->shape.rank != form->rank) {
        lc_form_require(graph, &(Form){VECTOR_RANK, .channels = count_features(form)}, x);
        int64_t dims[VOLUME_RANK] = {tensor_dim(x, 0)};
        dims[form->is_channels_last ? form->rank - 1 : 1] = form->channels;
        for (int i = 0; i < form->rank - 2; i++) {
            dims[(form->is_channels_last ? 1 : 2) + i] = form->sizes[i];
        }
        x = lc_reshape(graph, x, lc_checked_shape(graph, dims, form->rank));
    }
    return form->is_channels_last ? lc_move_axis(graph, x, -1, 1) : x;
}

/* A network that begins so is declared to take pictures, which tells more than their length. */
static void add_unflattening(Layer *layer, Form form) {
    Form vector = {VECTOR_RANK, .channels = count_features(&form)};
    bool is_first = layer->flow.shared == EVERY_TRAIT && layer->flow.form.rank == 0;
    lc_layer_add(layer, &(Operation){lower_unflattening, KEEP(layer, form),
                                     .takes = is_first ? form : vector, .is_lenient = true,
                                     .changes = EVERY_TRAIT, .gives = form});
}

static void compile_unflattening(Layer *layer) {
    add_unflattening(layer, read_picture_form(layer, layer->row->variant));
}

/* ---- Sequences as vectors: a row for each example, time step after time step ----------------- */

static Tensor *lower_steps_to_rows(Step *step) {
    Graph *graph = step->graph;
    if (step->mask != NULL) {
        step->mask = lc_dl4j_mask_as_column(graph, step->mask);
    }
    if (step->x->shape.rank == VECTOR_RANK) {
        return step->x;
    }
    lc_require_rank(graph, step->x, "the input", SEQUENCE_RANK, SEQUENCE_RANK);
    return lc_flatten(graph, lc_move_axis(graph, step->x, 2, 0), 2);
}

static void compile_steps_to_rows(Layer *layer) {
    if (layer->flow.form.rank != VECTOR_RANK) {
        lc_layer_add(layer,
                     &(Operation){lower_steps_to_rows, .takes = layer_form(layer, SEQUENCE_RANK, 0),
                                  .is_lenient = (layer->flow.shared & RANK) == 0,
                                  .changes = RANK | SIZES, .gives.rank = VECTOR_RANK});
    }
}

/* The network's first input tells the size of the batch. */
static Tensor *lower_rows_to_steps(Step *step) {
    Graph *graph = step->graph;
    int64_t batch = tensor_dim(step->inputs[1], 0);
    int64_t rows = tensor_dim(step->x, 0);
    if (batch == 0 || rows % batch != 0) {
        lc_reject(graph, "%" PRId64 " rows are not the steps of %" PRId64 " sequences", rows,
                  batch);
    }
    if (step->mask != NULL) {
        Tensor *by_time = lc_reshape(graph, step->mask, SHAPE(rows / batch, batch));
        step->mask = lc_move_axis(graph, by_time, 0, 1);
    }
    Shape shape = SHAPE(rows / batch, batch, tensor_dim(step->x, 1));
    return lc_move_axis(graph, lc_reshape(graph, step->x, shape), 0, 2);
}

static void compile_rows_to_steps(Layer *layer) {
    Flow input = lc_layer_network_input(layer, NULL);
    lc_layer_add(layer,
                 &(Operation){lower_rows_to_steps, .takes.rank = VECTOR_RANK,
                              .changes = RANK | SIZES, .gives = layer_form(layer, SEQUENCE_RANK, 0),
                              .others = &input, .other_count = 1});
}

/* In these two, the layout is that of the sequence. */
static Form read_frame_form(const Layer *layer) {
    Form form = read_picture_form(layer, PICTURE_RANK);
    form.is_channels_last = false;
    return form;
}

static void compile_steps_to_pictures(Layer *layer) {
    compile_steps_to_rows(layer);
    add_unflattening(layer, read_frame_form(layer));
}

static void compile_pictures_to_steps(Layer *layer) {
    bool is_checked = !lc_layer_predates(layer, RELEASE_ALPHA, RELEASE_0_9_1, "checking the sizes");
    add_flattening(layer, read_frame_form(layer), AS_GIVEN, is_checked);
    compile_rows_to_steps(layer);
}

/* ---- Those that importing from Keras adds --------------------------------------------------- */

static void compile_sequence_flattening(Layer *layer) {
    add_flattening(layer, (Form){0}, AS_GIVEN, false);
}

/* Whether the sizes begin with that of a batch, which the actual one then replaces. In older
 * releases no field tells: they do once the network has run. */
enum { WITHOUT_BATCH, WITH_BATCH, PERHAPS_WITH_BATCH };

static Tensor *lower_reshape(Step *step) {
    Graph *graph = step->graph;
    const Integers *given = step->settings;
    Tensor *x = step->x;
    bool has_batch = step->variant == WITH_BATCH;
    if (step->variant == PERHAPS_WITH_BATCH) {
        Shape whole = lc_checked_shape(graph, given->items, given->count);
        has_batch = shape_count(&whole) != shape_span(&x->shape, 1, x->shape.rank);
    }
    int64_t dims[MAX_RANK] = {-1};
    for (int64_t i = has_batch; i < given->count; i++) {
        dims[i + !has_batch] = given->items[i];
    }
    Integers sizes = {dims, given->count + !has_batch, true};
    return lc_reshape(graph, x, lc_dl4j_complete_shape(graph, x, sizes));
}

static Integers read_axes(const Layer *layer, const char *key) {
    Integers list = lc_field_integers(layer, key);
    if (list.count < 1 || list.count >= MAX_RANK) {
        lc_layer_reject(layer, "the field \"%s\" holds %" PRId64 " numbers; expected 1 to %d", key,
                        list.count, MAX_RANK - 1);
    }
    return list;
}

/* Releases before 0.7 had a class of this name too. */
static void compile_reshape(Layer *layer) {
    static const char flag[] = "hasMiniBatchDimension";
    bool is_old = lc_field(layer, "toShape") != NULL;
    Integers sizes = read_axes(layer, is_old ? "toShape" : "targetShape");
    Operation operation = {lower_reshape, KEEP(layer, sizes), .variant = PERHAPS_WITH_BATCH,
                           .changes = EVERY_TRAIT};
    if (is_old || lc_field(layer, flag) != NULL) {
        bool has_batch = lc_field_flag(layer, flag, true);
        operation.variant = has_batch ? WITH_BATCH : WITHOUT_BATCH;
        operation.gives = lc_form_of_sizes(sizes.items + has_batch, sizes.count - has_batch);
    }
    lc_layer_add(layer, &operation);
}

/* The batch's axis may be left out. */
static Tensor *lower_permutation(Step *step) {
    const Integers *given = step->settings;
    int64_t axes[MAX_RANK] = {0};
    bool lacks_batch = given->count + 1 == step->x->shape.rank;
    for (int64_t i = 0; i < given->count; i++) {
        axes[i + lacks_batch] = given->items[i];
    }
    return lc_transpose(step->graph, step->x, axes, given->count + lacks_batch);
}

static void compile_permutation(Layer *layer) {
    Integers axes = read_axes(layer, "permutationIndices");
    lc_layer_add(layer, &(Operation){lower_permutation, KEEP(layer, axes), .changes = EVERY_TRAIT});
}

/* ---- The rest ------------------------------------------------------------------------------- */

static void compile_composition(Layer *layer) {
    const Json *parts = lc_field_required(layer, "inputPreProcessors", JSON_ARRAY);
    for (const Json *part = parts->first; part != NULL; part = part->next) {
        Layer inner = lc_layer_open(layer->network, layer->name, ROLE_PREPROCESSOR, part);
        layer->flow = lc_layer_compile(&inner, &layer->flow, 1);
    }
}

enum { CENTERS = 1, SCALES = 2 };

/* By the mean and the sample deviation of the batch itself. */
static Tensor *lower_standardization(Step *step) {
    Graph *graph = step->graph;
    Tensor *x = step->x;
    Tensor *centered = lc_binary(graph, MAP_SUBTRACT, x, lc_reduce(graph, REDUCE_MEAN, x, 1));
    Tensor *y = (step->variant & CENTERS) != 0 ? centered : x;
    if ((step->variant & SCALES) == 0) {
        return y;
    }
    double scale = 1 / sqrt((double)tensor_dim(x, 0) - 1);
    return lc_binary(graph, MAP_DIVIDE, y,
                     lc_affine(graph, lc_dl4j_norm(graph, centered, 1), scale, 1e-5));
}

static void compile_standardization(Layer *layer) {
    lc_layer_add(layer, &(Operation){lower_standardization, .variant = layer->row->variant});
}

#define OF_SEQUENCE .layout_key = "rnnDataFormat"

static const LayerClass rows[] = {
    {"Cnn3DToFeedForwardPreProcessor", .compile = compile_flattening, .variant = VOLUME_RANK},
    {"CnnToFeedForwardPreProcessor", "cnnToFeedForward", compile_flattening, "format",
     .variant = PICTURE_RANK},
    {"CnnToRnnPreProcessor", "cnnToRnn", compile_pictures_to_steps, OF_SEQUENCE},
    {"ComposableInputPreProcessor", "composableInput", .compile = compile_composition},
    {"FeedForwardToCnn3DPreProcessor", .compile = compile_unflattening, .variant = VOLUME_RANK},
    {"FeedForwardToCnnPreProcessor", "feedForwardToCnn", compile_unflattening,
     .variant = PICTURE_RANK},
    {"FeedForwardToRnnPreProcessor", "feedForwardToRnn", compile_rows_to_steps, OF_SEQUENCE},
    {"KerasFlattenRnnPreprocessor", .compile = compile_sequence_flattening},
    {"PermutePreprocessor", .compile = compile_permutation},
    {"ReshapePreprocessor", "reshape", .compile = compile_reshape},
    {"RnnToCnnPreProcessor", "rnnToCnn", compile_steps_to_pictures, OF_SEQUENCE},
    {"RnnToFeedForwardPreProcessor", "rnnToFeedForward", compile_steps_to_rows, OF_SEQUENCE},
    {"TensorFlowCnnToFeedForwardPreProcessor", .compile = compile_tensorflow_flattening},
    {"UnitVarianceProcessor", "unitVariance", compile_standardization, .variant = SCALES},
    {"ZeroMeanAndUnitVariancePreProcessor", "zeroMeanAndUnitVariance", compile_standardization,
     .variant = CENTERS | SCALES},
    {"ZeroMeanPrePreProcessor", "zeroMean", compile_standardization, .variant = CENTERS},
};

const LayerFamily lc_dl4j_preprocessors = {rows, COUNT_OF(rows), ROLE_PREPROCESSOR};
