#include "image/picture.h"

#include "api/arguments.h"
#include "image/pixels.h"
#include "os/os.h"

#include <math.h>
#include <string.h>

/* A caller that was built for a later version may pass more, if it leaves the new fields zero. */
static bool check_struct(const void *object, size_t known_size, const char *name,
                         lichen_error *error) {
    size_t size = object == NULL ? 0 : *(const size_t *)object;
    if (size < known_size) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the %s is NULL, or its struct_size is not set", name);
    }
    for (size_t i = known_size; i < size; i++) {
        if (((const char *)object)[i] != 0) {
            return lc_fail(error, LICHEN_ERROR_UNSUPPORTED,
                           "the %s sets a field that lichen " LICHEN_VERSION " lacks", name);
        }
    }
    return true;
}

static bool check_field(const char *name, int64_t value, int64_t lowest, int64_t highest,
                        lichen_error *error) {
    if (value >= lowest && value <= highest) {
        return true;
    }
    return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                   "the %s is %" PRId64 "; expected %" PRId64 " to %" PRId64, name, value, lowest,
                   highest);
}

static bool take_picture(lichen_picture *picture, const lichen_picture *given,
                         lichen_error *error) {
    if (!check_struct(given, sizeof *given, "picture", error) ||
        !check_field("picture's width", given->width, 1, MAX_PICTURE_SIDE, error) ||
        !check_field("picture's height", given->height, 1, MAX_PICTURE_SIDE, error) ||
        !check_field("picture's channels", given->channels, LICHEN_GREY, LICHEN_BGRA, error)) {
        return false;
    }
    *picture = *given;
    if (picture->type != LICHEN_U8 && picture->type != LICHEN_U16) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the picture's type is %s; expected uint8 or uint16",
                       type_name(picture->type));
    }
    int64_t needed = picture->width * channel_count(picture->channels) * type_size(picture->type);
    if (picture->row_bytes == 0) {
        picture->row_bytes = needed;
    }
    if (picture->row_bytes < needed && picture->row_bytes > -needed) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the picture's row_bytes is %" PRId64 ", but a row takes %" PRId64,
                       picture->row_bytes, needed);
    }
    return true;
}

static bool check_numbers(const lichen_picture_recipe *recipe, lichen_error *error) {
    if (!(recipe->crop_fraction > 0 && recipe->crop_fraction <= 1)) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the recipe's crop_fraction must be above 0 and at most 1");
    }
    for (size_t i = 0; i < COUNT_OF(recipe->mean); i++) {
        if (!isfinite(recipe->scale) || !isfinite(recipe->mean[i]) ||
            !isnormal(recipe->deviation[i])) {
            return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                           "the recipe's numbers must be finite, and its deviations not 0");
        }
    }
    return true;
}

static bool take_recipe(lichen_picture_recipe *recipe, const lichen_picture_recipe *given,
                        lichen_error *error) {
    const int64_t longest = MAX_PICTURE_SIDE;
    if (!check_struct(given, sizeof *given, "recipe", error)) {
        return false;
    }
    *recipe = *given;
    return check_field("recipe's width", given->width, 0, longest, error) &&
           check_field("recipe's height", given->height, 0, longest, error) &&
           check_field("recipe's default_width", given->default_width, 0, longest, error) &&
           check_field("recipe's default_height", given->default_height, 0, longest, error) &&
           check_field("recipe's fit", given->fit, 0, LICHEN_FIT_CROP, error) &&
           check_field("recipe's resampling", given->resampling, 0, LICHEN_OPENCV_BILINEAR,
                       error) &&
           check_field("recipe's channels", given->channels, 0, LICHEN_BGRA, error) &&
           check_field("recipe's layout", given->layout, 0, LICHEN_NHWC, error) &&
           check_field("recipe's convention", given->convention, 0, LICHEN_AS_DL4J, error) &&
           check_numbers(given, error);
}

/* The caller's arguments, checked and completed. */
typedef struct Request {
    lichen_picture picture;
    lichen_picture_recipe recipe;
    PictureTensor tensor;
} Request;

static bool take_request(Request *request, const lichen_picture *picture,
                         const lichen_picture_recipe *recipe, const lichen_value_info *input,
                         lichen_error *error) {
    if (input != NULL && input->rank > 0 && input->dimensions == NULL) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the input has a rank but no dimensions");
    }
    return take_picture(&request->picture, picture, error) &&
           take_recipe(&request->recipe, recipe, error) &&
           lc_recipe_resolve(&request->recipe, &request->picture, input, &request->tensor, error);
}

lichen_status lichen_picture_recipe_init(lichen_picture_recipe *recipe, size_t struct_size,
                                         const char *preset, lichen_error *error) {
    if (recipe == NULL || struct_size < sizeof *recipe) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "the recipe is NULL, or struct_size is too small");
        return LICHEN_ERROR_ARGUMENT;
    }
    if (!lc_recipe_init(recipe, preset, error)) {
        return LICHEN_ERROR_ARGUMENT;
    }
    memset(recipe + 1, 0, struct_size - sizeof *recipe);
    recipe->struct_size = struct_size;
    return LICHEN_OK;
}

lichen_status lichen_picture_recipe_resolve(lichen_picture_recipe *recipe,
                                            const lichen_picture *picture,
                                            const lichen_value_info *input, lichen_error *error) {
    lichen_error found;
    Request request;
    uint64_t float_mode = lc_os_float_mode_enter();
    bool resolved = take_request(&request, picture, recipe, input, &found);
    lc_os_float_mode_restore(float_mode);
    if (resolved) {
        *recipe = request.recipe;
    }
    return report(resolved, &found, error);
}

lichen_value *lichen_picture_to_tensor(const lichen_picture *picture,
                                       const lichen_picture_recipe *recipe,
                                       const lichen_value_info *input, lichen_error *error) {
    Request request;
    lichen_value *tensor = NULL;
    uint64_t float_mode = lc_os_float_mode_enter();
    if (take_request(&request, picture, recipe, input, error) &&
        check_given(picture->pixels, "the pointer to the pixels", error)) {
        tensor = lc_picture_to_tensor(&request.picture, &request.recipe, &request.tensor, error);
    }
    lc_os_float_mode_restore(float_mode);
    return tensor;
}
