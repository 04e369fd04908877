/* Turning a picture into a model's input. */
#ifndef LICHEN_IMAGE_PICTURE_H
#define LICHEN_IMAGE_PICTURE_H

#include "image/recipe.h"

/* For a resolved recipe, and a valid picture whose `row_bytes` is filled in. */
lichen_value *lc_picture_to_tensor(const lichen_picture *picture,
                                   const lichen_picture_recipe *recipe, const PictureTensor *tensor,
                                   lichen_error *error);

#endif
