/* What the planner asks of a device. */
#ifndef LICHEN_DEVICE_DEVICE_H
#define LICHEN_DEVICE_DEVICE_H

#include "graph/graph.h"

typedef struct Device Device;

/* A session's line of work on a device that has memory of its own. */
typedef struct Queue Queue;

struct Device {
    const char *name;
    int threads;
    /* Sets the node's kernel, with its parameters in `plan`, or leaves the node to its reference.
     * It may replace an input by the result of nodes that it adds, such as packed weights; those
     * come with their kernels, and run before this one. */
    void (*choose_kernel)(const Device *device, Graph *graph, Arena *plan, Node *node);
    /* Optional. The graph's nodes are the steps of a run, with their kernels; it may merge some. */
    void (*join_steps)(const Device *device, Graph *graph, Arena *plan);

    /* The rest are for a device with memory of its own, and are 0 or NULL on the CPU. */

    int64_t memory_bytes;
    int64_t largest_buffer; /* In bytes. */
    /* Adds the transfers between the steps, and leaves each with only its operands on the host. */
    void (*place_steps)(const Device *device, Graph *graph, Arena *plan, Team *team);
    /* Before each run. */
    bool (*check_usable)(const Device *device, lichen_error *error);
    Queue *(*open_queue)(const Device *device, Heap *heap, lichen_error *error);
    /* Waits for the queued steps, if there are any. */
    bool (*finish)(Queue *queue, lichen_error *error);
    void (*close_queue)(Queue *queue);
    void (*release)(Device *device);

    /* For a device that runs OpenCL C. It keeps the program, or abandons with the compiler's log.
     */
    void (*compile_user_source)(const Device *device, Attempt *attempt, const char *source);
    bool has_double;
};

#endif
