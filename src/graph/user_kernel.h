/* A kernel that the user wrote in OpenCL C. It is the one primitive that the CPU cannot run. */
#ifndef LICHEN_GRAPH_USER_KERNEL_H
#define LICHEN_GRAPH_USER_KERNEL_H

#include "graph/graph.h"

enum { MOST_USER_ARGUMENTS = 64 };

typedef enum UserArgumentKind { USER_NUMBER, USER_INPUT, USER_OUTPUT } UserArgumentKind;

typedef struct UserArgument {
    UserArgumentKind kind;
    int32_t size; /* Of a number, whose bytes follow. */
    char bytes[sizeof(int64_t)];
} UserArgument;

/* The texts last as long as any plan. */
typedef struct UserKernel {
    const char *source;
    const char *name;
    int64_t argument_count;
    UserArgument arguments[MOST_USER_ARGUMENTS];
} UserKernel;

/* Runs a work item for each pixel of the result, which is [height, width, bands] and begins as
 * zeros. Each USER_INPUT takes the next of `inputs`, in row-major order. */
Tensor *lc_user_kernel(Graph *graph, const UserKernel *kernel, Tensor *const *inputs, int count,
                       lichen_type type, Shape shape);

extern const Primitive lc_user_kernel_primitive;

#endif
