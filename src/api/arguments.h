/* Checks that the public functions share. */
#ifndef LICHEN_API_ARGUMENTS_H
#define LICHEN_API_ARGUMENTS_H

#include "base/shape.h"
#include "base/types.h"

static inline bool check_given(const void *pointer, const char *what, lichen_error *error) {
    if (pointer == NULL) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "%s is NULL", what);
    }
    return pointer != NULL;
}

/* `data` is checked for its alignment only. */
static inline bool check_tensor_arguments(lichen_type type, const int64_t *dims, int32_t rank,
                                          const void *data, Shape *shape, lichen_error *error) {
    if (type_size(type) == 0) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "%d is not an element type", (int)type);
        return false;
    }
    if (!lc_type_is_aligned(type, data)) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "the data's address is not aligned for %s",
                type_name(type));
        return false;
    }
    return (rank <= 0 || check_given(dims, "the shape", error)) &&
           lc_shape_make(shape, dims, rank, LICHEN_ERROR_ARGUMENT, error);
}

/* The library's insides always have an error to write. This hands it to the caller, who may not. */
static inline lichen_status report(bool succeeded, const lichen_error *found, lichen_error *error) {
    if (!succeeded && error != NULL) {
        *error = *found;
    }
    return succeeded ? LICHEN_OK : found->code;
}

#endif
