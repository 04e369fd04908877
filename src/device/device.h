/* What the planner asks of a device. */
#ifndef LICHEN_DEVICE_DEVICE_H
#define LICHEN_DEVICE_DEVICE_H

#include "graph/graph.h"

typedef struct Device Device;

struct Device {
    const char *name;
    int threads;
    /* Sets the node's kernel, with its parameters in `plan`, or leaves the node to its reference.
     * It may replace an input by the result of nodes that it adds, such as packed weights; those
     * come with their kernels, and run before this one. */
    void (*choose_kernel)(const Device *device, Graph *graph, Arena *plan, Node *node);
    /* Optional. The graph's nodes are the steps of a run, with their kernels; it may merge some. */
    void (*join_steps)(const Device *device, Graph *graph, Arena *plan);
};

#endif
