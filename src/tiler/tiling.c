/* Choosing the size of the tiles, and which stages must blend their windows. */
#include "tiler/chain.h"

#include "base/integers.h"

#include <math.h>

enum { MEBIBYTE = 1 << 20, USUAL_BUDGET = 1024 * MEBIBYTE, MOST_SIZES = 80 };

typedef struct Estimate {
    int64_t tile[IMAGE_AXES];
    double bytes;
    double cost;       /* For each pixel, where working on it once is 1. */
    double most_waste; /* How often a stage that could blend works on each pixel. */
    bool suits_devices;
} Estimate;

int64_t lc_chain_budget(const lichen_chain *chain) {
    return chain->memory_bytes > 0 ? chain->memory_bytes : USUAL_BUDGET;
}

static double budget_of(const lichen_chain *chain) {
    return (double)lc_chain_budget(chain);
}

static double volume(const int64_t *sizes) {
    return (double)sizes[AXIS_Z] * (double)sizes[AXIS_Y] * (double)sizes[AXIS_X];
}

static bool suits_device(const ImageStage *stage, double largest, double total) {
    const Device *device = stage->session != NULL ? stage->session->device : NULL;
    /* Other programs, and the weights, need some of its memory too. */
    return device == NULL || device->largest_buffer == 0 ||
           (largest <= (double)device->largest_buffer && total <= (double)device->memory_bytes / 2);
}

/* Adds what the stages from this one on take. `sizes` becomes that of the input that they need. */
static void add_stages(const Pass *pass, const ImageStage *stage, double tile_count,
                       Estimate *estimate, int64_t *sizes) {
    if (stage == pass->end) {
        return;
    }
    add_stages(pass, stage->next, tile_count, estimate, sizes);
    double output_bytes = (double)format_pixel_bytes(&stage->output);
    if (stage->next != pass->end || pass->output.transfer != NULL) {
        estimate->bytes += volume(sizes) * output_bytes;
    }
    double window = 1;
    double padded = 1;
    double kept = 1;
    double window_count = 1;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        Demand demand = lc_cutting_demand(&stage->cuttings[axis], sizes[axis]);
        window *= (double)demand.window;
        padded *= (double)(demand.window + stage->plan.margins[axis]);
        kept *= (double)demand.kept;
        window_count *= (double)demand.window_count;
        sizes[axis] = demand.need;
    }
    const StagePlan *plan = &stage->plan;
    double window_bytes = window * (double)format_pixel_bytes(&stage->input);
    double bytes = window_bytes + kept * output_bytes + padded * plan->working_bytes +
                   (double)plan->fixed_bytes;
    double largest = fmax(fmax(window_bytes, kept * output_bytes), padded * plan->largest_bytes);
    double waste = window * window_count * tile_count / volume(stage->input.sizes);
    estimate->bytes += bytes;
    estimate->cost += waste;
    estimate->suits_devices &= suits_device(stage, largest, bytes);
    double uncut_count = plan->is_volumetric ? 1 : (double)stage->input.sizes[AXIS_Z];
    if (plan->why_blended != NULL && window_count * tile_count > uncut_count) {
        estimate->most_waste = fmax(estimate->most_waste, waste);
    }
}

static double count_tiles(const Pass *pass, const int64_t *tile) {
    int64_t counts[IMAGE_AXES];
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        counts[axis] = divide_up(pass->output.format.sizes[axis], tile[axis]);
    }
    return volume(counts);
}

static Estimate estimate_tile(const Pass *pass, int64_t depth, int64_t height, int64_t width) {
    /* Beginning a tile is worth so many pixels, and so much memory is worth 1% of the time. */
    const double tile_pixels = 50000;
    const double bytes_per_percent = 16.0 * MEBIBYTE;
    /* Whole rows need no copy, and a file of strips is read only once. */
    const double partial_rows_cost = 0.25;

    const ImageFormat *format = &pass->output.format;
    Estimate estimate = {.tile = {depth, height, width}, .suits_devices = true};
    int64_t sizes[IMAGE_AXES] = {depth, height, width};
    double tile_count = count_tiles(pass, estimate.tile);
    add_stages(pass, pass->chain->first, tile_count, &estimate, sizes);
    if (pass->input->transfer != NULL || pass->end == pass->chain->first) {
        estimate.bytes += volume(sizes) * (double)format_pixel_bytes(&pass->input->format);
    }
    estimate.cost += tile_count * tile_pixels / volume(format->sizes) +
                     estimate.bytes / bytes_per_percent / 100 +
                     (width < format->sizes[AXIS_X] ? partial_rows_cost : 0);
    return estimate;
}

