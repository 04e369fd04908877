#include "image/picture.h"

#include "base/types.h"
#include "base/value.h"
#include "image/interpolate.h"
#include "image/pixels.h"
#include "image/resample.h"

#include <math.h>
#include <string.h>

typedef struct Conversion {
    Attempt attempt;
    const lichen_picture *picture;
    const lichen_picture_recipe *recipe;
    const Coding *coding;
    lichen_value *tensor;
} Conversion;

/* ---- Resizing, with the crop as torchvision's Resize and CenterCrop do --------------------- */

static int64_t before_crop(int64_t size, double fraction) {
    /* The margin lets a fraction such as 224.0 / 232 give back its 232. */
    return (int64_t)fmin((double)size / fraction + 1e-6, 2.0 * MAX_PICTURE_SIDE);
}

static Resizing crop_centre(Attempt *attempt, int64_t resized, int64_t count) {
    if (resized > MAX_PICTURE_SIDE) {
        lc_abandon(attempt, LICHEN_ERROR_LIMIT,
                   "before the crop, a side of the picture is past the limit of %d pixels",
                   MAX_PICTURE_SIDE);
    }
    return (Resizing){resized, (int64_t)rint((double)(resized - count) / 2), count};
}

/* Has the one of the two that the recipe's resampling needs. */
typedef struct Resizer {
    Resampler *resampler;
    Interpolator *interpolator;
} Resizer;

static Resizer start_resizing(Attempt *attempt, const lichen_picture *picture,
                              const lichen_picture_recipe *recipe) {
    int64_t width = recipe->width;
    int64_t height = recipe->height;
    if (recipe->fit == LICHEN_FIT_CROP) {
        width = before_crop(width, recipe->crop_fraction);
        height = before_crop(height, recipe->crop_fraction);
        if (picture->width * height > picture->height * width) {
            width = picture->width * height / picture->height;
        } else {
            height = picture->height * width / picture->width;
        }
    }
    Resizing across = crop_centre(attempt, width, recipe->width);
    Resizing down = crop_centre(attempt, height, recipe->height);
    if (recipe->resampling == LICHEN_OPENCV_BILINEAR) {
        return (Resizer){.interpolator =
                             lc_interpolator_create(attempt, picture, recipe, across, down)};
    }
    return (Resizer){.resampler = lc_resampler_create(attempt, picture, recipe, across, down)};
}

static const uint16_t *next_row(Resizer resizer) {
    return resizer.resampler != NULL ? lc_resampler_next_row(resizer.resampler)
                                     : lc_interpolator_next_row(resizer.interpolator);
}

/* ---- Elements ------------------------------------------------------------------------------- */

/* The tensor's element for every sample of one channel. */
static const char *tabulate(Conversion *conversion, int channel) {
    lichen_type type = conversion->tensor->type;
    uint32_t largest = largest_sample(conversion->picture);
    double samples_per_level = largest / 255.0;
    char *table = ALLOCATE(&conversion->attempt, char, (largest + 1) * (size_t)type_size(type));
    for (uint32_t sample = 0; sample <= largest; sample++) {
        double element = recipe_element(conversion->recipe, channel, sample / samples_per_level);
        if (type_is_integer(type)) {
            const Coding *coding = conversion->coding;
            element = fmin(fmax(encode(coding, element), coding->lowest), coding->highest);
        }
        lc_store_real(type, table, sample, element);
    }
    return table;
}

ALWAYS_INLINE void copy_element(char *target, const char *source, int64_t size) {
    /* With a constant size, the usual case is one move instead of a call. */
    if (size == sizeof(float)) {
        memcpy(target, source, sizeof(float));
    } else {
        memcpy(target, source, (size_t)size);
    }
}

static void convert(void *context) {
    Conversion *conversion = context;
    const lichen_picture_recipe *recipe = conversion->recipe;
    Resizer resizer = start_resizing(&conversion->attempt, conversion->picture, recipe);
    int channels = channel_count(recipe->channels);
    const char *tables[4];
    for (int channel = 0; channel < channels; channel++) {
        tables[channel] = tabulate(conversion, channel);
    }

    int64_t size = type_size(conversion->tensor->type);
    bool is_planar = recipe->layout == LICHEN_NCHW;
    int64_t pixel_step = is_planar ? size : channels * size;
    int64_t channel_step = is_planar ? recipe->width * recipe->height * size : size;
    for (int64_t y = 0; y < recipe->height; y++) {
        const uint16_t *samples = next_row(resizer);
        char *row = (char *)conversion->tensor->data + y * recipe->width * pixel_step;
        for (int64_t x = 0; x < recipe->width; x++) {
            for (int channel = 0; channel < channels; channel++) {
                copy_element(row + x * pixel_step + channel * channel_step,
                             tables[channel] + *samples++ * size, size);
            }
        }
    }
}

lichen_value *lc_picture_to_tensor(const lichen_picture *picture,
                                   const lichen_picture_recipe *recipe, const PictureTensor *tensor,
                                   lichen_error *error) {
    lichen_value *value = lc_value_allocate(tensor->type, &tensor->shape, error);
    if (value == NULL) {
        return NULL;
    }
    Arena arena = {0};
    lichen_error failure;
    Conversion conversion = {
        {.arena = &arena, .error = &failure}, picture, recipe, &tensor->coding, value};
    bool converted = lc_attempt(&conversion.attempt, convert, &conversion);
    lc_arena_release(&arena);
    if (!converted) {
        lc_fail(error, failure.code, "%s", failure.message);
        lc_value_release(value);
        return NULL;
    }
    return value;
}
