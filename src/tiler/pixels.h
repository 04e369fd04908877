/* Boxes of an image, and their pixels in memory. */
#ifndef LICHEN_TILER_PIXELS_H
#define LICHEN_TILER_PIXELS_H

#include "base/heap.h"
#include "base/types.h"
#include "lichen_image.h"

enum { AXIS_Z, AXIS_Y, AXIS_X, IMAGE_AXES };
enum { MOST_BANDS = UINT16_MAX };

typedef struct ImageFormat {
    lichen_type type;
    int64_t sizes[IMAGE_AXES];
    int64_t bands;
    bool has_no_data;
    double no_data; /* The type holds it exactly. */
} ImageFormat;

static inline int64_t format_pixel_bytes(const ImageFormat *format) {
    return format->bands * type_size(format->type);
}

/* Sets the no-data value, as a sample would have it. False if no sample can. */
bool lc_format_set_no_data(ImageFormat *format, double value);

/* What a true result becomes where it would equal the no-data value: the sample next to that. */
float lc_format_beside_no_data(const ImageFormat *format);

typedef struct Extent {
    int64_t start;
    int64_t size;
} Extent;

static inline int64_t extent_end(Extent extent) {
    return extent.start + extent.size;
}

typedef struct Box {
    Extent axes[IMAGE_AXES];
} Box;

static inline int64_t box_count(const Box *box) {
    return box->axes[AXIS_Z].size * box->axes[AXIS_Y].size * box->axes[AXIS_X].size;
}

lichen_region lc_box_region(const Box *box);

typedef struct Pixels {
    char *data; /* The box's first pixel. */
    Box box;
    int64_t pitches[IMAGE_AXES]; /* In bytes. The pixels of a row adjoin. */
} Pixels;

Pixels lc_dense_pixels(void *data, const Box *box, int64_t pixel_bytes);

/* Coordinates are the image's. */
static inline char *pixel_at(const Pixels *pixels, int64_t z, int64_t y, int64_t x) {
    const Extent *axes = pixels->box.axes;
    return pixels->data + (z - axes[AXIS_Z].start) * pixels->pitches[AXIS_Z] +
           (y - axes[AXIS_Y].start) * pixels->pitches[AXIS_Y] +
           (x - axes[AXIS_X].start) * pixels->pitches[AXIS_X];
}

/* Where a box lies if it is among the pixels and has no gaps; or else NULL. */
char *lc_find_dense(const Pixels *pixels, const Box *box);

/* Which place of an axis another stands for, when the image is mirrored about its edge pixels. */
int64_t lc_mirror(int64_t place, int64_t size);

/* Copies a box, whose parts outside an image of those sizes are mirrored. */
void lc_copy_pixels(const Pixels *target, const Pixels *source, const Box *box,
                    const int64_t *sizes);

/* Memory that is kept from tile to tile. Start it as zeros. */
typedef struct Room {
    void *bytes;
    int64_t size;
} Room;

/* What it held is lost. Returns NULL if there is no memory. */
void *lc_room_reserve(Room *room, Heap *heap, int64_t size, lichen_error *error);
void lc_room_release(Room *room);

#endif
