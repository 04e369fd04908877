#include "graph/cooccurrence.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

/* ---- The reference, which builds each window's matrix anew ---------------------------------- */

typedef struct Band {
    const char *levels;
    int64_t rows;
    int64_t columns;
} Band;

/* Levels count from 0 here. */
typedef struct Pair {
    int32_t i;
    int32_t j;
} Pair;

typedef struct PairMatrix {
    int64_t bins;
    int32_t *counts; /* [bins][bins], and all zeros between windows. */
    Pair *pairs;
    int64_t pair_count;
} PairMatrix;

static int32_t level_at(const Band *band, int64_t y, int64_t x) {
    bool is_inside = y >= 0 && y < band->rows && x >= 0 && x < band->columns;
    return is_inside ? (int32_t)lc_load_integer(LICHEN_I16, band->levels, y * band->columns + x)
                     : LEVEL_LEFT_OUT;
}

static void list_pairs(PairMatrix *matrix, const Cooccurrence *texture, const Band *band,
                       PairOffset offset, int64_t centre_y, int64_t centre_x) {
    matrix->pair_count = 0;
    for (int64_t y = centre_y - texture->radius_y; y <= centre_y + texture->radius_y; y++) {
        for (int64_t x = centre_x - texture->radius_x; x <= centre_x + texture->radius_x; x++) {
            Pair pair = {level_at(band, y, x) - 1, level_at(band, y + offset.y, x + offset.x) - 1};
            if (pair.i >= 0 && pair.j >= 0) {
                matrix->pairs[matrix->pair_count++] = pair;
            }
        }
    }
}

static void count_pairs(const PairMatrix *matrix, int32_t change) {
    for (int64_t k = 0; k < matrix->pair_count; k++) {
        Pair pair = matrix->pairs[k];
        matrix->counts[pair.i * matrix->bins + pair.j] += change;
        matrix->counts[pair.j * matrix->bins + pair.i] += change;
    }
}

/* A sum over the matrix that is weighted by p is a mean over the pairs. */
static void describe(const PairMatrix *matrix, double *features) {
    double pairs = (double)matrix->pair_count;
    double bins = (double)matrix->bins;
    double marginals[MOST_TEXTURE_BINS] = {0};
    for (int64_t k = 0; k < matrix->pair_count; k++) {
        marginals[matrix->pairs[k].i]++;
        marginals[matrix->pairs[k].j]++;
    }
    double mean = 0;
    double marginal_variance = 0;
    for (int level = 0; level < matrix->bins; level++) {
        double share = marginals[level] / (2 * pairs);
        mean += level * share;
        marginal_variance += (share - 1 / bins) * (share - 1 / bins) / bins;
    }

    double variance = 0;
    double covariance = 0;
    double product = 0;
    for (int64_t k = 0; k < matrix->pair_count; k++) {
        Pair pair = matrix->pairs[k];
        double p = matrix->counts[pair.i * matrix->bins + pair.j] / (2 * pairs);
        double i = pair.i - mean;
        double j = pair.j - mean;
        double square = (i + j) * (i + j);
        variance += (i * i + j * j) / 2 / pairs;
        covariance += i * j / pairs;
        product += pair.i * pair.j / pairs;
        features[TEXTURE_ENERGY] += p / pairs;
        features[TEXTURE_ENTROPY] -= p > 1.0 / RARE_ENTRY_PARTS ? log2(p) / pairs : 0;
        features[TEXTURE_INVERSE_DIFFERENCE] += 1 / (1 + (i - j) * (i - j)) / pairs;
        features[TEXTURE_INERTIA] += (i - j) * (i - j) / pairs;
        features[TEXTURE_SHADE] += square * (i + j) / pairs;
        features[TEXTURE_PROMINENCE] += square * square / pairs;
    }
    features[TEXTURE_ORFEO_CORRELATION] =
        variance < LEAST_TEXTURE_VARIANCE ? covariance : covariance / (variance * variance);
    features[TEXTURE_PEARSON_CORRELATION] = variance > 0 ? covariance / variance : 1;
    if (marginal_variance > LEAST_MARGINAL_VARIANCE) {
        features[TEXTURE_HARALICK_CORRELATION] = (product - 1 / (bins * bins)) / marginal_variance;
    }
}

