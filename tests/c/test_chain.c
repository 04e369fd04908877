/* Chains, through the public interface. */
#include "faults.h"
#include "harness.h"
#include "lichen_image.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 211, HEIGHT = 157, BLOCK = 16 };

static lichen_error error;
static uint8_t scene[HEIGHT][WIDTH];
static uint8_t expected[HEIGHT][WIDTH];
static uint8_t found[HEIGHT][WIDTH];

#define CHECK_OK(call) CHECKF((call) == LICHEN_OK, "%s", error.message)
#define CHECK_FAILS(call, status, words)                                                           \
    CHECKF((call) == (status) && strstr(error.message, words) != NULL, "%s", error.message)

static lichen_image image_of(void *pixels) {
    return (lichen_image){sizeof(lichen_image), LICHEN_U8, WIDTH, HEIGHT, .pixels = pixels};
}

static void draw_scene(void) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            scene[y][x] = (uint8_t)random_below(256);
        }
    }
    memset(found, 0, sizeof found);
}

static lichen_chain *blur_and_edges(void) {
    lichen_chain *chain = lichen_chain_create(NULL, &error);
    lichen_stage *blur = chain != NULL ? lichen_chain_add_filter(chain, "gaussian", &error) : NULL;
    if (blur == NULL || lichen_stage_set(blur, "sigma", "1.5", &error) != LICHEN_OK ||
        lichen_chain_add_filter(chain, "sobel", &error) == NULL) {
        lichen_chain_release(chain);
        return NULL;
    }
    return chain;
}

static lichen_status run_in_memory(lichen_chain *chain, void *pixels) {
    lichen_image input = image_of(scene);
    lichen_image output = image_of(pixels);
    return lichen_chain_run(chain, &input, &output, &error);
}

static lichen_status read_scene(void *user_data, const lichen_region *region, void *pixels,
                                lichen_error *failure) {
    if (user_data != NULL) {
        snprintf(failure->message, sizeof failure->message, "%s", (const char *)user_data);
        return LICHEN_ERROR_FILE;
    }
    for (int64_t row = 0; row < region->height; row++) {
        memcpy((char *)pixels + row * region->width, &scene[region->y + row][region->x],
               (size_t)region->width);
    }
    return LICHEN_OK;
}

/* Adding shows a pixel that comes twice. */
static lichen_status add_to_found(void *user_data, const lichen_region *region, void *pixels,
                                  lichen_error *failure) {
    (void)user_data;
    (void)failure;
    CHECK(region->x % BLOCK == 0 && region->y % BLOCK == 0);
    for (int64_t i = 0; i < region->width * region->height; i++) {
        found[region->y + i / region->width][region->x + i % region->width] +=
            ((uint8_t *)pixels)[i];
    }
    return LICHEN_OK;
}

static lichen_status run_streamed(lichen_chain *chain, const char *fault) {
    lichen_image input = image_of(NULL);
    lichen_image output = {.struct_size = sizeof output,
                           .transfer = add_to_found,
                           .block_width = BLOCK,
                           .block_height = BLOCK};
    input.transfer = read_scene;
    input.user_data = (void *)fault;
    lichen_status status = lichen_chain_plan(chain, &input, &output, &error);
    return status != LICHEN_OK ? status : lichen_chain_run(chain, &input, &output, &error);
}

static void streams_in_whole_blocks(void) {
    draw_scene();
    lichen_chain *chain = blur_and_edges();
    CHECK_OK(run_in_memory(chain, expected));
    CHECK_OK(lichen_chain_set(chain, LICHEN_CHAIN_TILE_WIDTH, 50, &error));
    CHECK_OK(lichen_chain_set(chain, LICHEN_CHAIN_TILE_HEIGHT, 20, &error));
    CHECK_FAILS(run_streamed(chain, "the disk\nis gone"), LICHEN_ERROR_FILE, "is gone");
    CHECK(strchr(error.message, '\n') == NULL);
    CHECK_OK(run_streamed(chain, NULL));
    CHECK(lichen_chain_tiling(chain)->tile_count == 20);
    CHECK(memcmp(found, expected, sizeof found) == 0);
    lichen_chain_release(chain);
}

static int32_t cancel_halfway(void *chain, double fraction) {
    if (fraction >= 0.5) {
        lichen_chain_cancel(chain);
    }
    return 0;
}

static void runs_again_after_it_is_cancelled(void) {
    draw_scene();
    lichen_chain *chain = blur_and_edges();
    CHECK_OK(lichen_chain_set(chain, LICHEN_CHAIN_TILE_HEIGHT, 10, &error));
    lichen_chain_set_progress(chain, cancel_halfway, chain);
    CHECK_FAILS(run_in_memory(chain, found), LICHEN_ERROR_CANCELLED, "cancelled");
    lichen_chain_set_progress(chain, NULL, NULL);
    CHECK_OK(run_in_memory(chain, expected));
    CHECK(memcmp(found[0], expected[0], WIDTH) == 0);
    CHECK(memcmp(found[HEIGHT - 1], expected[HEIGHT - 1], WIDTH) != 0);
    lichen_chain_release(chain);
}

