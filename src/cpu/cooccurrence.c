/* Steps for co-occurrence: the choice of methods, a thread's memory, and the walk down a strip. */
#include "cpu/cooccurrence.h"

#include "cpu/choice.h"

#include <string.h>

typedef struct TextureStep {
    Tasks tasks;
    const CpuKernels *kernels;
    Cooccurrence texture;
    int64_t bands;
    int64_t level_rows;
    int64_t level_columns;
    int64_t rows; /* The output's. */
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
    int64_t strip_count;
} TextureStep;

typedef struct Workspace {
    TextureStrip strip;
    Slide slides[MOST_TEXTURE_OFFSETS];
    int16_t *edge_rows[2]; /* For levels that pass the image's edge. */
    float *features;       /* [results per band][pitch] */
    float *addends;        /* One offset's features, on their way to the mean. */
    int64_t slide_bytes;   /* The slides come first. */
    int64_t bytes;
} Workspace;

/* ---- Methods and memory --------------------------------------------------------------------- */

/* Rows this long stay in the first cache, unless the halo would then be too large a part. */
static int64_t columns_of_strip(const Cooccurrence *texture) {
    enum { USUAL_COLUMNS = 256, COLUMNS_PER_RADIUS = 32, MOST_COLUMNS = 1024 };
    int64_t wanted = COLUMNS_PER_RADIUS * (int64_t)texture->radius_x;
    return clamp_i64(wanted, USUAL_COLUMNS, MOST_COLUMNS);
}

static TextureStrip choose_methods(const Cooccurrence *texture, int64_t lanes) {
    /* Matching takes time as the area does, and a histogram as the height. Swaps must fit 16 bits.
     */
    enum { LARGEST_MATCHED_AREA = 81, MOST_FEW_BINS = 16 };
    int64_t width = 2 * (int64_t)texture->radius_x + 1;
    int64_t area = cooccurrence_area(texture);
    bool is_small = lanes > 1 && area <= LARGEST_MATCHED_AREA && width <= COLUMN_GROUP / 2;
    return (TextureStrip){.sums = lc_texture_sums(texture),
                          .bins = texture->bins,
                          .padded_bins = round_up(texture->bins, 2 * lanes),
                          .width = width,
                          .height = area / width,
                          .pitch = columns_of_strip(texture) + COLUMN_GROUP,
                          .matches_cells = is_small,
                          .has_few_bins = is_small && texture->bins <= MOST_FEW_BINS};
}

typedef struct Carver {
    char *memory; /* NULL if it only measures. */
    int64_t used;
} Carver;

static void *carve(Carver *carver, int64_t count, size_t size) {
    char *part = carver->memory != NULL ? carver->memory + carver->used : NULL;
    carver->used += round_up(count * (int64_t)size, CACHE_LINE);
    return part;
}

#define CARVE(carver, Type, count) ((Type *)carve(carver, count, sizeof(Type)))

static Slide carve_slide(Carver *carver, const TextureStrip *strip) {
    int64_t pitch = strip->pitch;
    int64_t marginals = strip->has_few_bins ? strip->bins : strip->padded_bins;
    Slide slide;
    slide.column_sums = CARVE(carver, uint32_t, PAIR_SUM_COUNT *pitch);
    slide.wide_sums = CARVE(carver, int64_t, strip->sums.is_wide ? SUM_FOURTHS * pitch : 0);
    slide.marginals = CARVE(carver, uint16_t, strip->sums.has_marginals ? marginals * pitch : 0);
    slide.tallies = CARVE(carver, uint64_t, pitch);
    /* Matching looks to the left of the first cell, and makes no use of what it finds. */
    carve(carver, COLUMN_GROUP, sizeof(uint16_t));
    slide.cells = CARVE(carver, uint16_t, (strip->height + 1) * pitch);
    return slide;
}

static PairRow carve_pairs(Carver *carver, int64_t pitch) {
    PairRow row = {0};
    row.is_counted = CARVE(carver, uint16_t, pitch);
    row.low = CARVE(carver, uint16_t, pitch);
    row.high = CARVE(carver, uint16_t, pitch);
    row.sums = CARVE(carver, uint16_t, pitch);
    row.products = CARVE(carver, uint16_t, pitch);
    row.empty_states = CARVE(carver, uint16_t, pitch);
    return row;
}

