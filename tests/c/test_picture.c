/* Pictures in the forms that only the C interface takes. The command's tests compare with Pillow.
 */
#include "faults.h"
#include "harness.h"
#include "lichen.h"

#include <math.h>
#include <string.h>

static lichen_picture_recipe plain_recipe(void) {
    lichen_picture_recipe recipe;
    CHECK(lichen_picture_recipe_init(&recipe, sizeof recipe, NULL, NULL) == LICHEN_OK);
    return recipe;
}

static lichen_picture picture_of(const void *pixels, int64_t width, int64_t height,
                                 lichen_channels channels) {
    return (lichen_picture){sizeof(lichen_picture), pixels, width, height, 0, LICHEN_U8, channels};
}

static void check_elements(const lichen_picture *picture, const lichen_picture_recipe *recipe,
                           const float *expected, size_t count) {
    lichen_value *tensor = lichen_picture_to_tensor(picture, recipe, NULL, NULL);
    if (CHECK(lichen_value_count(tensor) == count)) {
        const float *elements = lichen_value_data(tensor);
        for (size_t i = 0; i < count; i++) {
            CHECKF(elements[i] == expected[i], "element %d is %g", (int)i, elements[i]);
        }
    }
    lichen_value_release(tensor);
}

static void reads_padded_rows_in_either_direction(void) {
    static const uint8_t pixels[2][5] = {{1, 2, 3, 200, 99}, {4, 5, 6, 100, 99}};
    lichen_picture_recipe recipe = plain_recipe();
    recipe.scale = 1;
    lichen_picture picture = picture_of(pixels[0], 1, 2, LICHEN_BGRA);
    picture.row_bytes = 5;
    check_elements(&picture, &recipe, (const float[]){3, 6, 2, 5, 1, 4}, 6);

    picture.pixels = pixels[1];
    picture.row_bytes = -5;
    recipe.layout = LICHEN_NHWC;
    recipe.channels = LICHEN_RGBA;
    check_elements(&picture, &recipe, (const float[]){6, 5, 4, 100, 3, 2, 1, 200}, 8);
}

/* White stays white only if the weights add up, and guard pages catch a tap outside the picture. */
static void resizing_keeps_white_and_stays_in_bounds(void) {
    static const int channel_counts[] = {0, 1, 3, 3, 4, 4};
    for (int round = 0; round < 300; round++) {
        lichen_picture picture = picture_of(NULL, random_between(1, 40), random_between(1, 40),
                                            (lichen_channels)random_between(1, 5));
        picture.type = round % 10 == 0 ? LICHEN_U16 : LICHEN_U8;
        size_t size = (size_t)(picture.width * picture.height * channel_counts[picture.channels]) *
                      lichen_type_size(picture.type);
        void *pixels = guarded_allocate(size, random_below(2) == 0);
        picture.pixels = pixels;

        lichen_picture_recipe recipe = plain_recipe();
        recipe.width = random_between(1, 40);
        recipe.height = random_between(1, 40);
        recipe.fit = (lichen_fit)random_below(2);
        recipe.crop_fraction = random_float(0.2F, 1);
        recipe.resampling = (lichen_resampling)random_below(LICHEN_OPENCV_BILINEAR + 1);
        recipe.channels = (lichen_channels)random_between(1, 5);
        size_t count = (size_t)(recipe.width * recipe.height * channel_counts[recipe.channels]);
        static float white[40 * 40 * 4];
        for (size_t i = 0; i < count; i++) {
            white[i] = 1;
        }
        check_elements(&picture, &recipe, white, count);
        guarded_free(pixels);
    }
}

static void resolving_tells_what_the_input_decides(void) {
    static const lichen_dimension dimensions[] = {
        {LICHEN_UNKNOWN, "batch"}, {48, NULL}, {LICHEN_UNKNOWN, NULL}, {1, NULL}};
    lichen_value_info input = {
        .name = "x", .kind = LICHEN_TENSOR, .type = LICHEN_U8, .rank = 4, .dimensions = dimensions};
    lichen_picture picture = picture_of(NULL, 300, 100, LICHEN_RGB);
    lichen_picture_recipe recipe = plain_recipe();
    CHECK(lichen_picture_recipe_resolve(&recipe, &picture, &input, NULL) == LICHEN_OK);
    CHECK(recipe.width == 144 && recipe.height == 48 && recipe.scale == 1);
    CHECK(recipe.layout == LICHEN_NHWC && recipe.channels == LICHEN_GREY);

    recipe.height = 32;
    lichen_error error;
    CHECK(lichen_picture_recipe_resolve(&recipe, &picture, &input, &error) == LICHEN_ERROR_INPUT);
    CHECKF(strstr(error.message, "uint8 [batch, 48, ?, 1]") != NULL, "%s", error.message);
}

