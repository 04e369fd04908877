/* Compiles pixel expressions, and runs them over small images in small tiles. */
#include "fuzz.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lichen_image.h"

enum { LONGEST_SIDE = 20, MOST_BANDS = 3 };

/* ---- Growing a source ----------------------------------------------------------------------- */

/* Each can stand where a value does. */
static const char *const phrases[] = {"a",
                                      "a",
                                      "x",
                                      "y",
                                      "z",
                                      "dx",
                                      "dy",
                                      "r",
                                      "0",
                                      "1",
                                      "2",
                                      "7",
                                      "0.5",
                                      "1024",
                                      "1e39",
                                      "nan",
                                      "inf",
                                      "width",
                                      "(-a)",
                                      "(!a)",
                                      "(a + a)",
                                      "(a - 1)",
                                      "(a * a)",
                                      "(1 / a)",
                                      "(a % a)",
                                      "(a ** 2)",
                                      "(a < a)",
                                      "(a != a)",
                                      "(a && a)",
                                      "(a || 0)",
                                      "(a ? a : 1)",
                                      "a[1, 0]",
                                      "(a)[-2, r]",
                                      "k[a, 1]",
                                      "k[dy + 1, dx + 1]",
                                      "curve[a]",
                                      "band(a, 0)",
                                      "centre(a)",
                                      "sqrt(a)",
                                      "round(a)",
                                      "exp(a)",
                                      "erf(a)",
                                      "min(a, a, a)",
                                      "clip(a, 0, a)",
                                      "atan2(a, a)",
                                      "a, a",
                                      "b = a; b",
                                      "window_sum(a, 1)",
                                      "window_min(a, r, 0)",
                                      "window_max(a, 9)",
                                      "window_mean(a * dx, 1)",
                                      "window_variance(a, 1, r)"};

static bool is_in_word(uint8_t letter) {
    return isalnum(letter) || letter == '_' || letter == '.';
}

/* Mostly replaces a word with a phrase, which keeps the source valid. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Dice dice = {seed};
    size_t start = roll(&dice, (uint32_t)size + 1);
    while (start > 0 && !is_in_word(bytes[start - 1])) {
        start--;
    }
    size_t end = start;
    while (start > 0 && is_in_word(bytes[start - 1])) {
        start--;
    }
    while (end < size && is_in_word(bytes[end])) {
        end++;
    }
    const char *phrase = phrases[roll(&dice, COUNT_OF(phrases))];
    size_t length = strlen(phrase);
    bool is_function = end < size && bytes[end] == '(';
    if (is_function || size + length > capacity || roll(&dice, 5) == 0) {
        return LLVMFuzzerMutate(bytes, size, capacity);
    }
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, phrase, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return size - (end - start) + length;
}

/* ---- Running it ----------------------------------------------------------------------------- */

static void set_parameter(lichen_stage *stage, const char *name, const int64_t *shape,
                          int32_t rank) {
    static const double numbers[] = {2, -1, 0, 0.5, 1e30, 3, NAN, 7, 255};
    lichen_value *tensor = lichen_value_create(LICHEN_F64, shape, rank, numbers, NULL);
    lichen_stage_set_parameter(stage, name, tensor, NULL);
    lichen_value_release(tensor);
}

static lichen_chain *create_chain(const char *source, Dice *dice) {
    static const char *const types[] = {"float32", "uint8", "uint16"};
    lichen_options *options = lichen_options_create(NULL);
    lichen_options_set(options, LICHEN_OPTION_THREADS, 1, NULL);
    lichen_chain *chain = lichen_chain_create(options, NULL);
    lichen_options_release(options);
    lichen_chain_set(chain, LICHEN_CHAIN_TILE_WIDTH, (int64_t)roll(dice, 3) * 7, NULL);
    lichen_chain_set(chain, LICHEN_CHAIN_TILE_HEIGHT, (int64_t)roll(dice, 2) * 9, NULL);

    lichen_stage *stage = lichen_chain_add_filter(chain, "expression", NULL);
    lichen_stage_set(stage, "source", source, NULL);
    lichen_stage_set(stage, "type", types[roll(dice, COUNT_OF(types))], NULL);
    set_parameter(stage, "r", NULL, 0);
    set_parameter(stage, "curve", (int64_t[]){roll(dice, 10)}, 1);
    set_parameter(stage, "k", (int64_t[]){3, 3}, 2);
    return chain;
}

static size_t bytes_of(const lichen_image *image) {
    int64_t samples = image->width * image->height * image->depth * image->bands;
    return (size_t)samples * lichen_type_size(image->type);
}

/* Any bits will do, so floats have their NaNs and denormals. */
static lichen_image draw_image(Dice *dice) {
    static const lichen_type types[] = {LICHEN_F32, LICHEN_U8, LICHEN_U16};
    lichen_image image = {sizeof image, .type = types[roll(dice, COUNT_OF(types))]};
    image.width = 1 + roll(dice, LONGEST_SIDE);
    image.height = 1 + roll(dice, LONGEST_SIDE);
    image.depth = 1 + (roll(dice, 8) == 0);
    image.bands = 1 + roll(dice, MOST_BANDS);
    image.has_no_data = roll(dice, 4) == 0;
    size_t size = bytes_of(&image);
    uint8_t *pixels = malloc(size);
    for (size_t i = 0; i < size; i++) {
        pixels[i] = (uint8_t)(roll(dice, 2) * roll(dice, 256));
    }
    image.pixels = pixels;
    return image;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Dice dice = dice_for(bytes, size);
    ration_memory();
    char *source = calloc(size + 1, 1);
    memcpy(source, bytes, size);
    lichen_chain *chain = create_chain(source, &dice);
    free(source);

    lichen_error error;
    lichen_image input = draw_image(&dice);
    lichen_image output = {.struct_size = sizeof output};
    lichen_status status = lichen_chain_plan(chain, &input, &output, &error);
    if (status == LICHEN_OK) {
        output.pixels = malloc(bytes_of(&output));
        status = lichen_chain_run(chain, &input, &output, &error);
    }
    if (status != LICHEN_OK) {
        check_error(&error);
    }
    free(input.pixels);
    free(output.pixels);
    lichen_chain_release(chain);
    return 0;
}
