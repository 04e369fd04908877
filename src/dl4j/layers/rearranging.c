/* Layers that only move elements: padding, cropping, repeating, and trading space for depth. */
#include "dl4j/layer.h"
#include "graph/blocks.h"
#include "graph/movement.h"

/* Negative ones crop. */
typedef struct Borders {
    int64_t before[VOLUME_RANK];
    int64_t after[VOLUME_RANK];
} Borders;

static Tensor *lower_borders(Step *step) {
    const Borders *borders = step->settings;
    return lc_pad(step->graph, step->x, borders->before, borders->after, PAD_CONSTANT, NULL);
}

static void add_borders(Layer *layer, const char *key, int64_t sign) {
    int rank = layer->row->variant;
    const int64_t *amounts = lc_field_list(layer, key, 2 * rank, 0);
    Operation operation = {lower_borders, .takes = layer_form(layer, 2 + rank, 0)};
    Borders borders = {0};
    for (int axis = 2; axis < 2 + rank; axis++) {
        borders.before[axis] = sign * *amounts++;
        borders.after[axis] = sign * *amounts++;
        operation.growth[axis - 2] = borders.before[axis] + borders.after[axis];
    }
    operation.settings = KEEP(layer, borders);
    lc_layer_add(layer, &operation);
}

static void compile_padding(Layer *layer) {
    add_borders(layer, "padding", 1);
}

static void compile_cropping(Layer *layer) {
    add_borders(layer, "cropping", -1);
}

/* With the channels last, as the convolutions around it have them. */
static Tensor *lower_upsampling(Step *step) {
    Graph *graph = step->graph;
    const int64_t *factors = step->settings;
    Tensor *x = lc_move_axis(graph, step->x, 1, -1);
    Shape result = x->shape;
    for (int axis = result.rank - 2; axis > 0; axis--) {
        x = lc_unsqueeze(graph, x, axis + 1);
        Shape repeated = x->shape;
        repeated.dims[axis + 1] = factors[axis - 1];
        x = lc_broadcast(graph, x, lc_checked_shape(graph, repeated.dims, repeated.rank));
        result.dims[axis] *= factors[axis - 1];
    }
    return lc_move_axis(graph, lc_reshape(graph, x, result), -1, 1);
}

/* 1.0.0-alpha has one factor for all axes. */
static void compile_upsampling(Layer *layer) {
    int rank = layer->row->variant;
    bool is_uniform = lc_field_integers(layer, "size").count == 1;
    const int64_t *given = lc_field_list(layer, "size", is_uniform ? 1 : rank, 1);
    int64_t factors[MOST_SIZES] = {0};
    for (int i = 0; i < rank; i++) {
        factors[i] = given[is_uniform ? 0 : i];
    }
    lc_layer_add(layer, &(Operation){lower_upsampling, KEEP(layer, factors),
                                     .takes = layer_form(layer, 2 + rank, 0), .changes = SIZES});
}

static Tensor *lower_repeat(Step *step) {
    Graph *graph = step->graph;
    int64_t dims[] = {tensor_dim(step->x, 0), tensor_dim(step->x, 1), step->variant};
    return lc_broadcast(graph, lc_unsqueeze(graph, step->x, 2),
                        lc_checked_shape(graph, dims, COUNT_OF(dims)));
}

static void compile_repeat(Layer *layer) {
    Form gives = layer_form(layer, SEQUENCE_RANK, 0);
    gives.sizes[0] = lc_field_size(layer, lc_field(layer, "n") != NULL ? "n" : "repetitionFactor");
    lc_layer_add(layer,
                 &(Operation){lower_repeat, .variant = (int)gives.sizes[0],
                              .takes.rank = VECTOR_RANK, .changes = RANK | SIZES, .gives = gives});
}

static Tensor *lower_space_to_depth(Step *step) {
    Graph *graph = step->graph;
    Tensor *picture = lc_move_axis(graph, step->x, 1, -1);
    BlockSize block = {step->variant, step->variant};
    return lc_move_axis(graph, lc_space_to_depth(graph, picture, block), -1, 1);
}

static void compile_space_to_depth(Layer *layer) {
    lc_layer_add(layer, &(Operation){lower_space_to_depth,
                                     .variant = (int)lc_field_size(layer, "blockSize"),
                                     .takes = layer_form(layer, PICTURE_RANK, 0),
                                     .changes = CHANNELS | SIZES});
}

static Tensor *lower_space_to_batch(Step *step) {
    Graph *graph = step->graph;
    Tensor *picture = lc_move_axis(graph, step->x, 1, -1);
    const int64_t *sides = step->settings;
    return lc_move_axis(graph, lc_space_to_batch(graph, picture, (BlockSize){sides[0], sides[1]}),
                        -1, 1);
}

static void compile_space_to_batch(Layer *layer) {
    Operation operation = {.takes = layer_form(layer, PICTURE_RANK, 0), .changes = SIZES};
    const Json *pair = lc_field_required(layer, "padding", JSON_ARRAY)->first;
    Borders borders = {0};
    for (int axis = 2; axis < PICTURE_RANK; axis++, pair = pair->next) {
        const int64_t *amounts = lc_layer_list(layer, "padding", pair, 2, 0);
        borders.before[axis] = amounts[0];
        borders.after[axis] = amounts[1];
    }
    operation.lower = lower_borders;
    operation.settings = KEEP(layer, borders);
    lc_layer_add(layer, &operation);
    operation.lower = lower_space_to_batch;
    operation.settings = lc_field_list(layer, "blocks", 2, 1);
    lc_layer_add(layer, &operation);
}

static const LayerClass rows[] = {
    {"Cropping1D", .compile = compile_cropping, .variant = 1},
    {"Cropping2D", .compile = compile_cropping, "dataFormat", 2},
    {"Cropping3D", .compile = compile_cropping, .variant = 3},
    {"RepeatVector", .compile = compile_repeat, "dataFormat"},
    {"SpaceToBatchLayer", .compile = compile_space_to_batch, "format"},
    {"SpaceToDepthLayer", .compile = compile_space_to_depth, "dataFormat"},
    {"Upsampling1D", .compile = compile_upsampling, .variant = 1},
    {"Upsampling2D", .compile = compile_upsampling, "format", 2},
    {"Upsampling3D", .compile = compile_upsampling, "dataFormat", 3},
    {"ZeroPadding1DLayer", "zeroPadding1d", .compile = compile_padding, .variant = 1},
    {"ZeroPadding3DLayer", .compile = compile_padding, .variant = 3},
    {"ZeroPaddingLayer", "zeroPadding", .compile = compile_padding, "dataFormat", 2},
};

const LayerFamily lc_dl4j_rearranging = {rows, COUNT_OF(rows), ROLE_LAYER};
