#include "image/recipe.h"

#include "base/integers.h"
#include "base/types.h"
#include "image/axes.h"
#include "image/pixels.h"

#include <math.h>
#include <string.h>

bool lc_recipe_init(lichen_picture_recipe *recipe, const char *preset, lichen_error *error) {
    static const lichen_picture_recipe plain = {.crop_fraction = 1, .deviation = {1, 1, 1, 1}};
    static const lichen_picture_recipe imagenet = {.default_width = 224,
                                                   .default_height = 224,
                                                   .crop_fraction = 0.875,
                                                   .fit = LICHEN_FIT_CROP,
                                                   .scale = 1.0 / 255,
                                                   .mean = {0.485, 0.456, 0.406, 0},
                                                   .deviation = {0.229, 0.224, 0.225, 1}};
    static const lichen_picture_recipe dl4j = {.crop_fraction = 1,
                                               .resampling = LICHEN_OPENCV_BILINEAR,
                                               .scale = 1.0 / 255,
                                               .deviation = {1, 1, 1, 1},
                                               .convention = LICHEN_AS_DL4J};
    if (preset == NULL) {
        *recipe = plain;
    } else if (strcmp(preset, "imagenet") == 0) {
        *recipe = imagenet;
    } else if (strcmp(preset, "dl4j") == 0) {
        *recipe = dl4j;
    } else {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "there is no preset '%s'; expected 'imagenet' or 'dl4j'", preset);
    }
    recipe->struct_size = sizeof *recipe;
    return true;
}

/* ---- Elements ------------------------------------------------------------------------------- */

static bool leaves_range_open(const lichen_picture_recipe *recipe) {
    for (int channel = 0; channel < channel_count(recipe->channels); channel++) {
        if (recipe->mean[channel] != 0 || recipe->deviation[channel] != 1) {
            return false;
        }
    }
    return recipe->scale == 0;
}

/* A converter fits a picture input's 256 codes to the range that the model was trained on, whatever
 * that is. So black is the lowest code, and each level of the samples is one more. */
static void give_each_level_a_code(lichen_picture_recipe *recipe, const Coding *coding) {
    recipe->scale = coding->step;
    for (size_t channel = 0; channel < COUNT_OF(recipe->mean); channel++) {
        recipe->mean[channel] = (coding->zero_point - coding->lowest) * coding->step;
    }
}

static double default_scale(const PictureTensor *tensor, const lichen_picture *picture) {
    if (type_is_float(tensor->type) || tensor->coding.is_quantised) {
        return 1.0 / 255;
    }
    return tensor->type == LICHEN_U16 ? largest_sample(picture) / 255.0 : 1;
}

/* Clipping would spoil the picture in silence. But a quantised input's range was measured on some
 * pictures, and may well fall short of black or white, so that only has to hold half of them. */
static bool check_integer_range(const lichen_picture_recipe *recipe, const PictureTensor *tensor,
                                lichen_error *error) {
    const Coding *coding = &tensor->coding;
    for (int channel = 0; channel < channel_count(recipe->channels); channel++) {
        double black = encode(coding, recipe_element(recipe, channel, 0));
        double white = encode(coding, recipe_element(recipe, channel, 255));
        double clipped = fmax(coding->lowest - fmin(black, white), 0) +
                         fmax(fmax(black, white) - coding->highest, 0);
        double allowed = coding->is_quantised ? fabs(white - black) / 2 : 0;
        if (clipped > allowed || !isfinite(clipped)) {
            return lc_fail(error, LICHEN_ERROR_INPUT,
                           "%s cannot hold elements from %.0f to %.0f%s; set the scale, mean and "
                           "deviation to fit",
                           type_name(tensor->type), black, white,
                           coding->is_quantised ? ", which quantising gives" : "");
        }
    }
    return true;
}

static bool resolve_range(lichen_picture_recipe *recipe, const lichen_picture *picture,
                          const PictureTensor *tensor, lichen_error *error) {
    if (tensor->coding.is_quantised && lc_type_info(tensor->type)->bits == 8 &&
        leaves_range_open(recipe)) {
        give_each_level_a_code(recipe, &tensor->coding);
    }
    if (recipe->scale == 0) {
        recipe->scale = default_scale(tensor, picture);
    }
    return !type_is_integer(tensor->type) || check_integer_range(recipe, tensor, error);
}

