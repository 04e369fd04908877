/* Haralick's features for one offset. An item slides one window down a run of rows, and neighbours
 * take neighbouring columns. The sums are those of graph/cooccurrence.h.
 *
 * An item counts MARGINALS levels and CELLS cells. If it HAS_CELLS but counts none, it finds a
 * cell's count by looking through its window. */

#if COUNTS_ARE_LOCAL
/* The items' counts are interleaved, so that they fall in different banks. */
#define COUNTS __local ushort *
#define COUNT(index) counts[(index) * GROUP]
#else
#define COUNTS __private ushort *
#define COUNT(index) counts[index]
#endif

#if IS_WIDE
typedef ulong Power;
#define AS_SIGNED as_long
#else
typedef uint Power;
#define AS_SIGNED as_int
#endif

#define LEVEL_NO_DATA (-1)

typedef struct {
    __global const short *levels;
    __global const int *entropies;
    int2 size;
    int2 offset;
    int left; /* The window's columns. */
    int right;
    float closeness_one;
    float entropy_one;
} Source;

typedef struct {
    Power powers[5]; /* Of i + j. They may wrap. */
    int products;
    int closeness;
    int marginal_squares;
    int cell_squares;
    int cell_entropies;
    int4 rare_entries; /* How many entries are 1, 2 and 3. */
} Sums;

int level_at(const Source *source, int x, int y) {
    bool is_inside = (uint)x < (uint)source->size.x && (uint)y < (uint)source->size.y;
    return is_inside ? source->levels[y * source->size.x + x] : 0;
}

/* Its lower level and its higher, from 0. The first is negative if the pair is left out. */
int2 pair_at(const Source *source, int x, int y) {
    int level = level_at(source, x, y);
    int partner = level_at(source, x + source->offset.x, y + source->offset.y);
    return (int2)(min(level, partner), max(level, partner)) - 1;
}

/* Counts the pair among those of `rows` rows from `top`, and of its own row left of `x`. */
int search(const Source *source, int2 pair, int x, int y, int top, int rows) {
    int count = 0;
    for (int column = source->left; column <= source->right; column++) {
        count += column < x && all(pair_at(source, column, y) == pair);
        for (int row = top; row < top + rows; row++) {
            count += all(pair_at(source, column, row) == pair);
        }
    }
    return count;
}

/* Returns the lower of the count's two values. */
int change_count(COUNTS counts, int index, int change) {
    int before = COUNT(index);
    COUNT(index) = (ushort)(before + change);
    return min(before, before + change);
}

/* A cell is two entries of its count, or on the diagonal one of twice that. */
void change_cell(Sums *sums, const Source *source, bool is_diagonal, int count, int change) {
    int weight = is_diagonal ? 2 : 1;
    int entropy = source->entropies[count + 1] - source->entropies[count];
    sums->cell_squares += change * weight * (2 * count + 1);
    sums->cell_entropies += change * (entropy + (is_diagonal ? (int)source->entropy_one : 0));
#if HAS_RARE_ENTRIES
    /* A comparison of vectors gives -1 for true. */
    int4 rare = (int4)(1, 2, 3, -1);
    int4 gained = (rare == weight * count) - (rare == weight * (count + 1));
    sums->rare_entries += change * (2 / weight) * gained;
#endif
}

/* Adds row `y`, or with a change of -1 removes it. `rows` others from `top` are in the window. */
void change_row(Sums *sums, COUNTS counts, const Source *source, int y, int change, int top,
                int rows) {
    for (int x = source->left; x <= source->right; x++) {
        int2 pair = pair_at(source, x, y);
        if (pair.x < 0) {
            continue;
        }
        Power term = (Power)change;
        for (int power = 0; power <= (HAS_HIGH_POWERS ? 4 : 2); power++) {
            sums->powers[power] += term;
            term *= (Power)(pair.x + pair.y);
        }
        sums->products += change * pair.x * pair.y;
#if HAS_CLOSENESS
        float difference = (float)(pair.y - pair.x);
        sums->closeness +=
            change * (int)(source->closeness_one / (1.0f + difference * difference) + 0.5f);
#endif
#if MARGINALS
        sums->marginal_squares += change * (2 * change_count(counts, pair.x, change) + 1);
        sums->marginal_squares += change * (2 * change_count(counts, pair.y, change) + 1);
#endif
#if CELLS
        int count = change_count(counts, MARGINALS + pair.y * (pair.y + 1) / 2 + pair.x, change);
        change_cell(sums, source, pair.x == pair.y, count, change);
#elif HAS_CELLS
        change_cell(sums, source, pair.x == pair.y, search(source, pair, x, y, top, rows), change);
#endif
    }
}

/* ---- Features ------------------------------------------------------------------------------- */

float entropy_of(const Sums *sums, const Source *source, int pairs) {
    float entries = 2.0f * (float)pairs;
    float entropy =
        log2(entries) - (float)sums->cell_entropies / (source->entropy_one * (float)pairs);
#if HAS_RARE_ENTRIES
    int rare_entries[] = {sums->rare_entries.x, sums->rare_entries.y, sums->rare_entries.z};
    for (int entry = 1; entry * RARE_ENTRY_PARTS <= 2 * pairs; entry++) {
        float p = (float)entry / entries;
        entropy += (float)rare_entries[entry - 1] * p * log2(p);
    }
#endif
    return sums->cell_squares == 2 * pairs * pairs ? 0.0f : fmax(entropy, 0.0f);
}

