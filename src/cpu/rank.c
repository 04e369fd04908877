/* Rank filters. Each block is turned into keys, filtered, and turned back. */
#include "cpu/rank.h"

#include "cpu/rank_blocks.h"
#include "cpu/rank_methods.h"

typedef enum Method { BY_MINIMA, BY_NETWORK, BY_COUNTING, BY_HISTOGRAMS, BY_SLIDING } Method;

typedef struct RankStep {
    Tasks tasks;
    const RankKernels *kernels;
    Method method;
    bool inverts;
    int size;
    RankWindow window;
    int16_t half_widths[2 * LARGEST_RANK_RADIUS + 1];
    int64_t middle;
    BlockGrid grid;
    int64_t pitch;
    /* Places in the scratch memory, which begins with the keys. */
    int64_t results;
    int64_t minima;
    int64_t work;
    int64_t end;
} RankStep;

/* ---- Running -------------------------------------------------------------------------------- */

/* Returns whether there is a NaN. */
static bool read_block(const RankStep *step, const ImageBlock *block, const char *image,
                       const KeyBlock *target) {
    const BlockGrid *grid = &step->grid;
    HaloColumns columns = lc_halo_columns(grid, block);
    int64_t pixel = target->step;
    int64_t bytes = columns.inside.count * pixel;
    int64_t top = grid->crop.top + block->rows.first - grid->halo;
    bool has_nan = false;
    for (int64_t row = 0; row < target->rows + 2 * grid->halo; row++) {
        int64_t y = clamp_i64(top + row, 0, grid->image.rows - 1);
        const char *source =
            image + lc_block_source(grid, block, y, columns.inside.first) * step->size;
        char *line = target->keys + row * target->pitch;
        char *keys = line + columns.before * pixel;
        if (block->bands.count < grid->image.bands) {
            lc_copy_block_pixels(keys, pixel, source, grid->image.bands * step->size, pixel,
                                 columns.inside.count);
            source = keys;
        }
        has_nan |= step->kernels->to_keys(step->size, step->inverts, keys, source, bytes);
        lc_copy_block_pixels(line, pixel, keys, 0, pixel, columns.before);
        lc_copy_block_pixels(keys + bytes, pixel, keys + bytes - pixel, 0, pixel, columns.after);
    }
    return has_nan;
}

static void write_block(const RankStep *step, const ImageBlock *block, const KeyBlock *source,
                        char *output) {
    int64_t bands = step->grid.image.bands;
    bool has_gaps = block->bands.count < bands;
    for (int64_t row = 0; row < source->rows; row++) {
        char *target = output + lc_block_target(&step->grid, block, row) * step->size;
        char *keys = source->results + row * source->pitch;
        step->kernels->to_samples(step->size, step->inverts, has_gaps ? keys : target, keys,
                                  source->columns * source->step);
        if (has_gaps) {
            lc_copy_block_pixels(target, bands * step->size, keys, source->step, source->step,
                                 source->columns);
        }
    }
}

/* A window holds a NaN where its minimum is one. */
static void spread_nans(const RankStep *step, KeyBlock block, char *scratch) {
    int32_t *medians = (int32_t *)block.results;
    block.results = scratch + step->minima;
    lc_block_minimum(step->kernels, &block, scratch + step->work);
    const int32_t *minima = (const int32_t *)block.results;
    for (int64_t i = 0; i < block.rows * block.pitch / block.size; i++) {
        medians[i] = minima[i] == INT32_MIN ? INT32_MIN : medians[i];
    }
}

static void run_block(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const RankStep *step = parameters;
    ImageBlock block = lc_block_at(&step->grid, index);
    KeyBlock keys = {.size = step->size,
                     .window = step->window,
                     .half_widths = step->half_widths,
                     .middle = step->middle,
                     .rows = block.rows.count,
                     .columns = block.columns.count,
                     .step = block.bands.count * step->size,
                     .pitch = step->pitch,
                     .keys = scratch,
                     .results = scratch + step->results};
    bool has_nan = read_block(step, &block, call->data[0], &keys);
    if (step->method == BY_MINIMA) {
        lc_block_minimum(step->kernels, &keys, scratch + step->work);
    } else if (step->method == BY_NETWORK) {
        step->kernels->median_by_network(&keys);
    } else if (step->method == BY_COUNTING) {
        step->kernels->median_by_counting(&keys);
    } else if (step->method == BY_HISTOGRAMS) {
        step->kernels->median_by_histograms(&keys, (KeyHistogram *)(scratch + step->work));
    } else {
        Ranking ranking = lc_block_ranking(&keys, scratch + step->work);
        step->kernels->median_by_sliding(&keys, &ranking);
    }
    if (has_nan && step->method != BY_MINIMA) {
        spread_nans(step, keys, scratch);
    }
    write_block(step, &block, &keys, call->data[1]);
}

