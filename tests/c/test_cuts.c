/* Cutting an axis into windows, for random reaches. */
#include "base/integers.h"
#include "harness.h"
#include "tiler/cuts.h"

#include <math.h>

enum { TRIALS = 20000, LONGEST_OUTPUT = 1024 };

static Cutting draw_cutting(bool blends) {
    Cutting cutting = {.size = random_between(1, 200), .blends = blends};
    Reach *reach = &cutting.reach;
    reach->grain = random_between(1, 8);
    reach->output_grain = random_between(1, 4);
    reach->trim_before = random_below(2) * random_below(9);
    reach->trim_after = random_below(2) * random_below(9);
    do {
        reach->before = random_below(20);
        reach->after = random_below(20);
        reach->overlap = random_below(30);
        reach->window = (blends || random_below(2) == 0) * reach->grain * random_between(1, 30);
    } while (!blends && !lc_cutting_is_possible(&cutting));
    return cutting;
}

static Extent draw_part(const Cutting *cutting) {
    int64_t size = lc_cutting_output_size(cutting);
    int64_t start = random_below(size);
    return (Extent){start, random_between(1, size - start)};
}

static bool check_window(const Cutting *cutting, Extent wanted, const Cut *cut) {
    const Reach *reach = &cutting->reach;
    Extent need = lc_cutting_need(cutting, wanted);
    Demand demand = lc_cutting_demand(cutting, wanted.size);
    int64_t start = cut->window.start + reach->trim_before;
    int64_t size = cut->window.size - reach->trim_before - reach->trim_after;
    bool holds = CHECK(start % reach->grain == 0 && size % reach->grain == 0) &&
                 CHECK(reach->window == 0 || size == reach->window) &&
                 CHECK(cut->output_start == start / reach->grain * reach->output_grain) &&
                 CHECK(cut->kept.start >= cut->output_start) &&
                 CHECK(extent_end(cut->kept) <=
                       cut->output_start + size / reach->grain * reach->output_grain) &&
                 CHECK(cut->window.size <= demand.window && cut->kept.size <= demand.kept) &&
                 CHECK(need.size <= demand.need);
    for (int64_t place = cut->window.start; place < extent_end(cut->window) && holds; place++) {
        int64_t read = lc_mirror(place, cutting->size);
        holds = CHECK(read >= need.start && read < extent_end(need));
    }
    return holds;
}

static bool check_halo(const Cutting *cutting, const Cut *cut) {
    const Reach *reach = &cutting->reach;
    int64_t first = cut->kept.start / reach->output_grain * reach->grain;
    int64_t end = divide_up(extent_end(cut->kept), reach->output_grain) * reach->grain;
    int64_t whole = max_i64(round_up(cutting->size, reach->grain), reach->window);
    int64_t window_end = extent_end(cut->window) - reach->trim_after;
    return CHECK(cut->window.start + reach->trim_before <= max_i64(first - reach->before, 0)) &&
           CHECK(window_end >= min_i64(end + reach->after, whole) && window_end <= whole);
}

static void exact_windows_hold_their_halos(void) {
    for (int trial = 0; trial < TRIALS; trial++) {
        Cutting cutting = draw_cutting(false);
        Extent wanted = draw_part(&cutting);
        int64_t next = wanted.start;
        for (Cut cut = {0}; lc_next_cut(&cutting, wanted, &cut); next = extent_end(cut.kept)) {
            if (!CHECK(cut.kept.start == next && cut.kept.size > 0) ||
                !check_window(&cutting, wanted, &cut) || !check_halo(&cutting, &cut)) {
                return;
            }
        }
        CHECK(next == extent_end(wanted));
    }
}

static void blended_weights_add_up_to_one(void) {
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        Cutting cutting = draw_cutting(true);
        Extent wanted = draw_part(&cutting);
        float sums[LONGEST_OUTPUT] = {0};
        float weights[LONGEST_OUTPUT];
        for (Cut cut = {0}; lc_next_cut(&cutting, wanted, &cut);) {
            if (!check_window(&cutting, wanted, &cut)) {
                return;
            }
            lc_cut_weights(&cutting, &cut, weights);
            for (int64_t i = 0; i < cut.kept.size; i++) {
                sums[cut.kept.start + i] += weights[i];
            }
        }
        for (int64_t place = wanted.start; place < extent_end(wanted); place++) {
            if (!CHECK(fabsf(sums[place] - 1) < 1e-6F)) {
                return;
            }
        }
    }
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(exact_windows_hold_their_halos),
                                     TEST(blended_weights_add_up_to_one)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
