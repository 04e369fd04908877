#include "picture.h"

#include "allocate.h"
#include "codecs/codecs.h"
#include "console.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 1 << 24, MAX_PIXELS = 1 << 28 };

/* NULL where the library was not found. */
#ifndef HAS_PNG
#define decode_png NULL
#endif
#ifndef HAS_JPEG
#define decode_jpeg NULL
#endif
#ifndef HAS_EXIF
#define read_orientation NULL
#endif

typedef struct Codec {
    const char *name;
    const char *signature;
    const char *library;
    Decoded (*decode)(const File *file, bool keeps_indices);
} Codec;

static const Codec codecs[] = {
    {"PNG", "\x89PNG", "libpng", decode_png},
    {"JPEG", "\xFF\xD8\xFF", "libjpeg", decode_jpeg},
};

static int (*const orientation_reader)(const uint8_t *exif, size_t size) = read_orientation;

static const Codec *find_codec(const File *file) {
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        size_t size = strlen(codecs[i].signature);
        if (file->size >= size && memcmp(file->bytes, codecs[i].signature, size) == 0) {
            return &codecs[i];
        }
    }
    return NULL;
}

bool is_picture(const File *file) {
    return find_codec(file) != NULL;
}

const char *describe_picture_support(void) {
    const char *list = "";
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        const Codec *codec = &codecs[i];
        const char *lack = format_text("no %s (built without %s)", codec->name, codec->library);
        list = join_text(list, ", ", codec->decode != NULL ? codec->name : lack);
    }
    return join_text(list, ", ",
                     orientation_reader != NULL ? "EXIF rotation"
                                                : "no EXIF rotation (built without libexif)");
}

int count_channels(lichen_channels channels) {
    if (channels == LICHEN_GREY) {
        return 1;
    }
    return channels == LICHEN_RGB || channels == LICHEN_BGR ? 3 : 4;
}

void check_picture_size(int64_t width, int64_t height, const char *path) {
    if (width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS) {
        fail("'%s': a picture of %" PRId64 "x%" PRId64 " is past the limit of %d pixels, or of %d "
             "a side",
             path, width, height, MAX_PIXELS, MAX_SIDE);
    }
}

static int64_t bytes_per_pixel(const lichen_picture *picture) {
    return count_channels(picture->channels) * (int64_t)lichen_type_size(picture->type);
}

uint8_t *allocate_pixels(lichen_picture *picture) {
    picture->struct_size = sizeof *picture;
    picture->row_bytes = picture->width * bytes_per_pixel(picture);
    uint8_t *pixels = reallocate(NULL, (size_t)(picture->height * picture->row_bytes));
    picture->pixels = pixels;
    return pixels;
}

void release_picture(lichen_picture *picture) {
    free((void *)picture->pixels);
    picture->pixels = NULL;
}

/* For EXIF's orientations 2 to 8. */
static lichen_picture turn_upright(const lichen_picture *stored, int orientation) {
    bool transposes = orientation >= 5;
    bool reverses_columns = orientation == 2 || orientation == 3 || orientation >= 7;
    bool reverses_rows =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    lichen_picture upright = *stored;
    upright.width = transposes ? stored->height : stored->width;
    upright.height = transposes ? stored->width : stored->height;
    uint8_t *target = allocate_pixels(&upright);
    int64_t pixel_bytes = bytes_per_pixel(stored);
    for (int64_t y = 0; y < upright.height; y++) {
        for (int64_t x = 0; x < upright.width; x++, target += pixel_bytes) {
            int64_t column = transposes ? y : x;
            int64_t row = transposes ? x : y;
            column = reverses_columns ? stored->width - 1 - column : column;
            row = reverses_rows ? stored->height - 1 - row : row;
            int64_t offset = row * stored->row_bytes + column * pixel_bytes;
            memcpy(target, (const uint8_t *)stored->pixels + offset, (size_t)pixel_bytes);
        }
    }
    return upright;
}

Decoded decode_picture(const File *file, bool keeps_indices) {
    const Codec *codec = find_codec(file);
    if (codec->decode == NULL) {
        fail("'%s' is a %s picture, but this lichen was built without %s; install that and build "
             "again",
             file->path, codec->name, codec->library);
    }
    Decoded decoded = codec->decode(file, keeps_indices);
    if (decoded.exif == NULL) {
        return decoded;
    }
    if (orientation_reader == NULL) {
        add_note("'%s' may be rotated, but this lichen was built without libexif", file->path);
        return decoded;
    }
    int orientation = orientation_reader(decoded.exif, decoded.exif_size);
    if (orientation < 2 || orientation > 8) {
        return decoded;
    }
    Decoded upright = decoded;
    upright.picture = turn_upright(&decoded.picture, orientation);
    if (orientation >= 5) {
        upright.pixels_per_inch[0] = decoded.pixels_per_inch[1];
        upright.pixels_per_inch[1] = decoded.pixels_per_inch[0];
    }
    release_picture(&decoded.picture);
    return upright;
}

lichen_picture read_picture(const File *file) {
    return decode_picture(file, false).picture;
}