/* Each pixel becomes the one above it. */
static lichen_status shift_down(void *user_data, const lichen_tile *tile, lichen_error *failure) {
    (void)user_data;
    (void)failure;
    const lichen_region *from = &tile->input_region;
    const lichen_region *to = &tile->output_region;
    for (int64_t row = 0; row < to->height; row++) {
        int64_t y = to->y + row > 0 ? to->y + row - 1 : 0;
        memcpy((char *)tile->output + row * to->width,
               (const char *)tile->input + (y - from->y) * from->width + to->x - from->x,
               (size_t)to->width);
    }
    return LICHEN_OK;
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void shares_a_function_among_threads(void) {
    draw_scene();
    int releases = 0;
    lichen_options *options = lichen_options_create(&error);
    CHECK_OK(lichen_options_set(options, LICHEN_OPTION_THREADS, 3, &error));
    lichen_chain *chain = lichen_chain_create(options, &error);
    lichen_options_release(options);
    lichen_tile_function function = {sizeof function, shift_down, &releases,
                                     count_release,   .halo = 1,  .is_thread_safe = 1};
    CHECK(lichen_chain_add_function(chain, &function, &error) != NULL);
    CHECK_OK(lichen_chain_set(chain, LICHEN_CHAIN_TILE_WIDTH, 100, &error));
    CHECK_OK(run_in_memory(chain, found));
    CHECK(memcmp(found[1], scene[0], sizeof scene - WIDTH) == 0);
    lichen_chain_release(chain);
    CHECK(releases == 1);
}

static void refuses_wrong_images(void) {
    lichen_chain *chain = blur_and_edges();
    const lichen_image input = image_of(scene);
    lichen_image output = image_of(scene);
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT,
                "in place");
    output = image_of(NULL);
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT, "neither");
    output = image_of(found);
    output.row_bytes = WIDTH - 1;
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT,
                "row_bytes");
    output = image_of(found);
    output.height--;
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT,
                "expected uint8, 211x157x1");
    output.width = (int64_t)1 << 31;
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_LIMIT, "width");
    output.type = LICHEN_F64;
    CHECK_FAILS(lichen_chain_run(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT, "float64");
    output.struct_size = 0;
    CHECK_FAILS(lichen_chain_plan(chain, &input, &output, &error), LICHEN_ERROR_ARGUMENT,
                "struct_size");
    CHECK(lichen_chain_run(NULL, NULL, NULL, NULL) == LICHEN_ERROR_ARGUMENT);
    lichen_chain_release(chain);
}

static void plans_for_the_largest_image_at_once(void) {
    lichen_chain *chain = blur_and_edges();
    lichen_image input = {sizeof input, LICHEN_F32, INT32_MAX, 1 << 17, .transfer = read_scene};
    lichen_image output = {.struct_size = sizeof output, .transfer = add_to_found};
    if (CHECK_OK(lichen_chain_plan(chain, &input, &output, &error))) {
        CHECK(output.width == INT32_MAX && lichen_chain_tiling(chain)->planned_bytes < 1 << 30);
    }
    lichen_chain_release(chain);
}

static void every_default_is_valid(void) {
    lichen_chain *chain = lichen_chain_create(NULL, &error);
    size_t count = 0;
    for (; lichen_filter_stage_info(count) != NULL; count++) {
        CHECKF(lichen_chain_add_filter(chain, lichen_filter_stage_info(count)->name, &error) !=
                   NULL,
               "%s", error.message);
    }
    CHECK(count > 0);
    lichen_chain_release(chain);
}

static float undisturbed[HEIGHT][WIDTH];

static void filter_into(float (*reals)[WIDTH]) {
    lichen_image input = image_of(scene);
    lichen_image output = image_of(reals);
    output.type = LICHEN_F32;
    lichen_chain *chain = blur_and_edges();
    if (chain == NULL || lichen_chain_add_filter(chain, "normalize", &error) == NULL ||
        lichen_chain_add_filter(chain, "sobel", &error) == NULL) {
        recover_from(&error);
    } else {
        if (lichen_chain_run(chain, &input, &output, &error) != LICHEN_OK) {
            recover_from(&error);
            CHECK_OK(lichen_chain_run(chain, &input, &output, &error));
        }
        CHECK(memcmp((const void *)reals, (const void *)undisturbed, sizeof undisturbed) == 0);
    }
    lichen_chain_release(chain);
}

static void filter_again(void) {
    static float reals[HEIGHT][WIDTH];
    memset(reals, 0, sizeof reals);
    filter_into(reals);
}

static void survives_each_failed_allocation(void) {
    draw_scene();
    filter_into(undisturbed);
    CHECK(sweep_faults(FAULT_ALLOCATION, filter_again) >= 20);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(streams_in_whole_blocks),
        TEST(runs_again_after_it_is_cancelled),
        TEST(shares_a_function_among_threads),
        TEST(refuses_wrong_images),
        TEST(plans_for_the_largest_image_at_once),
        TEST(every_default_is_valid),
        TEST(survives_each_failed_allocation),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
