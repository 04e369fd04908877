#ifndef LICHEN_GRAPH_USER_KERNEL_H
#define LICHEN_GRAPH_USER_KERNEL_H

#include "graph/graph.h"

extern const Primitive lc_user_kernel_primitive;

#endif
