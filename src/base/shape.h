#ifndef LICHEN_BASE_SHAPE_H
#define LICHEN_BASE_SHAPE_H

#include "base/error.h"

enum { MAX_RANK = 12 };

/* Far above any memory, and low enough that byte offsets and their sums cannot overflow. */
#define MAX_ELEMENTS ((int64_t)1 << 48)

typedef struct Shape {
    int rank;
    int64_t dims[MAX_RANK];
} Shape;

/* As in SHAPE(batch, rows, columns). */
#define SHAPE(...)                                                                                 \
    ((Shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define SCALAR_SHAPE ((Shape){0, {0}})

/* Makes a shape from untrusted numbers. A negative size gets the status `invalid`. */
bool lc_shape_make(Shape *shape, const int64_t *dims, int64_t rank, lichen_status invalid,
                   lichen_error *error);

/* The product of the sizes from axis `first` up to, but without, axis `end`. */
static inline int64_t shape_span(const Shape *shape, int first, int end) {
    int64_t count = 1;
    for (int axis = first; axis < end; axis++) {
        count *= shape->dims[axis];
    }
    return count;
}

static inline int64_t shape_count(const Shape *shape) {
    return shape_span(shape, 0, shape->rank);
}

bool lc_shape_equal(const Shape *a, const Shape *b);

/* Steps `index` through the shape in row-major order. False once it has wrapped round to zeros. */
bool lc_shape_advance(const Shape *shape, int64_t *index);

typedef struct ShapeText {
    char text[24 * MAX_RANK];
} ShapeText;

/* As "[1, 3, 224, 224]". For a message, pass `lc_shape_text(shape).text`. */
ShapeText lc_shape_text(const Shape *shape);

#endif
