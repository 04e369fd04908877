#include "recipe.h"

#include "allocate.h"
#include "console.h"
#include "picture.h"

enum { MAX_CHANNELS = 4 };

const Option picture_options[] = {
    {"preset", 0, "imagenet|dl4j", "as ImageNet classifiers expect, or as DL4J's loader does"},
    {"size", 0, "WIDTHxHEIGHT", "where the model leaves it open (default: the picture's)"},
    {"fit", 0, "stretch|crop", "stretch (default), or keep the proportions and crop"},
    {"crop", 0, "FRACTION", "crop to this much of the short side, such as 0.95"},
    {"resampling", 0, "NAME", "bilinear (default), bicubic, nearest or opencv"},
    {"channels", 0, "NAME", "grey, rgb, bgr, rgba or bgra (default: by their number)"},
    {"layout", 0, "nchw|nhwc", "channels first or last (default: by the input's shape)"},
    {"scale", 0, "X", "multiplies the 0..255 samples (default: 1/255 for floats)"},
    {"mean", 0, "X[,X,X]", "is then subtracted, in the tensor's channel order"},
    {"std", 0, "X[,X,X]", "and this then divides"},
    {0},
};

static void read_size(const Arguments *arguments, lichen_picture_recipe *settings) {
    const char *text = option_text(arguments, "size");
    if (text == NULL) {
        return;
    }
    int64_t sides[2];
    int count = parse_sizes(text, sides, 2);
    if (count < 1 || sides[0] < 1 || sides[count - 1] < 1) {
        fail_usage("--size is '%s'; expected WIDTHxHEIGHT, such as 640x480", text);
    }
    settings->width = sides[0];
    settings->height = sides[count - 1];
}

static void read_fit(const Arguments *arguments, lichen_picture_recipe *settings) {
    static const char *const fits[] = {[LICHEN_FIT_STRETCH] = "stretch",
                                       [LICHEN_FIT_CROP] = "crop"};
    bool has_fraction = option_numbers(arguments, "crop", &settings->crop_fraction, 1) > 0;
    if (settings->crop_fraction <= 0 || settings->crop_fraction > 1) {
        fail_usage("--crop is %g; expected above 0 and at most 1", settings->crop_fraction);
    }
    settings->fit = option_choice(arguments, "fit", fits, COUNT_OF(fits),
                                  has_fraction ? LICHEN_FIT_CROP : settings->fit);
    if (has_fraction && settings->fit != LICHEN_FIT_CROP) {
        fail_usage("--crop contradicts --fit stretch");
    }
}

static void swap_ends(double *colours) {
    double first = colours[0];
    colours[0] = colours[2];
    colours[2] = first;
}

static void read_channels(const Arguments *arguments, lichen_picture_recipe *settings) {
    static const char *const names[] = {[0] = "gray",           [LICHEN_GREY] = "grey",
                                        [LICHEN_RGB] = "rgb",   [LICHEN_BGR] = "bgr",
                                        [LICHEN_RGBA] = "rgba", [LICHEN_BGRA] = "bgra"};
    if (has_option(arguments, "channels")) {
        int choice = option_choice(arguments, "channels", names, COUNT_OF(names), 0);
        settings->channels = choice == 0 ? LICHEN_GREY : choice;
    }
    /* A preset's statistics stay with their colours. */
    if (settings->channels == LICHEN_BGR || settings->channels == LICHEN_BGRA) {
        swap_ends(settings->mean);
        swap_ends(settings->deviation);
    }
}

/* One number serves every channel. */
static size_t read_statistic(const Arguments *arguments, const char *name, double *numbers) {
    size_t count = option_numbers(arguments, name, numbers, MAX_CHANNELS);
    for (size_t i = 1; i < MAX_CHANNELS && count == 1; i++) {
        numbers[i] = numbers[0];
    }
    return count;
}