static void check_refused(const lichen_picture *picture, const lichen_picture_recipe *recipe,
                          lichen_status code, const char *cause) {
    lichen_error error = {0};
    CHECK(lichen_picture_to_tensor(picture, recipe, NULL, NULL) == NULL);
    CHECK(lichen_picture_to_tensor(picture, recipe, NULL, &error) == NULL);
    CHECKF(error.code == code && strstr(error.message, cause) != NULL, "%s", error.message);
}

static void refuses_wrong_arguments(void) {
    static const uint8_t pixels[12] = {0};
    const lichen_picture picture = picture_of(pixels, 2, 2, LICHEN_RGB);
    const lichen_picture_recipe recipe = plain_recipe();
    check_refused(NULL, &recipe, LICHEN_ERROR_ARGUMENT, "picture");
    check_refused(&picture, &(lichen_picture_recipe){0}, LICHEN_ERROR_ARGUMENT, "struct_size");

    lichen_picture pictures[] = {picture, picture, picture, picture, picture};
    pictures[0].pixels = NULL;
    pictures[1].width = 0;
    pictures[2].row_bytes = 5;
    pictures[3].type = LICHEN_F32;
    pictures[4].channels = LICHEN_CHANNELS_AUTO;
    const char *picture_causes[] = {"pixels", "width", "row_bytes", "float32", "channels"};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        check_refused(&pictures[i], &recipe, LICHEN_ERROR_ARGUMENT, picture_causes[i]);
    }

    lichen_picture_recipe recipes[] = {recipe, recipe, recipe, recipe};
    recipes[0].height = INT64_MAX;
    recipes[1].resampling = LICHEN_OPENCV_BILINEAR + 1;
    recipes[2].crop_fraction = NAN;
    recipes[3].deviation[1] = 0;
    const char *recipe_causes[] = {"height", "resampling", "crop_fraction", "deviation"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        check_refused(&picture, &recipes[i], LICHEN_ERROR_ARGUMENT, recipe_causes[i]);
    }

    lichen_picture_recipe pinhole = recipe;
    pinhole.fit = LICHEN_FIT_CROP;
    pinhole.crop_fraction = 1e-300;
    check_refused(&picture, &pinhole, LICHEN_ERROR_LIMIT, "limit");
}

static void takes_a_later_recipe_until_it_uses_a_new_field(void) {
    struct {
        lichen_picture_recipe recipe;
        int64_t new_field;
    } later = {.new_field = 7};
    CHECK(lichen_picture_recipe_init(&later.recipe, sizeof later, NULL, NULL) == LICHEN_OK);
    lichen_picture picture = picture_of("\xFF", 1, 1, LICHEN_GREY);
    check_elements(&picture, &later.recipe, (const float[]){1, 1, 1}, 3);
    later.new_field = 7;
    check_refused(&picture, &later.recipe, LICHEN_ERROR_UNSUPPORTED, "lacks");
}

static void convert_for_imagenet(void) {
    static const uint8_t pixels[50 * 50] = {0};
    lichen_picture picture = picture_of(pixels, 50, 50, LICHEN_GREY);
    lichen_picture_recipe recipe;
    lichen_error error;
    CHECK(lichen_picture_recipe_init(&recipe, sizeof recipe, "imagenet", NULL) == LICHEN_OK);
    lichen_value *tensor = lichen_picture_to_tensor(&picture, &recipe, NULL, &error);
    if (tensor == NULL) {
        recover_from(&error);
    }
    lichen_value_release(tensor);
}

static void survives_each_failed_allocation(void) {
    CHECK(sweep_faults(FAULT_ALLOCATION, convert_for_imagenet) >= 2);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(reads_padded_rows_in_either_direction),
        TEST(resizing_keeps_white_and_stays_in_bounds),
        TEST(resolving_tells_what_the_input_decides),
        TEST(refuses_wrong_arguments),
        TEST(takes_a_later_recipe_until_it_uses_a_new_field),
        TEST(survives_each_failed_allocation),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
