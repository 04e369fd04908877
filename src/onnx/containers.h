/* What the host instructions of sequences and loops share. Each abandons on what does not fit. */
#ifndef LICHEN_ONNX_CONTAINERS_H
#define LICHEN_ONNX_CONTAINERS_H

#include "runtime/host.h"

/* An input that must be given, and be of that kind. */
const lichen_value *lc_input_of_kind(const HostCall *call, int index, lichen_kind kind);

/* The int64 scalar with that value. */
lichen_value *lc_integer_value(HostCall *call, int64_t integer);

/* The shape with one more axis, which becomes axis number `axis`; -1 is the last. */
Shape lc_shape_with_axis(HostCall *call, const Shape *shape, int64_t axis, int64_t size);

typedef struct Joint {
    int64_t axis;
    bool is_new; /* The items are stacked along an axis that they lack. */
    bool is_reversed;
} Joint;

/* Concatenates the tensors of a sequence. */
lichen_value *lc_join_sequence(HostCall *call, const lichen_value *sequence, Joint joint);

#endif
