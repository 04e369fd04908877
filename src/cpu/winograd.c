/* 3x3 convolution by Winograd's method, which saves up to three of every four multiplications. */
#include "cpu/epilogue.h"
#include "cpu/pack.h"
#include "graph/window.h"

#include <string.h>

enum {
    /* With fewer channels the transforms cost more than they save. */
    FEWEST_CHANNELS = 16,
    /* Transformed weights are up to four times as large. With fewer tiles to use them on, the time
     * goes into reading them. */
    FEWEST_TILES = 36,
    /* Small weights come from a cache, so blocks can be small enough for their planes to stay in
     * one too. Large ones come from memory, and should serve many tiles each time. */
    TILES_FOR_SMALL_WEIGHTS = 4 * TILE_ROWS,
    TILES_FOR_LARGE_WEIGHTS = 11 * TILE_ROWS
};

typedef struct WinogradStep {
    Tasks tasks;
    const CpuKernels *kernels;
    Epilogue epilogue;
    int tile;
    int64_t input_size[2];
    int64_t input_strides[3];
    int64_t output_size[2];
    int64_t pad[2];
    int64_t inputs; /* Channels. */
    int64_t outputs;
    int64_t tiles_across;
    int64_t tiles; /* In one image. */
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

static int64_t plane_count(int tile) {
    return (int64_t)(tile + 2) * (tile + 2);
}

/* ---- Running -------------------------------------------------------------------------------- */

static void spread_inputs(const WinogradStep *step, const float *image, Span tiles,
                          const float *zeros, float *planes) {
    int side = step->tile + 2;
    for (int64_t i = 0; i < tiles.count; i++) {
        const float *pixels[WINOGRAD_SIDE * WINOGRAD_SIDE];
        const float **pixel = pixels;
        int64_t top = (tiles.first + i) / step->tiles_across * step->tile - step->pad[0];
        int64_t left = (tiles.first + i) % step->tiles_across * step->tile - step->pad[1];
        for (int64_t y = top; y < top + side; y++) {
            int64_t width = y >= 0 && y < step->input_size[0] ? step->input_size[1] : 0;
            for (int64_t x = left; x < left + side; x++) {
                *pixel++ = (uint64_t)x < (uint64_t)width
                               ? image + (y * step->input_strides[1] + x * step->input_strides[2])
                               : zeros;
            }
        }
        step->kernels->winograd_spread(step->tile, pixels, step->inputs,
                                       planes + i * step->input_row, step->input_plane);
    }
}

static void multiply_planes(const WinogradStep *step, const float *inputs, const float *weights,
                            int64_t tiles, int64_t columns, float *products) {
    const float *table[TILES_FOR_LARGE_WEIGHTS];
    for (int64_t i = 0; i < tiles; i++) {
        table[i] = inputs + i * step->input_row;
    }
    int64_t planes = plane_count(step->tile);
    for (int64_t plane = 0; plane < planes; plane++) {
        step->kernels->multiply(&(Product){
            .table = table,
            .table_offset = plane * step->input_plane,
            .taps = 1,
            .depth = step->inputs,
            .rows = tiles,
            .columns = columns,
            .panels = weights + plane * step->weight_plane,
            .panel_rows = step->inputs,
            .upcoming = weights + (plane + 1 < planes ? plane + 1 : 0) * step->weight_plane,
            .finish = {.output = products + plane * step->product_plane,
                       .output_pitch = step->product_row}});
    }
}

/* Finishes tiles that lie side by side. */
static void gather_band(const WinogradStep *step, const Call *call, int64_t image, Span tiles,
                        Span columns, const float *products, char *scratch) {
    int64_t top = tiles.first / step->tiles_across * step->tile;
    int64_t left = tiles.first % step->tiles_across * step->tile;
    int64_t image_width = step->output_size[1];
    int64_t width = min_i64(tiles.count * step->tile, image_width - left);
    OutputBlock block;
    lc_epilogue_locate(&step->epilogue, call, image, top * image_width + left, columns.first,
                       &block);
    WinogradTile target = {.planes = products,
                           .pitch = step->product_plane,
                           .channels = columns.count,
                           .height = min_i64(step->tile, step->output_size[0] - top),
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
    for (int64_t y = top; y < top + target.height && step->epilogue.rest != NULL; y++) {
        lc_epilogue_locate(&step->epilogue, call, image, y * image_width + left, columns.first,
                           &block);
        lc_epilogue_complete(&step->epilogue, &block, width, columns.count, scratch);
    }
}

static void run_block(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const WinogradStep *step = parameters;
    Span columns = share_in_units(step->outputs, step->kernels->panel_width, step->column_parts,
                                  index % step->column_parts);
    index /= step->column_parts;
    Span tiles = share_of(step->tiles, step->tile_parts, index % step->tile_parts);
    int64_t image = index / step->tile_parts;

    float *zeros = (float *)(scratch + epilogue_scratch_bytes(&step->epilogue));
    float *inputs = zeros + step->input_row;
    float *products = inputs + plane_count(step->tile) * step->input_plane;
    memset(zeros, 0, (size_t)step->inputs * sizeof *zeros);
    spread_inputs(step, (const float *)call->data[0] + image * step->input_strides[0], tiles, zeros,
                  inputs);
    multiply_planes(step, inputs, (const float *)call->data[1] + columns.first * step->inputs,
                    tiles.count, columns.count, products);
    for (int64_t done = 0; done < tiles.count;) {
        int64_t first = tiles.first + done;
        Span band = {first,
                     min_i64(tiles.count - done, step->tiles_across - first % step->tiles_across)};
        gather_band(step, call, image, band, columns, products + done * step->product_row, scratch);
        done += band.count;
    }
}

/* ---- Transforming the weights --------------------------------------------------------------- */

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

static Tensor *transform_weights(const Choice *choice, WinogradStep *convolution) {
    const CpuKernels *kernels = choice->cpu->kernels;
    WeightStep *step = ALLOCATE_IN_PLAN(choice, WeightStep, 1);
    *step = (WeightStep){
        .tasks = {transform_panel, divide_up(convolution->outputs, kernels->panel_width)},
        .kernels = kernels,
        .tile = convolution->tile,
        .inputs = convolution->inputs,
        .padded_outputs = round_up(convolution->outputs, kernels->lanes)};
    step->plane = round_up(step->inputs * step->padded_outputs, MOST_LANES) + MOST_LANES;
    convolution->weight_plane = step->plane;
    Shape shape = SHAPE(plane_count(step->tile), step->plane);
    Tensor *operands[] = {lc_pack_convolution(choice),
                          lc_new_tensor(choice->graph, LICHEN_F32, &shape, NULL)};
    Node node = {.primitive = &weights_primitive,
                 .attributes = &step->tile,
                 .operands = operands,
                 .input_count = 1,
                 .output_count = 1,
                 .kernel = lc_tasks_kernel(weights_primitive.name, &step->tasks, 0)};
    /* Its input is always packed, and so aligned. */
    node.kernel.takes_any_alignment = true;
    lc_add_node(choice->graph, &node);
    return operands[1];
}

/* ---- Planning ------------------------------------------------------------------------------- */

/* The largest tile that pays, or 0. */
static int choose_tile(const Node *node) {
    const WindowAttributes *window = node->attributes;
    const Tensor *weights = node->operands[1];
    bool suits = window->rank == 2 && window->groups == 1 && !node->is_exact &&
                 tensor_dim(weights, -1) >= FEWEST_CHANNELS &&
                 tensor_dim(weights, -2) >= FEWEST_CHANNELS;
    for (int i = 0; i < 2 && suits; i++) {
        const WindowAxis *axis = &window->axes[i];
        suits = axis->size == 3 && axis->stride == 1 && axis->dilation == 1;
    }
    for (int tile = 4; tile >= 2 && suits; tile -= 2) {
        int64_t tiles =
            divide_up(window->positions[0], tile) * divide_up(window->positions[1], tile);
        /* Tiles that hang over the edge of a thin image waste what the method saves. */
        bool saves =
            5 * tiles * plane_count(tile) < (int64_t)3 * 9 * tensor_dim(node_output(node, 0), 1);
        if (tiles >= FEWEST_TILES && saves) {
            return tile;
        }
    }
    return 0;
}

static void cut_into_blocks(const Choice *choice, WinogradStep *step, int64_t images) {
    const CpuDevice *cpu = choice->cpu;
    int64_t weight_bytes = plane_count(step->tile) * step->weight_plane * (int64_t)sizeof(float);
    int64_t most_tiles =
        weight_bytes <= 4 * cpu->l2_bytes ? TILES_FOR_SMALL_WEIGHTS : TILES_FOR_LARGE_WEIGHTS;
    /* Each part of the columns transforms the inputs again, so tiles are shared out first. */
    int64_t threads = min_i64(cpu->device.threads, lc_task_count(cpu, choice->node->flops / 32));
    threads = divide_up(threads, images);
    step->tile_parts = divide_up(step->tiles, most_tiles);
    if (step->tile_parts >= threads) {
        step->tile_parts = min_i64(round_up(step->tile_parts, threads), step->tiles);
    }
    int64_t panels = divide_up(step->outputs, cpu->kernels->panel_width);
    step->column_parts = min_i64(divide_up(threads, step->tile_parts), panels);

    /* An odd number of lines keeps the planes out of each other's cache sets. */
    int64_t tiles = divide_up(step->tiles, step->tile_parts);
    int64_t columns =
        share_in_units(step->outputs, cpu->kernels->panel_width, step->column_parts, 0).count;
    step->input_row = round_up(step->inputs, MOST_LANES);
    step->product_row = round_up(columns, MOST_LANES);
    step->input_plane = (tiles * step->input_row) | MOST_LANES;
    step->product_plane = (tiles * step->product_row) | MOST_LANES;
    step->tasks = (Tasks){run_block, images * step->tile_parts * step->column_parts};
}

bool lc_try_winograd(const Choice *choice) {
    Node *node = choice->node;
    int tile = choice->cpu->uses_winograd ? choose_tile(node) : 0;
    if (tile == 0) {
        return false;
    }
    const WindowAttributes *window = node->attributes;
    const Tensor *input = node->operands[0];
    WinogradStep *step = ALLOCATE_IN_PLAN(choice, WinogradStep, 1);
    *step =
        (WinogradStep){.kernels = choice->cpu->kernels,
                       .epilogue = lc_epilogue_plan(choice, APPLIES_FINISH),
                       .tile = tile,
                       .input_size = {tensor_dim(input, 1), tensor_dim(input, 2)},
                       .input_strides = {input->strides[0], input->strides[1], input->strides[2]},
                       .output_size = {window->positions[0], window->positions[1]},
                       .pad = {window->axes[0].pad_before, window->axes[1].pad_before},
                       .inputs = tensor_dim(input, 3),
                       .outputs = tensor_dim(node->operands[1], -1),
                       .tiles_across = divide_up(window->positions[1], tile)};
    step->tiles = divide_up(window->positions[0], tile) * step->tiles_across;
    node->operands[1] = transform_weights(choice, step);
    cut_into_blocks(choice, step, tensor_dim(input, 0));
    int64_t floats =
        step->input_row + plane_count(tile) * (step->input_plane + step->product_plane);
    node->kernel =
        lc_tasks_kernel("conv_winograd", &step->tasks,
                        epilogue_scratch_bytes(&step->epilogue) + (size_t)floats * sizeof(float));
    return true;
}