/* ---- Planning ------------------------------------------------------------------------------- */

static Method choose_median(const CpuKernels *kernels, RankWindow window, int64_t size) {
    /* These take about as long for a sample as so many comparisons of vectors. */
    enum { HISTOGRAMS_COST = 14, SLIDING_COST = 45 };
    int64_t count = lc_rank_window_count(window);
    if (count == 9 || count == 21 || count == 25) {
        return BY_NETWORK;
    }
    int64_t lanes = kernels->lanes * (int64_t)sizeof(float) / size;
    bool suits_histograms = size == 1 && rank_is_square(window);
    int64_t other_cost = suits_histograms ? HISTOGRAMS_COST : SLIDING_COST;
    if (count <= MOST_COUNTED_SAMPLES && 8 * size * count <= other_cost * lanes) {
        return BY_COUNTING;
    }
    return suits_histograms ? BY_HISTOGRAMS : BY_SLIDING;
}

static BlockSize choose_block(Method method, int64_t bands, int64_t size, int64_t radius) {
    enum { HISTOGRAM_ROWS = 256, HISTOGRAM_COLUMNS = 512 };
    if (method == BY_HISTOGRAMS) {
        return (BlockSize){HISTOGRAM_ROWS, HISTOGRAM_COLUMNS, 1};
    }
    if (method == BY_SLIDING) {
        /* Sorting the halo costs more in a small block, and searching more in a large one. */
        int64_t side = min_i64(round_up(3 * radius, 32), MOST_RANKED_COLUMNS);
        return (BlockSize){side, side, 1};
    }
    BlockSize block = lc_usual_block(bands, size, radius);
    block.rows = method == BY_NETWORK ? MOST_NETWORK_ROWS : block.rows;
    return block;
}

static void lay_out_scratch(RankStep *step) {
    const BlockSize *block = &step->grid.block;
    int64_t halo = 2 * step->window.radius;
    step->pitch = lc_block_pitch(&step->grid, step->size);
    int64_t result_bytes = (block->rows + 1) * step->pitch + RANK_OVERRUN;
    int64_t work_bytes = lc_block_minimum_bytes(step->pitch);
    if (step->method == BY_SLIDING) {
        int64_t count = (block->rows + halo) * (block->columns + halo);
        work_bytes = max_i64(work_bytes, lc_block_ranking_bytes(count) + RANK_OVERRUN);
    } else if (step->method == BY_HISTOGRAMS) {
        work_bytes =
            (block->columns + halo) * HISTOGRAMS_PER_COLUMN * (int64_t)sizeof(KeyHistogram);
    }
    bool may_spread_nans = step->method != BY_MINIMA && step->size == sizeof(float);
    step->results = result_bytes + halo * step->pitch;
    step->minima = step->results + result_bytes;
    step->work = step->minima + (may_spread_nans ? result_bytes : 0);
    step->end = step->work + work_bytes;
}

static RankStep plan_step(const CpuKernels *kernels, const RankAttributes *rank, lichen_type type,
                          const Shape *image) {
    int64_t radius = rank->window.radius;
    int64_t size = type_size(type);
    RankStep step = {.kernels = kernels->rank,
                     .method = rank->op == RANK_MEDIAN ? choose_median(kernels, rank->window, size)
                                                       : BY_MINIMA,
                     .inverts = rank->op == RANK_MAXIMUM,
                     .size = (int)size,
                     .window = rank->window,
                     .middle = lc_rank_window_count(rank->window) / 2};
    for (int64_t row = -radius; row <= radius; row++) {
        step.half_widths[radius + row] = (int16_t)lc_rank_half_width(rank->window, row);
    }
    BlockSize block = choose_block(step.method, image->dims[2], size, radius);
    step.grid = lc_block_grid(image, rank->crop, radius, block);
    step.tasks = (Tasks){run_block, lc_block_count(&step.grid)};
    lay_out_scratch(&step);
    return step;
}

int64_t lc_cpu_rank_bytes(RankOp op, RankWindow window, lichen_type type, const Shape *image) {
    RankAttributes whole = {op, window, {0, 0, image->dims[0], image->dims[1]}};
    return plan_step(lc_cpu_chosen_kernels(), &whole, type, image).end;
}

void lc_choose_rank(const Choice *choice) {
    const Tensor *image = choice->node->operands[0];
    RankStep *step = ALLOCATE_IN_PLAN(choice, RankStep, 1);
    *step = plan_step(choice->cpu->kernels, choice->node->attributes, image->type, &image->shape);
    choice->node->kernel = lc_tasks_kernel("rank", &step->tasks, (size_t)step->end);
}