static void carve_cell_tables(Carver *carver, TextureStrip *strip) {
    int64_t states = strip_state_count(strip);
    strip->steps = CARVE(carver, uint64_t, states);
    if (strip->matches_cells) {
        strip->swaps = CARVE(carver, uint16_t, strip->width * strip->pitch);
        strip->swap_steps = CARVE(carver, uint64_t, states *states);
    } else {
        strip->histogram = CARVE(carver, uint16_t, strip->bins *(strip->bins + 1) / 2 + 1);
        strip->rare_steps = CARVE(carver, uint64_t, strip->sums.has_rare_entries ? states : 0);
    }
}

static void lay_out(Workspace *work, const Cooccurrence *texture, int64_t lanes, char *scratch) {
    Carver carver = {scratch, 0};
    TextureStrip *strip = &work->strip;
    *strip = choose_methods(texture, lanes);
    int64_t pitch = strip->pitch;
    for (int i = 0; i < texture->offset_count; i++) {
        work->slides[i] = carve_slide(&carver, strip);
    }
    work->slide_bytes = carver.used;
    strip->entering = carve_pairs(&carver, pitch);
    strip->leaving = carve_pairs(&carver, pitch);
    strip->totals = CARVE(&carver, uint32_t, PAIR_SUM_COUNT *pitch);
    strip->centred_totals = CARVE(&carver, uint32_t, SUM_FOURTHS *pitch);
    strip->cell_squares = CARVE(&carver, uint32_t, pitch);
    strip->cell_entropies = CARVE(&carver, uint32_t, pitch);
    strip->marginal_squares = CARVE(&carver, uint32_t, pitch);
    strip->running_marginals = CARVE(&carver, uint16_t, strip->padded_bins);
    strip->ignored_entropies = CARVE(&carver, float, pitch);
    strip->wide_shades = CARVE(&carver, float, pitch);
    strip->wide_prominences = CARVE(&carver, float, pitch);
    strip->known_pairs = CARVE(&carver, uint32_t, pitch);
    strip->shares = CARVE(&carver, float, pitch);
    strip->entry_bits = CARVE(&carver, float, pitch);
    work->edge_rows[0] = CARVE(&carver, int16_t, pitch);
    work->edge_rows[1] = CARVE(&carver, int16_t, pitch);
    work->features = CARVE(&carver, float, cooccurrence_results_per_band(texture) * pitch);
    work->addends = CARVE(&carver, float, texture->takes_mean ? texture->feature_count * pitch : 0);
    if (strip->sums.has_cells) {
        carve_cell_tables(&carver, strip);
    }
    work->bytes = carver.used;
}

static int64_t scratch_bytes_for(const Cooccurrence *texture, int64_t lanes) {
    Workspace work;
    lay_out(&work, texture, lanes, NULL);
    return work.bytes;
}

int64_t lc_cooccurrence_scratch_bytes(const Cooccurrence *texture) {
    return max_i64(scratch_bytes_for(texture, 1), scratch_bytes_for(texture, MOST_LANES));
}

/* ---- Walking down a strip ------------------------------------------------------------------- */

typedef struct Walk {
    const TextureStep *step;
    Workspace *work;
    const int16_t *levels; /* Of one band. */
    int64_t top;           /* The corner of the first window. */
    int64_t left;
} Walk;

/* A strip's worth of levels, where they lie if the image has them all. */
static const int16_t *read_levels(const Walk *walk, int64_t y, int64_t x, int16_t *edge_row) {
    const TextureStep *step = walk->step;
    int64_t count = walk->work->strip.columns;
    int64_t first = max_i64(x, 0);
    int64_t end = y >= 0 && y < step->level_rows ? min_i64(x + count, step->level_columns) : 0;
    if (end - first == count) {
        return walk->levels + y * step->level_columns + x;
    }
    memset(edge_row, LEVEL_LEFT_OUT, (size_t)count * sizeof *edge_row);
    if (end > first) {
        memcpy(edge_row + (first - x), walk->levels + y * step->level_columns + first,
               (size_t)(end - first) * sizeof *edge_row);
    }
    return edge_row;
}

