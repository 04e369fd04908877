/* What the CPU's steps share: how one is chosen for a node, and how its work is shared out. */
#ifndef LICHEN_CPU_CHOICE_H
#define LICHEN_CPU_CHOICE_H

#include "base/integers.h"
#include "cpu/cpu.h"
#include "graph/views.h"

typedef struct Choice {
    const CpuDevice *cpu;
    Graph *graph;
    Arena *plan;
    Node *node;
} Choice;

#define ALLOCATE_IN_PLAN(choice, Type, count)                                                      \
    ((Type *)lc_allocate_in((choice)->graph->attempt, (choice)->plan, (size_t)(count),             \
                            sizeof(Type)))

/* For a kernel that needs an input row-major. A new view has no memo of an earlier copy, which
 * fusion may have dropped. */
static inline void make_row_major(const Choice *choice, int input) {
    Tensor **operand = &choice->node->operands[input];
    *operand = lc_row_major(choice->graph, lc_new_view(choice->graph, *operand));
}

/* Each sets the node's kernel, or leaves a node that it does not suit to the reference. None is
 * called for a node with an empty operand. */
void lc_choose_matmul(const Choice *choice);
void lc_choose_convolution(const Choice *choice);
void lc_choose_recurrent(const Choice *choice);
void lc_choose_depthwise(const Choice *choice);
void lc_choose_pool(const Choice *choice);
void lc_choose_resample(const Choice *choice);
void lc_choose_rows(const Choice *choice);
void lc_choose_reduce(const Choice *choice);
void lc_choose_stencil(const Choice *choice);
void lc_choose_rank(const Choice *choice);
void lc_choose_lbp(const Choice *choice);
void lc_choose_cooccurrence(const Choice *choice);
void lc_choose_deconvolution(const Choice *choice);
void lc_choose_map(const Choice *choice);
void lc_choose_copy(const Choice *choice); /* Also for a concatenation. */

/* For a single-precision map. Returns whether it has set the node's kernel. */
bool lc_try_centring(const Choice *choice);

/* See Device. */
void lc_join_steps(const Device *device, Graph *graph, Arena *plan);

/* The parameters of a step that is made of independent tasks begin with this. How the work is cut
 * must not change any result, since it depends on the thread count. */
typedef struct Tasks {
    void (*run)(const void *step, const Call *call, int64_t index, char *scratch);
    int64_t count;
} Tasks;

Kernel lc_tasks_kernel(const char *name, const Tasks *tasks, size_t scratch_bytes);

/* How many tasks to cut work into, from a rough count of the vector instructions that it takes. */
int64_t lc_task_count(const CpuDevice *cpu, double instructions);

/* Part `index` of `length` things cut into `parts` nearly equal ones. */
typedef struct Span {
    int64_t first;
    int64_t count;
} Span;

static inline Span share_of(int64_t length, int64_t parts, int64_t index) {
    int64_t least = length / parts;
    int64_t larger_parts = length % parts;
    return (Span){index * least + min_i64(index, larger_parts), least + (index < larger_parts)};
}

/* The same in whole units, of which the last may be short. */
static inline Span share_in_units(int64_t length, int64_t unit, int64_t parts, int64_t index) {
    Span units = share_of(divide_up(length, unit), parts, index);
    int64_t first = units.first * unit;
    return (Span){first, min_i64(units.count * unit, length - first)};
}

/* The first input's element at that position. In a ring, what follows it in its line is adjacent.
 */
static inline const float *input_at(const Call *call, int64_t position) {
    uintptr_t address = (uintptr_t)call->data[0] + (uintptr_t)position * sizeof(float);
    address -= address >= call->ring_end ? call->ring_bytes : 0;
    return (const float *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Where element number `index`, counted in row-major order over `rank` axes, lies. */
static inline int64_t locate_flat(int64_t index, int rank, const int64_t *dims,
                                  const int64_t *strides) {
    int64_t position = 0;
    for (int axis = rank - 1; axis > 0; axis--) {
        position += index % dims[axis] * strides[axis];
        index /= dims[axis];
    }
    return rank > 0 ? position + index * strides[0] : 0;
}

#endif