/* ---- The input ------------------------------------------------------------------------------ */

static bool read_coding(const lichen_value_info *input, Coding *coding, lichen_error *error) {
    const TypeInfo *info = lc_type_info(input->type);
    double span = ldexp(1, info->bits);
    double lowest = info->type_class == CLASS_SIGNED ? -span / 2 : 0;
    *coding = (Coding){.step = 1, .lowest = lowest, .highest = lowest + span - 1};
    if (input->scale == 0) {
        return true;
    }
    if (input->scale < 0 || !isnormal(input->scale)) {
        return lc_fail(error, LICHEN_ERROR_INPUT, "its scale must be positive and finite");
    }
    coding->is_quantised = true;
    coding->step = input->scale;
    coding->zero_point = (double)input->zero_point;
    return true;
}

static bool read_input(const lichen_value_info *input, PictureTensor *tensor, lichen_error *error) {
    *tensor = (PictureTensor){.type = LICHEN_F32,
                              .shape = SHAPE(1, LICHEN_UNKNOWN, LICHEN_UNKNOWN, LICHEN_UNKNOWN)};
    if (input == NULL) {
        return true;
    }
    tensor->type = input->type == LICHEN_TYPE_UNKNOWN ? LICHEN_F32 : input->type;
    bool is_tensor = input->kind == LICHEN_TENSOR || input->kind == LICHEN_KIND_UNKNOWN;
    if (!is_tensor || !(type_is_float(tensor->type) || type_is_integer(tensor->type))) {
        return lc_fail(error, LICHEN_ERROR_INPUT, "a picture needs a tensor of floats or integers");
    }
    if (type_is_integer(tensor->type) && !read_coding(input, &tensor->coding, error)) {
        return false;
    }
    if (input->rank == LICHEN_UNKNOWN) {
        return true;
    }
    if (input->rank < 2 || input->rank > 4) {
        return lc_fail(error, LICHEN_ERROR_INPUT, "its rank is %d, and a picture needs 2, 3 or 4",
                       (int)input->rank);
    }
    tensor->shape.rank = input->rank;
    for (int axis = 0; axis < input->rank; axis++) {
        tensor->shape.dims[axis] = max_i64(input->dimensions[axis].size, LICHEN_UNKNOWN);
    }
    return true;
}

static void locate_in_input(const lichen_value_info *input, lichen_error *error) {
    char shape[256] = "";
    for (int axis = 0; axis < input->rank; axis++) {
        const lichen_dimension *dimension = &input->dimensions[axis];
        lc_text_append(shape, sizeof shape, "%s", axis == 0 ? " [" : ", ");
        if (dimension->size >= 0) {
            lc_text_append(shape, sizeof shape, "%" PRId64, dimension->size);
        } else {
            lc_text_append(shape, sizeof shape, "%s", dimension->name ? dimension->name : "?");
        }
    }
    lc_error_locate(error, "input '%s' is %s%s%s", input->name == NULL ? "" : input->name,
                    type_name(input->type), shape, input->rank > 0 ? "]" : "");
}

static bool resolve(lichen_picture_recipe *recipe, const lichen_picture *picture,
                    PictureTensor *tensor, lichen_error *error) {
    Shape shape = tensor->shape;
    return lc_recipe_resolve_axes(recipe, picture, &shape, error) &&
           resolve_range(recipe, picture, tensor, error) &&
           lc_shape_make(&tensor->shape, shape.dims, shape.rank, LICHEN_ERROR_INPUT, error);
}

bool lc_recipe_resolve(lichen_picture_recipe *recipe, const lichen_picture *picture,
                       const lichen_value_info *input, PictureTensor *tensor, lichen_error *error) {
    bool resolved = read_input(input, tensor, error) && resolve(recipe, picture, tensor, error);
    if (!resolved && input != NULL) {
        locate_in_input(input, error);
    }
    return resolved;
}
