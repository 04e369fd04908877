/* Convolutions with weights of their own for each position. They ignore their dilation. */
#include "dl4j/layers/activations.h"
#include "graph/matmul.h"
#include "graph/movement.h"

typedef struct LocalAxis {
    int64_t size;
    int64_t stride;
    int64_t positions;
} LocalAxis;

typedef struct Local {
    int rank;
    LocalAxis axes[2];
    int64_t before[MAX_RANK]; /* The padding, by the input's axes. */
    int64_t after[MAX_RANK];
    bool reads_by_columns;
    bool cycles_bias; /* Through the elements of the result, whatever their channels. */
} Local;

/* [positions..., batch, channels, kernel...] */
static Tensor *cut_patches(Graph *graph, const Local *local, Tensor *x) {
    x = lc_pad(graph, x, local->before, local->after, PAD_CONSTANT, NULL);
    for (int i = 0; i < local->rank; i++) {
        const LocalAxis *axis = &local->axes[i];
        int place = 2 + 2 * i;
        if (tensor_dim(x, place) < (axis->positions - 1) * axis->stride + axis->size) {
            lc_reject(graph, "axis %d of the input is too small for %" PRId64 " positions", 2 + i,
                      axis->positions);
        }
        x = lc_frames(graph, x, place, axis->size, axis->stride);
        x = lc_move_axis(graph, lc_slice(graph, x, place, 0, axis->positions, 1), place, i);
    }
    return local->reads_by_columns ? lc_move_axis(graph, x, 0, 1) : x;
}

static Tensor *lower_local(Step *step) {
    Graph *graph = step->graph;
    const Local *local = step->settings;
    const int64_t *dims = step->weights[0]->shape.dims;
    int64_t batch = tensor_dim(step->x, 0);
    Tensor *patches = cut_patches(graph, local, step->x);
    patches = lc_reshape(graph, patches, SHAPE(dims[0], batch, dims[1]));
    Tensor *y = lc_move_axis(graph, lc_matmul(graph, patches, step->weights[0]), 0, 2);
    Shape shape = {2 + local->rank,
                   {batch, dims[2], local->axes[0].positions, local->axes[1].positions}};
    if (local->cycles_bias) {
        y = lc_reshape(graph, y, SHAPE(batch * dims[0], dims[2]));
    }
    return lc_reshape(graph, lc_dl4j_add_bias(graph, y, step->weights[1]), shape);
}

static Local read_local(const Layer *layer, int rank) {
    static const char *const modes[] = {"Same", "Truncate", "Strict", "Causal", NULL};
    const char *end_key = rank == 1 ? "paddingR" : "paddingBr";
    bool has_own_end = lc_field_choice(layer, "cm", modes) == 0 && lc_field(layer, end_key) != NULL;
    const int64_t *sizes = lc_field_list(layer, "kernel", rank, 1);
    const int64_t *strides = lc_field_list(layer, "stride", rank, 1);
    const int64_t *positions = lc_field_list(layer, "outputSize", rank, 1);
    const int64_t *before = lc_field_list(layer, "padding", rank, 0);
    const int64_t *after = has_own_end ? lc_field_list(layer, end_key, rank, -INT32_MAX) : before;
    Local local = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        local.axes[i] = (LocalAxis){sizes[i], strides[i], positions[i]};
        local.before[2 + i] = before[i];
        local.after[2 + i] = max_i64(after[i], 0);
    }
    /* Newer releases go down the input's columns, but still fill the output's rows. */
    local.reads_by_columns =
        rank == 2 && positions[0] > 1 && positions[1] > 1 &&
        !lc_layer_predates(layer, RELEASE_M1, RELEASE_BETA7, "the order of the positions");
    local.cycles_bias = lc_field_flag(layer, "hasBias", true) &&
                        lc_layer_predates(layer, RELEASE_BETA6, RELEASE_BETA6, "adding the bias");
    return local;
}

static void compile_local(Layer *layer) {
    int rank = layer->row->variant;
    Local local = read_local(layer, rank);
    Form takes = layer_form(layer, 2 + rank, lc_field_size(layer, "nIn"));
    Form gives = layer_form(layer, 2 + rank, lc_field_size(layer, "nOut"));
    int64_t positions = 1;
    int64_t features = takes.channels;
    for (int i = 0; i < rank; i++) {
        gives.sizes[i] = local.axes[i].positions;
        positions *= local.axes[i].positions;
        features = multiply_saturating(features, local.axes[i].size);
    }
    lc_layer_claim(layer, SHAPE(positions, features, gives.channels));
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(gives.channels));
    lc_layer_add(layer, &(Operation){lower_local, KEEP(layer, local), .takes = takes,
                                     .changes = EVERY_TRAIT, .gives = gives});
    lc_layer_add_formula(layer, lc_layer_named_formula(layer));
}

static const LayerClass rows[] = {
    {"LocallyConnected1D", .compile = compile_local, .variant = 1},
    {"LocallyConnected2D", .compile = compile_local, "format", 2},
};

const LayerFamily lc_dl4j_locally_connected = {rows, COUNT_OF(rows), ROLE_LAYER};
