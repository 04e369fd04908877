/* Steps for reductions. */
#include "cpu/choice.h"
#include "graph/map.h"

#include <math.h>

/* A task cannot be cancelled, and memory does not bound a broadcast. The reference takes larger
 * ones. */
enum { LARGEST_BROADCAST = 1 << 26 };

/* Matrices whose rows, or else whose columns, each become one element. */
typedef struct ReduceStep {
    Tasks tasks;
    const CpuKernels *kernels;
    ReduceOp op;
    bool reduces_rows;
    Shape loops;
    int64_t input_strides[MAX_RANK];
    int64_t output_strides[MAX_RANK];
    int64_t parts; /* Of each matrix. */
} ReduceStep;

/* The extremes are found by vectors, and then looked for. */
static int64_t find_position(ReduceOp op, const float *line, int64_t stride, int64_t length,
                             float extreme) {
    bool is_from_end = op >= REDUCE_LAST_ARGMIN;
    for (int64_t i = 0; i < length; i++) {
        int64_t position = is_from_end ? length - 1 - i : i;
        if (line[position * stride] == extreme || isnan(line[position * stride])) {
            return position;
        }
    }
    return 0;
}

static void find_positions(const ReduceStep *step, Matrix input, int64_t *output,
                           int64_t output_stride) {
    enum { AT_ONCE = 64 };
    bool seeks_least = step->op == REDUCE_FIRST_ARGMIN || step->op == REDUCE_LAST_ARGMIN;
    ReduceOp op = seeks_least ? REDUCE_MIN : REDUCE_MAX;
    int64_t *lines = step->reduces_rows ? &input.rows : &input.columns;
    int64_t line_step = step->reduces_rows ? input.pitch : 1;
    int64_t stride = step->reduces_rows ? 1 : input.pitch;
    int64_t length = step->reduces_rows ? input.columns : input.rows;
    const float *start = input.data;
    for (int64_t first = 0, count = *lines; first < count; first += AT_ONCE) {
        float extremes[AT_ONCE];
        input.data = start + first * line_step;
        *lines = min_i64(AT_ONCE, count - first);
        if (step->reduces_rows) {
            step->kernels->reduce_rows(op, &input, extremes, 1);
        } else {
            step->kernels->reduce_columns(op, &input, extremes);
        }
        for (int64_t i = 0; i < *lines; i++) {
            output[(first + i) * output_stride] =
                find_position(step->op, input.data + i * line_step, stride, length, extremes[i]);
        }
    }
}

static void run_reduce_task(const void *parameters, const Call *call, int64_t index,
                            char *scratch) {
    (void)scratch;
    const ReduceStep *step = parameters;
    const int64_t *dims = step->loops.dims;
    int row_axis = step->loops.rank - 2;
    int64_t matrix = index / step->parts;
    Matrix input = {call->data[0], step->input_strides[row_axis], dims[row_axis],
                    dims[row_axis + 1]};
    input.data += locate_flat(matrix, row_axis, dims, step->input_strides);
    int64_t place = locate_flat(matrix, row_axis, dims, step->output_strides);
    int64_t output_stride = step->reduces_rows ? step->output_strides[row_axis] : 1;
    if (step->reduces_rows) {
        Span rows = share_of(input.rows, step->parts, index % step->parts);
        input.data += rows.first * input.pitch;
        input.rows = rows.count;
        place += rows.first * output_stride;
    } else {
        Span columns = share_in_units(input.columns, MOST_LANES, step->parts, index % step->parts);
        input.data += columns.first;
        input.columns = columns.count;
        place += columns.first;
    }
    if (step->op > REDUCE_MAX) {
        find_positions(step, input, (int64_t *)call->data[1] + place, output_stride);
    } else if (step->reduces_rows) {
        step->kernels->reduce_rows(step->op, &input, (float *)call->data[1] + place, output_stride);
    } else {
        step->kernels->reduce_columns(step->op, &input, (float *)call->data[1] + place);
    }
}

/* The one loop that is reduced, or -1 if there are several. */
static int find_reduced_loop(const Loops *loops) {
    int reduced = -1;
    for (int axis = 0; axis < loops->shape.rank; axis++) {
        if (loops->strides[1][axis] == 0 && loops->shape.dims[axis] > 1) {
            if (reduced >= 0) {
                return -1;
            }
            reduced = axis;
        }
    }
    return reduced;
}

