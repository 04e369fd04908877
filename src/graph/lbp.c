#include "graph/lbp.h"

#include "base/integers.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COORDINATE_PARTS = 100000 };

/* ---- Points --------------------------------------------------------------------------------- */

typedef struct Coordinate {
    int64_t pixels[2];
    int64_t weights[2];
} Coordinate;

static Coordinate place_between_pixels(double offset) {
    int64_t parts = llrint(offset * COORDINATE_PARTS);
    int64_t before = (int64_t)floor((double)parts / COORDINATE_PARTS);
    int64_t fraction = parts - before * COORDINATE_PARTS;
    return (Coordinate){{before, before + (fraction > 0)}, {COORDINATE_PARTS - fraction, fraction}};
}

LbpPoint lc_lbp_point(const LbpAttributes *lbp, int64_t number) {
    const double pi = 3.14159265358979323846;
    double angle = 2 * pi * (double)number / (double)lbp->point_count;
    Coordinate down = place_between_pixels(-lbp->radius * sin(angle));
    Coordinate across = place_between_pixels(lbp->radius * cos(angle));
    LbpPoint point;
    for (int i = 0; i < LBP_CORNERS; i++) {
        point.rows[i] = down.pixels[i / 2];
        point.columns[i] = across.pixels[i % 2];
        point.weights[i] = down.weights[i / 2] * across.weights[i % 2];
    }
    return point;
}

int64_t lc_lbp_halo(double radius) {
    return place_between_pixels(radius).pixels[1];
}

/* ---- Comparing exactly ---------------------------------------------------------------------- */

/* The number `multiple` times 2 to the `exponent`, up to a factor that all terms share. */
typedef struct Term {
    int64_t multiple;
    int exponent;
} Term;

static Term weigh(float sample, int64_t weight) {
    uint32_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
    int exponent = (int)(bits >> 23 & 0xFF);
    int64_t mantissa = (bits & 0x7FFFFF) | (exponent > 0 ? 0x800000 : 0);
    return (Term){(bits >> 31 != 0 ? -mantissa : mantissa) * weight, exponent > 0 ? exponent : 1};
}

/* Adds from the largest exponent down, until the rest cannot change the sign. */
static bool is_sum_negative(Term *terms, int count) {
    enum { TOTAL_BITS = 59 }; /* The multiples together stay below 2 to this. */
    int64_t sum = 0;
    for (int i = 0; i < count; i++) {
        for (int other = i + 1; other < count; other++) {
            if (terms[other].exponent > terms[i].exponent) {
                Term larger = terms[other];
                terms[other] = terms[i];
                terms[i] = larger;
            }
        }
        int64_t shift = i > 0 ? min_i64(terms[i - 1].exponent - terms[i].exponent, TOTAL_BITS) : 0;
        if (llabs(sum) >> (TOTAL_BITS - shift) != 0) {
            break;
        }
        sum = sum * ((int64_t)1 << shift) + terms[i].multiple;
    }
    return sum < 0;
}

static double interpolate(const int64_t *weights, const float *corners, double origin) {
    double level = 0;
    for (int i = 0; i < LBP_CORNERS; i++) {
        level += (double)weights[i] / (double)LBP_WEIGHT_PARTS * (corners[i] - origin);
    }
    return level;
}

bool lc_lbp_reaches(const int64_t *weights, const float *corners, float centre) {
    Term terms[LBP_CORNERS + 1] = {[LBP_CORNERS] = weigh(centre, -LBP_WEIGHT_PARTS)};
    bool is_finite = isfinite(centre);
    for (int i = 0; i < LBP_CORNERS; i++) {
        terms[i] = weigh(corners[i], weights[i]);
        is_finite = is_finite && isfinite(corners[i]);
    }
    return is_finite ? !is_sum_negative(terms, LBP_CORNERS + 1)
                     : interpolate(weights, corners, centre) >= 0;
}

/* ---- Codes ---------------------------------------------------------------------------------- */

int64_t lc_lbp_highest_code(LbpMethod method, int64_t point_count) {
    if (method == LBP_UNIFORM) {
        return point_count + 1;
    }
    if (method == LBP_NRI_UNIFORM) {
        return point_count * (point_count - 1) + 2;
    }
    return ((int64_t)1 << point_count) - 1;
}

static int64_t rotated_code(const bool *bits, int64_t count, int64_t turn) {
    int64_t code = 0;
    for (int64_t i = 0; i < count; i++) {
        code |= (int64_t)bits[(i + turn) % count] << i;
    }
    return code;
}

