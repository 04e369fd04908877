/* Nodes, the primitives that they apply, and how a kernel is called. */
#ifndef LICHEN_GRAPH_NODE_H
#define LICHEN_GRAPH_NODE_H

#include "base/arena.h"
#include "graph/tensor.h"
#include "os/atomic.h"
#include "os/pool.h"

/* One run of a kernel. */
typedef struct Call {
    void *const *data; /* The first element of each of the node's operands. */
    char *scratch;     /* Each thread has `scratch_pitch` bytes of it, aligned to a cache line. */
    size_t scratch_pitch;
    Team *team;
    const Atomic *cancelled; /* Once it is not 0, a kernel may stop with its work undone. */
    lichen_error *error;
    struct Queue *queue; /* For a kernel that is queued. */
    /* These two are only for a node whose `dependence` is DEPENDS_ON_DATA. */
    Arena *text; /* For the bytes of the strings that it makes. */
    struct Entropy *entropy;
    /* For `run_region`, whose first input may be a ring of lines: an address from `ring_end` on
     * stands for the one that is `ring_bytes` lower. */
    uintptr_t ring_end;
    size_t ring_bytes;
} Call;

/* A session's source of random numbers. */
typedef struct Entropy {
    uint64_t seed;
    uint64_t draws; /* How many times a random node has run. Each adds one. */
} Entropy;

typedef struct Node Node;

typedef struct Primitive {
    const char *name;
    size_t attributes_size;
    /* The plain kernel: it folds constants, serves what no device has a kernel for, and is the
     * oracle for those that do. It takes any alignment, and any strides that the primitive's
     * builder lets through. It never allocates, and is not called if all its outputs are empty. */
    bool (*reference)(const Node *node, const Call *call);
    /* Its output is matrices, [..., rows, columns], with any strides but adjacent columns. */
    bool takes_epilogue;
    /* Its result is kept in the model even if it is larger than the weights it comes from. */
    bool is_worth_keeping;
} Primitive;

/* A device's way to run a node. */
typedef struct Kernel {
    const char *name;
    bool (*run)(const void *parameters, const Call *call);
    /* Optional: computes `count` rows of one of the output's matrices, on the calling thread. It
     * reads only the part of the first input that they need. */
    void (*run_region)(const void *parameters, const Call *call, int64_t matrix, int64_t first,
                       int64_t count, char *scratch);
    const void *parameters;
    size_t scratch_bytes; /* For each thread. */
    bool takes_any_alignment;
    bool is_queued;     /* On a device, so it may not have ended when it returns. */
    const char *reason; /* Why it is not, in a session that has a device. */
} Kernel;

struct Node {
    const Primitive *primitive;
    const void *attributes;
    size_t attributes_size; /* 0 takes the primitive's. */
    Tensor **operands;      /* The inputs, then the outputs. */
    int input_count;
    int output_count;
    size_t scratch_bytes; /* For the reference kernel. */
    double flops;
    const char *name;
    const char *detail; /* For a profile. */
    /* A map applied to the float32 result. That is its first operand, and its others are the node's
     * last inputs. */
    const struct MapProgram *epilogue;
    /* It sums integers exactly. Its epilogue may then end in a cast, and may divide by multiplying
     * where it goes on to round. */
    bool is_exact;
    bool spans_bytes; /* See IntegerSums. */
    Kernel kernel;    /* `run` is NULL where the reference serves. */
    Dependence
        dependence; /* What it depends on beside its inputs. With data, it is never folded. */
    int visit;      /* The last walk through the graph that reached it. */
};

static inline Tensor *node_output(const Node *node, int index) {
    return node->operands[node->input_count + index];
}

/* Its own inputs come before those of its epilogue. */
int lc_node_own_input_count(const Node *node);

static inline void *call_output(const Node *node, const Call *call, int index) {
    return call->data[node->input_count + index];
}

static inline bool call_is_cancelled(const Call *call) {
    return atomic_get(call->cancelled) != 0;
}

/* The node's reference kernel, followed by its epilogue. It borrows the node. */
Kernel lc_reference_kernel(const Node *node);

#endif
