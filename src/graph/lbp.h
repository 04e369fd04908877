/* Local binary patterns: which of the points on a circle round each pixel reach its level. */
#ifndef LICHEN_GRAPH_LBP_H
#define LICHEN_GRAPH_LBP_H

#include "graph/rank.h"

enum {
    MOST_LBP_POINTS = 64,
    MOST_LBP_BITS = 24, /* For the methods whose code has a bit a point: a float holds no more. */
    LARGEST_LBP_RADIUS = 100,
    LBP_CORNERS = 4
};

typedef enum LbpMethod {
    LBP_DEFAULT,
    LBP_ROR,
    LBP_UNIFORM,
    LBP_NRI_UNIFORM,
    LBP_VARIANCE
} LbpMethod;

typedef struct LbpAttributes {
    int64_t method; /* An LbpMethod. */
    int64_t point_count;
    double radius;
    RankCrop crop;
} LbpAttributes;

/* Coordinates have five decimals, so a bilinear weight is a whole number of these parts. */
#define LBP_WEIGHT_PARTS INT64_C(10000000000)

/* The pixels that a point lies between. Along an axis where it lies on one, that one repeats. */
typedef struct LbpPoint {
    int64_t rows[LBP_CORNERS];
    int64_t columns[LBP_CORNERS];
    int64_t weights[LBP_CORNERS];
} LbpPoint;

LbpPoint lc_lbp_point(const LbpAttributes *lbp, int64_t number);

static inline bool lbp_is_on_pixel(const LbpPoint *point) {
    return point->weights[0] == LBP_WEIGHT_PARTS;
}

static inline float lbp_real_weight(const LbpPoint *point, int corner) {
    return (float)((double)point->weights[corner] / (double)LBP_WEIGHT_PARTS);
}

/* How far the points' pixels lie from the centre, along either axis. */
int64_t lc_lbp_halo(double radius);

/* For a method other than the variance, with points that suit it. */
int64_t lc_lbp_highest_code(LbpMethod method, int64_t point_count);

/* Whether the weighted corners are at least the centre. Finite samples are judged exactly. */
bool lc_lbp_reaches(const int64_t *weights, const float *corners, float centre);

/* Its operands are row-major. */
extern const Primitive lc_lbp_primitive;

/* For each band of an image as lc_rank_filter takes it, but with zeros past its edges. `type` is
 * one of the same three, and holds the results. */
Tensor *lc_lbp(Graph *graph, Tensor *image, const LbpAttributes *lbp, lichen_type type);

#endif
