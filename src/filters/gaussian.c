/* A blur with the weights of ImageJ's Gaussian Blur. */
#include "filters/stencil_stage.h"

#include <math.h>

enum { LARGEST_SIGMA = 1000 };

/* One side of the bell. From `taper_start` on it is a parabola, which meets zero just past the last
 * tap so that the cut leaves no step. */
typedef struct Bell {
    double sigma;
    int32_t radius;
    int32_t taper_start;
    double taper_slope;
} Bell;

static double height_at(const Bell *bell, int32_t distance) {
    if (distance >= bell->taper_start) {
        double root = (bell->radius + 1 - distance) * bell->taper_slope;
        return root * root;
    }
    double deviations = distance > 0 ? distance / bell->sigma : 0;
    return exp(-0.5 * deviations * deviations);
}

/* It ends where it has fallen to `accuracy`. */
static Bell bell_of(double sigma, double accuracy) {
    enum { SHORTEST_TAPERED = 4 };
    int32_t length = (int32_t)ceil(sigma * sqrt(-2 * log(accuracy))) + 1;
    Bell bell = {sigma, length - 1, .taper_start = length, .taper_slope = INFINITY};
    if (length < SHORTEST_TAPERED) {
        return bell;
    }
    /* Looks inwards for the lowest parabola that touches the bell. */
    int32_t distance = length;
    while (distance > length / 2) {
        distance--;
        double slope = sqrt(height_at(&bell, distance)) / (length - distance);
        if (slope >= bell.taper_slope) {
            break;
        }
        bell.taper_slope = slope;
    }
    bell.taper_start = distance + 2;
    return bell;
}

static void write_weights(const Bell *bell, float *weights) {
    double total = height_at(bell, 0);
    for (int32_t distance = 1; distance <= bell->radius; distance++) {
        total += 2 * height_at(bell, distance);
    }
    for (int32_t distance = 0; distance <= bell->radius; distance++) {
        float weight = lc_stencil_weight(height_at(bell, distance) / total);
        weights[bell->radius - distance] = weight;
        weights[bell->radius + distance] = weight;
    }
}

static void prepare(ImageStage *stage) {
    const Setting *sigma = lc_stage_setting(stage, "sigma");
    double accuracy = stage->input.type == LICHEN_U8 ? 0.002 : 0.0002;
    Bell across = bell_of(sigma->numbers[0], accuracy);
    Bell down = bell_of(sigma->numbers[sigma->count - 1], accuracy);
    Stencil stencil = {STENCIL_SEPARABLE, lc_stage_result_type(stage),
                       .down = {down.radius, down.radius},
                       .across = {across.radius, across.radius}};
    float *weights = lc_plan_stencil(stage, &stencil);
    write_weights(&down, weights);
    write_weights(&across, weights + stencil_taps(stencil.down));
}

const StageKind lc_gaussian_filter = {
    {"gaussian", "Blurs with a Gaussian",
     SETTINGS(NUMBERS("sigma", NULL, 2, 0, LARGEST_SIGMA,
                      "the standard deviation in pixels: one number, or x,y"),
              RESULT_TYPE_SETTING),
     0},
    prepare,
    .build = lc_build_stencil};