static void read_pairs(const Walk *walk, int64_t y, PairOffset offset, const PairRow *row) {
    Workspace *work = walk->work;
    /* The windows begin empty, so nothing leaves them until they are full. */
    int64_t own_y = y >= walk->top ? y : -1;
    walk->step->kernels->cooccurrence->pair_up(
        &work->strip, read_levels(walk, own_y, walk->left, work->edge_rows[0]),
        read_levels(walk, y + offset.y, walk->left + offset.x, work->edge_rows[1]), row);
}

/* Moves the windows down, so that `y` is their last row. */
static void slide_down(const Walk *walk, int offset, int64_t y) {
    const CooccurrenceKernels *kernels = walk->step->kernels->cooccurrence;
    TextureStrip *strip = &walk->work->strip;
    const Slide *slide = &walk->work->slides[offset];
    int64_t kept_cells = strip->height * strip->pitch;
    if (strip->sums.has_cells) {
        memmove(slide->cells, slide->cells + strip->pitch, (size_t)kept_cells * sizeof(uint16_t));
    }
    strip->leaving.cells = slide->cells;
    strip->entering.cells = slide->cells + kept_cells;
    read_pairs(walk, y - strip->height, walk->step->texture.offsets[offset], &strip->leaving);
    read_pairs(walk, y, walk->step->texture.offsets[offset], &strip->entering);

    kernels->slide_sums(strip, slide);
    if (strip->sums.is_wide) {
        lc_slide_wide_powers(strip, slide);
    }
    if (strip->sums.has_marginals) {
        kernels->slide_marginals(strip, slide);
    }
    if (strip->sums.has_cells && strip->matches_cells) {
        kernels->match_cells(strip, slide);
        lc_add_matched_cells(strip, slide);
    }
}

static void describe_windows(const Walk *walk, int offset, const float *output) {
    const CooccurrenceKernels *kernels = walk->step->kernels->cooccurrence;
    const Cooccurrence *texture = &walk->step->texture;
    Workspace *work = walk->work;
    const TextureStrip *strip = &work->strip;
    const Slide *slide = &work->slides[offset];
    kernels->total_sums(strip, slide);
    if (strip->sums.is_wide) {
        lc_describe_wide_powers(strip, slide);
    }
    if (strip->sums.has_marginals) {
        kernels->total_marginals(strip, slide);
    }
    if (strip->sums.has_cells && !strip->matches_cells) {
        lc_count_cells(strip, slide);
    }

    int64_t first = texture->takes_mean ? 0 : (int64_t)offset * texture->feature_count;
    int64_t pixel_bytes = walk->step->column_stride * (int64_t)sizeof(float);
    FeatureRows features = {.destination = (uintptr_t)(output + first),
                            .destination_step = (uintptr_t)max_i64(pixel_bytes, CACHE_LINE)};
    features.destination_end = features.destination + (uintptr_t)(strip->windows * pixel_bytes);
    float *rows = texture->takes_mean ? work->addends : work->features + first * strip->pitch;
    for (int i = 0; i < texture->feature_count; i++) {
        features.rows[texture->features[i]] = rows + i * strip->pitch;
    }
    kernels->describe(strip, &features);
    if (texture->takes_mean) {
        int64_t count = texture->feature_count * strip->pitch;
        if (offset == 0) {
            memset(work->features, 0, (size_t)count * sizeof(float));
        }
        kernels->add_to_mean(work->features, rows, count, 1 / (float)texture->offset_count);
    }
}

static void write_row(const Walk *walk, int64_t centre_y, float *output) {
    const CooccurrenceKernels *kernels = walk->step->kernels->cooccurrence;
    const Cooccurrence *texture = &walk->step->texture;
    const Workspace *work = walk->work;
    int64_t results = cooccurrence_results_per_band(texture);
    if (texture->has_no_data) {
        const int16_t *centres =
            read_levels(walk, centre_y, walk->left + texture->radius_x, work->edge_rows[0]);
        for (int64_t i = 0; i < results; i++) {
            kernels->mark_no_data(work->features + i * work->strip.pitch, centres,
                                  work->strip.windows);
        }
    }
    kernels->write_features(&(Transposition){.source = (const char *)work->features,
                                             .source_pitch = work->strip.pitch,
                                             .rows = results,
                                             .columns = work->strip.windows,
                                             .target = (char *)output,
                                             .target_pitch = walk->step->column_stride});
}

