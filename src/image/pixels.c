#include "image/pixels.h"

#include "base/integers.h"
#include "base/types.h"

#include <string.h>

/* Where a pixel keeps its red, green and blue. */
typedef struct Places {
    int red;
    int green;
    int blue;
} Places;

enum { ALPHA = 3 };

/* ITU-R 601's weights of 0.299, 0.587 and 0.114, in 65536ths. OpenCV keeps a bit less. */
typedef struct Luma {
    uint32_t red;
    uint32_t green;
    uint32_t blue;
} Luma;

static const Luma pillow_luma = {19595, 38470, 7471};
static const Luma opencv_luma = {19596, 38470, 7470};

static Places places_of(lichen_channels channels) {
    if (channels == LICHEN_GREY) {
        return (Places){0, 0, 0};
    }
    bool is_red_first = channels == LICHEN_RGB || channels == LICHEN_RGBA;
    return is_red_first ? (Places){0, 1, 2} : (Places){2, 1, 0};
}

ALWAYS_INLINE uint16_t sample_at(const uint8_t *pixel, int64_t place, bool is_deep) {
    if (!is_deep) {
        return pixel[place];
    }
    uint16_t sample;
    memcpy(&sample, pixel + 2 * place, sizeof sample);
    return sample;
}

void lc_pixels_load(const lichen_picture *picture, int64_t row, int64_t first_column, int64_t count,
                    const lichen_picture_recipe *recipe, uint16_t *samples) {
    lichen_channels channels = recipe->channels;
    bool is_as_dl4j = recipe->convention == LICHEN_AS_DL4J;
    Luma luma = is_as_dl4j ? opencv_luma : pillow_luma;
    bool is_deep = picture->type == LICHEN_U16;
    bool has_alpha = channel_count(picture->channels) > ALPHA && !is_as_dl4j;
    uint16_t opaque = (uint16_t)largest_sample(picture);
    Places from = places_of(picture->channels);
    Places to = places_of(channels);
    int step = channel_count(channels);
    int64_t pixel_bytes = channel_count(picture->channels) * type_size(picture->type);
    const uint8_t *pixel =
        (const uint8_t *)picture->pixels + row * picture->row_bytes + first_column * pixel_bytes;

    for (int64_t i = 0; i < count; i++, pixel += pixel_bytes, samples += step) {
        uint16_t red = sample_at(pixel, from.red, is_deep);
        uint16_t green = sample_at(pixel, from.green, is_deep);
        uint16_t blue = sample_at(pixel, from.blue, is_deep);
        if (channels == LICHEN_GREY) {
            uint32_t sum = red * luma.red + green * luma.green + blue * luma.blue;
            *samples = (uint16_t)((sum + 32768) >> 16);
            continue;
        }
        samples[to.red] = red;
        samples[to.green] = green;
        samples[to.blue] = blue;
        if (step > ALPHA) {
            samples[ALPHA] = has_alpha ? sample_at(pixel, ALPHA, is_deep) : opaque;
        }
    }
}

void lc_pixels_premultiply(uint16_t *samples, int64_t count, uint32_t largest) {
    for (int64_t i = 0; i < count; i++, samples += 4) {
        uint32_t alpha = samples[ALPHA];
        for (int colour = 0; colour < ALPHA; colour++) {
            samples[colour] = (uint16_t)((samples[colour] * alpha + largest / 2) / largest);
        }
    }
}

void lc_pixels_unpremultiply(uint16_t *samples, int64_t count, uint32_t largest) {
    for (int64_t i = 0; i < count; i++, samples += 4) {
        uint32_t alpha = samples[ALPHA];
        for (int colour = 0; colour < ALPHA && alpha != 0; colour++) {
            samples[colour] = (uint16_t)min_i64(samples[colour] * largest / alpha, largest);
        }
    }
}
