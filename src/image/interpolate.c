#include "image/interpolate.h"

#include "base/integers.h"

#include <math.h>

enum { WEIGHT_ONE = 1 << 11, MAX_CHANNELS = 4 };

/* The two source rows or columns that a resized one lies between. At an edge they are the same. */
typedef struct Neighbours {
    int64_t places[2];
    float weights[2];
    int32_t fixed_weights[2];
} Neighbours;

/* The four source pixels around a resized one. */
typedef struct Corners {
    uint16_t samples[2][2][MAX_CHANNELS];
} Corners;

struct Interpolator {
    const lichen_picture *picture;
    const lichen_picture_recipe *recipe;
    const Neighbours *columns;
    const Neighbours *rows; /* Those of the next row. */
    bool is_halved;
    uint16_t *row;
};

/* OpenCV gives all the weight to an edge's column, but still splits it over an edge's row, which
 * shows in the rounding. */
static const Neighbours *find_neighbours(Attempt *attempt, int64_t size, Resizing side,
                                         bool splits_at_edges) {
    Neighbours *neighbours = ALLOCATE(attempt, Neighbours, (size_t)side.count);
    double step = 1 / ((double)side.resized / (double)size);
    for (int64_t i = 0; i < side.count; i++) {
        float place = (float)(((double)(side.first + i) + 0.5) * step - 0.5);
        int64_t before = (int64_t)floorf(place);
        bool is_at_edge = before < 0 || before >= size - 1;
        float fraction = is_at_edge && !splits_at_edges ? 0 : place - floorf(place);
        for (int which = 0; which < 2; which++) {
            float weight = which == 0 ? 1 - fraction : fraction;
            neighbours[i].places[which] = min_i64(max_i64(before + which, 0), size - 1);
            neighbours[i].weights[which] = weight;
            neighbours[i].fixed_weights[which] = (int32_t)rintf(weight * WEIGHT_ONE);
        }
    }
    return neighbours;
}

/* For 8-bit samples. Each of the two rows is cut down to quarters before they are added. */
static uint16_t blend_fixed(const Corners *corners, int channel, const Neighbours *row,
                            const Neighbours *column) {
    int32_t quarters = 0;
    for (int y = 0; y < 2; y++) {
        int32_t across = corners->samples[y][0][channel] * column->fixed_weights[0] +
                         corners->samples[y][1][channel] * column->fixed_weights[1];
        quarters += ((across >> 4) * row->fixed_weights[y]) >> 16;
    }
    return (uint16_t)min_i64((quarters + 2) >> 2, UINT8_MAX);
}

/* For 16-bit samples. OpenCV halves a picture by another path, which rounds ties up. */
static uint16_t blend_float(const Corners *corners, int channel, const Neighbours *row,
                            const Neighbours *column, bool is_halved) {
    float sum = 0;
    for (int y = 0; y < 2; y++) {
        float across = (float)corners->samples[y][0][channel] * column->weights[0] +
                       (float)corners->samples[y][1][channel] * column->weights[1];
        sum += across * row->weights[y];
    }
    return (uint16_t)fminf(is_halved ? roundf(sum) : rintf(sum), UINT16_MAX);
}

/* Reading only these keeps the time in proportion to the tensor, however large the picture is. */
static void load_corners(const Interpolator *interpolator, const Neighbours *row,
                         const Neighbours *column, Corners *corners) {
    for (int y = 0; y < 2; y++) {
        for (int x = 0; x < 2; x++) {
            lc_pixels_load(interpolator->picture, row->places[y], column->places[x], 1,
                           interpolator->recipe, corners->samples[y][x]);
        }
    }
}

const uint16_t *lc_interpolator_next_row(Interpolator *interpolator) {
    const Neighbours *row = interpolator->rows++;
    int channels = channel_count(interpolator->recipe->channels);
    bool is_deep = interpolator->picture->type == LICHEN_U16;
    uint16_t *result = interpolator->row;
    Corners corners;
    for (int64_t x = 0; x < interpolator->recipe->width; x++) {
        const Neighbours *column = &interpolator->columns[x];
        load_corners(interpolator, row, column, &corners);
        for (int channel = 0; channel < channels; channel++) {
            *result++ = is_deep
                            ? blend_float(&corners, channel, row, column, interpolator->is_halved)
                            : blend_fixed(&corners, channel, row, column);
        }
    }
    return interpolator->row;
}

Interpolator *lc_interpolator_create(Attempt *attempt, const lichen_picture *picture,
                                     const lichen_picture_recipe *recipe, Resizing across,
                                     Resizing down) {
    size_t row_size = (size_t)(across.count * channel_count(recipe->channels));
    Interpolator *interpolator = ALLOCATE(attempt, Interpolator, 1);
    *interpolator = (Interpolator){
        .picture = picture,
        .recipe = recipe,
        .columns = find_neighbours(attempt, picture->width, across, false),
        .rows = find_neighbours(attempt, picture->height, down, true),
        .is_halved = picture->width == 2 * across.resized && picture->height == 2 * down.resized,
        .row = ALLOCATE(attempt, uint16_t, row_size)};
    return interpolator;
}
