#include "image/axes.h"

#include "base/integers.h"
#include "image/pixels.h"

#include <math.h>

/* The input's shape, with LICHEN_UNKNOWN where any size will do, is filled in step by step. */
typedef struct Resolution {
    lichen_picture_recipe *recipe;
    const lichen_picture *picture;
    Shape shape;
    lichen_error *error;
} Resolution;

/* How sure it is that an axis holds the channels. */
typedef enum Evidence { IMPOSSIBLE, POSSIBLE, LIKELY } Evidence;

static lichen_channels channels_for(int64_t count) {
    switch (count) {
    case 1:
        return LICHEN_GREY;
    case 3:
        return LICHEN_RGB;
    case 4:
        return LICHEN_RGBA;
    default:
        return LICHEN_CHANNELS_AUTO;
    }
}

static Evidence evidence_for_channels(int64_t size) {
    if (size == LICHEN_UNKNOWN) {
        return POSSIBLE;
    }
    return channels_for(size) == LICHEN_CHANNELS_AUTO ? IMPOSSIBLE : LIKELY;
}

/* For three axes, which follow the batch if there is one. */
static bool resolve_layout(Resolution *resolution, const int64_t *axes) {
    lichen_picture_recipe *recipe = resolution->recipe;
    if (recipe->layout != LICHEN_LAYOUT_AUTO) {
        return true;
    }
    Evidence first = evidence_for_channels(axes[0]);
    Evidence last = evidence_for_channels(axes[2]);
    bool has_batch = resolution->shape.rank == 4;
    if (first == IMPOSSIBLE && last == IMPOSSIBLE) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "it has no axis of 1, 3 or 4 channels for a picture");
    }
    if (first == last && (first == LIKELY || !has_batch)) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "its channels could come first or last; set the layout to NCHW or NHWC");
    }
    recipe->layout = last > first ? LICHEN_NHWC : LICHEN_NCHW;
    /* As in [batch, 28, 28], where three channels would pass for three pictures. */
    bool is_grey_batch = !has_batch && first == POSSIBLE && last == IMPOSSIBLE;
    if (is_grey_batch && recipe->channels == LICHEN_CHANNELS_AUTO) {
        recipe->channels = LICHEN_GREY;
    }
    return true;
}

static bool resolve_channels(Resolution *resolution, int64_t *axis) {
    lichen_picture_recipe *recipe = resolution->recipe;
    if (recipe->channels == LICHEN_CHANNELS_AUTO) {
        recipe->channels = *axis == LICHEN_UNKNOWN ? LICHEN_RGB : channels_for(*axis);
        if (recipe->channels == LICHEN_RGB && recipe->convention == LICHEN_AS_DL4J) {
            recipe->channels = LICHEN_BGR;
        }
    }
    if (recipe->channels == LICHEN_CHANNELS_AUTO) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "in this layout it has %" PRId64 " channels; expected 1, 3 or 4", *axis);
    }
    int count = channel_count(recipe->channels);
    if (*axis != LICHEN_UNKNOWN && *axis != count) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "its number of channels is %" PRId64 ", but the channels are set to %d",
                       *axis, count);
    }
    *axis = count;
    return true;
}

/* Leaves a side that nothing decides as 0. */
static bool resolve_side(Resolution *resolution, const char *name, int64_t axis, int64_t fallback,
                         int64_t *side) {
    if (axis == LICHEN_UNKNOWN) {
        *side = *side == 0 ? fallback : *side;
        return true;
    }
    if (axis < 1 || (*side != 0 && *side != axis)) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "its %s is %" PRId64 ", but the size is set to a %s of %" PRId64, name, axis,
                       name, *side);
    }
    *side = axis;
    return true;
}

static int64_t in_proportion(int64_t size, int64_t resized_other, int64_t other) {
    return max_i64(multiply_saturating(size, resized_other) / other, 1);
}

static bool resolve_size(Resolution *resolution, int64_t *height_axis, int64_t *width_axis) {
    lichen_picture_recipe *recipe = resolution->recipe;
    const lichen_picture *picture = resolution->picture;
    if (!resolve_side(resolution, "width", *width_axis, recipe->default_width, &recipe->width) ||
        !resolve_side(resolution, "height", *height_axis, recipe->default_height,
                      &recipe->height)) {
        return false;
    }
    if (recipe->width == 0) {
        int64_t height = recipe->height == 0 ? picture->height : recipe->height;
        recipe->width = in_proportion(picture->width, height, picture->height);
    }
    if (recipe->height == 0) {
        recipe->height = in_proportion(picture->height, recipe->width, picture->width);
    }
    if (recipe->width > MAX_PICTURE_SIDE || recipe->height > MAX_PICTURE_SIDE) {
        return lc_fail(resolution->error, LICHEN_ERROR_LIMIT,
                       "a side of the tensor is past the limit of %d pixels", MAX_PICTURE_SIDE);
    }
    *height_axis = recipe->height;
    *width_axis = recipe->width;
    return true;
}

