/* Steps for copies and concatenations, of any type. */
#include "cpu/choice.h"
#include "graph/movement.h"

/* One input's loops, and its place in the output. */
typedef struct Part {
    int input;
    int rank;
    int cut_axis;          /* Each task takes a share of it. */
    bool is_transposed;    /* Its last two loops are, and its elements have 32 bits. */
    const int64_t *layout; /* The sizes, the output's strides, and the input's. */
    int64_t offset;
} Part;

typedef struct CopyStep {
    Tasks tasks;
    const CpuKernels *kernels;
    int64_t size;
    int output; /* Among the operands. */
    int part_count;
    Part *parts;
} CopyStep;

static void transpose_loops(const CpuKernels *kernels, const Loops *loops, char *target,
                            const char *source) {
    const int64_t size = sizeof(float);
    const int64_t *dims = loops->shape.dims;
    int rank = loops->shape.rank - 2;
    for (int64_t matrix = 0; matrix < shape_span(&loops->shape, 0, rank); matrix++) {
        kernels->transpose(&(Transposition){
            .source = source + locate_flat(matrix, rank, dims, loops->strides[1]) * size,
            .source_pitch = loops->strides[1][rank + 1],
            .rows = dims[rank + 1],
            .columns = dims[rank],
            .target = target + locate_flat(matrix, rank, dims, loops->strides[0]) * size,
            .target_pitch = loops->strides[0][rank]});
    }
}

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
        char *target = call->data[step->output];
        const char *source = call->data[part->input];
        target += (part->offset + span.first * loops.strides[0][axis]) * step->size;
        source += span.first * loops.strides[1][axis] * step->size;
        if (part->is_transposed) {
            transpose_loops(step->kernels, &loops, target, source);
        } else {
            lc_loops_copy(&loops, step->size, target, source);
        }
    }
}

/* Makes the loop along which the input is adjacent the last but one, if it is not the last. */
static bool find_transposition(Loops *loops) {
    int last = loops->shape.rank - 1;
    for (int axis = 0; axis < last && loops->strides[0][last] == 1; axis++) {
        if (loops->strides[1][axis] == 1 && loops->strides[1][last] != 1) {
            lc_loops_swap(loops, 2, axis, last - 1);
            return true;
        }
    }
    return false;
}

static Part plan_part(const Choice *choice, int input, const Tensor *place, int64_t tasks) {
    Loops loops;
    lc_loops_over(&loops, (const Tensor *[]){place, choice->node->operands[input]}, 2, 2);
    int rank = loops.shape.rank;
    int64_t *layout = ALLOCATE_IN_PLAN(choice, int64_t, 3 * rank);
    Part part = {.input = input,
                 .rank = rank,
                 .is_transposed =
                     type_size(place->type) == sizeof(float) && find_transposition(&loops),
                 .layout = layout,
                 .offset = place->offset - node_output(choice->node, 0)->offset};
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
    step->kernels = choice->cpu->kernels;
    step->size = type_size(output->type);
    step->output = node->input_count;
    double bytes = (double)(tensor_count(output) * step->size);
    step->tasks = (Tasks){run_copy_task, lc_task_count(choice->cpu, bytes / 8)};
    step->parts = ALLOCATE_IN_PLAN(choice, Part, node->input_count);
    int64_t start = 0;
    for (int i = 0; i < node->input_count; i++) {
        Tensor place = is_concat ? lc_concat_place(node, output, i, &start) : *output;
        if (!lc_tensor_same(node->operands[i], &place)) {
            step->parts[step->part_count++] = plan_part(choice, i, &place, step->tasks.count);
        }
    }
    node->kernel = lc_tasks_kernel(is_concat ? "concat" : "copy", &step->tasks, 0);
    node->kernel.takes_any_alignment = true;
}
