/* Host code that picks from a tensor, so that the data decides the result's size. */
#ifndef LICHEN_RUNTIME_PICKING_H
#define LICHEN_RUNTIME_PICKING_H

#include "runtime/host.h"

typedef enum CoordinateOrder {
    COORDINATES_BY_AXIS,   /* [rank, count] */
    COORDINATES_BY_ELEMENT /* [count, rank] */
} CoordinateOrder;

/* The int64 coordinates of the elements that are neither zero nor an empty string. */
lichen_value *lc_host_nonzero(HostCall *call, const lichen_value *x, CoordinateOrder order);

/* A tensor cut along an axis. */
typedef struct Slices {
    const lichen_value *value;
    Shape shape;
    int axis;
    int64_t count;
    int64_t outer; /* A slice is `outer` runs of `inner` adjacent elements. */
    int64_t inner;
} Slices;

/* `shape` has as many elements as the tensor. */
Slices lc_host_slices(const lichen_value *x, Shape shape, int axis);

/* The slices for which a list of bools is true. */
lichen_value *lc_host_compress(HostCall *call, const Slices *slices, const lichen_value *condition);

/* All but the first are lists of int64. */
typedef struct Unique {
    lichen_value *slices;
    lichen_value *firsts; /* Where each distinct slice first is in the input. */
    lichen_value *places; /* Where each of the input's is among the distinct ones. */
    lichen_value *counts;
} Unique;

/* Ascending, or else in the order that they appear. */
Unique lc_host_unique(HostCall *call, const Slices *slices, bool is_sorted);

#endif