static bool fits(const Pass *pass, const Estimate *estimate) {
    return estimate->suits_devices && estimate->bytes <= budget_of(pass->chain);
}

typedef struct Sizes {
    int64_t items[MOST_SIZES];
    int count;
} Sizes;

static Sizes sizes_to_try(const Pass *pass, int axis) {
    int64_t whole = pass->output.format.sizes[axis];
    int64_t block = min_i64(pass->output.blocks[axis], whole);
    int64_t asked = pass->end == NULL ? pass->chain->asked_tile[axis] : 0;
    bool is_cut_freely = axis != AXIS_Z;
    for (const ImageStage *stage = pass->chain->first; stage != pass->end; stage = stage->next) {
        is_cut_freely |= stage->plan.is_volumetric;
    }
    if (asked > 0 || !is_cut_freely) {
        return (Sizes){{min_i64(round_up(clamp_i64(asked, 1, whole), block), whole)}, 1};
    }
    /* Each shares the axis out evenly, so that the last tile is no sliver. */
    Sizes sizes = {0};
    for (int64_t parts = 1;; parts += divide_up(parts, 2)) {
        sizes.items[sizes.count++] = min_i64(round_up(divide_up(whole, parts), block), whole);
        if (sizes.items[sizes.count - 1] == block) {
            return sizes;
        }
    }
}

/* The cheapest that fits, or else the smallest. */
static Estimate find_best(const Pass *pass) {
    Sizes depths = sizes_to_try(pass, AXIS_Z);
    Sizes heights = sizes_to_try(pass, AXIS_Y);
    Sizes widths = sizes_to_try(pass, AXIS_X);
    Estimate best = {.bytes = INFINITY};
    for (int z = 0; z < depths.count; z++) {
        for (int y = 0; y < heights.count; y++) {
            for (int x = 0; x < widths.count; x++) {
                Estimate next =
                    estimate_tile(pass, depths.items[z], heights.items[y], widths.items[x]);
                bool is_better = fits(pass, &best) ? fits(pass, &next) && next.cost < best.cost
                                                   : fits(pass, &next) || next.bytes < best.bytes;
                best = is_better ? next : best;
            }
        }
    }
    return best;
}

static void adopt_tile(Pass *pass, const Estimate *estimate) {
    lichen_chain *chain = pass->chain;
    if (!estimate->suits_devices && estimate->bytes <= budget_of(chain)) {
        lc_abandon(&chain->attempt, LICHEN_ERROR_LIMIT,
                   "a tile of %" PRId64 "x%" PRId64 " with its halo is too large for the device",
                   estimate->tile[AXIS_X], estimate->tile[AXIS_Y]);
    }
    if (!fits(pass, estimate)) {
        chain->tiling.planned_bytes = (uint64_t)fmin(ceil(estimate->bytes), 0x1p62);
        lc_abandon(&chain->attempt, LICHEN_ERROR_LIMIT,
                   "a tile of %" PRId64 "x%" PRId64 " with its halo needs %.0f KiB; the memory "
                   "budget is %.0f KiB",
                   estimate->tile[AXIS_X], estimate->tile[AXIS_Y], ceil(estimate->bytes / 1024),
                   floor(budget_of(chain) / 1024));
    }
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        pass->tile[axis] = estimate->tile[axis];
    }
}

void lc_choose_tile(Pass *pass) {
    Estimate best = find_best(pass);
    adopt_tile(pass, &best);
}

/* ---- Blending ------------------------------------------------------------------------------- */

static bool can_blend(const ImageStage *stage) {
    return stage->output.type == LICHEN_F32 && !stage->plan.gives_labels;
}

/* Cuts an axis into windows of about `side`, unless one serves. Returns whether it did. */
static bool cut_roughly(ImageStage *stage, int axis, int64_t side) {
    Cutting *cutting = &stage->cuttings[axis];
    Reach *reach = &cutting->reach;
    int64_t asked = lc_stage_asked_window(stage, axis);
    if (reach->before + reach->after == 0 ||
        (reach->window > 0 && lc_cutting_is_possible(cutting))) {
        return false;
    }
    if (reach->window == 0) {
        int64_t window = round_up(asked > 0 ? asked : side, reach->grain);
        if (window >= cutting->size) {
            return false;
        }
        reach->window = window;
    }
    reach->overlap =
        min_i64(reach->overlap > 0 ? reach->overlap : reach->window / 4, reach->window / 2);
    cutting->blends = can_blend(stage);
    /* Labels cannot be blended, so each window gives its middle. */
    reach->before = reach->overlap / 2 / reach->grain * reach->grain;
    reach->after = reach->before;
    return true;
}

