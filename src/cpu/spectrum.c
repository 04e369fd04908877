/* A block is convolved in three phases, each made of independent parts:
 *
 *   enter    folds the source, and transforms along all axes but one
 *   filter   transforms along that one, multiplies by the spectrum, and transforms back
 *   leave    transforms back along the others, and hands over the sums row by row
 *
 * That axis is the width of a flat block, and else the depth. Where blocks are small and many, a
 * thread takes each through all three while it is in its cache. Otherwise they share each phase. */
#include "cpu/spectrum.h"

#include "graph/deconvolution.h"

#include <string.h>

enum { WIDEST_PART = 256, ROWS_AHEAD = 4 };

BlockLayout lc_block_layout(const CpuKernels *kernels, const Blocking *blocking) {
    const int64_t *lengths = blocking->lengths;
    BlockLayout layout = {kernels->spectrum, *blocking, .lanes = kernels->lanes};
    int64_t pair = 2 * layout.lanes;
    /* The extra pairs keep strips, and planes, from meeting in the same cache sets. */
    layout.strip_pitch = (transform_length(blocking, HEIGHT) + 1) * pair;
    layout.plane_pitch = lengths[WIDTH] / layout.lanes * layout.strip_pitch + pair;
    layout.floats = lengths[DEPTH] * layout.plane_pitch;
    layout.is_private = layout.floats * (int64_t)sizeof(float) <= LARGEST_PRIVATE_BYTES;
    layout.line_floats = max_i64(lengths[WIDTH], lengths[DEPTH]) * pair;
    layout.scratch_bytes =
        (size_t)(layout.line_floats + (layout.is_private ? layout.floats : 0)) * sizeof(float);
    return layout;
}

typedef struct Block {
    const Convolver *convolver;
    const Convolution *convolution; /* Without a `finish`, the block becomes the spectrum. */
    float *pairs;
    bool is_shared;
    int64_t band;
    int64_t origin[VOLUME_AXES]; /* In the source. */
    int64_t needed[VOLUME_AXES]; /* The rest of it is zeros. */
    Span valid[VOLUME_AXES];     /* Where its results are. */
    int64_t target[VOLUME_AXES]; /* Where the first of them belongs. */
    float scale;
    int64_t parts; /* Of a flat block's columns. */
} Block;

static const BlockLayout *layout_of(const Block *block) {
    return block->convolver->layout;
}

static int64_t length_of(const Block *block, int axis) {
    return transform_length(&layout_of(block)->blocking, axis);
}

static const Root *roots_of(const Block *block, int axis) {
    return block->convolver->roots + first_root(&layout_of(block)->blocking, axis);
}

static float *pair_at(const Block *block, int64_t plane, int64_t strip, int64_t row) {
    const BlockLayout *layout = layout_of(block);
    return block->pairs + plane * layout->plane_pitch + strip * layout->strip_pitch +
           row * 2 * layout->lanes;
}

static int64_t strip_count(const Block *block) {
    return length_of(block, WIDTH) / layout_of(block)->lanes;
}

static bool is_flat(const Block *block) {
    return length_of(block, DEPTH) == 1;
}

static int64_t locate_row(const Block *block, int64_t z, int64_t y) {
    const int64_t *sizes = block->convolution->sizes;
    return ((block->band * sizes[DEPTH] + z) * sizes[HEIGHT] + y) * sizes[WIDTH];
}

/* ---- Entering ------------------------------------------------------------------------------- */

static int64_t source_place(const Block *block, int axis, int64_t place) {
    const Convolution *convolution = block->convolution;
    return place < block->needed[axis]
               ? lc_place_within(convolution->edges[axis], block->origin[axis] + place,
                                 convolution->sizes[axis])
               : -1;
}

