/* Element types, and their conversion to and from the two types that reference kernels compute in.
 * Loads and stores here accept any alignment, as weights in a mapped file have. */
#ifndef LICHEN_BASE_TYPES_H
#define LICHEN_BASE_TYPES_H

#include "base/compiler.h"
#include "lichen.h"

typedef enum TypeClass {
    CLASS_NONE,
    CLASS_FLOAT,
    CLASS_SIGNED,
    CLASS_UNSIGNED,
    CLASS_BOOL,
    CLASS_OPAQUE /* Strings and complex numbers: they are moved, but not computed with. */
} TypeClass;

typedef struct TypeInfo {
    const char *name;
    TypeClass type_class;
    int size; /* Bytes in memory. */
    int bits; /* Bits that count. */
} TypeInfo;

/* Any number is accepted; one that is no type gives CLASS_NONE. */
const TypeInfo *lc_type_info(lichen_type type);

static inline const char *type_name(lichen_type type) {
    return lc_type_info(type)->name;
}

static inline int64_t type_size(lichen_type type) {
    return lc_type_info(type)->size;
}

static inline bool type_is_float(lichen_type type) {
    return lc_type_info(type)->type_class == CLASS_FLOAT;
}

static inline bool type_is_integer(lichen_type type) {
    TypeClass type_class = lc_type_info(type)->type_class;
    return type_class == CLASS_SIGNED || type_class == CLASS_UNSIGNED;
}

/* A float, an integer or a bool. */
static inline bool type_is_number(lichen_type type) {
    return type_is_float(type) || type_is_integer(type) || type == LICHEN_BOOL;
}

bool lc_type_is_aligned(lichen_type type, const void *data);

/* An element of a float type is a real. Any other is an integer: a bool is 0 or 1, and a uint64
 * keeps its bits. */
typedef union Number {
    double real;
    int64_t integer;
} Number;

/* `stride` counts elements. Storing rounds a real to the nearest even and wraps an integer. */
void lc_load_numbers(lichen_type type, const void *data, int64_t stride, int64_t count,
                     Number *numbers);
void lc_store_numbers(lichen_type type, void *data, int64_t stride, int64_t count,
                      const Number *numbers);

/* Converts as a cast does, to what `to` can hold. A real becomes an integer by truncation, to the
 * 64-bit range (NaN is 0), and then wraps. */
void lc_convert_numbers(lichen_type from, lichen_type to, int64_t count, Number *numbers);

/* One element, `index` elements from `data`, of any number type. */
Number lc_load_number(lichen_type type, const void *data, int64_t index);
void lc_store_number(lichen_type type, void *data, int64_t index, Number number);
double lc_load_real(lichen_type type, const void *data, int64_t index);
int64_t lc_load_integer(lichen_type type, const void *data, int64_t index);
void lc_store_real(lichen_type type, void *data, int64_t index, double real);
void lc_store_integer(lichen_type type, void *data, int64_t index, int64_t integer);

#endif
