/* Steps for depthwise convolution and pooling. */
#include "cpu/epilogue.h"
#include "cpu/sweep.h"
#include "graph/views.h"
#include "os/os.h"

/* The epilogue should find a block in cache. */
enum { BLOCK_ELEMENTS = 8192 };

typedef struct WindowStep {
    Tasks tasks;
    void (*combine)(const WindowRun *run);
    DepthwiseKernel *convolve_line; /* If not NULL, it serves instead. */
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

static Finish skip_pixels(Finish finish, int64_t count) {
    finish.output += count * finish.output_pitch;
    if (finish.addend != NULL) {
        finish.addend += count * finish.addend_pitch;
    }
    return finish;
}

/* Each of the listed taps stands for so many of the weights' own. */
static void find_taps(const WindowStep *step, const Call *call, const Run *run, int64_t origin,
                      int64_t width, Tap *taps) {
    const float *weights = call->data[1];
    for (int64_t i = 0; i < run->tap_count; i++) {
        taps[i].input = input_at(call, origin + step->sweep.tap_offsets[run->taps[i]]);
        taps[i].weights =
            step->has_weights ? weights + run->taps[i] * width * step->channels : NULL;
    }
}

static void combine_runs(const WindowStep *step, const Call *call, int64_t image, Span positions,
                         const Finish *finish, Tap *taps) {
    const Sweep *sweep = &step->sweep;
    Run run = {.taps = (int64_t *)(taps + sweep->tap_count)};
    for (int64_t done = 0; done < positions.count; done += run.length) {
        lc_sweep_find_run(sweep, positions.first + done, positions.count - done, &run);
        find_taps(step, call, &run, image * sweep->batch_stride + run.origin, 1, taps);
        step->combine(&(WindowRun){.taps = taps,
                                   .tap_count = run.tap_count,
                                   .pixel_step = sweep->pixel_step,
                                   .pixels = run.length,
                                   .channels = step->channels,
                                   .scale = pool_scale(sweep, &run),
                                   .finish = skip_pixels(*finish, done)});
    }
}

/* Pixels that are a dilation apart read only inputs that are too, so each phase is a line with
 * adjacent taps. */
static void convolve_phases(const WindowStep *step, const DepthwiseLine *whole, int64_t dilation) {
    for (int64_t phase = 0; phase < min_i64(dilation, whole->pixels); phase++) {
        int64_t skipped = ((whole->first_column + phase) % dilation + dilation) % dilation;
        DepthwiseLine line = *whole;
        line.row_offset = skipped * whole->input_pitch;
        line.input_pixels = divide_up(max_i64(whole->input_pixels - skipped, 0), dilation);
        line.input_pitch *= dilation;
        line.first_column = (whole->first_column + phase - skipped) / dilation;
        line.pixels = divide_up(whole->pixels - phase, dilation);
        line.finish = skip_pixels(whole->finish, phase);
        line.finish.output_pitch *= dilation;
        line.finish.addend_pitch *= dilation;
        step->convolve_line(&line);
    }
}

static void convolve_lines(const WindowStep *step, const Call *call, int64_t image, Span positions,
                           const Finish *finish, Tap *rows) {
    const Sweep *sweep = &step->sweep;
    int last = sweep->window.rank - 1;
    const WindowAxis *axis = &sweep->window.axes[last];
    int64_t width = sweep->window.positions[last];
    Run run = {.taps = (int64_t *)(rows + sweep->tap_count)};
    DepthwiseLine line = {.rows = rows,
                          .input_pixels = sweep->sizes[last],
                          .input_pitch = sweep->strides[last],
                          .channels = step->channels};
    int64_t x = positions.first % width;
    for (int64_t done = 0; done < positions.count; done += line.pixels, x = 0) {
        lc_sweep_find_run(sweep, positions.first + done, 1, &run);
        line.row_count = run.tap_count;
        line.first_column = x * axis->stride - axis->pad_before;
        line.pixels = min_i64(width - x, positions.count - done);
        line.finish = skip_pixels(*finish, done);
        int64_t origin = run.origin - line.first_column * line.input_pitch;
        find_taps(step, call, &run, image * sweep->batch_stride + origin, axis->size, rows);
        if (axis->dilation == 1) {
            step->convolve_line(&line);
        } else {
            convolve_phases(step, &line, axis->dilation);
        }
    }
}

static void combine_block(const WindowStep *step, const Call *call, int64_t image, Span positions,
                          char *scratch) {
    OutputBlock block;
    lc_epilogue_locate(&step->epilogue, call, image, positions.first, 0, &block);
    if (step->epilogue.requantizing != NULL) {
        epilogue_stage(&block, scratch + step->stage_offset, step->channels);
    }
    lc_os_flush_denormals(step->has_weights);
    if (step->convolve_line != NULL) {
        convolve_lines(step, call, image, positions, &block.finish, (Tap *)scratch);
    } else {
        combine_runs(step, call, image, positions, &block.finish, (Tap *)scratch);
    }
    lc_os_flush_denormals(false);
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

static DepthwiseKernel *find_line_kernel(const Choice *choice) {
    const Node *node = choice->node;
    const WindowAttributes *window = node->attributes;
    const WindowAxis *axis = &window->axes[window->rank - 1];
    bool suits = node->primitive == &lc_convolve_primitive &&
                 (axis->stride == 1 || axis->dilation == 1) &&
                 tensor_dim(node->operands[0], -1) >= choice->cpu->kernels->lanes;
    return suits ? choice->cpu->kernels->find_depthwise(axis->size, axis->stride) : NULL;
}

static bool choose(const Choice *choice, const char *name, void (*combine)(const WindowRun *)) {
    Node *node = choice->node;
    const WindowAttributes *window = node->attributes;
    const Tensor *output = node_output(node, 0);
    if (!lc_sweep_can_list(node)) {
        return false;
    }
    WindowStep *step = ALLOCATE_IN_PLAN(choice, WindowStep, 1);
    step->convolve_line = find_line_kernel(choice);
    lc_sweep_plan(choice, window->rank - (step->convolve_line != NULL), &step->sweep);
    step->combine = combine;
    step->has_weights = node->primitive == &lc_convolve_primitive;
    step->epilogue = lc_epilogue_plan(choice, step->has_weights ? APPLIES_FINISH : 0);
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