/* Returns the reduced loop, or -1 if the kernels cannot take the input as it lies. */
static int lay_loops(const Node *node, Loops *loops) {
    AxisSet axes = ((const ReduceAttributes *)node->attributes)->axes;
    const Tensor *input = node->operands[0];
    Tensor spread = *node_output(node, 0);
    spread.shape = input->shape;
    for (int axis = 0; axis < spread.shape.rank; axis++) {
        spread.strides[axis] *= (axes >> axis & 1) == 0;
    }
    lc_loops_over(loops, (const Tensor *[]){input, &spread}, 2, 2);
    int last = loops->shape.rank - 1;
    int reduced = find_reduced_loop(loops);
    bool suits = loops->strides[0][last] == 1 && (reduced == last || loops->strides[1][last] == 1);
    return suits ? reduced : -1;
}

/* A copy with the reduced axes last, and then the vector kernel, is still far faster than the
 * reference. */
static void gather_reduced_axes(const Choice *choice) {
    Tensor **input = &choice->node->operands[0];
    AxisSet axes = ((const ReduceAttributes *)choice->node->attributes)->axes;
    int rank = (*input)->shape.rank;
    AxisOrder order = lc_row_major_order();
    int place = 0;
    for (AxisSet is_reduced = 0; is_reduced <= 1; is_reduced++) {
        for (int axis = 0; axis < rank; axis++) {
            if ((axes >> axis & 1) == is_reduced) {
                order.axes[place++] = axis;
            }
        }
    }
    *input = lc_copy(choice->graph, *input, &order);
    Choice copying = *choice;
    copying.node = (*input)->buffer->producer;
    if (copying.node != NULL) {
        lc_choose_copy(&copying);
    }
}

void lc_choose_reduce(const Choice *choice) {
    Node *node = choice->node;
    const ReduceAttributes *attributes = node->attributes;
    int64_t count = tensor_count(node->operands[0]);
    /* Over several axes, positions count in row-major order, which the loops may not be in. */
    bool counts_across_axes =
        attributes->op > REDUCE_MAX && (attributes->axes & (attributes->axes - 1)) != 0;
    if (attributes->op == REDUCE_PRODUCT || count == tensor_count(node_output(node, 0))) {
        return;
    }
    bool is_broadcast = count * (int64_t)sizeof(float) > node->operands[0]->buffer->bytes;
    if (is_broadcast && count > LARGEST_BROADCAST) {
        return;
    }
    Loops loops;
    if (counts_across_axes || lay_loops(node, &loops) < 0) {
        /* The copy of a broadcast could be any size. */
        if (is_broadcast) {
            return;
        }
        gather_reduced_axes(choice);
    }
    int reduced = lay_loops(node, &loops);
    int last = loops.shape.rank - 1;
    ReduceStep *step = ALLOCATE_IN_PLAN(choice, ReduceStep, 1);
    step->kernels = choice->cpu->kernels;
    step->op = attributes->op;
    step->reduces_rows = reduced == last;
    step->loops.rank = loops.shape.rank;
    for (int axis = 0; axis <= last; axis++) {
        /* A reduced loop that is further out changes places with the matrices' rows. */
        int source = axis;
        if (!step->reduces_rows && (axis == reduced || axis == last - 1)) {
            source = reduced + last - 1 - axis;
        }
        step->loops.dims[axis] = loops.shape.dims[source];
        step->input_strides[axis] = loops.strides[0][source];
        step->output_strides[axis] = loops.strides[1][source];
    }
    int64_t matrices = shape_span(&step->loops, 0, last - 1);
    int64_t wanted = lc_task_count(choice->cpu, 3 * node->flops / step->kernels->lanes);
    step->parts =
        min_i64(divide_up(wanted, matrices),
                step->reduces_rows ? step->loops.dims[last - 1]
                                   : divide_up(step->loops.dims[last], (int64_t)2 * MOST_LANES));
    step->tasks = (Tasks){run_reduce_task, matrices * step->parts};
    node->kernel = lc_tasks_kernel("reduce", &step->tasks, 0);
}
