/* Convolution as a matrix product whose left rows point straight into the input. */
#include "cpu/pack.h"
#include "cpu/product.h"
#include "cpu/sweep.h"
#include "cpu/winograd.h"
#include "graph/movement.h"

#include <string.h>

/* With fewer channels than this, a line of taps is read as one piece. */
enum { FEW_CHANNELS = 32 };

typedef struct ConvolutionStep {
    ProductStep product;
    Sweep sweep;
    int64_t channels;
    bool joins_lines;
} ConvolutionStep;

static const float *find_pointwise_rows(const ProductStep *product, const Call *call, int64_t image,
                                        Span rows, const float **table, char *scratch) {
    (void)scratch;
    const Sweep *sweep = &((const ConvolutionStep *)product)->sweep;
    const Call lent = *call; /* A copy, which the table's stores cannot change. */
    const int64_t step = sweep->pixel_step;
    int64_t position = image * sweep->batch_stride + rows.first * step;
    for (int64_t row = 0; row < rows.count; row++, position += step) {
        table[row] = input_at(&lent, position);
    }
    return NULL;
}

/* A line of taps that hangs over the edge is copied, with zeros for the padding. */
static void copy_ragged_line(const ConvolutionStep *step, const Call *call, int64_t start,
                             TapRange inside, float *line) {
    int64_t skipped = inside.first * step->channels;
    memset(line, 0, (size_t)step->product.depth * sizeof *line);
    if (inside.end > inside.first) {
        memcpy(line + skipped, input_at(call, start + skipped),
               (size_t)((inside.end - inside.first) * step->channels) * sizeof *line);
    }
}

static const float *find_window_rows(const ProductStep *product, const Call *call, int64_t image,
                                     Span rows, const float **table, char *scratch) {
    const ConvolutionStep *step = (const ConvolutionStep *)product;
    const Sweep *sweep = &step->sweep;
    int64_t line_taps = sweep->window.axes[sweep->window.rank - 1].size;
    Run run = {.taps = (int64_t *)scratch};
    float *zeros = (float *)(run.taps + product->taps);
    float *spare_line = zeros + product->groups * product->depth;
    memset(zeros, 0, (size_t)(spare_line - zeros) * sizeof *zeros);

    for (int64_t done = 0; done < rows.count; done += run.length) {
        lc_sweep_find_run(sweep, rows.first + done, rows.count - done, &run);
        TapRange inside = run.along_last_axis;
        bool is_ragged = step->joins_lines && inside.end - inside.first < line_taps;
        int64_t listed = 0;
        for (int64_t tap = 0; tap < product->taps; tap++) {
            const float **entries = table + tap * rows.count + done;
            int64_t start = image * sweep->batch_stride + run.origin + sweep->tap_offsets[tap];
            bool is_on_input = listed < run.tap_count && run.taps[listed] == tap;
            listed += is_on_input;
            if (is_on_input && is_ragged) {
                copy_ragged_line(step, call, start, inside, spare_line);
                entries[0] = spare_line;
                spare_line += product->depth;
                continue;
            }
            const float *first = is_on_input ? input_at(call, start) : zeros;
            int64_t stride = is_on_input ? sweep->pixel_step : 0;
            for (int64_t i = 0; i < run.length; i++) {
                entries[i] = first + i * stride;
            }
        }
    }
    return zeros;
}

static bool is_pointwise(const Sweep *sweep) {
    int64_t expected_stride = sweep->pixel_step;
    for (int i = sweep->window.rank - 1; i >= 0; i--) {
        const WindowAxis *axis = &sweep->window.axes[i];
        if (axis->size != 1 || axis->pad_before != 0 || axis->pad_after != 0 ||
            axis->stride * sweep->strides[i] != expected_stride) {
            return false;
        }
        expected_stride *= sweep->window.positions[i];
    }
    return true;
}

