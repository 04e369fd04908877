/* The steps that run on the device, and the queue of a session that takes them. */
#ifndef LICHEN_OPENCL_QUEUE_H
#define LICHEN_OPENCL_QUEUE_H

#include "opencl/device.h"

/* One of a session's allocations on the device, which a plan's buffers take in turn. */
typedef struct Slot {
    int number;
    int64_t bytes;
} Slot;

/* A kernel's argument is a value, a slot or a weight. */
typedef struct Argument {
    const void *value;
    size_t size;
    const Slot *slot;
    ClMemory *weight;
    Buffer *buffer; /* Only until planning has found it one of the two. */
} Argument;

typedef struct Launch {
    const Compiled *compiled;
    int variant;
    Argument *arguments; /* After the first, which says where its groups begin. */
    int argument_count;
    int group_size;
    int64_t groups;
    double work; /* In multiply-adds. */
    /* A user's kernel has a name instead of a variant, and no argument for its groups. It is one
     * launch over exactly this range, since it may ask for the range's size. */
    const char *name;
    size_t range[2];
    struct Launch *next;
} Launch;

/* Indices must be within an axis of that size, or count from its end. */
typedef struct IndexCheck {
    Tensor indices;
    int64_t size;
} IndexCheck;

enum { MOST_PICKS = 4 };

/* What one node does. */
typedef struct Task {
    Launch *launches; /* In the order that they were added, which is that of the queue. */
    Launch *last;
    /* The launches after this one then run `repeats` more times. */
    const Launch *before_loop;
    int64_t repeats;
    void (*before_repeat)(const void *context, int64_t done); /* Given the rounds so far. */
    const void *context;
    /* A kernel cannot fail, so its indices are checked before it is launched. They are the node's
     * inputs from the second on, and the step's only operands on the host. */
    IndexCheck *checks;
    int check_count;
    bool waits; /* Some of them come from the device. */
} Task;

typedef struct Transfer {
    const Slot *slot;
    int64_t bytes;
} Transfer;

Kernel lc_cl_task_kernel(const char *name, const Task *task);

/* NULL if the host runs the node. */
Task *lc_cl_task_of(const Node *node);

/* Their one operand is the host's buffer. */
Kernel lc_cl_upload_kernel(const Transfer *transfer);
Kernel lc_cl_download_kernel(const Transfer *transfer);

/* See Device. */
Queue *lc_cl_open_queue(const Device *device, Heap *heap, lichen_error *error);
bool lc_cl_finish(Queue *queue, lichen_error *error);
void lc_cl_close_queue(Queue *queue);
void lc_cl_place_steps(const Device *device, Graph *graph, Arena *plan, Team *team);

#endif
