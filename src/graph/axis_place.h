/* For builders that work on a tensor in its memory order. */
#ifndef LICHEN_GRAPH_AXIS_PLACE_H
#define LICHEN_GRAPH_AXIS_PLACE_H

#include "graph/tensor.h"

/* Which axis a valid one becomes, once its tensor is permuted to that order. */
static inline int axis_place(const AxisOrder *order, int axis) {
    int place = 0;
    while (order->axes[place] != axis) {
        place++;
    }
    return place;
}

#endif
