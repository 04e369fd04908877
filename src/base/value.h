/* The reference-counted values that callers and segments pass to each other. */
#ifndef LICHEN_BASE_VALUE_H
#define LICHEN_BASE_VALUE_H

#include "base/shape.h"
#include "os/atomic.h"

enum { MAX_CONTAINER_DEPTH = 32 };

struct lichen_value {
    Atomic references;
    lichen_kind kind;
    lichen_type type;
    Shape shape;
    size_t count;    /* Elements, or a container's items. */
    void *data;      /* Elements, or pointers to a container's items. */
    size_t capacity; /* The bytes at `data` that the value owns. */
    bool is_borrowed;
    int depth; /* Of nested containers. */
    /* If not NULL, a sequence's items are the first ones of this other, which holds them. */
    struct lichen_value *store;
    Atomic claimed; /* In a store, the places that sequences have taken. */
};

/* A tensor whose elements are still to be written. */
lichen_value *lc_value_allocate(lichen_type type, const Shape *shape, lichen_error *error);

/* A tensor with a copy of `data`, strings' bytes included, or with zeros if that is NULL. */
lichen_value *lc_value_copy(lichen_type type, const Shape *shape, const void *data,
                            lichen_error *error);

lichen_value *lc_value_wrap(lichen_type type, const Shape *shape, const void *data,
                            lichen_error *error);

/* Both types are numbers. */
lichen_value *lc_value_convert(const lichen_value *value, lichen_type type, lichen_error *error);

/* Replaces the value at `place` by a wrapper, which allocates nothing if it already is one. */
bool lc_value_rewrap(lichen_value **place, lichen_type type, const Shape *shape, const void *data,
                     lichen_error *error);

lichen_value *lc_value_contain(lichen_kind kind, const lichen_value *const *items, size_t count,
                               lichen_error *error);

/* A new sequence with one more item, which must not hold this one. The first to extend a sequence
 * shares its store, which doubles when it is full, so gathering takes linear time. */
lichen_value *lc_value_append(const lichen_value *sequence, const lichen_value *item,
                              lichen_error *error);

/* Gives a tensor that nobody else holds another type and shape. */
void lc_value_relabel(lichen_value *value, lichen_type type, const Shape *shape);

lichen_value *lc_value_retain(const lichen_value *value);
void lc_value_release(lichen_value *value);

static inline bool value_is_shared(const lichen_value *value) {
    return atomic_get(&value->references) > 1;
}

static inline const lichen_value *value_item(const lichen_value *container, size_t index) {
    return ((lichen_value *const *)container->data)[index];
}

#endif
