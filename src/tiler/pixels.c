#include "tiler/pixels.h"

#include "base/error.h"
#include "base/integers.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool lc_format_set_no_data(ImageFormat *format, double value) {
    if (format->type == LICHEN_F32) {
        /* Files often give the lowest float in too few digits, which puts it just out of range. */
        bool is_extreme = fabs(value) > FLT_MAX && fabs(value) < FLT_MAX * (1 + 1e-5);
        format->has_no_data = !isfinite(value) || fabs(value) <= FLT_MAX || is_extreme;
        value = is_extreme ? copysign(FLT_MAX, value) : value;
        format->no_data = format->has_no_data ? (float)value : 0;
    } else {
        double highest = format->type == LICHEN_U8 ? UINT8_MAX : UINT16_MAX;
        format->has_no_data = value >= 0 && value <= highest && value == floor(value);
        format->no_data = format->has_no_data ? value : 0;
    }
    return format->has_no_data;
}

float lc_format_beside_no_data(const ImageFormat *format) {
    float value = (float)format->no_data;
    if (format->type != LICHEN_F32) {
        return value == 0 ? 1 : value - 1;
    }
    /* A device may take a denormal for 0. */
    return value == 0 ? FLT_MIN : nextafterf(value, 0);
}

lichen_region lc_box_region(const Box *box) {
    const Extent *axes = box->axes;
    return (lichen_region){axes[AXIS_X].start, axes[AXIS_Y].start, axes[AXIS_Z].start,
                           axes[AXIS_X].size,  axes[AXIS_Y].size,  axes[AXIS_Z].size};
}

Pixels lc_dense_pixels(void *data, const Box *box, int64_t pixel_bytes) {
    int64_t row_bytes = box->axes[AXIS_X].size * pixel_bytes;
    return (Pixels){data, *box, {box->axes[AXIS_Y].size * row_bytes, row_bytes, pixel_bytes}};
}

char *lc_find_dense(const Pixels *pixels, const Box *box) {
    int64_t pitch = pixels->pitches[AXIS_X];
    for (int axis = AXIS_X; axis >= AXIS_Z; axis--) {
        Extent wanted = box->axes[axis];
        Extent held = pixels->box.axes[axis];
        if (wanted.start < held.start || extent_end(wanted) > extent_end(held) ||
            (wanted.size > 1 && pixels->pitches[axis] != pitch)) {
            return NULL;
        }
        pitch *= wanted.size;
    }
    const Extent *axes = box->axes;
    return pixel_at(pixels, axes[AXIS_Z].start, axes[AXIS_Y].start, axes[AXIS_X].start);
}

int64_t lc_mirror(int64_t place, int64_t size) {
    int64_t period = max_i64(2 * size - 2, 1);
    int64_t phase = (place % period + period) % period;
    return phase < size ? phase : period - phase;
}

void lc_copy_pixels(const Pixels *target, const Pixels *source, const Box *box,
                    const int64_t *sizes) {
    const Extent *axes = box->axes;
    int64_t end = extent_end(axes[AXIS_X]);
    for (int64_t z = axes[AXIS_Z].start; z < extent_end(axes[AXIS_Z]); z++) {
        for (int64_t y = axes[AXIS_Y].start; y < extent_end(axes[AXIS_Y]); y++) {
            for (int64_t x = axes[AXIS_X].start; x < end;) {
                bool is_inside = x >= 0 && x < sizes[AXIS_X];
                int64_t count = is_inside ? min_i64(end, sizes[AXIS_X]) - x : 1;
                const char *first =
                    pixel_at(source, lc_mirror(z, sizes[AXIS_Z]), lc_mirror(y, sizes[AXIS_Y]),
                             lc_mirror(x, sizes[AXIS_X]));
                memcpy(pixel_at(target, z, y, x), first, (size_t)(count * source->pitches[AXIS_X]));
                x += count;
            }
        }
    }
}

void *lc_room_reserve(Room *room, Heap *heap, int64_t size, lichen_error *error) {
    if (room->bytes == NULL || size > room->size) {
        lc_heap_free(room->bytes);
        *room = (Room){lc_heap_allocate(heap, (size_t)size), size};
    }
    if (room->bytes == NULL) {
        lc_fail_memory(error, (size_t)size);
    }
    return room->bytes;
}

void lc_room_release(Room *room) {
    lc_heap_free(room->bytes);
    *room = (Room){0};
}
