/* 3x3 convolution by Winograd's method, which saves up to three of every four multiplications. A
 * 3-D window is a stack of 3x3 ones. */
#include "cpu/winograd.h"

#include "cpu/epilogue.h"
#include "graph/window.h"

#include <string.h>

enum {
    /* Small weights come from a cache, so blocks can be small enough for their planes to stay in
     * one too. Large ones come from memory, and should serve many tiles each time. */
    TILES_FOR_SMALL_WEIGHTS = 4 * TILE_ROWS,
    TILES_FOR_LARGE_WEIGHTS = 11 * TILE_ROWS,
    MOST_PIXELS = WINOGRAD_SIDE * WINOGRAD_SIDE
};

typedef struct Extent {
    WindowAxis window;
    int64_t input_size;
    int64_t input_stride;
    int64_t output_size;
    int64_t tiles;
} Extent;

typedef struct WinogradStep {
    Tasks tasks;
    const CpuKernels *kernels;
    Epilogue epilogue;
    int tile;
    Extent deep; /* A picture has one slice. */
    Extent down;
    Extent across;
    int64_t batch_stride;
    int64_t inner_offsets[MOST_PIXELS]; /* For a tile with no padding. */
    int64_t channels;
    int64_t inputs; /* The channels of all the window's slices. */
    int64_t groups; /* With several, a block has all the columns. */
    int64_t depth;  /* The inputs of one group. */
    int64_t outputs;
    int64_t tiles; /* Of the whole batch. */
    int64_t tile_parts;
    int64_t column_parts;
    /* A block's scratch is zeros for the padding, the inputs' planes, and the products' planes. In
     * a plane, each tile has a row. */
    int64_t input_row;
    int64_t input_plane;
    int64_t product_row;
    int64_t product_plane;
    int64_t weight_plane;
} WinogradStep;

/* ---- Running -------------------------------------------------------------------------------- */

/* Tiles that lie side by side, from an output pixel. */
typedef struct Band {
    int64_t image;
    int64_t slice;
    int64_t top;
    int64_t left;
    int64_t count;
} Band;

static Band find_band(const WinogradStep *step, int64_t first, int64_t limit) {
    int64_t column = first % step->across.tiles;
    int64_t row = first / step->across.tiles;
    int64_t slice = row / step->down.tiles;
    return (Band){slice / step->deep.tiles, slice % step->deep.tiles,
                  row % step->down.tiles * step->tile, column * step->tile,
                  min_i64(limit, step->across.tiles - column)};
}

static bool is_inside(const Extent *extent, int64_t first, int64_t count) {
    return first >= 0 && first + count <= extent->input_size;
}

static void spread_tile(const WinogradStep *step, uintptr_t origin, int64_t slice, int64_t top,
                        int64_t left, const float *zeros, float *planes) {
    int side = step->tile + 2;
    int64_t start = slice * step->deep.input_stride + top * step->down.input_stride +
                    left * step->across.input_stride;
    WinogradPatch patch = {origin + (uintptr_t)start * sizeof(float),
                           step->inner_offsets,
                           (uintptr_t)(step->inner_offsets[step->tile] * WINOGRAD_TILES_AHEAD),
                           step->channels,
                           planes,
                           step->input_plane};
    int64_t offsets[MOST_PIXELS];
    bool has_slice = is_inside(&step->deep, slice, 1);
    if (!has_slice || !is_inside(&step->down, top, side) || !is_inside(&step->across, left, side)) {
        int64_t to_zeros = (intptr_t)((uintptr_t)zeros - patch.corner);
        for (int y = 0, pixel = 0; y < side; y++) {
            bool has_row = has_slice && is_inside(&step->down, top + y, 1);
            for (int x = 0; x < side; x++, pixel++) {
                bool has_pixel = has_row && is_inside(&step->across, left + x, 1);
                offsets[pixel] = has_pixel ? step->inner_offsets[pixel] : to_zeros;
            }
        }
        patch.offsets = offsets;
    }
    step->kernels->winograd_spread(step->tile, &patch);
}

