/* Computing one block of a stencil. The image's edges are dealt with here, and in no kernel. */
#include "cpu/stencil.h"

#include <string.h>

static const char *address_of(const StencilBlock *block, int64_t y, int64_t x) {
    return block->image + clamp_i64(y, 0, block->height - 1) * block->pitch +
           x * block->bands * type_size(block->type);
}

static char *target_row(const StencilBlock *block, int64_t row) {
    return block->target + row * block->target_pitch;
}

static int64_t samples_in_row(const StencilBlock *block) {
    return block->columns.count * block->bands;
}

/* ---- Sobel ---------------------------------------------------------------------------------- */

/* Copies a run that is too short for the kernel into one that is not. */
static void run_short_sobel(const StencilKernels *kernels, const SobelRun *run) {
    float neighbours[3][3][SHORTEST_SOBEL_RUN] = {0};
    float results[SHORTEST_SOBEL_RUN];
    const char *rows[] = {run->above, run->middle, run->below};
    size_t bytes = (size_t)(run->count * type_size(run->source_type));
    for (int row = 0; row < 3; row++) {
        memcpy(neighbours[row][0], rows[row] - run->left, bytes);
        memcpy(neighbours[row][1], rows[row], bytes);
        memcpy(neighbours[row][2], rows[row] + run->right, bytes);
    }
    kernels->sobel(&(SobelRun){(const char *)neighbours[0][1], (const char *)neighbours[1][1],
                               (const char *)neighbours[2][1], sizeof results, sizeof results,
                               SHORTEST_SOBEL_RUN, run->source_type, run->target_type,
                               (char *)results});
    memcpy(run->target, results, (size_t)(run->count * type_size(run->target_type)));
}

void lc_sobel_block(const StencilBlock *block) {
    int64_t pixel_bytes = block->bands * type_size(block->type);
    int64_t result_bytes = block->bands * type_size(block->stencil->type);
    int64_t last = block->width - 1;
    int64_t end = block->columns.first + block->columns.count;
    for (int64_t row = 0; row < block->rows.count; row++) {
        int64_t y = block->rows.first + row;
        for (int64_t x = block->columns.first, pixels = 0; x < end; x += pixels) {
            /* A pixel on the edge is its own neighbour, and a run of its own. */
            pixels = x == 0 || x == last ? 1 : min_i64(end, last) - x;
            SobelRun run = {.above = address_of(block, y - 1, x),
                            .middle = address_of(block, y, x),
                            .below = address_of(block, y + 1, x),
                            .left = x > 0 ? pixel_bytes : 0,
                            .right = x < last ? pixel_bytes : 0,
                            .count = pixels * block->bands,
                            .source_type = block->type,
                            .target_type = block->stencil->type,
                            .target =
                                target_row(block, row) + (x - block->columns.first) * result_bytes};
            if (run.count >= SHORTEST_SOBEL_RUN) {
                block->kernels->sobel(&run);
            } else {
                run_short_sobel(block->kernels, &run);
            }
        }
    }
}

/* ---- Lines ---------------------------------------------------------------------------------- */

/* Where the image's part of a line lies in it, in samples. The edge pixels fill the rest. */
typedef struct LineLayout {
    int64_t column; /* Where that part begins in the image. */
    int64_t start;
    int64_t end;
    int64_t length;
} LineLayout;

static LineLayout layout_of(const StencilBlock *block, StencilReach across) {
    int64_t first = block->columns.first - across.before;
    int64_t end = block->columns.first + block->columns.count + across.after;
    int64_t column = max_i64(first, 0);
    return (LineLayout){column, (column - first) * block->bands,
                        (min_i64(end, block->width) - first) * block->bands,
                        (end - first) * block->bands};
}

static float *line_at(const StencilBlock *block, int64_t index) {
    return block->lines + index * block->line_pitch;
}

static void repeat_edges(float *line, const LineLayout *layout, int64_t bands) {
    for (int64_t band = 0; band < bands && layout->end - layout->start < layout->length; band++) {
        float first = line[layout->start + band];
        float last = line[layout->end - bands + band];
        for (int64_t i = band; i < layout->start; i += bands) {
            line[i] = first;
        }
        for (int64_t i = layout->end + band; i < layout->length; i += bands) {
            line[i] = last;
        }
    }
}