static void walk_down(const Walk *walk, const Call *call, int64_t rows, float *output) {
    const Cooccurrence *texture = &walk->step->texture;
    int64_t last_row = walk->top + walk->work->strip.height - 1;
    for (int64_t y = walk->top; y < last_row; y++) {
        for (int offset = 0; offset < texture->offset_count; offset++) {
            slide_down(walk, offset, y);
        }
    }
    for (int64_t row = 0; row < rows && !call_is_cancelled(call); row++) {
        float *output_row = output + row * walk->step->row_stride;
        for (int offset = 0; offset < texture->offset_count; offset++) {
            slide_down(walk, offset, last_row + row);
            describe_windows(walk, offset, output_row);
        }
        write_row(walk, last_row + row - texture->radius_y, output_row);
    }
}

static int64_t windows_of_strip(const Cooccurrence *texture) {
    return columns_of_strip(texture) - 2 * (int64_t)texture->radius_x;
}

/* The strips of all bands are set end to end, and each task takes a share of their rows. */
static void run_texture_task(const void *parameters, const Call *call, int64_t index,
                             char *scratch) {
    const TextureStep *step = parameters;
    const Cooccurrence *texture = &step->texture;
    Workspace work;
    TextureStrip *strip = &work.strip;
    lay_out(&work, texture, step->kernels->lanes, scratch);
    strip->level_pitch = step->level_columns * (int64_t)sizeof(int16_t);
    memset(scratch, 0, (size_t)work.bytes);
    /* No window has this many, so none is known yet. */
    memset(strip->known_pairs, UINT8_MAX, (size_t)strip->pitch * sizeof(uint32_t));
    if (strip->sums.has_cells) {
        lc_prepare_cell_tables(strip, call->data[1]);
    }
    Span share = share_of(step->strip_count * step->bands * step->rows, step->tasks.count, index);
    for (int64_t next = share.first, end = next + share.count;
         next < end && !call_is_cancelled(call);) {
        int64_t row = next % step->rows;
        int64_t band = next / step->rows % step->bands;
        int64_t column = next / step->rows / step->bands * windows_of_strip(texture);
        int64_t rows = min_i64(step->rows - row, end - next);
        strip->windows = min_i64(windows_of_strip(texture), step->columns - column);
        strip->columns = round_up(strip->windows + strip->width - 1, COLUMN_GROUP);
        memset(scratch, 0, (size_t)work.slide_bytes);

        const int16_t *levels = call->data[0];
        float *output = call->data[2];
        Walk walk = {step, &work, levels + band * step->level_rows * step->level_columns,
                     texture->top + row - texture->radius_y,
                     texture->left + column - texture->radius_x};
        walk_down(&walk, call, rows,
                  output + row * step->row_stride + column * step->column_stride +
                      band * cooccurrence_results_per_band(texture));
        next += rows;
    }
}

void lc_choose_cooccurrence(const Choice *choice) {
    enum { INSTRUCTIONS_PER_WINDOW = 32 };
    Node *node = choice->node;
    const Cooccurrence *texture = node->attributes;
    make_row_major(choice, 0);
    const Tensor *levels = node->operands[0];
    const Tensor *output = node_output(node, 0);
    TextureStep *step = ALLOCATE_IN_PLAN(choice, TextureStep, 1);
    *step = (TextureStep){.kernels = choice->cpu->kernels,
                          .texture = *texture,
                          .bands = tensor_dim(levels, 0),
                          .level_rows = tensor_dim(levels, 1),
                          .level_columns = tensor_dim(levels, 2),
                          .rows = tensor_dim(output, 0),
                          .columns = tensor_dim(output, 1),
                          .row_stride = output->strides[0],
                          .column_stride = output->strides[1]};
    step->strip_count = divide_up(step->columns, windows_of_strip(texture));
    double windows = (double)(step->rows * step->columns * step->bands) * texture->offset_count;
    step->tasks =
        (Tasks){run_texture_task, lc_task_count(choice->cpu, INSTRUCTIONS_PER_WINDOW * windows)};
    node->kernel = lc_tasks_kernel("cooccurrence", &step->tasks,
                                   (size_t)scratch_bytes_for(texture, step->kernels->lanes));
}
