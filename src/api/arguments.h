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

/* For a struct that begins with its size. A newer caller's may be larger, if the rest is zeros. */
static inline bool check_struct_size(const void *given, size_t known_size, const char *what,
                                     lichen_error *error) {
    size_t size = *(const size_t *)given;
    if (size < known_size) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "%s's struct_size is not set", what);
        return false;
    }
    for (size_t i = known_size; i < size; i++) {
        if (((const char *)given)[i] != 0) {
            return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                           "%s sets a field that is newer than lichen %s", what, LICHEN_VERSION);
        }
    }
    return true;
}

static inline bool check_image_type(lichen_type type, const char *what, lichen_error *error) {
    return type == LICHEN_U8 || type == LICHEN_U16 || type == LICHEN_F32 ||
           lc_fail(error, LICHEN_ERROR_ARGUMENT,
                   "%s has type %s; expected uint8, uint16 or float32", what, type_name(type));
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
