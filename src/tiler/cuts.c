#include "tiler/cuts.h"

#include "base/integers.h"

#include <math.h>

/* Sizes and places are counted in grains here, unless they say otherwise. */
typedef struct Grid {
    int64_t length;
    int64_t before;
    int64_t after;
    int64_t window;
    int64_t step; /* Between blended windows. */
    int64_t last; /* The number of the last of those. */
} Grid;

static Grid grid_of(const Cutting *cutting) {
    const Reach *reach = &cutting->reach;
    Grid grid = {.before = divide_up(reach->before, reach->grain),
                 .after = divide_up(reach->after, reach->grain),
                 .window = reach->window / reach->grain};
    grid.length = max_i64(divide_up(cutting->size, reach->grain), grid.window);
    if (cutting->blends) {
        grid.step = grid.window - min_i64(divide_up(reach->overlap, reach->grain), grid.window / 2);
        grid.last = divide_up(grid.length - grid.window, grid.step);
    }
    return grid;
}

int64_t lc_cutting_output_size(const Cutting *cutting) {
    return divide_up(cutting->size * cutting->reach.output_grain, cutting->reach.grain);
}

bool lc_cutting_is_possible(const Cutting *cutting) {
    Grid grid = grid_of(cutting);
    return grid.window == 0 || grid.window == grid.length || grid.before + grid.after < grid.window;
}

static Extent between(int64_t start, int64_t end) {
    return (Extent){start, end - start};
}

static Cut make_cut(const Reach *reach, Extent window, Extent good, Extent wanted) {
    int64_t scale = reach->output_grain;
    return (Cut){.window = between(window.start * reach->grain - reach->trim_before,
                                   extent_end(window) * reach->grain + reach->trim_after),
                 .output_start = window.start * scale,
                 .kept = between(max_i64(good.start * scale, wanted.start),
                                 min_i64(extent_end(good) * scale, extent_end(wanted)))};
}

static Extent blended_window(const Grid *grid, int64_t number) {
    return (Extent){min_i64(number * grid->step, grid->length - grid->window), grid->window};
}

static int64_t first_window_over(const Grid *grid, int64_t place) {
    return place < grid->window ? 0 : (place - grid->window) / grid->step + 1;
}

static bool next_blended(const Reach *reach, const Grid *grid, Extent wanted, Cut *cut) {
    int64_t number = cut->kept.size > 0
                         ? cut->number + 1
                         : first_window_over(grid, wanted.start / reach->output_grain);
    Extent window = blended_window(grid, number);
    *cut = make_cut(reach, window, window, wanted);
    cut->number = number;
    return number <= grid->last && cut->kept.size > 0;
}

bool lc_next_cut(const Cutting *cutting, Extent wanted, Cut *cut) {
    const Reach *reach = &cutting->reach;
    Grid grid = grid_of(cutting);
    if (cutting->blends) {
        return next_blended(reach, &grid, wanted, cut);
    }
    int64_t next = cut->kept.size > 0 ? extent_end(cut->kept) : wanted.start;
    if (next == extent_end(wanted)) {
        return false;
    }
    int64_t first = next / reach->output_grain;
    int64_t start = clamp_i64(first - grid.before, 0, grid.length - grid.window);
    int64_t last_end = divide_up(extent_end(wanted), reach->output_grain) + grid.after;
    int64_t end = grid.window > 0 ? start + grid.window : min_i64(last_end, grid.length);
    Extent good = between(first, end == grid.length ? end : end - grid.after);
    *cut = make_cut(reach, between(start, end), good, wanted);
    return true;
}

Extent lc_cutting_need(const Cutting *cutting, Extent wanted) {
    int64_t start = INT64_MAX;
    int64_t end = 0;
    for (Cut cut = {0}; lc_next_cut(cutting, wanted, &cut);) {
        start = min_i64(start, cut.window.start);
        end = max_i64(end, extent_end(cut.window));
    }
    /* What lies past an edge is read from before it. */
    int64_t mirrored_start = 2 * cutting->size - 1 - end;
    int64_t mirrored_end = 1 - start;
    return between(max_i64(min_i64(start, mirrored_start), 0),
                   min_i64(max_i64(end, mirrored_end), cutting->size));
}

Demand lc_cutting_demand(const Cutting *cutting, int64_t wanted) {
    const Reach *reach = &cutting->reach;
    Grid grid = grid_of(cutting);
    /* It may begin within a grain. */
    int64_t grains = min_i64(divide_up(wanted - 1, reach->output_grain) + 1, grid.length);
    int64_t window = min_i64(grains + grid.before + grid.after, grid.length);
    int64_t count = 1;
    int64_t span = window;
    if (grid.window > 0) {
        int64_t step = cutting->blends ? grid.step : grid.window - grid.before - grid.after;
        int64_t covered = cutting->blends ? grains + grid.window - 1 : grains;
        window = grid.window;
        count = window == grid.length ? 1 : divide_up(covered, step);
        count = cutting->blends ? min_i64(count, grid.last + 1) : count;
        /* The last blended window moves back to fit, and may then be one more. */
        span = min_i64(window + (count - !cutting->blends) * step, grid.length);
    }
    int64_t trim = reach->trim_before + reach->trim_after;
    return (Demand){.need = min_i64(span * reach->grain + trim, cutting->size),
                    .window = window * reach->grain + trim,
                    .kept = min_i64(wanted, window * reach->output_grain),
                    .window_count = count};
}

/* Results are worst at a window's very edge, so its weight stays near 0 for a while. */
static double fade(double distance, double overlap) {
    double share = overlap > 0 ? fmin(distance / overlap, 1) : 1;
    return share * share * share * share;
}

static double raw_weight(const Grid *grid, int64_t number, double place) {
    Extent window = blended_window(grid, number);
    double from_start = place - (double)window.start;
    double to_end = (double)extent_end(window) - place;
    double overlap = (double)(grid->window - grid->step);
    if (from_start <= 0 || to_end <= 0) {
        return 0;
    }
    return (number > 0 ? fade(from_start, overlap) : 1) *
           (number < grid->last ? fade(to_end, overlap) : 1);
}

void lc_cut_weights(const Cutting *cutting, const Cut *cut, float *weights) {
    /* The last window moves back to fit, so up to three cover one place. */
    enum { NEIGHBOURS = 2 };
    Grid grid = grid_of(cutting);
    for (int64_t i = 0; i < cut->kept.size; i++) {
        weights[i] = 1;
        if (!cutting->blends) {
            continue;
        }
        double place = ((double)(cut->kept.start + i) + 0.5) / (double)cutting->reach.output_grain;
        double total = 0;
        for (int64_t number = max_i64(cut->number - NEIGHBOURS, 0);
             number <= min_i64(cut->number + NEIGHBOURS, grid.last); number++) {
            total += raw_weight(&grid, number, place);
        }
        weights[i] = (float)(raw_weight(&grid, cut->number, place) / total);
    }
}