/* Some columns of a row of the block. They are put together in `room` only near an edge. */
static SourceRow find_row(const Block *block, int64_t z, int64_t y, Span columns, float *room) {
    if (z < 0 || y < 0) {
        memset(room, 0, (size_t)columns.count * sizeof(float));
        return (SourceRow){room, (uintptr_t)room};
    }
    const float *row = block->convolution->source + locate_row(block, z, y);
    int64_t left = block->origin[WIDTH] + columns.first;
    int64_t needed = clamp_i64(block->needed[WIDTH] - columns.first, 0, columns.count);
    int64_t start = clamp_i64(-left, 0, needed);
    int64_t end = clamp_i64(block->convolution->sizes[WIDTH] - left, start, needed);
    int64_t ahead = left + ROWS_AHEAD * block->convolution->sizes[WIDTH];
    uintptr_t later = (uintptr_t)row + (uintptr_t)ahead * sizeof(float);
    if (end - start == columns.count) {
        return (SourceRow){row + left, later};
    }
    memset(room, 0, (size_t)columns.count * sizeof(float));
    if (end > start) {
        memcpy(room + start, row + left + start, (size_t)(end - start) * sizeof(float));
    }
    if (block->convolution->edges[WIDTH] != PAD_CONSTANT) {
        for (int64_t x = 0; x < start; x++) {
            room[x] = row[source_place(block, WIDTH, columns.first + x)];
        }
        for (int64_t x = end; x < needed; x++) {
            room[x] = row[source_place(block, WIDTH, columns.first + x)];
        }
    }
    return (SourceRow){room, later};
}

static void enter_strips(const Block *block, int64_t plane, Span strips, float *room) {
    const BlockLayout *layout = layout_of(block);
    Span columns = {strips.first * layout->lanes, strips.count * layout->lanes};
    int64_t rows = length_of(block, HEIGHT);
    int64_t z = source_place(block, DEPTH, plane);
    const Root *turns = roots_of(block, VOLUME_AXES);
    for (int64_t y = 0; y < rows; y++) {
        Folding folding = {pair_at(block, plane, strips.first, y),
                           layout->strip_pitch,
                           strips.count,
                           {turns[y].cosine * block->scale, turns[y].sine * block->scale,
                            turns[y].minus_sine * block->scale}};
        SourceRow upper = find_row(block, z, source_place(block, HEIGHT, y), columns, room);
        SourceRow lower = find_row(block, z, source_place(block, HEIGHT, rows + y), columns,
                                   room + columns.count);
        layout->kernels->fold(&folding, upper, lower);
    }
    for (int64_t strip = strips.first; strip < strips.first + strips.count; strip++) {
        layout->kernels->transform(pair_at(block, plane, strip, 0), rows, roots_of(block, HEIGHT));
    }
}

/* Afterwards each square holds part of a line across, and stays so until it is transformed back. */
static void transform_across(const Block *block, int64_t plane, float *line) {
    const BlockLayout *layout = layout_of(block);
    int64_t square = 2 * layout->lanes * layout->lanes;
    for (int64_t y = 0; y < length_of(block, HEIGHT); y += layout->lanes) {
        float *squares = pair_at(block, plane, 0, y);
        layout->kernels->transpose(line, square, squares, layout->strip_pitch, strip_count(block));
        layout->kernels->transform(line, length_of(block, WIDTH), roots_of(block, WIDTH));
        layout->kernels->copy(squares, layout->strip_pitch, line, square, strip_count(block),
                              layout->lanes);
    }
}

static void enter(const Block *block, int64_t part, float *room) {
    if (is_flat(block)) {
        enter_strips(block, 0, share_of(strip_count(block), block->parts, part), room);
    } else if (source_place(block, DEPTH, part) < 0) {
        memset(pair_at(block, part, 0, 0), 0,
               (size_t)layout_of(block)->plane_pitch * sizeof(float));
    } else {
        enter_strips(block, part, (Span){0, strip_count(block)}, room);
        transform_across(block, part, room);
    }
}

/* ---- Filtering ------------------------------------------------------------------------------ */

static void filter_line(const Block *block, int axis, int64_t number, float *line) {
    const BlockLayout *layout = layout_of(block);
    int64_t length = length_of(block, axis);
    int64_t floats = length * 2 * layout->lanes;
    float *spectrum = block->convolver->spectrum + number * floats;
    layout->kernels->transform(line, length, roots_of(block, axis));
    if (block->convolution->finish == NULL) {
        memcpy(spectrum, line, (size_t)floats * sizeof(float));
        return;
    }
    layout->kernels->multiply(line, spectrum, length, block->convolution->correlates);
    layout->kernels->transform_back(line, length, roots_of(block, axis));
}

/* A part is a row of squares. */
static void filter_across(const Block *block, int64_t part, float *line) {
    const BlockLayout *layout = layout_of(block);
    int64_t square = 2 * layout->lanes * layout->lanes;
    float *squares = pair_at(block, 0, 0, part * layout->lanes);
    layout->kernels->transpose(line, square, squares, layout->strip_pitch, strip_count(block));
    filter_line(block, WIDTH, part, line);
    layout->kernels->transpose(squares, layout->strip_pitch, line, square, strip_count(block));
}

