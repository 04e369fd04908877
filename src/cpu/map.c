/* Steps for maps that stand alone. */
#include "cpu/strips.h"

#include <string.h>

/* A task covers at most this many elements, so that a cancelled run ends soon. */
enum { LARGEST_TASK = 1 << 20 };

/* The two innermost loops are a block's rows and columns. */
typedef struct MapStep {
    Tasks tasks;
    const StripProgram *program;
    int rank;
    int tensor_count;
    int64_t sizes[MAX_WALKED];
    const int64_t *dims;
    const int64_t *strides; /* [tensor][rank]; the output comes first. */
    int64_t all_rows;       /* Of all blocks together. */
    int64_t column_parts;
} MapStep;

static void run_block(const MapStep *step, const Call *call, Span rows, Span columns,
                      char *scratch) {
    int last = step->rank - 1;
    for (int64_t row = rows.first, end = rows.first + rows.count; row < end;) {
        Plane planes[MAX_WALKED];
        for (int i = 0; i < step->tensor_count; i++) {
            const int64_t *strides = step->strides + (int64_t)i * step->rank;
            int64_t position =
                locate_flat(row, last, step->dims, strides) + columns.first * strides[last];
            char *data = call->data[(i == 0 ? step->tensor_count : i) - 1];
            planes[i] = (Plane){data + position * step->sizes[i], strides[last - 1], strides[last]};
        }
        int64_t count = min_i64(end - row, step->dims[last - 1] - row % step->dims[last - 1]);
        lc_strips_run(step->program, planes, count, columns.count, scratch);
        row += count;
    }
}

static void run_map_task(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const MapStep *step = parameters;
    Span rows = share_of(step->all_rows, step->tasks.count / step->column_parts,
                         index / step->column_parts);
    Span columns = share_in_units(step->dims[step->rank - 1], MOST_LANES, step->column_parts,
                                  index % step->column_parts);
    run_block(step, call, rows, columns, scratch);
}

/* Its positions are the output's elements, in the order that they lie. */
static void run_map_region(const void *parameters, const Call *call, int64_t matrix, int64_t first,
                           int64_t count, char *scratch) {
    (void)matrix;
    const MapStep *step = parameters;
    int64_t width = step->dims[step->rank - 1];
    for (int64_t end = first + count; first < end;) {
        Span columns = {first % width, min_i64(width - first % width, end - first)};
        Span rows = {first / width, columns.count == width ? (end - first) / width : 1};
        run_block(step, call, rows, columns, scratch);
        first += rows.count * columns.count;
    }
}

/* A block should fill a strip, and its rows most of a vector, even if that means gathering them.
 * Returns whether any loops changed places. */
static bool prefer_large_blocks(Loops *loops, int count) {
    enum { SHORT_ROW = 4, SMALL_BLOCK = STRIP_FLOATS / 4 };
    int last = loops->shape.rank - 1;
    const int64_t *dims = loops->shape.dims;
    bool is_reordered = false;
    for (int axis = last - 2; axis >= 0 && dims[last - 1] * dims[last] < SMALL_BLOCK; axis--) {
        if (dims[axis] > dims[last - 1]) {
            lc_loops_swap(loops, count, axis, last - 1);
            is_reordered = true;
        }
    }
    /* An operand that lies across the output is best read along the block's rows. */
    for (int i = 1; i < count; i++) {
        const int64_t *strides = loops->strides[i];
        for (int axis = 0; axis < last - 1 && strides[last] > 1 && strides[last - 1] != 1; axis++) {
            if (strides[axis] == 1 && dims[axis] >= SHORT_ROW) {
                lc_loops_swap(loops, count, axis, last - 1);
                is_reordered = true;
            }
        }
    }
    if (dims[last] < SHORT_ROW && dims[last - 1] > dims[last]) {
        lc_loops_swap(loops, count, last - 1, last);
        is_reordered = true;
    }
    return is_reordered;
}

void lc_choose_map(const Choice *choice) {
    Node *node = choice->node;
    if (!lc_map_is_single_precision(node->attributes) || lc_try_centring(choice)) {
        return;
    }
    MapStep *step = ALLOCATE_IN_PLAN(choice, MapStep, 1);
    const Tensor *tensors[MAX_WALKED] = {0};
    step->program = lc_strips_compile(choice, node->attributes);
    step->tensor_count = 1 + node->input_count;
    for (int i = 0; i < step->tensor_count; i++) {
        tensors[i] = i == 0 ? node_output(node, 0) : node->operands[i - 1];
        step->sizes[i] = type_size(tensors[i]->type);
    }
    Loops loops;
    lc_loops_over(&loops, tensors, step->tensor_count, 2);
    bool is_reordered = prefer_large_blocks(&loops, step->tensor_count);

    int rank = loops.shape.rank;
    int64_t *layout = ALLOCATE_IN_PLAN(choice, int64_t, (1 + step->tensor_count) * rank);
    memcpy(layout, loops.shape.dims, (size_t)rank * sizeof *layout);
    for (int i = 0; i < step->tensor_count; i++) {
        memcpy(layout + (int64_t)(1 + i) * rank, loops.strides[i], (size_t)rank * sizeof *layout);
    }
    step->rank = rank;
    step->dims = layout;
    step->strides = layout + rank;
    step->all_rows = shape_span(&loops.shape, 0, rank - 1);

    int64_t count = shape_count(&loops.shape);
    double instructions = 2.0 * (double)count * step->program->length / choice->cpu->kernels->lanes;
    int64_t wanted =
        max_i64(lc_task_count(choice->cpu, instructions), divide_up(count, LARGEST_TASK));
    int64_t row_parts = min_i64(wanted, step->all_rows);
    step->column_parts =
        min_i64(divide_up(wanted, row_parts), divide_up(layout[rank - 1], MOST_LANES));
    step->tasks = (Tasks){run_map_task, row_parts * step->column_parts};
    node->kernel = lc_tasks_kernel("map", &step->tasks, step->program->scratch_bytes);
    node->kernel.run_region = is_reordered ? NULL : run_map_region;
}
