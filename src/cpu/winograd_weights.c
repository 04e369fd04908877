/* Taking a convolution's weights to Winograd's planes. */
#include "cpu/pack.h"
#include "cpu/winograd.h"

typedef struct WeightStep {
    Tasks tasks; /* One for each panel. */
    const CpuKernels *kernels;
    int tile;
    int64_t inputs;
    int64_t padded_outputs;
    int64_t plane;
} WeightStep;

static void transform_panel(const void *parameters, const Call *call, int64_t index,
                            char *scratch) {
    (void)scratch;
    const WeightStep *step = parameters;
    int64_t column = index * step->kernels->panel_width;
    int64_t width = min_i64(step->kernels->panel_width, step->padded_outputs - column);
    step->kernels->winograd_weights(
        step->tile, (const float *)call->data[0] + 9 * column * step->inputs, width * step->inputs,
        (float *)call->data[1] + column * step->inputs, step->plane);
}

/* Its attribute is the tile. */
static const Primitive weights_primitive = {
    .name = "winograd_weights", .attributes_size = sizeof(int), .is_worth_keeping = true};

Tensor *lc_transform_weights(const Choice *choice, int tile) {
    const CpuKernels *kernels = choice->cpu->kernels;
    Graph *graph = choice->graph;
    Tensor *weights = choice->node->operands[1];
    int64_t outputs = tensor_dim(weights, -1);
    if (weights->shape.rank > 4) {
        weights = lc_move_axis(graph, weights, 0, 2);
    }
    int64_t inputs = tensor_count(weights) / outputs / 9;
    WeightStep *step = ALLOCATE_IN_PLAN(choice, WeightStep, 1);
    *step = (WeightStep){.tasks = {transform_panel, divide_up(outputs, kernels->panel_width)},
                         .kernels = kernels,
                         .tile = tile,
                         .inputs = inputs,
                         .padded_outputs = round_up(outputs, kernels->lanes)};
    step->plane = round_up(inputs * step->padded_outputs, MOST_LANES) + MOST_LANES;
    Tensor *packed = lc_pack_panels(choice, lc_reshape(graph, weights, SHAPE(9, inputs, outputs)));
    return lc_add_packing(choice, &weights_primitive, &step->tile, packed,
                          SHAPE(winograd_planes(tile), step->plane), &step->tasks);
}