/* A `side` of 0 cuts all that it can exactly. Returns whether every stage is. */
static bool set_cuttings(lichen_chain *chain, int64_t side, bool warns) {
    bool is_exact = true;
    for (ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        bool is_rough = false;
        for (int axis = 0; axis < IMAGE_AXES; axis++) {
            Cutting *cutting = &stage->cuttings[axis];
            *cutting = (Cutting){stage->plan.reach[axis], stage->input.sizes[axis], false};
            if (!lc_cutting_is_possible(cutting) || (side > 0 && stage->plan.why_blended != NULL)) {
                is_rough |= cut_roughly(stage, axis, side);
            }
        }
        if (is_rough && warns) {
            const char *cause = stage->plan.why_blended;
            lc_stage_warn(stage,
                          "%s, so overlapping tiles are %s, and the result is not exactly "
                          "that of the whole image",
                          cause != NULL ? cause : "its halo is wider than its input",
                          can_blend(stage) ? "blended" : "cropped");
        }
        is_exact &= !is_rough;
    }
    return is_exact;
}

static double output_pixel_size(const lichen_chain *chain, int axis) {
    double size = 1;
    for (const ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        const Reach *reach = &stage->plan.reach[axis];
        size = size * (double)reach->grain / (double)reach->output_grain;
    }
    return size;
}

static bool has_asked_tile(const lichen_chain *chain) {
    return chain->asked_tile[AXIS_X] > 0 || chain->asked_tile[AXIS_Y] > 0;
}

/* The largest windows to blend that fit, and that few tiles have to share. */
static int64_t choose_side(Pass *pass, Estimate *best) {
    enum { LARGEST_SIDE = 1024, SMALLEST_SIDE = 16 };
    /* Windows of any size may overlap by half, which doubles the work for each axis. */
    double most_waste = 6;
    for (const ImageStage *stage = pass->chain->first; stage != NULL; stage = stage->next) {
        most_waste = stage->plan.is_volumetric ? 12 : most_waste;
    }
    for (int64_t side = LARGEST_SIDE;; side /= 2) {
        set_cuttings(pass->chain, side, false);
        *best = find_best(pass);
        bool is_wasteful = !has_asked_tile(pass->chain) && best->most_waste > most_waste;
        if ((fits(pass, best) && !is_wasteful) || side == SMALLEST_SIDE) {
            return side;
        }
    }
}

void lc_choose_tiling(Pass *pass) {
    enum { MOST_WASTE = 4 };
    lichen_chain *chain = pass->chain;
    int64_t side = 0;
    set_cuttings(chain, side, false);
    Estimate best = find_best(pass);
    bool is_asked = has_asked_tile(chain);
    bool is_unbounded = false;
    for (const ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        is_unbounded |= stage->plan.reach[AXIS_X].before == WHOLE_AXIS ||
                        stage->plan.reach[AXIS_Y].before == WHOLE_AXIS;
    }
    /* Whoever asks for small tiles accepts their halos, but not the whole image for each. */
    bool must_blend = !fits(pass, &best) || (is_asked && is_unbounded);
    if (must_blend || (!is_asked && best.most_waste > MOST_WASTE)) {
        Estimate blended;
        int64_t blended_side = choose_side(pass, &blended);
        if (must_blend || (fits(pass, &blended) && 2 * blended.most_waste < best.most_waste)) {
            best = blended;
            side = blended_side;
        }
    }
    adopt_tile(pass, &best);
    chain->tiling.is_exact = set_cuttings(chain, side, true);
    chain->tiling.tile_width = best.tile[AXIS_X];
    chain->tiling.tile_height = best.tile[AXIS_Y];
    chain->tiling.tile_depth = best.tile[AXIS_Z];
    chain->tiling.tile_count = (int64_t)fmin(count_tiles(pass, best.tile), 0x1p62);
    chain->tiling.planned_bytes = (uint64_t)best.bytes;
    chain->tiling.pixel_width = output_pixel_size(chain, AXIS_X);
    chain->tiling.pixel_height = output_pixel_size(chain, AXIS_Y);
    chain->tiling.pixel_depth = output_pixel_size(chain, AXIS_Z);
}
