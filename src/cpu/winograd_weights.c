/* Taking a convolution's weights to Winograd's planes. */
#include "cpu/pack.h"
#include "cpu/winograd.h"
#include "graph/window.h"

typedef struct WeightStep {
    Tasks tasks; /* One for each panel. */
    const CpuKernels *kernels;
    int tile;
    int64_t inputs;
    int64_t padded_outputs; /* Of one group. */
    int64_t plane;
} WeightStep;

static void transform_panel(const void *parameters, const Call *call, int64_t index,
                            char *scratch) {
    (void)scratch;
    const WeightStep *step = parameters;
    int64_t panels = divide_up(step->padded_outputs, step->kernels->panel_width);
    int64_t column = index % panels * step->kernels->panel_width;
    int64_t width = min_i64(step->kernels->panel_width, step->padded_outputs - column);
    int64_t start = (index / panels * step->padded_outputs + column) * step->inputs;
    step->kernels->winograd_weights(step->tile, (const float *)call->data[0] + 9 * start,
                                    width * step->inputs, (float *)call->data[1] + start,
                                    step->plane);
}

/* Its attribute is the tile. */
static const Primitive weights_primitive = {
    .name = "winograd_weights", .attributes_size = sizeof(int), .is_worth_keeping = true};

Tensor *lc_transform_weights(const Choice *choice, int tile) {
    const CpuKernels *kernels = choice->cpu->kernels;
    Graph *graph = choice->graph;
    int64_t groups = ((const WindowAttributes *)choice->node->attributes)->groups;
    Tensor *weights = choice->node->operands[1];
    int64_t inputs = tensor_count(weights) / tensor_dim(weights, -1) / 9;
    int64_t outputs = tensor_dim(weights, -1) / groups;
    if (weights->shape.rank > 4) {
        weights = lc_reshape(graph, lc_move_axis(graph, weights, 0, 2), SHAPE(9, inputs, outputs));
    }
    WeightStep *step = ALLOCATE_IN_PLAN(choice, WeightStep, 1);
    *step =
        (WeightStep){.tasks = {transform_panel, groups * divide_up(outputs, kernels->panel_width)},
                     .kernels = kernels,
                     .tile = tile,
                     .inputs = inputs,
                     .padded_outputs = round_up(outputs, kernels->lanes)};
    step->plane = round_up(groups * inputs * step->padded_outputs, MOST_LANES) + MOST_LANES;
    return lc_add_packing(choice, &weights_primitive, &step->tile,
                          lc_pack_convolution(choice, weights),
                          SHAPE(winograd_planes(tile), step->plane), &step->tasks);
}