/* The second, third and fourth of i + j. They would cancel badly in floats, so the sums are first
 * moved exactly to the integer nearest their mean. */
float4 central_moments(const Sums *sums, float share) {
    Power powers[] = {sums->powers[0], sums->powers[1], sums->powers[2], sums->powers[3],
                      sums->powers[4]};
    Power pivot = (Power)(int)((float)(int)powers[1] * share + 0.5f);
    for (int pass = 1; pass <= 4; pass++) {
        for (int power = 4; power >= pass; power--) {
            powers[power] -= pivot * powers[power - 1];
        }
    }
    float mean = (float)AS_SIGNED(powers[1]) * share;
    float second = (float)AS_SIGNED(powers[2]) * share - mean * mean;
    float third = (float)AS_SIGNED(powers[3]) * share - mean * (3.0f * second + mean * mean);
    float fourth = (float)AS_SIGNED(powers[4]) * share -
                   mean * (4.0f * third + mean * (6.0f * second + mean * mean));
    return (float4)(second, third, fourth, 0.0f);
}

float marginal_variance_of(const Sums *sums, int pairs, int bins) {
    int entries = 2 * pairs;
    int pivot = (entries + bins / 2) / bins;
    int rest = entries - pivot * bins;
    float mean = (float)rest / (float)bins;
    float squares = (float)(sums->marginal_squares - pivot * (entries + rest));
    return (squares / (float)bins - mean * mean) / ((float)entries * (float)entries);
}

/* In the order of TextureFeature. `least` has the thresholds of the two variances. */
float16 describe(const Sums *sums, const Source *source, int bins, float2 least) {
    int pairs = (int)sums->powers[0];
    float16 features = (float16)(0.0f);
    if (pairs == 0) {
        return features;
    }
    float share = 1.0f / (float)pairs;
    float4 moments = central_moments(sums, share);
    float inertia = (float)as_int((uint)sums->powers[2] - 4 * (uint)sums->products) * share;
    float variance = (moments.x + inertia) * 0.25f;
    float covariance = (moments.x - inertia) * 0.25f;
    float marginal_variance = marginal_variance_of(sums, pairs, bins);
    float excess = (float)sums->products * share - 1.0f / (float)(bins * bins);
    features.s0 = (float)sums->cell_squares / (float)(2 * pairs * pairs);
    features.s1 = entropy_of(sums, source, pairs);
    features.s2 = variance < least.x ? covariance : covariance / (variance * variance);
    features.s3 = (float)sums->closeness / (source->closeness_one * (float)pairs);
    features.s4 = inertia;
    features.s5 = moments.y;
    features.s6 = moments.z;
    features.s7 = marginal_variance > least.y ? excess / marginal_variance : 0.0f;
    features.s8 = variance > 0.0f ? covariance / variance : 1.0f;
    return features;
}

#define PUT(feature)                                                                               \
    if (places.feature >= 0) {                                                                     \
        float before = adds ? results[places.feature] : 0.0f;                                      \
        results[places.feature] = is_missing ? NAN : before + weight * features.feature;           \
    }

/* An item is a band, a run and a column. `window` has x and y of the radius, the offset, the
 * output's corner and the levels' size. `places` has each feature's among a band's results. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 items, int run_rows, int output_rows, int8 window,
                    float8 numbers, int16 places, int bins, int results_per_band, int adds,
                    int has_no_data, __global const short *levels, int8 level_layout,
                    __global const int *entropies, int8 entropy_layout, __global float *output,
                    int8 output_layout) {
#if COUNTS_ARE_LOCAL
    __local ushort all_counts[(MARGINALS + CELLS + 1) * GROUP];
    COUNTS counts = all_counts + get_local_id(0);
#else
    ushort counts[MARGINALS + CELLS + 1];
#endif
    if (ITEM_INDEX >= items.s7) {
        return;
    }
    for (int i = 0; i < MARGINALS + CELLS; i++) {
        COUNT(i) = 0;
    }
    int8 item = place_of(ITEM_INDEX, items);
    int2 radius = window.s01;
    int height = 2 * radius.y + 1;
    int first_row = item.s5 * run_rows;
    int2 centre = window.s45 + (int2)(item.s6, first_row);
    float weight = numbers.s4;
    Source source = {levels + level_layout.s7 + item.s4 * level_layout.s4,
                     entropies + entropy_layout.s7,
                     window.s67,
                     window.s23,
                     centre.x - radius.x,
                     centre.x + radius.x,
                     numbers.s0,
                     numbers.s1};
    Sums sums = {{0, 0, 0, 0, 0}, 0, 0, 0, 0, 0, (int4)(0)};

    for (int row = 1 - height; row < min(run_rows, output_rows - first_row); row++) {
        int top = centre.y - radius.y + max(row, 0);
        int bottom = centre.y + radius.y + row;
        if (row > 0) {
            change_row(&sums, counts, &source, top - 1, -1, top, bottom - top);
        }
        change_row(&sums, counts, &source, bottom, 1, top, bottom - top);
        if (row < 0) {
            continue;
        }
        float16 features = describe(&sums, &source, bins, numbers.s23);
        bool is_missing =
            has_no_data && level_at(&source, centre.x, centre.y + row) == LEVEL_NO_DATA;
        int8 place = (int8)(0, 0, 0, 0, first_row + row, item.s6, item.s4 * results_per_band, 0);
        __global float *results = output + locate(output_layout, place);
        PUT(s0) PUT(s1) PUT(s2) PUT(s3) PUT(s4) PUT(s5) PUT(s6) PUT(s7) PUT(s8)
    }
}
