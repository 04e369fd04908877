/* Steps for depthwise convolution and pooling. */
#include "cpu/epilogue.h"
#include "cpu/sweep.h"
#include "graph/views.h"

/* The epilogue should find a block in cache. */
enum { BLOCK_ELEMENTS = 8192 };

typedef struct WindowStep {
    Tasks tasks;
    void (*combine)(const WindowRun *run);
    bool has_weights;
    Sweep sweep;
    Epilogue epilogue;
    int64_t positions;
    int64_t channels;
    int64_t parts; /* Of each image. */
    int64_t unit;  /* Positions are shared out in these. */
    int64_t positions_at_once;
    int64_t stage_offset; /* In the scratch. */
} WindowStep;

static float pool_scale(const Sweep *sweep, const Run *run) {
    switch (sweep->window.pool_op) {
    case POOL_AVERAGE:
        return 1 / (float)max_i64(run->tap_count, 1);
    case POOL_AVERAGE_WITH_PADDING:
        return 1 / (float)run->taps_with_padding;
    default:
        return 1;
    }
}

static void combine_block(const WindowStep *step, const Call *call, int64_t image, Span positions,
                          char *scratch) {
    const Sweep *sweep = &step->sweep;
    OutputBlock block;
    lc_epilogue_locate(&step->epilogue, call, image, positions.first, 0, &block);
    if (step->epilogue.requantizing != NULL) {
        epilogue_stage(&block, scratch + step->stage_offset, step->channels);
    }
    const float *weights = call->data[1];
    const WindowAxis *last_axis = &sweep->window.axes[sweep->window.rank - 1];
    bool may_slide = last_axis->dilation == last_axis->stride;
    Tap *taps = (Tap *)scratch;
    Run run = {.taps = (int64_t *)(taps + sweep->tap_count)};
    WindowRun line = {.taps = taps,
                      .pixel_step = sweep->pixel_step,
                      .channels = step->channels,
                      .finish = block.finish};
    for (int64_t done = 0; done < positions.count; done += run.length) {
        lc_sweep_find_run(sweep, positions.first + done, positions.count - done, &run);
        int64_t origin = image * sweep->batch_stride + run.origin;
        for (int64_t i = 0; i < run.tap_count; i++) {
            taps[i].input = input_at(call, origin + sweep->tap_offsets[run.taps[i]]);
            taps[i].weights = step->has_weights ? weights + run.taps[i] * step->channels : NULL;
        }
        line.sliding_taps = may_slide ? run.along_last_axis.end - run.along_last_axis.first : 0;
        line.pixels = run.length;
        line.tap_count = run.tap_count;
        line.scale = pool_scale(sweep, &run);
        line.finish.output = block.finish.output + done * block.finish.output_pitch;
        if (block.finish.addend != NULL) {
            line.finish.addend = block.finish.addend + done * block.finish.addend_pitch;
        }
        step->combine(&line);
    }
    lc_epilogue_complete(&step->epilogue, &block, positions.count, step->channels, scratch);
}

static void run_window_region(const void *parameters, const Call *call, int64_t image,
                              int64_t first, int64_t count, char *scratch) {
    const WindowStep *step = parameters;
    for (int64_t done = 0; done < count; done += step->positions_at_once) {
        Span positions = {first + done, min_i64(step->positions_at_once, count - done)};
        combine_block(step, call, image, positions, scratch);
    }
}

static void run_window_task(const void *parameters, const Call *call, int64_t index,
                            char *scratch) {
    const WindowStep *step = parameters;
    Span positions = share_in_units(step->positions, step->unit, step->parts, index % step->parts);
    run_window_region(step, call, index / step->parts, positions.first, positions.count, scratch);
}

static bool choose(const Choice *choice, const char *name, void (*combine)(const WindowRun *)) {
    Node *node = choice->node;
    const WindowAttributes *window = node->attributes;
    const Tensor *output = node_output(node, 0);
    if (!lc_sweep_can_list(node)) {
        return false;
    }
    WindowStep *step = ALLOCATE_IN_PLAN(choice, WindowStep, 1);
    lc_sweep_plan(choice, window->rank, &step->sweep);
    step->combine = combine;
    step->has_weights = node->primitive == &lc_convolve_primitive;
    step->epilogue = lc_epilogue_plan(choice, step->has_weights);
    step->positions = tensor_dim(output, 1);
    step->channels = tensor_dim(output, 2);

    int64_t images = tensor_dim(output, 0);
    int64_t wanted = lc_task_count(choice->cpu, 2 * node->flops / choice->cpu->kernels->lanes);
    int64_t line = window->positions[window->rank - 1];
    step->unit = step->positions / line >= 2 * wanted ? line : 1;
    step->parts = max_i64(divide_up(wanted, images),
                          divide_up(step->positions * step->channels, BLOCK_ELEMENTS));
    step->parts = min_i64(step->parts, step->positions / step->unit);
    step->tasks = (Tasks){run_window_task, images * step->parts};
    int64_t scratch_bytes =
        max_i64(step->sweep.tap_count * (int64_t)(sizeof(Tap) + sizeof(int64_t)),
                (int64_t)epilogue_scratch_bytes(&step->epilogue));
    step->positions_at_once = step->positions;
    if (step->epilogue.requantizing != NULL) {
        /* Whole lines, or at least enough of one for the kernel's widest block. */
        int64_t fitting = max_i64(STAGED_SUMS / step->channels, 2 * (int64_t)MOST_LANES);
        step->positions_at_once = fitting >= line ? fitting - fitting % line : fitting;
        step->stage_offset = round_up(scratch_bytes, CACHE_LINE);
        scratch_bytes = step->stage_offset + stage_bytes(step->positions_at_once, step->channels);
    }
    node->kernel = lc_tasks_kernel(name, &step->tasks, (size_t)scratch_bytes);
    node->kernel.run_region = run_window_region;
    return true;
}

void lc_choose_depthwise(const Choice *choice) {
    if (choose(choice, "conv_depthwise", choice->cpu->kernels->depthwise)) {
        make_row_major(choice, 1);
    }
}

void lc_choose_pool(const Choice *choice) {
    const WindowAttributes *window = choice->node->attributes;
    if (window->pool_op == POOL_MAX) {
        choose(choice, "max_pool", choice->cpu->kernels->max_pool);
    } else {
        choose(choice, "average_pool", choice->cpu->kernels->sum_pool);
    }
}