static void spread_band(const WinogradStep *step, const Call *call, Band band, const float *zeros,
                        float *planes) {
    uintptr_t origin = (uintptr_t)input_at(call, band.image * step->batch_stride);
    const WindowAxis *deep = &step->deep.window;
    for (int64_t i = 0; i < band.count; i++, planes += step->input_row) {
        for (int64_t tap = 0; tap < deep->size; tap++) {
            spread_tile(step, origin,
                        band.slice * deep->stride + tap * deep->dilation - deep->pad_before,
                        band.top - step->down.window.pad_before,
                        band.left + i * step->tile - step->across.window.pad_before, zeros,
                        planes + tap * step->channels);
        }
    }
}

/* `columns` are those of one group. */
static void multiply_planes(const WinogradStep *step, const float *inputs, const float *weights,
                            int64_t tiles, int64_t columns, float *products) {
    const float *table[TILES_FOR_LARGE_WEIGHTS];
    for (int64_t i = 0; i < tiles; i++) {
        table[i] = inputs + i * step->input_row;
    }
    int64_t planes = winograd_planes(step->tile);
    int64_t group_floats = step->depth * round_up(columns, step->kernels->lanes);
    Product product = {.table = table,
                       .taps = 1,
                       .depth = step->depth,
                       .rows = tiles,
                       .columns = columns,
                       .panel_rows = step->depth,
                       .finish = {.output_pitch = step->product_row}};
    for (int64_t plane = 0; plane < planes; plane++) {
        const float *next_plane =
            weights + (plane + 1 < planes ? plane + 1 : 0) * step->weight_plane;
        for (int64_t group = 0; group < step->groups; group++) {
            product.table_offset = plane * step->input_plane + group * step->depth;
            product.panels = weights + plane * step->weight_plane + group * group_floats;
            product.upcoming =
                group + 1 < step->groups ? product.panels + group_floats : next_plane;
            product.finish.output = products + plane * step->product_plane + group * columns;
            step->kernels->multiply(&product);
        }
    }
}

static void gather_band(const WinogradStep *step, const Call *call, Band band, Span columns,
                        const float *products, char *scratch) {
    int64_t image_width = step->across.output_size;
    int64_t corner = (band.slice * step->down.output_size + band.top) * image_width + band.left;
    int64_t width = min_i64(band.count * step->tile, image_width - band.left);
    OutputBlock block;
    lc_epilogue_locate(&step->epilogue, call, band.image, corner, columns.first, &block);
    WinogradTile target = {.planes = products,
                           .pitch = step->product_plane,
                           .channels = columns.count,
                           .height = min_i64(step->tile, step->down.output_size - band.top),
                           .image_width = image_width,
                           .finish = block.finish};
    for (int64_t x = 0; x < width; x += step->tile, target.planes += step->product_row) {
        target.width = min_i64(step->tile, width - x);
        target.finish.output = block.finish.output + x * block.finish.output_pitch;
        if (block.finish.addend != NULL) {
            target.finish.addend = block.finish.addend + x * block.finish.addend_pitch;
        }
        step->kernels->winograd_gather(step->tile, &target);
    }
    for (int64_t y = 0; y < target.height && step->epilogue.rest != NULL; y++) {
        lc_epilogue_locate(&step->epilogue, call, band.image, corner + y * image_width,
                           columns.first, &block);
        lc_epilogue_complete(&step->epilogue, &block, width, columns.count, scratch);
    }
}

