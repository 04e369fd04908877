/* Vertices of sequences. Each takes its mask, or its length, from a network input that it names. */
#include "dl4j/layer.h"
#include "graph/indexing.h"
#include "graph/movement.h"
#include "graph/scan.h"

/* The first, if the field names none. */
static Flow named_input(const Layer *vertex, const char *key) {
    bool is_named = lc_field(vertex, key) != NULL;
    const char *name = is_named ? lc_field_required(vertex, key, JSON_STRING)->text.bytes : NULL;
    return lc_layer_network_input(vertex, name);
}

static Tensor *lower_last_step(Step *step) {
    step->mask = NULL;
    return lc_dl4j_last_step(step->graph, step->x, step->masks[1]);
}

static void compile_last_step(Layer *vertex) {
    Flow input = named_input(vertex, "maskArrayInputName");
    lc_layer_add(vertex,
                 &(Operation){lower_last_step, .takes.rank = SEQUENCE_RANK, .changes = RANK | SIZES,
                              .gives.rank = VECTOR_RANK, .others = &input, .other_count = 1});
}

/* For each step that is shown, the one that is as many shown steps from the other end. */
static Tensor *mirror_steps(Graph *graph, Tensor *is_shown) {
    Tensor *ones = lc_cast(graph, is_shown, LICHEN_I64);
    Tensor *times = lc_binary(graph, MAP_MULTIPLY, ones, lc_positions(graph, &ones->shape, 1));
    Addresses addresses = {.shape = ones->shape, .axis_count = 2};
    addresses.indices[1] = lc_scan(graph, ones, 1, (Scan){SCAN_SUM, .is_exclusive = true});
    Tensor *zeros = lc_broadcast(graph, lc_scalar(graph, LICHEN_I64, 0), ones->shape);
    Tensor *shown_times = lc_scatter_at(graph, SCATTER_ADD, zeros, &addresses, times);
    addresses.indices[1] = lc_scan(graph, ones, 1, (Scan){SCAN_SUM, true, .is_reversed = true});
    return lc_gather_at(graph, shown_times, &addresses);
}

/* Hidden steps stay where they are, as zeros. */
static Tensor *lower_reversal(Step *step) {
    Graph *graph = step->graph;
    if (step->input_count == 1 || step->masks[1] == NULL) {
        return lc_dl4j_reverse(graph, step->x, 2);
    }
    Tensor *mask = lc_dl4j_time_mask(graph, step->masks[1], step->x);
    Tensor *is_shown = lc_cast(graph, mask, LICHEN_BOOL);
    Addresses addresses = {.shape = step->masks[1]->shape, .axis_count = 2};
    addresses.indices[1] = mirror_steps(graph, lc_squeeze(graph, is_shown, 1));
    Tensor *steps = lc_gather_at(graph, lc_move_axis(graph, step->x, 1, 2), &addresses);
    return lc_select(graph, is_shown, lc_move_axis(graph, steps, 2, 1),
                     lc_scalar(graph, steps->type, 0));
}

static void compile_reversal(Layer *vertex) {
    static const char key[] = "maskArrayInputName";
    Flow input = named_input(vertex, key);
    lc_layer_add(vertex, &(Operation){lower_reversal, .takes.rank = SEQUENCE_RANK, .others = &input,
                                      .other_count = lc_field(vertex, key) != NULL});
}

static Tensor *lower_duplication(Step *step) {
    Graph *graph = step->graph;
    lc_require_rank(graph, step->inputs[1], "the input that gives the length", 3, 3);
    int64_t dims[] = {tensor_dim(step->x, 0), tensor_dim(step->x, 1),
                      tensor_dim(step->inputs[1], 2)};
    step->mask = step->masks[1];
    return lc_broadcast(graph, lc_unsqueeze(graph, step->x, 2),
                        lc_checked_shape(graph, dims, COUNT_OF(dims)));
}

static void compile_duplication(Layer *vertex) {
    Flow input = named_input(vertex, "inputName");
    lc_flow_expect(&input, &(Form){.rank = SEQUENCE_RANK});
    lc_layer_add(vertex,
                 &(Operation){lower_duplication, .takes.rank = VECTOR_RANK, .changes = RANK | SIZES,
                              .gives.rank = SEQUENCE_RANK, .others = &input, .other_count = 1});
}

static const LayerClass rows[] = {
    {"DuplicateToTimeSeriesVertex", .compile = compile_duplication},
    {"LastTimeStepVertex", .compile = compile_last_step},
    {"ReverseTimeSeriesVertex", .compile = compile_reversal},
};

const LayerFamily lc_dl4j_time_vertices = {rows, COUNT_OF(rows), ROLE_VERTEX};