/* Takes the picture's own size if that fits, or else a square's. No length is both a grey square's
 * and a coloured one's. */
static void choose_flattened_size(Resolution *resolution, int64_t length) {
    lichen_picture_recipe *recipe = resolution->recipe;
    const lichen_picture *picture = resolution->picture;
    bool is_open = recipe->channels == LICHEN_CHANNELS_AUTO;
    int fewest = is_open ? 1 : channel_count(recipe->channels);
    int most = is_open ? 3 : fewest;
    for (int channels = fewest; channels <= most; channels += 2) {
        int64_t area = length / channels;
        int64_t side = min_i64(llrint(sqrt((double)area)), MAX_PICTURE_SIDE);
        if (picture->width * picture->height * channels == length) {
            recipe->width = picture->width;
            recipe->height = picture->height;
            return;
        }
        if (side * side * channels == length) {
            recipe->width = side;
            recipe->height = side;
        }
    }
}

/* For an input such as [batch, 784], which takes the whole picture as one row. */
static bool resolve_flattened(Resolution *resolution) {
    lichen_picture_recipe *recipe = resolution->recipe;
    int64_t length = resolution->shape.dims[1];
    bool is_as_dl4j = recipe->convention == LICHEN_AS_DL4J;
    if (is_as_dl4j && recipe->width == 0 && recipe->height == 0) {
        choose_flattened_size(resolution, length);
    }
    int64_t area = recipe->width * recipe->height;
    int64_t channels = area > 0 && length % area == 0 ? length / area : 0;
    if (channels_for(channels) == LICHEN_CHANNELS_AUTO) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "it takes a flattened picture; set the size to a width and height that "
                       "make %" PRId64 " values",
                       length);
    }
    if (channels > 1 && recipe->layout == LICHEN_LAYOUT_AUTO && !is_as_dl4j) {
        return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                       "its channels could come first or last; set the layout to NCHW or NHWC");
    }
    resolution->shape.dims[0] = 1;
    return resolve_channels(resolution, &channels);
}

static bool resolve_matrix(Resolution *resolution) {
    int64_t *dims = resolution->shape.dims;
    bool may_be_batch = dims[0] == 1 || dims[0] == LICHEN_UNKNOWN;
    if (may_be_batch && dims[1] != LICHEN_UNKNOWN && dims[1] != resolution->recipe->width) {
        return resolve_flattened(resolution);
    }
    int64_t channels = 1;
    return resolve_channels(resolution, &channels) && resolve_size(resolution, &dims[0], &dims[1]);
}

static bool resolve_axes(Resolution *resolution) {
    Shape *shape = &resolution->shape;
    if (shape->rank == 2) {
        return resolve_matrix(resolution);
    }
    if (shape->rank == 4) {
        if (shape->dims[0] != 1 && shape->dims[0] != LICHEN_UNKNOWN) {
            return lc_fail(resolution->error, LICHEN_ERROR_INPUT,
                           "it takes a batch of %" PRId64 ", and a picture is a batch of 1",
                           shape->dims[0]);
        }
        shape->dims[0] = 1;
    }
    int64_t *axes = &shape->dims[shape->rank - 3];
    if (!resolve_layout(resolution, axes)) {
        return false;
    }
    bool is_planar = resolution->recipe->layout == LICHEN_NCHW;
    int64_t *sides = is_planar ? &axes[1] : &axes[0];
    return resolve_channels(resolution, is_planar ? &axes[0] : &axes[2]) &&
           resolve_size(resolution, &sides[0], &sides[1]);
}

bool lc_recipe_resolve_axes(lichen_picture_recipe *recipe, const lichen_picture *picture,
                            Shape *shape, lichen_error *error) {
    Resolution resolution = {recipe, picture, *shape, error};
    if (!resolve_axes(&resolution)) {
        return false;
    }
    if (recipe->layout == LICHEN_LAYOUT_AUTO) {
        recipe->layout = LICHEN_NCHW;
    }
    *shape = resolution.shape;
    return true;
}