static void run_block(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const WinogradStep *step = parameters;
    Span columns = share_in_units(step->outputs, step->kernels->panel_width, step->column_parts,
                                  index % step->column_parts);
    Span tiles = share_of(step->tiles, step->tile_parts, index / step->column_parts);
    float *zeros = (float *)(scratch + epilogue_scratch_bytes(&step->epilogue));
    float *inputs = zeros + step->input_row;
    float *products = inputs + winograd_planes(step->tile) * step->input_plane;
    memset(zeros, 0, (size_t)step->channels * sizeof *zeros);
    Band band;
    for (int64_t done = 0; done < tiles.count; done += band.count) {
        band = find_band(step, tiles.first + done, tiles.count - done);
        spread_band(step, call, band, zeros, inputs + done * step->input_row);
    }
    multiply_planes(step, inputs, (const float *)call->data[1] + columns.first * step->depth,
                    tiles.count, columns.count / step->groups, products);
    for (int64_t done = 0; done < tiles.count; done += band.count) {
        band = find_band(step, tiles.first + done, tiles.count - done);
        gather_band(step, call, band, columns, products + done * step->product_row, scratch);
    }
}

/* ---- Planning ------------------------------------------------------------------------------- */

static bool suits_method(const Node *node) {
    const WindowAttributes *window = node->attributes;
    bool suits =
        (window->rank == 2 || (window->rank == 3 && window->groups == 1)) && !node->is_exact;
    for (int i = window->rank - 2; i < window->rank && suits; i++) {
        const WindowAxis *axis = &window->axes[i];
        suits = axis->size == 3 && axis->stride == 1 && axis->dilation == 1;
    }
    return suits;
}

static int64_t count_tiles(const WinogradStep *step, int64_t images, int tile) {
    return images * step->deep.output_size * divide_up(step->down.output_size, tile) *
           divide_up(step->across.output_size, tile);
}

/* What a convolution costs, in multiplications; a tile of 1 is the direct one. The tile decides how
 * results round, so this must not depend on the threads. */
static double cost_of(const WinogradStep *step, int64_t images, int tile) {
    enum {
        /* Beginning a sum, or a tap of one, takes as long as this many of its terms. */
        IDLE_DEPTH = 6,
        /* For one channel of one plane. */
        SPREAD_COST = 12,
        GATHER_COST = 10,
        /* Weights that no cache holds cost memory, a slower start, and the time to read them on
         * each run: in all, as much as multiplying them by this many more rows. */
        CACHED_FLOATS = 128 << 10,
        ROWS_FOR_CACHED_WEIGHTS = 6,
        ROWS_FOR_OTHER_WEIGHTS = 24
    };
    int lanes = step->kernels->lanes;
    double tiles = (double)count_tiles(step, images, tile);
    double planes = (double)winograd_planes(tile);
    double inputs = (double)(step->deep.window.size * round_up(step->channels, lanes));
    double outputs = (double)round_up(step->outputs, lanes);
    double weights = planes * (double)step->depth *
                     (double)(step->groups * round_up(step->outputs / step->groups, lanes));
    double rows = weights <= CACHED_FLOATS ? ROWS_FOR_CACHED_WEIGHTS : ROWS_FOR_OTHER_WEIGHTS;
    double transforms = tile > 1 ? SPREAD_COST * inputs + GATHER_COST * outputs : 0;
    /* The direct form reads a line of three taps as one, unless it has groups. */
    double depth = (double)(tile == 1 && step->groups == 1 ? 3 * step->depth : step->depth);
    double products = weights * (tiles + rows) * (1 + IDLE_DEPTH / depth);
    return products + planes * tiles * transforms;
}

static int choose_tile(const WinogradStep *step, int64_t images) {
    int best = 1;
    for (int tile = 2; tile <= 4; tile += 2) {
        best = cost_of(step, images, tile) < cost_of(step, images, best) ? tile : best;
    }
    return best;
}

