/* Cutting a stencil into strips, blocks and tasks. */
#include "cpu/stencil.h"

#include <string.h>

typedef struct Method {
    const char *name;
    void (*run)(const StencilBlock *block);
} Method;

static const Method methods[] = {[STENCIL_SOBEL] = {"sobel", lc_sobel_block},
                                 [STENCIL_SEPARABLE] = {"stencil_separable", lc_separable_block},
                                 [STENCIL_MATRIX] = {"stencil_matrix", lc_matrix_block},
                                 [STENCIL_WAVES] = {"stencil_waves", lc_waves_block},
                                 [STENCIL_MEAN] = {"local_mean", lc_mean_block},
                                 [STENCIL_VARIANCE] = {"local_variance", lc_variance_block}};

/* The rows that a block reads should still be in the second cache for the next. */
enum { STRIP_SAMPLES = 2048, SOBEL_STRIP_SAMPLES = 32768, LEAST_STRIP_IN_HALOS = 4 };

/* A thread's scratch memory holds the lines, and then the table of rows. */
typedef struct Strips {
    int64_t width;
    int64_t line_pitch;
    int64_t lines_bytes;
    int64_t scratch_bytes;
} Strips;

static int64_t line_count_of(const Stencil *stencil) {
    switch (stencil->op) {
    case STENCIL_SEPARABLE:
        return SLIDING_SUMS;
    case STENCIL_MATRIX:
        return SLIDING_SUMS + stencil_taps(stencil->down) - 1;
    case STENCIL_WAVES:
        return WAVE_LINES;
    case STENCIL_MEAN:
        return MEAN_LINES;
    default:
        return VARIANCE_LINES;
    }
}

static Strips strips_of(const Stencil *stencil, int64_t width, int64_t bands) {
    if (stencil->op == STENCIL_SOBEL) {
        return (Strips){.width = divide_up(SOBEL_STRIP_SAMPLES, bands)};
    }
    bool slides = bands <= MOST_SLIDING_BANDS;
    int64_t block = (int64_t)SLIDING_SUMS * MOST_STENCIL_LANES;
    int64_t halo = stencil_taps(stencil->across) - 1;
    /* The others work on the halo's columns as hard as on the strip's own. */
    int64_t narrowest = stencil->op == STENCIL_MATRIX ? 1 : LEAST_STRIP_IN_HALOS * halo;
    int64_t wanted = max_i64(divide_up(STRIP_SAMPLES, bands), narrowest);
    Strips strips = {.width = round_up(min_i64(wanted, width), slides ? block : 1)};
    /* The extra vector is for a store that begins at the line's last sample. An odd number of them
     * spreads a column over the cache's sets. */
    strips.line_pitch = round_up(strips.width * bands, block) +
                        round_up(halo * bands, 2 * (int64_t)MOST_STENCIL_LANES) +
                        MOST_STENCIL_LANES;
    strips.lines_bytes = line_count_of(stencil) * strips.line_pitch * (int64_t)sizeof(float);
    int64_t rows = stencil_taps(stencil->down) + 2 * (int64_t)SLIDING_SUMS;
    strips.scratch_bytes = strips.lines_bytes + rows * (int64_t)sizeof(char *);
    return strips;
}

int64_t lc_cpu_stencil_scratch_bytes(const Stencil *stencil, int64_t width, int64_t bands) {
    return strips_of(stencil, width, bands).scratch_bytes;
}

typedef struct StencilStep {
    Tasks tasks;
    StencilAttributes attributes;
    StencilBlock shared; /* What all blocks have in common, without its addresses. */
    Strips strips;
    int64_t blocks_in_strip;
    int64_t block_count;
    int output; /* Its place among the operands. */
} StencilStep;

static void run_stencil_task(const void *parameters, const Call *call, int64_t index,
                             char *scratch) {
    const StencilStep *step = parameters;
    const StencilCrop *crop = &step->attributes.crop;
    StencilBlock block = step->shared;
    block.call = call;
    block.image = call->data[0];
    block.weights = step->output > 1 ? call->data[1] : NULL;
    if (step->strips.scratch_bytes > 0) {
        /* The ends of lines are computed and dropped. Stray denormals there would be slow. */
        block.lines = memset(scratch, 0, (size_t)step->strips.lines_bytes);
        block.row_table = (const char **)(scratch + step->strips.lines_bytes);
    }
    int64_t pixel_bytes = block.target_pitch / crop->width;
    Span share = share_of(step->block_count, step->tasks.count, index);
    for (int64_t i = share.first; i < share.first + share.count && !call_is_cancelled(call); i++) {
        int64_t y = i % step->blocks_in_strip * SLIDING_SUMS;
        int64_t x = i / step->blocks_in_strip * step->strips.width;
        block.rows = (Span){crop->top + y, min_i64(SLIDING_SUMS, crop->height - y)};
        block.columns = (Span){crop->left + x, min_i64(step->strips.width, crop->width - x)};
        block.target = (char *)call->data[step->output] + y * block.target_pitch + x * pixel_bytes;
        methods[block.stencil->op].run(&block);
    }
}

void lc_choose_stencil(const Choice *choice) {
    Node *node = choice->node;
    const Tensor *image = node->operands[0];
    const Tensor *output = node_output(node, 0);
    StencilStep *step = ALLOCATE_IN_PLAN(choice, StencilStep, 1);
    step->attributes = *(const StencilAttributes *)node->attributes;
    const Stencil *stencil = &step->attributes.stencil;
    const StencilCrop *crop = &step->attributes.crop;
    int64_t bands = tensor_dim(image, 2);
    step->strips = strips_of(stencil, crop->width, bands);
    step->shared = (StencilBlock){.stencil = stencil,
                                  .kernels = choice->cpu->kernels->stencil,
                                  .type = image->type,
                                  .height = tensor_dim(image, 0),
                                  .width = tensor_dim(image, 1),
                                  .bands = bands,
                                  .pitch = tensor_dim(image, 1) * bands * type_size(image->type),
                                  .target_pitch = output->strides[0] * type_size(output->type),
                                  .line_pitch = step->strips.line_pitch};
    step->blocks_in_strip = divide_up(crop->height, SLIDING_SUMS);
    step->block_count = step->blocks_in_strip * divide_up(crop->width, step->strips.width);
    step->output = node->input_count;
    int64_t tasks = lc_task_count(choice->cpu, node->flops / (double)choice->cpu->kernels->lanes);
    step->tasks = (Tasks){run_stencil_task, min_i64(tasks, step->block_count)};
    node->kernel = lc_tasks_kernel(methods[stencil->op].name, &step->tasks,
                                   (size_t)step->strips.scratch_bytes);
}