static void read_range(const Arguments *arguments, Recipe *recipe) {
    lichen_picture_recipe *settings = &recipe->settings;
    bool has_scale = option_numbers(arguments, "scale", &settings->scale, 1) > 0;
    if (has_scale && settings->scale == 0) {
        fail_usage("--scale cannot be 0");
    }
    recipe->mean_count = read_statistic(arguments, "mean", settings->mean);
    recipe->deviation_count = read_statistic(arguments, "std", settings->deviation);
    for (size_t i = 0; i < recipe->deviation_count; i++) {
        if (settings->deviation[i] == 0) {
            fail_usage("--std cannot be 0");
        }
    }
    recipe->has_default_range = !has_scale && recipe->mean_count + recipe->deviation_count == 0 &&
                                !has_option(arguments, "preset");
}

Recipe read_recipe(const Arguments *arguments) {
    static const char *const resamplings[] = {[LICHEN_BILINEAR] = "bilinear",
                                              [LICHEN_BICUBIC] = "bicubic",
                                              [LICHEN_NEAREST] = "nearest",
                                              [LICHEN_OPENCV_BILINEAR] = "opencv"};
    static const char *const layouts[] = {[LICHEN_NCHW] = "nchw", [LICHEN_NHWC] = "nhwc"};
    Recipe recipe = {0};
    lichen_picture_recipe *settings = &recipe.settings;
    lichen_error error;
    if (lichen_picture_recipe_init(settings, sizeof *settings, option_text(arguments, "preset"),
                                   &error) != LICHEN_OK) {
        fail_usage("%s", error.message);
    }
    read_size(arguments, settings);
    read_fit(arguments, settings);
    settings->resampling = option_choice(arguments, "resampling", resamplings,
                                         COUNT_OF(resamplings), settings->resampling);
    settings->layout =
        option_choice(arguments, "layout", layouts, COUNT_OF(layouts), settings->layout);
    read_channels(arguments, settings);
    read_range(arguments, &recipe);
    return recipe;
}

static void check_statistic(const char *name, size_t count, int channels) {
    if (count > 1 && count != (size_t)channels) {
        fail("--%s has %d numbers, but the input's number of channels is %d", name, (int)count,
             channels);
    }
}

/* A DL4J file seldom says what size its model was trained on, and any size may run. */
static bool leaves_size_open(const lichen_value_info *input) {
    int open_axes = 0;
    for (int axis = 1; axis < input->rank; axis++) {
        open_axes += input->dimensions[axis].size == LICHEN_UNKNOWN;
    }
    return input->rank == 2 || open_axes >= 2;
}

static void note_assumptions(const Recipe *recipe, const lichen_picture_recipe *resolved,
                             const lichen_value_info *input) {
    bool is_coloured = count_channels(resolved->channels) == 3;
    if (recipe->has_default_range && is_coloured && resolved->scale < 1 && input->scale == 0) {
        add_note("pictures are scaled to 0..1; most photo classifiers need --preset imagenet, "
                 "and DL4J's need --preset dl4j");
    }
    bool has_size = recipe->settings.width != 0;
    if (resolved->convention == LICHEN_AS_DL4J && !has_size && leaves_size_open(input)) {
        add_note("the model states no picture size, so it gets %dx%d; if it was trained on "
                 "another, give --size",
                 (int)resolved->width, (int)resolved->height);
    }
}

lichen_value *picture_to_tensor(const File *file, const Recipe *recipe,
                                const lichen_value_info *input) {
    lichen_error error;
    lichen_picture picture = read_picture(file);
    lichen_picture_recipe settings = recipe->settings;
    if (lichen_picture_recipe_resolve(&settings, &picture, input, &error) != LICHEN_OK) {
        fail("'%s': %s (see --size, --layout, --channels and --mean in the help)", file->path,
             error.message);
    }
    int channels = count_channels(settings.channels);
    check_statistic("mean", recipe->mean_count, channels);
    check_statistic("std", recipe->deviation_count, channels);
    if (input != NULL) {
        note_assumptions(recipe, &settings, input);
    }
    lichen_value *tensor = lichen_picture_to_tensor(&picture, &settings, input, &error);
    if (tensor == NULL) {
        fail("'%s': %s", file->path, error.message);
    }
    release_picture(&picture);
    return tensor;
}