/* Groups that are narrower than a vector become wider ones, with zeros between their weights. Those
 * take lanes that would have been idle. An infinity then spoils its neighbours, as it does under
 * Winograd's method, so the same option allows both. */
static void merge_groups(const Choice *choice) {
    Graph *graph = choice->graph;
    Node *node = choice->node;
    WindowAttributes window = *(const WindowAttributes *)node->attributes;
    Tensor *weights = node->operands[1];
    int64_t columns = tensor_dim(weights, -1) / window.groups;
    int64_t merged = max_i64(choice->cpu->kernels->lanes / columns, 1);
    while (window.groups % merged != 0) {
        merged--;
    }
    if (merged == 1 || !choice->cpu->uses_winograd || weights->type != LICHEN_F32 ||
        weights->dependence != DEPENDS_ON_WEIGHTS) {
        return;
    }
    window.groups /= merged;
    Shape shape = weights->shape;
    int64_t taps = shape_span(&shape, 0, shape.rank - 2);
    weights = lc_reshape(graph, weights,
                         SHAPE(taps, tensor_dim(weights, -2), window.groups, merged, columns));
    Tensor *parts[MOST_LANES];
    for (int64_t i = 0; i < merged; i++) {
        int64_t before[MAX_RANK] = {[3] = i};
        int64_t after[MAX_RANK] = {[3] = merged - 1 - i};
        parts[i] =
            lc_pad(graph, lc_slice(graph, weights, 3, i, 1, 1), before, after, PAD_CONSTANT, NULL);
    }
    shape.dims[shape.rank - 2] *= merged;
    node->operands[1] = lc_reshape(graph, lc_concat(graph, parts, (int)merged, 1), shape);
    node->attributes =
        lc_duplicate_in(graph->attempt, graph->attempt->arena, &window, sizeof window);
}

void lc_choose_convolution(const Choice *choice) {
    Node *node = choice->node;
    if (!lc_sweep_can_list(node)) {
        return;
    }
    merge_groups(choice);
    if (lc_try_winograd(choice)) {
        return;
    }
    const WindowAttributes *window = node->attributes;
    const WindowAxis *line = &window->axes[window->rank - 1];
    const Tensor *output = node_output(node, 0);
    lc_view_pairs(choice, 0, -1);
    lc_view_pairs(choice, 1, -2);
    ConvolutionStep *step = ALLOCATE_IN_PLAN(choice, ConvolutionStep, 1);
    step->channels = tensor_dim(node->operands[1], -2);
    step->joins_lines = window->groups == 1 && step->channels < FEW_CHANNELS && line->size > 1 &&
                        line->dilation == 1 &&
                        tensor_stride(node->operands[0], -2) == step->channels;
    lc_sweep_plan(choice, window->rank - step->joins_lines, &step->sweep);
    int64_t taps = step->sweep.tap_count;
    int64_t depth = step->channels * (step->joins_lines ? line->size : 1);
    bool has_ragged_lines = step->joins_lines && (line->pad_before > 0 || line->pad_after > 0);
    step->product = (ProductStep){
        .find_rows = is_pointwise(&step->sweep) ? find_pointwise_rows : find_window_rows,
        .matrices = tensor_dim(output, 0),
        .groups = window->groups,
        .rows = tensor_dim(output, 1),
        .columns = tensor_dim(output, 2) / window->groups,
        .taps = taps,
        .depth = depth,
        .fresh_depth = step->channels * min_i64(line->stride * 2, line->size),
        .scratch_bytes =
            taps * (int64_t)sizeof(int64_t) + window->groups * depth * (int64_t)sizeof(float),
        .scratch_bytes_per_row = has_ragged_lines ? taps * depth * (int64_t)sizeof(float) : 0};
    node->operands[1] = lc_pack_convolution(choice, node->operands[1]);
    bool is_float = node->operands[0]->type == LICHEN_F32;
    lc_product_plan(choice, &step->product, is_float ? "conv_gemm" : "conv_integer");
}
