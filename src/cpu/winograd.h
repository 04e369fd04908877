#ifndef LICHEN_CPU_WINOGRAD_H
#define LICHEN_CPU_WINOGRAD_H

#include "cpu/choice.h"

static inline int64_t winograd_planes(int tile) {
    return (int64_t)(tile + 2) * (tile + 2);
}

/* Takes a convolution if the method suits it and pays. */
bool lc_try_winograd(const Choice *choice);

/* The chosen node's weights as [planes, floats], each plane a packed matrix. The slices of a 3-D
 * window count as more input channels. */
Tensor *lc_transform_weights(const Choice *choice, int tile);

#endif
