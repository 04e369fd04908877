/* Recipes for turning pictures into tensors, and what a model's input settles in them. */
#ifndef LICHEN_IMAGE_RECIPE_H
#define LICHEN_IMAGE_RECIPE_H

#include "base/shape.h"

#include <math.h>

/* For a picture and a tensor alike. */
enum { MAX_PICTURE_SIDE = 1 << 24 };

bool lc_recipe_init(lichen_picture_recipe *recipe, const char *preset, lichen_error *error);

/* How an integer tensor holds real values. One that is not quantised has a step of 1. */
typedef struct Coding {
    bool is_quantised;
    double step;
    double zero_point;
    double lowest;
    double highest;
} Coding;

/* Rounds, but does not clip. */
static inline double encode(const Coding *coding, double real) {
    return rint(real / coding->step) + coding->zero_point;
}

/* The tensor that a recipe makes. */
typedef struct PictureTensor {
    lichen_type type;
    Shape shape;
    Coding coding;
} PictureTensor;

/* Fills in the size, channels, layout, scale and mean of a valid recipe. `input` may be NULL. */
bool lc_recipe_resolve(lichen_picture_recipe *recipe, const lichen_picture *picture,
                       const lichen_value_info *input, PictureTensor *tensor, lichen_error *error);

/* The real value for a sample between 0 and 255. */
static inline double recipe_element(const lichen_picture_recipe *recipe, int channel,
                                    double sample) {
    return (sample * recipe->scale - recipe->mean[channel]) / recipe->deviation[channel];
}

#endif
