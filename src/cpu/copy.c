/* Steps for copies and concatenations, of any type. */
#include "cpu/choice.h"
#include "graph/movement.h"

#include <string.h>

/* One input's loops, and its place in the output. */
typedef struct Part {
    int rank;
    int cut_axis;          /* Each task takes a share of it. */
    const int64_t *layout; /* The sizes, the output's strides, and the input's. */
    int64_t offset;
} Part;

typedef struct CopyStep {
    Tasks tasks;
    int64_t size;
    int part_count;
    Part *parts;
} CopyStep;

static void run_copy_task(const void *parameters, const Call *call, int64_t index, char *scratch) {
    (void)scratch;
    const CopyStep *step = parameters;
    for (int i = 0; i < step->part_count; i++) {
        const Part *part = &step->parts[i];
        Loops loops;
        loops.shape.rank = part->rank;
        for (int axis = 0; axis < part->rank; axis++) {
            loops.shape.dims[axis] = part->layout[axis];
            loops.strides[0][axis] = part->layout[part->rank + axis];
            loops.strides[1][axis] = part->layout[2 * part->rank + axis];
        }
        int axis = part->cut_axis;
        Span span = share_of(loops.shape.dims[axis], step->tasks.count, index);
        if (span.count == 0) {
            continue;
        }
        loops.shape.dims[axis] = span.count;
        int64_t target = part->offset + span.first * loops.strides[0][axis];
        int64_t source = span.first * loops.strides[1][axis];
        lc_loops_copy(&loops, step->size,
                      (char *)call->data[step->part_count] + target * step->size,
                      (const char *)call->data[i] + source * step->size);
    }
}

static Part plan_part(const Choice *choice, const Tensor *input, int64_t offset, int64_t tasks) {
    Tensor target = *node_output(choice->node, 0);
    target.shape = input->shape;
    Loops loops;
    lc_loops_over(&loops, (const Tensor *[]){&target, input}, 2, 2);
    int rank = loops.shape.rank;
    int64_t *layout = ALLOCATE_IN_PLAN(choice, int64_t, 3 * rank);
    Part part = {.rank = rank, .layout = layout, .offset = offset};
    for (int axis = 0; axis < rank; axis++) {
        layout[axis] = loops.shape.dims[axis];
        layout[rank + axis] = loops.strides[0][axis];
        layout[2 * rank + axis] = loops.strides[1][axis];
        if (layout[part.cut_axis] < tasks && layout[axis] > layout[part.cut_axis]) {
            part.cut_axis = axis;
        }
    }
    return part;
}

void lc_choose_copy(const Choice *choice) {
    Node *node = choice->node;
    const Tensor *output = node_output(node, 0);
    bool is_concat = node->primitive == &lc_concat_primitive;
    CopyStep *step = ALLOCATE_IN_PLAN(choice, CopyStep, 1);
    step->size = type_size(output->type);
    step->tasks =
        (Tasks){run_copy_task, lc_task_count(choice->cpu, (double)output->buffer->bytes / 8)};
    step->part_count = node->input_count;
    step->parts = ALLOCATE_IN_PLAN(choice, Part, node->input_count);
    int64_t offset = 0;
    for (int i = 0; i < node->input_count; i++) {
        step->parts[i] = plan_part(choice, node->operands[i], offset, step->tasks.count);
        if (is_concat) {
            int64_t axis = *(const int64_t *)node->attributes;
            offset += node->operands[i]->shape.dims[axis] * output->strides[axis];
        }
    }
    node->kernel = lc_tasks_kernel(is_concat ? "concat" : "copy", &step->tasks, 0);
    node->kernel.takes_any_alignment = true;
}