static void read_line(const StencilBlock *block, const LineLayout *layout, int64_t y, float *line) {
    block->kernels->read(block->type, address_of(block, y, layout->column), block->pitch,
                         layout->end - layout->start, line + layout->start);
    repeat_edges(line, layout, block->bands);
}

static void write_line(const StencilBlock *block, int64_t row, const float *line) {
    block->kernels->write(block->stencil->type, target_row(block, row), block->target_pitch,
                          samples_in_row(block), line);
}

/* ---- Weighted sums -------------------------------------------------------------------------- */

/* Fills a line for each of the block's rows. Going down first needs no rows from an earlier block,
 * so a task may begin anywhere at no cost, and a long kernel takes no ring of rows. */
static void sum_down(const StencilBlock *block, StencilReach down, StencilReach across,
                     const float *weights, float *lines) {
    LineLayout layout = layout_of(block, across);
    int64_t taps = stencil_taps(down);
    for (int64_t i = 0; i < taps + 2 * (int64_t)SLIDING_SUMS - 1; i++) {
        block->row_table[i] = address_of(block, block->rows.first - down.before + i, layout.column);
    }
    block->kernels->sum_down(&(DownSums){block->type, block->row_table, weights, taps,
                                         layout.end - layout.start, lines + layout.start,
                                         block->line_pitch});
    for (int64_t row = 0; row < block->rows.count; row++) {
        repeat_edges(lines + row * block->line_pitch, &layout, block->bands);
    }
}

void lc_separable_block(const StencilBlock *block) {
    const Stencil *stencil = block->stencil;
    const float *row_weights = block->weights + stencil_taps(stencil->down);
    sum_down(block, stencil->down, stencil->across, block->weights, block->lines);
    for (int64_t row = 0; row < block->rows.count; row++) {
        block->kernels->sum_across(&(AcrossSums){.lines = line_at(block, row),
                                                 .line_count = 1,
                                                 .weights = row_weights,
                                                 .taps = stencil_taps(stencil->across),
                                                 .bands = block->bands,
                                                 .count = samples_in_row(block),
                                                 .type = stencil->type,
                                                 .target = target_row(block, row),
                                                 .target_pitch = block->target_pitch});
    }
}

void lc_matrix_block(const StencilBlock *block) {
    StencilReach down = block->stencil->down;
    StencilReach across = block->stencil->across;
    LineLayout layout = layout_of(block, across);
    for (int64_t i = 0; i < SLIDING_SUMS + stencil_taps(down) - 1; i++) {
        read_line(block, &layout, block->rows.first - down.before + i, line_at(block, i));
    }
    block->kernels->sum_matrix(&(MatrixSums){block->lines, block->line_pitch, block->weights,
                                             stencil_taps(down), stencil_taps(across), block->bands,
                                             samples_in_row(block)});
    for (int64_t row = 0; row < block->rows.count; row++) {
        write_line(block, row, line_at(block, row));
    }
}

static void compute_wave(const StencilBlock *block, int wave, const float *weights) {
    const Stencil *stencil = block->stencil;
    StencilReach reach = wave_reach(stencil, wave);
    int64_t taps = stencil_taps(reach);
    int64_t count = samples_in_row(block);
    float *parts[] = {line_at(block, WAVE_LINES - 2), line_at(block, WAVE_LINES - 1)};
    sum_down(block, reach, reach, weights, line_at(block, 0));
    sum_down(block, reach, reach, weights + taps, line_at(block, SLIDING_SUMS));
    for (int64_t row = 0; row < block->rows.count; row++) {
        for (int64_t part = 0; part < min_i64(stencil->part_count, COUNT_OF(parts)); part++) {
            block->kernels->sum_across(&(AcrossSums){.lines = line_at(block, row),
                                                     .line_pitch = SLIDING_SUMS * block->line_pitch,
                                                     .line_count = 2,
                                                     .weights = weights + 2 * (1 + part) * taps,
                                                     .taps = taps,
                                                     .bands = block->bands,
                                                     .count = count,
                                                     .type = LICHEN_F32,
                                                     .target = (char *)parts[part]});
        }
        if (stencil->part_count == 2) {
            block->kernels->lengths(parts[0], parts[1], count);
        }
        float *target = (float *)target_row(block, row) + wave;
        for (int64_t i = 0; i < count; i++) {
            target[i * stencil->wave_count] = parts[0][i];
        }
    }
}