static int64_t code_of(LbpMethod method, const bool *bits, int64_t count) {
    if (method == LBP_DEFAULT || method == LBP_ROR) {
        int64_t code = rotated_code(bits, count, 0);
        for (int64_t turn = 1; turn < count && method == LBP_ROR; turn++) {
            code = min_i64(code, rotated_code(bits, count, turn));
        }
        return code;
    }
    int64_t ones = 0;
    int64_t runs = 0;
    int64_t turn = 0; /* Which brings the run of ones to the first point. */
    for (int64_t i = 0; i < count; i++) {
        ones += bits[i];
        if (bits[i] && !bits[(i + count - 1) % count]) {
            runs++;
            turn = (count - i) % count;
        }
    }
    if (runs > 1) {
        return lc_lbp_highest_code(method, count);
    }
    return method == LBP_UNIFORM || ones == 0 ? ones : 1 + (ones - 1) * count + turn;
}

static double variance_of(const double *levels, int64_t count) {
    double mean = 0;
    for (int64_t i = 0; i < count; i++) {
        mean += levels[i] / (double)count;
    }
    double variance = 0;
    for (int64_t i = 0; i < count; i++) {
        variance += (levels[i] - mean) * (levels[i] - mean) / (double)count;
    }
    return variance;
}

/* ---- The primitive -------------------------------------------------------------------------- */

/* `index` is the result's. */
static float neighbour(const Node *node, const Call *call, const int64_t *index, int64_t row,
                       int64_t column) {
    const RankCrop *crop = &((const LbpAttributes *)node->attributes)->crop;
    const Tensor *image = node->operands[0];
    int64_t place[MAX_RANK] = {crop->top + index[0] + row, crop->left + index[1] + column,
                               index[2]};
    bool is_inside = place[0] >= 0 && place[0] < tensor_dim(image, 0) && place[1] >= 0 &&
                     place[1] < tensor_dim(image, 1);
    return is_inside ? (float)lc_load_real(image->type, call->data[0], tensor_locate(image, place))
                     : 0;
}

static double describe_sample(const Node *node, const Call *call, const LbpPoint *points,
                              const int64_t *index) {
    const LbpAttributes *lbp = node->attributes;
    float centre = neighbour(node, call, index, 0, 0);
    /* Levels count from one of the circle's own pixels, so that a flat patch gives exactly 0. */
    float origin = neighbour(node, call, index, points[0].rows[0], points[0].columns[0]);
    bool bits[MOST_LBP_POINTS] = {false};
    double levels[MOST_LBP_POINTS] = {0};
    for (int64_t i = 0; i < lbp->point_count; i++) {
        const LbpPoint *point = &points[i];
        float corners[LBP_CORNERS];
        for (int corner = 0; corner < LBP_CORNERS; corner++) {
            corners[corner] =
                neighbour(node, call, index, point->rows[corner], point->columns[corner]);
        }
        bits[i] = lbp_is_on_pixel(point) ? corners[0] >= centre
                                         : lc_lbp_reaches(point->weights, corners, centre);
        levels[i] = interpolate(point->weights, corners, origin);
    }
    return lbp->method == LBP_VARIANCE
               ? variance_of(levels, lbp->point_count)
               : (double)code_of((LbpMethod)lbp->method, bits, lbp->point_count);
}

static bool run_reference(const Node *node, const Call *call) {
    const LbpAttributes *lbp = node->attributes;
    const Tensor *output = node_output(node, 0);
    LbpPoint points[MOST_LBP_POINTS] = {0};
    for (int64_t i = 0; i < lbp->point_count; i++) {
        points[i] = lc_lbp_point(lbp, i);
    }
    int64_t index[MAX_RANK] = {0};
    do {
        lc_store_real(output->type, call_output(node, call, 0), tensor_locate(output, index),
                      describe_sample(node, call, points, index));
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_lbp_primitive = {
    .name = "lbp", .attributes_size = sizeof(LbpAttributes), .reference = run_reference};

Tensor *lc_lbp(Graph *graph, Tensor *image, const LbpAttributes *lbp, lichen_type type) {
    LbpMethod method = (LbpMethod)lbp->method;
    int most_points = method == LBP_DEFAULT || method == LBP_ROR ? MOST_LBP_BITS : MOST_LBP_POINTS;
    if (lbp->point_count < 1 || lbp->point_count > most_points) {
        lc_reject(graph, "there are %" PRId64 " points; expected 1 to %d", lbp->point_count,
                  most_points);
    }
    if (!(lbp->radius >= 0 && lbp->radius <= LARGEST_LBP_RADIUS)) {
        lc_reject(graph, "the radius is not from 0 to %d", LARGEST_LBP_RADIUS);
    }
    bool holds_codes =
        (type == LICHEN_U8 || type == LICHEN_U16) && method != LBP_VARIANCE &&
        lc_lbp_highest_code(method, lbp->point_count) <= lc_highest_number(type).integer;
    if (type != LICHEN_F32 && !holds_codes) {
        lc_reject(graph, "the results do not fit %s", type_name(type));
    }
    Tensor *result = lc_new_crop_result(graph, image, lbp->crop, type);
    return lc_add_simple_node(graph, &lc_lbp_primitive, lbp,
                              (Tensor *[]){lc_row_major(graph, image)}, 1, result);
}