/* A part is one strip of every plane. */
static void filter_through(const Block *block, int64_t part, float *line) {
    const BlockLayout *layout = layout_of(block);
    int64_t pair = 2 * layout->lanes;
    int64_t rows = length_of(block, HEIGHT);
    Span valid = block->valid[DEPTH];
    for (int64_t y = 0; y < rows; y++) {
        layout->kernels->copy(line, pair, pair_at(block, 0, part, y), layout->plane_pitch,
                              length_of(block, DEPTH), 1);
        filter_line(block, DEPTH, part * rows + y, line);
        layout->kernels->copy(pair_at(block, valid.first, part, y), layout->plane_pitch,
                              line + valid.first * pair, pair, valid.count, 1);
    }
}

/* ---- Leaving -------------------------------------------------------------------------------- */

static void transform_back_across(const Block *block, int64_t plane, float *line) {
    const BlockLayout *layout = layout_of(block);
    int64_t square = 2 * layout->lanes * layout->lanes;
    for (int64_t y = 0; y < length_of(block, HEIGHT); y += layout->lanes) {
        float *squares = pair_at(block, plane, 0, y);
        layout->kernels->copy(line, square, squares, layout->strip_pitch, strip_count(block),
                              layout->lanes);
        layout->kernels->transform_back(line, length_of(block, WIDTH), roots_of(block, WIDTH));
        layout->kernels->transpose(squares, layout->strip_pitch, line, square, strip_count(block));
    }
}

static int64_t target_place(const Block *block, int axis, int64_t place) {
    return block->target[axis] + place - block->valid[axis].first;
}

static void finish_row(const Block *block, int64_t plane, int64_t y, Span columns,
                       const float *sums) {
    const Convolution *convolution = block->convolution;
    Span valid = block->valid[HEIGHT];
    if (y >= valid.first && y < valid.first + valid.count) {
        int64_t row =
            locate_row(block, target_place(block, DEPTH, plane), target_place(block, HEIGHT, y));
        convolution->finish(convolution->estimation,
                            row + target_place(block, WIDTH, columns.first), sums, columns.count);
    }
}

/* `columns` are valid ones. */
static void leave_columns(const Block *block, int64_t plane, Span columns, float *room) {
    const BlockLayout *layout = layout_of(block);
    int64_t rows = length_of(block, HEIGHT);
    int64_t first = columns.first / layout->lanes;
    int64_t end = divide_up(columns.first + columns.count, layout->lanes);
    for (int64_t strip = first; strip < end; strip++) {
        layout->kernels->transform_back(pair_at(block, plane, strip, 0), rows,
                                        roots_of(block, HEIGHT));
    }
    float *lower = room + (end - first) * layout->lanes;
    int64_t skipped = columns.first % layout->lanes;
    const Root *turns = roots_of(block, VOLUME_AXES);
    for (int64_t y = 0; y < rows; y++) {
        Folding folding = {pair_at(block, plane, first, y), layout->strip_pitch, end - first,
                           turns[y]};
        layout->kernels->unfold(&folding, room, lower);
        finish_row(block, plane, y, columns, room + skipped);
        finish_row(block, plane, rows + y, columns, lower + skipped);
    }
}

static void leave(const Block *block, int64_t part, float *room) {
    Span valid = block->valid[WIDTH];
    if (!is_flat(block)) {
        int64_t plane = block->valid[DEPTH].first + part;
        transform_back_across(block, plane, room);
        leave_columns(block, plane, valid, room);
        return;
    }
    int64_t lanes = layout_of(block)->lanes;
    Span strips = share_of(strip_count(block), block->parts, part);
    int64_t first = max_i64(strips.first * lanes, valid.first);
    int64_t end = min_i64((strips.first + strips.count) * lanes, valid.first + valid.count);
    if (first < end) {
        leave_columns(block, 0, (Span){first, end - first}, room);
    }
}

/* ---- Sharing out the work ------------------------------------------------------------------- */

typedef struct Phase {
    const Block *block;
    void (*run)(const Block *block, int64_t part, float *room);
    int64_t parts;
} Phase;

static float *scratch_of(const Call *call, int thread) {
    return (float *)(call->scratch + thread * call->scratch_pitch);
}

