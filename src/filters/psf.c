#include "filters/psf.h"

#include <math.h>

enum { LONGEST_PSF = 4096 };

/* The sum of the positive taps in each slab across each axis. */
typedef struct Profiles {
    double *slabs[IMAGE_AXES];
    double positive;
    double negative;
} Profiles;

static Shape checked_shape(const ImageStage *stage, const Shape *given) {
    if (given->rank != 2 && given->rank != 3) {
        lc_stage_refuse(stage, "the psf has shape %s; expected two or three axes",
                        lc_shape_text(given).text);
    }
    Shape shape = given->rank == 3 ? *given : SHAPE(1, given->dims[0], given->dims[1]);
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        if (shape.dims[axis] > LONGEST_PSF) {
            lc_abandon(stage->attempt, LICHEN_ERROR_LIMIT,
                       "the psf has shape %s; the limit of each side is %d",
                       lc_shape_text(given).text, LONGEST_PSF);
        }
    }
    return shape;
}

static Profiles measure(const ImageStage *stage, const Shape *shape, const double *numbers) {
    Profiles profiles = {0};
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        profiles.slabs[axis] = ALLOCATE(stage->attempt, double, (size_t)shape->dims[axis]);
    }
    int64_t index[IMAGE_AXES] = {0};
    do {
        double tap = *numbers++;
        if (!isfinite(tap)) {
            lc_stage_refuse(stage, "the psf holds %s", isnan(tap) ? "NaN" : "an infinity");
        }
        profiles.positive += fmax(tap, 0);
        profiles.negative += fmin(tap, 0);
        for (int axis = 0; axis < IMAGE_AXES; axis++) {
            profiles.slabs[axis][index[axis]] += fmax(tap, 0);
        }
    } while (lc_shape_advance(shape, index));
    return profiles;
}

static int64_t empty_margin(const double *slabs, int64_t size, double negligible) {
    int64_t margin = 0;
    double dropped = slabs[0] + slabs[size - 1];
    while (size - 2 * margin > 2 && dropped <= negligible) {
        margin++;
        dropped += slabs[margin] + slabs[size - 1 - margin];
    }
    return margin;
}

Psf lc_read_psf(const ImageStage *stage) {
    const double negligible_share = 1e-9;
    const double noticeable_share = 1e-5;
    const Setting *setting = lc_stage_setting(stage, "psf");
    Shape shape = checked_shape(stage, &setting->shape);
    Profiles profiles = measure(stage, &shape, setting->numbers);
    double sum = profiles.positive + profiles.negative;
    if (!isfinite(sum) || sum <= 0) {
        lc_stage_refuse(stage, "the psf's sum must be positive and finite");
    }
    if (-profiles.negative > noticeable_share * profiles.positive) {
        lc_stage_warn(stage, "the psf has negative values, which count as 0");
    }
    Psf psf;
    Shape kept = shape;
    int64_t margins[IMAGE_AXES];
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        margins[axis] = empty_margin(profiles.slabs[axis], shape.dims[axis],
                                     negligible_share * profiles.positive);
        kept.dims[axis] -= 2 * margins[axis];
        psf.taps[axis] = kept.dims[axis];
    }
    float *weights = ALLOCATE(stage->attempt, float, (size_t)shape_count(&kept));
    psf.weights = weights;
    int64_t index[IMAGE_AXES] = {0};
    do {
        int64_t position = 0;
        for (int axis = 0; axis < IMAGE_AXES; axis++) {
            position = position * shape.dims[axis] + margins[axis] + index[axis];
        }
        *weights++ = (float)(fmax(setting->numbers[position], 0) / profiles.positive);
    } while (lc_shape_advance(&kept, index));
    return psf;
}
