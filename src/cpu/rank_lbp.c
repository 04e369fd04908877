/* Local binary patterns. Each block is turned into floats, with zeros past the image's edges. */
#include "cpu/rank.h"

#include "cpu/rank_blocks.h"
#include "cpu/rank_kernels.h"

#include <string.h>

typedef struct LbpStep {
    Tasks tasks;
    const CpuKernels *kernels;
    lichen_type input_type;
    lichen_type output_type;
    BlockGrid grid;
    int64_t pitch; /* In floats. */
    LbpCircle circle;
} LbpStep;

/* Every pixel has the room of the largest block's, so that one set of taps serves all blocks. */
static void read_block(const LbpStep *step, const ImageBlock *block, const char *image,
                       float *samples) {
    const BlockGrid *grid = &step->grid;
    HaloColumns columns = lc_halo_columns(grid, block);
    bool has_gaps = grid->block.bands < grid->image.bands;
    int64_t pixels_at_once = has_gaps ? 1 : columns.inside.count;
    int64_t top = grid->crop.top + block->rows.first - grid->halo;
    int64_t row_count = block->rows.count + 2 * grid->halo;
    /* The last vectors of a row reach into the next. */
    memset(samples, 0, (size_t)((row_count + 1) * step->pitch) * sizeof(float));
    for (int64_t y = max_i64(top, 0); y < min_i64(top + row_count, grid->image.rows); y++) {
        float *line = samples + (y - top) * step->pitch + columns.before * grid->block.bands;
        for (int64_t x = 0; x < columns.inside.count; x += pixels_at_once) {
            int64_t source = lc_block_source(grid, block, y, columns.inside.first + x);
            step->kernels->read_floats(
                step->input_type, image + source * type_size(step->input_type), 1,
                pixels_at_once * block->bands.count, line + x * grid->block.bands);
        }
    }
}

static void write_row(const LbpStep *step, const ImageBlock *block, int64_t row,
                      const float *results, char *output) {
    const BlockGrid *grid = &step->grid;
    int64_t size = type_size(step->output_type);
    int64_t pixels_at_once = grid->block.bands < grid->image.bands ? 1 : block->columns.count;
    int64_t count = pixels_at_once * block->bands.count;
    for (int64_t x = 0; x < block->columns.count; x += pixels_at_once) {
        char *target = output + (lc_block_target(grid, block, row) + x * grid->image.bands) * size;
        const float *source = results + x * grid->block.bands;
        if (step->output_type == LICHEN_F32) {
            memcpy(target, source, (size_t)(count * size));
        } else {
            step->kernels->write_floats(step->output_type, target, 1, count, source);
        }
    }
}

static void run_block(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const LbpStep *step = parameters;
    const BlockGrid *grid = &step->grid;
    ImageBlock block = lc_block_at(grid, index);
    float *results = (float *)scratch;
    float *samples = results + step->pitch;
    read_block(step, &block, call->data[0], samples);
    for (int64_t row = 0; row < block.rows.count && !call_is_cancelled(call); row++) {
        const float *centres =
            samples + (row + grid->halo) * step->pitch + grid->halo * grid->block.bands;
        step->kernels->rank->lbp(&step->circle, centres, block.columns.count * grid->block.bands,
                                 results);
        write_row(step, &block, row, results, call->data[1]);
    }
}

static BlockGrid grid_for(const Shape *image, RankCrop crop, double radius) {
    int64_t halo = lc_lbp_halo(radius);
    return lc_block_grid(image, crop, halo, lc_usual_block(image->dims[2], sizeof(float), halo));
}

/* A row of results, and the block with a row to spare. */
static int64_t scratch_bytes(const BlockGrid *grid) {
    return (grid->block.rows + 2 * grid->halo + 2) * lc_block_pitch(grid, sizeof(float));
}

int64_t lc_cpu_lbp_bytes(double radius, const Shape *image) {
    BlockGrid grid = grid_for(image, (RankCrop){0, 0, image->dims[0], image->dims[1]}, radius);
    return scratch_bytes(&grid);
}

static LbpTap place_tap(const LbpStep *step, const LbpPoint *point) {
    LbpTap tap = {.is_on_pixel = lbp_is_on_pixel(point)};
    for (int i = 0; i < LBP_CORNERS; i++) {
        tap.offsets[i] = point->rows[i] * step->pitch + point->columns[i] * step->grid.block.bands;
        tap.parts[i] = point->weights[i];
        tap.weights[i] = lbp_real_weight(point, i);
    }
    return tap;
}

void lc_choose_lbp(const Choice *choice) {
    Node *node = choice->node;
    const LbpAttributes *lbp = node->attributes;
    LbpStep *step = ALLOCATE_IN_PLAN(choice, LbpStep, 1);
    step->kernels = choice->cpu->kernels;
    step->input_type = node->operands[0]->type;
    step->output_type = node_output(node, 0)->type;
    step->grid = grid_for(&node->operands[0]->shape, lbp->crop, lbp->radius);
    step->pitch = lc_block_pitch(&step->grid, sizeof(float)) / (int64_t)sizeof(float);
    step->tasks = (Tasks){run_block, lc_block_count(&step->grid)};
    step->circle.method = (LbpMethod)lbp->method;
    step->circle.count = (int)lbp->point_count;
    step->circle.has_integers = step->input_type != LICHEN_F32;
    for (int i = 0; i < step->circle.count; i++) {
        LbpPoint point = lc_lbp_point(lbp, i);
        step->circle.taps[i] = place_tap(step, &point);
    }
    node->kernel = lc_tasks_kernel("lbp", &step->tasks, (size_t)scratch_bytes(&step->grid));
}
