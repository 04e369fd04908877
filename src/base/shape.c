#include "base/shape.h"

#include "base/integers.h"

bool lc_shape_make(Shape *shape, const int64_t *dims, int64_t rank, lichen_status invalid,
                   lichen_error *error) {
    if (rank < 0) {
        return lc_fail(error, invalid, "the rank is %" PRId64 "; expected 0 or more", rank);
    }
    if (rank > MAX_RANK) {
        return lc_fail(error, LICHEN_ERROR_LIMIT, "the rank %" PRId64 " is past the limit of %d",
                       rank, MAX_RANK);
    }
    bool has_negative = false;
    int64_t count = 1;
    shape->rank = (int)rank;
    for (int axis = 0; axis < rank; axis++) {
        shape->dims[axis] = dims[axis];
        has_negative |= dims[axis] < 0;
        /* An empty tensor's other sizes are multiplied too, for its strides. */
        count = multiply_saturating(count, max_i64(dims[axis], 1));
    }
    if (has_negative) {
        return lc_fail(error, invalid, "the shape %s has a negative size",
                       lc_shape_text(shape).text);
    }
    if (count > MAX_ELEMENTS) {
        return lc_fail(error, LICHEN_ERROR_LIMIT, "the shape %s is past the limit of 2^48 elements",
                       lc_shape_text(shape).text);
    }
    return true;
}

bool lc_shape_equal(const Shape *a, const Shape *b) {
    if (a->rank != b->rank) {
        return false;
    }
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->dims[axis] != b->dims[axis]) {
            return false;
        }
    }
    return true;
}

bool lc_shape_advance(const Shape *shape, int64_t *index) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape->dims[axis]) {
            return true;
        }
        index[axis] = 0;
    }
    return false;
}

ShapeText lc_shape_text(const Shape *shape) {
    ShapeText result = {"["};
    for (int axis = 0; axis < shape->rank; axis++) {
        lc_text_append(result.text, sizeof result.text, "%s%" PRId64, axis > 0 ? ", " : "",
                       shape->dims[axis]);
    }
    lc_text_append(result.text, sizeof result.text, "]");
    return result;
}
