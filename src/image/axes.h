/* Finding a picture's channels, height and width in the shape of a model's input. */
#ifndef LICHEN_IMAGE_AXES_H
#define LICHEN_IMAGE_AXES_H

#include "image/recipe.h"

/* Fills in the recipe's layout, channels and size, and the shape's sizes that are LICHEN_UNKNOWN.
 */
bool lc_recipe_resolve_axes(lichen_picture_recipe *recipe, const lichen_picture *picture,
                            Shape *shape, lichen_error *error);

#endif