void lc_waves_block(const StencilBlock *block) {
    const float *weights = block->weights;
    for (int wave = 0; wave < block->stencil->wave_count && !call_is_cancelled(block->call);
         wave++) {
        compute_wave(block, wave, weights);
        weights += wave_weight_count(block->stencil, wave);
    }
}

/* ---- Moments -------------------------------------------------------------------------------- */

/* All the columns of a line grow together, a row above and a row below at a time. Each window takes
 * its own from the outside in, when they are as tall as it needs them. Nothing is ever subtracted,
 * so a NaN or a huge sample leaves no trace outside its windows. */

static float *zeroed_line(const StencilBlock *block, int64_t index) {
    return memset(line_at(block, index), 0, (size_t)block->line_pitch * sizeof(float));
}

static void compute_mean_row(const StencilBlock *block, const LineLayout *layout, int64_t row) {
    const StencilKernels *kernels = block->kernels;
    int64_t radius = block->stencil->across.before;
    int64_t y = block->rows.first + row;
    float *above = line_at(block, 0);
    float *below = line_at(block, 1);
    float *columns = line_at(block, 2);
    float *windows = zeroed_line(block, 3);
    const float *own_columns = columns + radius * block->bands;
    int64_t size = 2 * radius + 1;
    read_line(block, layout, y, columns);
    for (int64_t distance = radius, grown = 0; distance > 0; distance--) {
        for (int64_t wanted = lc_stencil_half_height(block->stencil, distance); grown < wanted;) {
            grown++;
            read_line(block, layout, y - grown, above);
            read_line(block, layout, y + grown, below);
            kernels->add_pair(columns, above, below, layout->length);
        }
        kernels->add_pair(windows, own_columns - distance * block->bands,
                          own_columns + distance * block->bands, samples_in_row(block));
        size += 2 * (2 * grown + 1);
    }
    kernels->finish_mean(windows, own_columns, (float)size, samples_in_row(block));
    write_line(block, row, windows);
}

void lc_mean_block(const StencilBlock *block) {
    LineLayout layout = layout_of(block, block->stencil->across);
    for (int64_t row = 0; row < block->rows.count; row++) {
        compute_mean_row(block, &layout, row);
    }
}

static void compute_variance_row(const StencilBlock *block, const LineLayout *layout, int64_t row) {
    const StencilKernels *kernels = block->kernels;
    int64_t radius = block->stencil->across.before;
    int64_t margin = radius * block->bands;
    int64_t y = block->rows.first + row;
    float *above = line_at(block, 0);
    float *below = line_at(block, 1);
    float *middle = line_at(block, 2);
    Moments columns = {zeroed_line(block, 3), zeroed_line(block, 4), 1};
    Moments windows = {zeroed_line(block, 5), zeroed_line(block, 6), 0};
    Moments own_columns = {columns.means + margin, columns.squares + margin, 1};
    read_line(block, layout, y, middle);
    for (int64_t distance = radius, grown = 0; distance > 0; distance--) {
        for (int64_t wanted = lc_stencil_half_height(block->stencil, distance); grown < wanted;) {
            grown++;
            read_line(block, layout, y - grown, above);
            read_line(block, layout, y + grown, below);
            kernels->merge_rows(&columns, middle, above, below, layout->length);
        }
        own_columns.size = columns.size;
        kernels->merge_columns(&windows, &own_columns, middle + margin, distance * block->bands,
                               samples_in_row(block));
    }
    kernels->finish_variance(&windows, &own_columns, samples_in_row(block));
    write_line(block, row, windows.squares);
}

void lc_variance_block(const StencilBlock *block) {
    LineLayout layout = layout_of(block, block->stencil->across);
    for (int64_t row = 0; row < block->rows.count; row++) {
        compute_variance_row(block, &layout, row);
    }
}
