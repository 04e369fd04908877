/* A bank of scikit-image's Gabor kernels. Each has a round envelope, so it is the product of a
 * complex column and a complex row. */
#include "filters/stencil_stage.h"

#include <math.h>

#define PI 3.14159265358979323846

enum { MAGNITUDE, REAL, IMAGINARY };
enum { MOST_FREQUENCIES = 16, MOST_ANGLES = MOST_WAVES / MOST_FREQUENCIES, LARGEST_SIGMA = 500 };

typedef struct Wave {
    double sigma;
    double down; /* In radians a pixel. */
    double across;
    int32_t radius;
} Wave;

static Wave wave_of(const ImageStage *stage, int index) {
    enum { DEVIATIONS = 3 };
    const Setting *angles = lc_stage_setting(stage, "angles");
    double frequency = lc_stage_setting(stage, "frequencies")->numbers[index / angles->count];
    double angle = angles->numbers[index % angles->count] * (PI / 180);
    double ratio = pow(2, lc_stage_number(stage, "bandwidth"));
    double sigma = sqrt(log(2) / 2) / PI * (ratio + 1) / (ratio - 1) / frequency;
    if (sigma > LARGEST_SIGMA) {
        lc_abandon(stage->attempt, LICHEN_ERROR_LIMIT,
                   "a frequency and the bandwidth give a sigma of %.0f pixels; the limit is %d",
                   ceil(sigma), LARGEST_SIGMA);
    }
    double reach = DEVIATIONS * sigma * fmax(fabs(cos(angle)), fabs(sin(angle)));
    return (Wave){sigma, 2 * PI * frequency * sin(angle), 2 * PI * frequency * cos(angle),
                  (int32_t)ceil(reach)};
}

/* Writes the envelope times a cosine or a sine, turned round for a correlation. Returns its end. */
static float *write_factor(const Wave *wave, double pace, double (*part)(double), double sign,
                           float *weights) {
    double scale = sign / (sqrt(2 * PI) * wave->sigma);
    for (int32_t place = wave->radius; place >= -wave->radius; place--) {
        double deviations = place / wave->sigma;
        double envelope = scale * exp(-0.5 * deviations * deviations);
        *weights++ = lc_stencil_weight(envelope * part(pace * place));
    }
    return weights;
}

static float *write_wave(const Wave *wave, int64_t part, float *weights) {
    weights = write_factor(wave, wave->down, cos, 1, weights);
    weights = write_factor(wave, wave->down, sin, 1, weights);
    if (part != IMAGINARY) {
        weights = write_factor(wave, wave->across, cos, 1, weights);
        weights = write_factor(wave, wave->across, sin, -1, weights);
    }
    if (part != REAL) {
        weights = write_factor(wave, wave->across, sin, 1, weights);
        weights = write_factor(wave, wave->across, cos, 1, weights);
    }
    return weights;
}

static void prepare(ImageStage *stage) {
    int64_t part = lc_stage_integer(stage, "part");
    int64_t count =
        lc_stage_setting(stage, "frequencies")->count * lc_stage_setting(stage, "angles")->count;
    Stencil stencil = {STENCIL_WAVES, LICHEN_F32, .part_count = part == MAGNITUDE ? 2 : 1,
                       .wave_count = (int32_t)count};
    for (int index = 0; index < count; index++) {
        stencil.radii[index] = wave_of(stage, index).radius;
        if (stencil.radii[index] > stencil.down.before) {
            stencil.down = wave_reach(&stencil, index);
        }
    }
    stencil.across = stencil.down;
    float *weights = lc_plan_stencil(stage, &stencil);
    for (int index = 0; index < count; index++) {
        Wave wave = wave_of(stage, index);
        weights = write_wave(&wave, part, weights);
    }
}

const StageKind lc_gabor_filter = {
    {"gabor", "Gives a Gabor filter's response for each frequency and angle",
     SETTINGS(
         NUMBERS("frequencies", "0.1,0.2,0.4", MOST_FREQUENCIES, 0.001, 1, "in cycles a pixel"),
         NUMBERS("angles", "0,45,90,135", MOST_ANGLES, -360, 360,
                 "the waves' directions in degrees, from across towards down"),
         NUMBERS("bandwidth", "1", 1, 0.01, 10, "in octaves"),
         CHOICE("part", "magnitude", "magnitude,real,imaginary",
                "what to give of the complex response")),
     0},
    prepare,
    .build = lc_build_stencil};