static void cut_into_blocks(const Choice *choice, WinogradStep *step) {
    const CpuDevice *cpu = choice->cpu;
    int64_t weight_bytes =
        winograd_planes(step->tile) * step->weight_plane * (int64_t)sizeof(float);
    int64_t most_tiles =
        weight_bytes <= 4 * cpu->l2_bytes ? TILES_FOR_SMALL_WEIGHTS : TILES_FOR_LARGE_WEIGHTS;
    /* Each part of the columns transforms the inputs again, so tiles are shared out first. */
    int64_t threads = min_i64(cpu->device.threads, lc_task_count(cpu, choice->node->flops / 32));
    step->tile_parts = divide_up(step->tiles, most_tiles);
    if (step->tile_parts >= threads || step->groups > 1) {
        step->tile_parts = min_i64(round_up(step->tile_parts, threads), step->tiles);
    }
    int64_t panels = step->groups > 1 ? 1 : divide_up(step->outputs, cpu->kernels->panel_width);
    step->column_parts = min_i64(divide_up(threads, step->tile_parts), panels);

    /* An odd number of lines keeps the planes out of each other's cache sets. */
    int64_t tiles = divide_up(step->tiles, step->tile_parts);
    int64_t columns =
        share_in_units(step->outputs, cpu->kernels->panel_width, step->column_parts, 0).count;
    step->input_row =
        round_up(step->inputs - step->channels, MOST_LANES) + round_up(step->channels, MOST_LANES);
    step->product_row = round_up(columns, MOST_LANES);
    step->input_plane = (tiles * step->input_row) | MOST_LANES;
    step->product_plane = (tiles * step->product_row) | MOST_LANES;
    step->tasks = (Tasks){run_block, step->tile_parts * step->column_parts};
}

static Extent extent_of(const Node *node, int axis) {
    const WindowAttributes *window = node->attributes;
    const Tensor *input = node->operands[0];
    if (axis < 0) {
        return (Extent){{1, 1, 1, 0, 0}, 1, 0, 1, 1};
    }
    return (Extent){window->axes[axis], tensor_dim(input, 1 + axis), input->strides[1 + axis],
                    window->positions[axis], window->positions[axis]};
}

static void lay_tiles(WinogradStep *step, int64_t images) {
    int side = step->tile + 2;
    step->down.tiles = divide_up(step->down.output_size, step->tile);
    step->across.tiles = divide_up(step->across.output_size, step->tile);
    step->tiles = count_tiles(step, images, step->tile);
    for (int pixel = 0; pixel < side * side; pixel++) {
        int64_t offset =
            pixel / side * step->down.input_stride + pixel % side * step->across.input_stride;
        step->inner_offsets[pixel] = offset * (int64_t)sizeof(float);
    }
}

bool lc_try_winograd(const Choice *choice) {
    Node *node = choice->node;
    if (!choice->cpu->uses_winograd || !suits_method(node)) {
        return false;
    }
    const Tensor *input = node->operands[0];
    int rank = input->shape.rank - 2;
    WinogradStep draft = {.kernels = choice->cpu->kernels,
                          .deep = extent_of(node, rank - 3),
                          .down = extent_of(node, rank - 2),
                          .across = extent_of(node, rank - 1),
                          .batch_stride = input->strides[0],
                          .channels = tensor_dim(input, -1),
                          .outputs = tensor_dim(node->operands[1], -1)};
    draft.inputs = draft.deep.window.size * draft.channels;
    draft.groups = ((const WindowAttributes *)node->attributes)->groups;
    draft.depth = draft.inputs / draft.groups;
    draft.tile = choose_tile(&draft, tensor_dim(input, 0));
    if (draft.tile == 1) {
        return false;
    }
    WinogradStep *step = ALLOCATE_IN_PLAN(choice, WinogradStep, 1);
    *step = draft;
    step->epilogue = lc_epilogue_plan(choice, APPLIES_FINISH);
    lay_tiles(step, tensor_dim(input, 0));
    node->operands[1] = lc_transform_weights(choice, step->tile);
    step->weight_plane = tensor_dim(node->operands[1], 1);
    cut_into_blocks(choice, step);
    int64_t floats =
        step->input_row + winograd_planes(step->tile) * (step->input_plane + step->product_plane);
    node->kernel =
        lc_tasks_kernel("conv_winograd", &step->tasks,
                        epilogue_scratch_bytes(&step->epilogue) + (size_t)floats * sizeof(float));
    return true;
}
