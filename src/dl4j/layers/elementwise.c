/* Layers that treat each element alone. */
#include "dl4j/layer.h"

/* Where sequences have been laid out as rows, their mask is a column. */
static Tensor *lower_masking(Step *step) {
    Graph *graph = step->graph;
    Tensor *x = step->x;
    if (step->mask == NULL) {
        return x;
    }
    if (x->shape.rank == SEQUENCE_RANK) {
        return lc_binary(graph, MAP_MULTIPLY, x, lc_dl4j_time_mask(graph, step->mask, x));
    }
    if (tensor_count(step->mask) != tensor_dim(x, 0)) {
        lc_reject(graph, "the mask has shape %s; expected one number for each of %" PRId64 " rows",
                  lc_shape_text(&step->mask->shape).text, tensor_dim(x, 0));
    }
    Tensor *column = lc_reshape(graph, step->mask, SHAPE(tensor_dim(x, 0)));
    return lc_binary(graph, MAP_MULTIPLY, x, lc_extend_rank(graph, column, x->shape.rank));
}

void lc_layer_apply_mask(Layer *layer) {
    Form form = layer->flow.form;
    lc_layer_add(layer,
                 &(Operation){lower_masking, .takes.is_channels_last = form.is_channels_last});
}

/* Only a mask of rows applies: Deeplearning4j fails on any other. */
static void compile_dropout(Layer *layer) {
    if (layer->flow.form.rank == VECTOR_RANK) {
        lc_layer_apply_mask(layer);
    }
}

static Tensor *lower_multiplication(Step *step) {
    Tensor *product = lc_binary(step->graph, MAP_MULTIPLY, step->x, step->weights[0]);
    return lc_binary(step->graph, MAP_ADD, product, step->weights[1]);
}

static void compile_multiplication(Layer *layer) {
    int64_t size = lc_field_size(layer, "nIn");
    lc_layer_claim(layer, SHAPE(size));
    lc_layer_claim(layer, SHAPE(size));
    lc_layer_add(layer, &(Operation){lower_multiplication, .takes = layer_form(layer, 2, size)});
    lc_layer_activate(layer);
    lc_layer_apply_mask(layer);
}

/* The slopes are column-major, in the shape of one example with the shared axes set to 1. */
static Tensor *lower_prelu(Step *step) {
    Graph *graph = step->graph;
    const AxisSet *shared = step->settings;
    int rank = step->x->shape.rank;
    Shape reversed = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        bool is_shared = axis == 0 || (*shared >> axis & 1) != 0;
        reversed.dims[rank - 1 - axis] = is_shared ? 1 : tensor_dim(step->x, axis);
    }
    if (shape_count(&reversed) != tensor_count(step->weights[0])) {
        lc_reject(graph, "the input has shape %s, which does not fit the %" PRId64 " slopes",
                  lc_shape_text(&step->x->shape).text, tensor_count(step->weights[0]));
    }
    Tensor *slopes = lc_dl4j_reverse_axes(graph, lc_reshape(graph, step->weights[0], reversed));
    return lc_leaky_relu(graph, step->x, slopes);
}

static void compile_prelu(Layer *layer) {
    int rank = (int)lc_field_required(layer, "inputShape", JSON_ARRAY)->count;
    if (rank >= MAX_RANK) {
        lc_layer_reject(layer, "its input has %d axes; expected fewer than %d", rank, MAX_RANK);
    }
    const int64_t *sizes = lc_field_list(layer, "inputShape", rank, -1);
    Integers axes = lc_field_integers(layer, "sharedAxes");
    AxisSet shared = 0;
    for (int64_t i = 0; i < axes.count; i++) {
        if (axes.items[i] < 1 || axes.items[i] > rank) {
            lc_layer_reject(layer, "it shares axis %" PRId64 "; expected 1 to %d", axes.items[i],
                            rank);
        }
        shared |= 1U << axes.items[i];
    }
    Shape slopes = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        slopes.dims[i] = (shared >> (i + 1) & 1) != 0 ? 1 : max_i64(sizes[i], 0);
    }
    lc_layer_claim(layer, slopes);
    lc_layer_add(layer, &(Operation){lower_prelu, .settings = KEEP(layer, shared)});
}

static const LayerClass rows[] = {
    {"ActivationLayer", "activation", .compile = lc_layer_activate},
    {"DropoutLayer", "dropout", .compile = compile_dropout},
    {"ElementWiseMultiplicationLayer", "ElementWiseMult", .compile = compile_multiplication},
    {"MaskLayer", .compile = lc_layer_apply_mask},
    {"PReLULayer", .compile = compile_prelu},
};

const LayerFamily lc_dl4j_elementwise = {rows, COUNT_OF(rows), ROLE_LAYER};
