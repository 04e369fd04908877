#ifndef LICHEN_CPU_PACK_H
#define LICHEN_CPU_PACK_H

#include "cpu/choice.h"

/* Adds a node of the device's own, which has no reference kernel, and returns its 32-bit result. */
Tensor *lc_add_packing(const Choice *choice, const Primitive *primitive, const void *attributes,
                       Tensor *source, Shape shape, const Tasks *tasks);

/* Adds a node that lays matrices out in panels, in the order that the multiply kernel reads them.
 * `matrices` is [batch..., taps, depth, columns], and the result is [batch..., floats]. Weights are
 * packed once and kept in the model; anything else is packed by a step of each run. */
Tensor *lc_pack_panels(const Choice *choice, Tensor *matrices);

/* Packs weights for the chosen node, a convolution, as one matrix for each group. */
Tensor *lc_pack_convolution(const Choice *choice, Tensor *weights);

#endif