static void describe_pixel(PairMatrix *matrix, const Cooccurrence *texture, const Band *band,
                           int64_t y, int64_t x, double *results) {
    for (int64_t offset = 0; offset < texture->offset_count; offset++) {
        double features[TEXTURE_FEATURE_COUNT] = {0};
        list_pairs(matrix, texture, band, texture->offsets[offset], y, x);
        if (matrix->pair_count > 0) {
            count_pairs(matrix, 1);
            describe(matrix, features);
            count_pairs(matrix, -1);
        }
        for (int i = 0; i < texture->feature_count; i++) {
            double feature = features[texture->features[i]];
            if (texture->takes_mean) {
                results[i] += feature / texture->offset_count;
            } else {
                results[offset * texture->feature_count + i] = feature;
            }
        }
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Cooccurrence *texture = node->attributes;
    const Tensor *levels = node->operands[0];
    const Tensor *output = node_output(node, 0);
    int64_t per_band = cooccurrence_results_per_band(texture);
    PairMatrix matrix = {.bins = texture->bins, .pairs = (Pair *)call->scratch};
    matrix.counts = (int32_t *)(matrix.pairs + cooccurrence_area(texture));
    memset(matrix.counts, 0, (size_t)(matrix.bins * matrix.bins) * sizeof(int32_t));

    Shape places = SHAPE(tensor_dim(output, 0), tensor_dim(output, 1), tensor_dim(levels, 0));
    int64_t index[MAX_RANK] = {0};
    do {
        Band band = {call->data[0], tensor_dim(levels, 1), tensor_dim(levels, 2)};
        band.levels += index[2] * band.rows * band.columns * (int64_t)sizeof(int16_t);
        int64_t y = texture->top + index[0];
        int64_t x = texture->left + index[1];
        bool is_missing = texture->has_no_data && level_at(&band, y, x) == LEVEL_NO_DATA;
        double results[MOST_TEXTURE_OFFSETS * TEXTURE_FEATURE_COUNT] = {0};
        describe_pixel(&matrix, texture, &band, y, x, results);
        for (int64_t i = 0; i < per_band; i++) {
            const int64_t place[] = {index[0], index[1], index[2] * per_band + i};
            lc_store_real(LICHEN_F32, call_output(node, call, 0), tensor_locate(output, place),
                          is_missing ? NAN : results[i]);
        }
    } while (lc_shape_advance(&places, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_cooccurrence_primitive = {
    .name = "cooccurrence", .attributes_size = sizeof(Cooccurrence), .reference = run_reference};

/* ---- Building ------------------------------------------------------------------------------- */

/* The largest power of two that keeps `most` times itself within an int32. */
static float fixed_point_one(double most) {
    int exponent;
    frexp(most + 1, &exponent);
    return (float)ldexp(1, 31 - exponent);
}

TextureSums lc_texture_sums(const Cooccurrence *texture) {
    bool wants[TEXTURE_FEATURE_COUNT] = {0};
    for (int i = 0; i < texture->feature_count; i++) {
        wants[texture->features[i]] = true;
    }
    double area = (double)cooccurrence_area(texture);
    /* A fourth central moment is at most a twelfth of the range's fourth power, and the sums are
     * taken about an integer that is up to half a level from the mean. */
    double widest = 2 * (texture->bins - 1) / sqrt(sqrt(12)) + 0.51;
    bool has_high_powers = wants[TEXTURE_SHADE] || wants[TEXTURE_PROMINENCE];
    return (TextureSums){.has_squares = has_high_powers || wants[TEXTURE_INERTIA] ||
                                        wants[TEXTURE_ORFEO_CORRELATION] ||
                                        wants[TEXTURE_PEARSON_CORRELATION] ||
                                        wants[TEXTURE_HARALICK_CORRELATION],
                         .has_high_powers = has_high_powers,
                         .is_wide = has_high_powers && area * pow(widest, 4) > INT32_MAX,
                         .has_closeness = wants[TEXTURE_INVERSE_DIFFERENCE],
                         .has_cells = wants[TEXTURE_ENERGY] || wants[TEXTURE_ENTROPY],
                         .has_rare_entries = wants[TEXTURE_ENTROPY] && 2 * area >= RARE_ENTRY_PARTS,
                         .has_marginals = wants[TEXTURE_HARALICK_CORRELATION],
                         .closeness_one = fixed_point_one(area),
                         .entropy_one = fixed_point_one(area * log2(2 * area))};
}

static Tensor *entropy_table(Graph *graph, const Cooccurrence *texture) {
    int64_t area = cooccurrence_area(texture);
    double one = lc_texture_sums(texture).entropy_one;
    int32_t *table = ALLOCATE(graph->attempt, int32_t, (size_t)area + 1);
    table[0] = 0;
    for (int32_t count = 1; count <= area; count++) {
        table[count] = (int32_t)floor(count * log2(count) * one + 0.5);
    }
    return lc_constant(graph, LICHEN_I32, SHAPE(area + 1), table);
}

static bool is_within(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

Tensor *lc_cooccurrence(Graph *graph, Tensor *levels, const Cooccurrence *texture, int64_t height,
                        int64_t width) {
    lc_require_rank(graph, levels, "the levels", 3, 3);
    if (levels->type != LICHEN_I16) {
        lc_reject(graph, "the levels are %s; expected int16", type_name(levels->type));
    }
    if (!is_within(texture->bins, 2, MOST_TEXTURE_BINS) ||
        !is_within(texture->radius_x, 0, MOST_TEXTURE_RADIUS) ||
        !is_within(texture->radius_y, 0, MOST_TEXTURE_RADIUS) ||
        !is_within(texture->offset_count, 1, MOST_TEXTURE_OFFSETS) ||
        !is_within(texture->feature_count, 1, TEXTURE_FEATURE_COUNT)) {
        lc_reject(graph, "the bins, radius, offsets or features pass their limits");
    }
    int64_t results = tensor_dim(levels, 0) * cooccurrence_results_per_band(texture);
    Shape shape = lc_checked_shape(graph, (int64_t[]){height, width, results}, 3);
    Tensor *operands[] = {lc_row_major(graph, levels), entropy_table(graph, texture),
                          lc_new_tensor(graph, LICHEN_F32, &shape, NULL)};
    size_t bins = (size_t)texture->bins;
    lc_add_node(graph, &(Node){.primitive = &lc_cooccurrence_primitive,
                               .attributes = texture,
                               .operands = operands,
                               .input_count = 2,
                               .output_count = 1,
                               .scratch_bytes = (size_t)cooccurrence_area(texture) * sizeof(Pair) +
                                                bins * bins * sizeof(int32_t)});
    return operands[2];
}
