#include "image/destination.h"

#include "image/samples.h"

#include <math.h>
#include <string.h>

uint8_t *destination_at(const Destination *destination, int64_t z, int64_t y, int64_t x) {
    const lichen_region *region = &destination->region;
    int64_t row = (z - region->z) * region->height + y - region->y;
    int64_t pixel = row * region->width + x - region->x;
    return destination->pixels +
           pixel * destination->bands * (int64_t)lichen_type_size(destination->type);
}

static int64_t pick_of(const Destination *destination, int64_t band) {
    return destination->picks != NULL ? destination->picks[band] : band;
}

bool wants_bands(const Destination *destination, int64_t first_band, int64_t count) {
    for (int64_t band = 0; band < destination->bands; band++) {
        int64_t pick = pick_of(destination, band);
        if (pick >= first_band && pick < first_band + count) {
            return true;
        }
    }
    return false;
}

static void convert_band(const Destination *destination, const Run *run, const void *from,
                         void *to) {
    for (int64_t x = 0; x < run->width; x++) {
        double value = load_sample(run->type, from, x * run->bands);
        bool is_missing = destination->replaces_no_data && value == destination->no_data;
        store_sample(destination->type, to, x * destination->bands, is_missing ? NAN : value);
    }
}

void deliver_run(const Destination *destination, const Run *run) {
    uint8_t *pixels = destination_at(destination, run->z, run->y, run->x);
    int64_t from_size = (int64_t)lichen_type_size(run->type);
    int64_t to_size = (int64_t)lichen_type_size(destination->type);
    if (destination->picks == NULL && run->bands == destination->bands) {
        memcpy(pixels, run->samples, (size_t)(run->width * run->bands * from_size));
        return;
    }
    for (int64_t band = 0; band < destination->bands; band++) {
        int64_t place = pick_of(destination, band) - run->first_band;
        if (place < 0 || place >= run->bands) {
            continue;
        }
        const uint8_t *from = (const uint8_t *)run->samples + place * from_size;
        uint8_t *to = pixels + band * to_size;
        if (run->type == destination->type && !destination->replaces_no_data) {
            copy_band(run->type, from, run->bands, to, destination->bands, run->width);
        } else {
            convert_band(destination, run, from, to);
        }
    }
}