static void run_part(const void *context, int64_t part, int thread) {
    const Phase *phase = context;
    const Call *call = phase->block->convolver->call;
    if (!call_is_cancelled(call)) {
        phase->run(phase->block, part, scratch_of(call, thread));
    }
}

static void run_block(Block *block, int thread) {
    const Call *call = block->convolver->call;
    int64_t least_parts = block->is_shared ? call->team->threads : 1;
    block->parts = clamp_i64(divide_up(length_of(block, WIDTH), WIDEST_PART),
                             min_i64(least_parts, strip_count(block)), strip_count(block));
    const Phase flat[] = {
        {block, enter, block->parts},
        {block, filter_across, length_of(block, HEIGHT) / layout_of(block)->lanes},
        {block, leave, block->parts}};
    const Phase deep[] = {{block, enter, length_of(block, DEPTH)},
                          {block, filter_through, strip_count(block)},
                          {block, leave, block->valid[DEPTH].count}};
    const Phase *phases = is_flat(block) ? flat : deep;
    size_t phase_count = COUNT_OF(flat) - (block->convolution->finish == NULL);
    for (const Phase *phase = phases; phase < phases + phase_count; phase++) {
        if (block->is_shared) {
            lc_pool_run(call->team, phase->parts, run_part, phase);
            continue;
        }
        for (int64_t part = 0; part < phase->parts; part++) {
            run_part(phase, part, thread);
        }
    }
}

void lc_keep_spectrum(const Convolver *convolver, const float *kernel) {
    static const PadMode zeros[VOLUME_AXES] = {PAD_CONSTANT, PAD_CONSTANT, PAD_CONSTANT};
    const Blocking *blocking = &convolver->layout->blocking;
    const Convolution convolution = {.source = kernel, .sizes = blocking->taps, .edges = zeros};
    /* The spectrum takes the division that the inverse transforms leave out. */
    Block block = {convolver, &convolution, convolver->shared_block, .is_shared = true,
                   .scale = 2 / (float)volume_of(blocking->lengths)};
    memcpy(block.needed, blocking->taps, sizeof block.needed);
    run_block(&block, 0);
}

typedef struct Grid {
    const Convolver *convolver;
    const Convolution *convolution;
    int64_t counts[VOLUME_AXES];
} Grid;

static Block locate_block(const Grid *grid, int64_t number) {
    const Convolution *convolution = grid->convolution;
    const Blocking *blocking = &grid->convolver->layout->blocking;
    Block block = {grid->convolver, convolution, .scale = 1};
    for (int axis = WIDTH; axis >= DEPTH; axis--) {
        Span wanted = convolution->wanted[axis];
        int64_t overlap = blocking->taps[axis] - 1;
        int64_t done = number % grid->counts[axis] * block_yield(blocking, axis);
        int64_t count = min_i64(block_yield(blocking, axis), wanted.count - done);
        int64_t centre = convolution->centre[axis];
        block.target[axis] = wanted.first + done;
        block.origin[axis] =
            block.target[axis] - (convolution->correlates ? centre : overlap - centre);
        block.needed[axis] = count + overlap;
        block.valid[axis] = (Span){convolution->correlates ? 0 : overlap, count};
        number /= grid->counts[axis];
    }
    block.band = number;
    return block;
}

static void run_private_block(const void *context, int64_t number, int thread) {
    const Convolver *convolver = ((const Grid *)context)->convolver;
    Block block = locate_block(context, number);
    block.pairs = scratch_of(convolver->call, thread) + convolver->layout->line_floats;
    run_block(&block, thread);
}

void lc_convolve_blocks(const Convolver *convolver, const Convolution *convolution) {
    const BlockLayout *layout = convolver->layout;
    Team *team = convolver->call->team;
    Grid grid = {.convolver = convolver, .convolution = convolution};
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        grid.counts[axis] =
            divide_up(convolution->wanted[axis].count, block_yield(&layout->blocking, axis));
    }
    int64_t count = convolution->bands * volume_of(grid.counts);
    if (layout->is_private && 2 * count > team->threads) {
        lc_pool_run(team, count, run_private_block, &grid);
        return;
    }
    for (int64_t number = 0; number < count && !call_is_cancelled(convolver->call); number++) {
        Block block = locate_block(&grid, number);
        block.pairs = convolver->shared_block;
        block.is_shared = true;
        run_block(&block, 0);
    }
}
