/* Recipes for turning pictures into tensors, and what a model's input settles in them. */
#ifndef LICHEN_IMAGE_RECIPE_H
#define LICHEN_IMAGE_RECIPE_H

#include "base/shape.h"

/* For a picture and a tensor alike. */
enum { MAX_PICTURE_SIDE = 1 << 24 };

bool lc_recipe_init(lichen_picture_recipe *recipe, const char *preset, lichen_error *error);

/* The tensor that a recipe makes. */
typedef struct PictureTensor {
    lichen_type type;
    Shape shape;
} PictureTensor;

/* Fills in the size, channels, layout and scale of a valid recipe. `input` may be NULL. */
bool lc_recipe_resolve(lichen_picture_recipe *recipe, const lichen_picture *picture,
                       const lichen_value_info *input, PictureTensor *tensor, lichen_error *error);

/* The element for a sample between 0 and 255, before it is rounded to the tensor's type. */
static inline double recipe_element(const lichen_picture_recipe *recipe, int channel,
                                    double sample) {
    return (sample * recipe->scale - recipe->mean[channel]) / recipe->deviation[channel];
}

#endif
