/* Softmax and normalisation, which rescale each row by its own statistics. */
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>

typedef struct Row {
    lichen_type type;
    const void *input;
    void *output;
    int64_t length;
} Row;

static double element(const Row *row, int64_t column) {
    return lc_load_real(row->type, row->input, column);
}

static void softmax_row(const Row *row, bool takes_log) {
    double greatest = -INFINITY;
    for (int64_t i = 0; i < row->length; i++) {
        greatest = fmax(greatest, element(row, i));
    }
    /* The sum less 1, so that the logarithm of a probability near 1 keeps its digits. */
    double excess = 0;
    double peaks = 0;
    for (int64_t i = 0; i < row->length; i++) {
        double shifted = element(row, i) - greatest;
        peaks += shifted == 0;
        excess += shifted == 0 ? 0 : exp(shifted);
    }
    excess += peaks - 1;
    for (int64_t i = 0; i < row->length; i++) {
        double shifted = element(row, i) - greatest;
        lc_store_real(row->type, row->output, i,
                      takes_log ? shifted - log1p(excess) : exp(shifted) / (1 + excess));
    }
}

static void normalize_row(const Row *row, bool centres, double epsilon) {
    double sum = 0;
    for (int64_t i = 0; i < row->length && centres; i++) {
        sum += element(row, i);
    }
    double mean = sum / (double)row->length;
    double squares = 0;
    for (int64_t i = 0; i < row->length; i++) {
        squares += (element(row, i) - mean) * (element(row, i) - mean);
    }
    double deviation = sqrt(squares / (double)row->length + epsilon);
    for (int64_t i = 0; i < row->length; i++) {
        lc_store_real(row->type, row->output, i, (element(row, i) - mean) / deviation);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const RowAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    const Tensor *output = node_output(node, 0);
    int64_t size = type_size(input->type);
    for (int64_t i = 0; i < tensor_dim(input, 0) && !call_is_cancelled(call); i++) {
        Row row = {input->type, (char *)call->data[0] + i * input->strides[0] * size,
                   (char *)call_output(node, call, 0) + i * output->strides[0] * size,
                   tensor_dim(input, 1)};
        if (attributes->op == ROW_SOFTMAX || attributes->op == ROW_LOG_SOFTMAX) {
            softmax_row(&row, attributes->op == ROW_LOG_SOFTMAX);
        } else {
            normalize_row(&row, attributes->op == ROW_NORMALIZE, attributes->epsilon);
        }
    }
    return true;
}

const Primitive lc_row_primitive = {.name = "rows",
                                    .attributes_size = sizeof(RowAttributes),
                                    .reference = run_reference,
                                    .takes_epilogue = true};

/* A row runs over the axes from `first` up to `end`. The other axes keep their order in memory. */
static Tensor *apply_to_rows(Graph *graph, RowAttributes attributes, Tensor *input, int first,
                             int end) {
    lc_require_float(graph, input);
    int rank = input->shape.rank;
    AxisOrder memory = lc_tensor_order(input);
    AxisOrder order = memory;
    int outer_rank = 0;
    for (int place = 0; place < rank; place++) {
        if (memory.axes[place] < first || memory.axes[place] >= end) {
            order.axes[outer_rank++] = memory.axes[place];
        }
    }
    for (int axis = first; axis < end; axis++) {
        order.axes[outer_rank + axis - first] = axis;
    }
    Tensor *ordered = lc_permute(graph, input, &order);
    const Shape *shape = &ordered->shape;
    Shape matrix = SHAPE(shape_span(shape, 0, outer_rank), shape_span(shape, outer_rank, rank));
    Tensor *operands[] = {lc_with_adjacent_columns(graph, lc_reshape(graph, ordered, matrix)),
                          lc_new_tensor(graph, input->type, &matrix, NULL)};
    lc_add_node(graph, &(Node){.primitive = &lc_row_primitive,
                               .attributes = &attributes,
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .flops = 5 * (double)tensor_count(input)});
    return lc_unpermute(graph, lc_reshape(graph, operands[1], *shape), &order);
}

static Tensor *apply_along(Graph *graph, RowOp op, Tensor *input, int axis) {
    axis = lc_checked_axis(graph, axis, input->shape.rank);
    return apply_to_rows(graph, (RowAttributes){op, 0}, input, axis, axis + 1);
}

static Tensor *apply_from(Graph *graph, RowOp op, Tensor *input, int axis, double epsilon) {
    int rank = input->shape.rank;
    axis = axis == rank ? rank : lc_checked_axis(graph, axis, rank);
    return apply_to_rows(graph, (RowAttributes){op, epsilon}, input, axis, rank);
}

Tensor *lc_softmax(Graph *graph, Tensor *input, int axis) {
    return apply_along(graph, ROW_SOFTMAX, input, axis);
}

Tensor *lc_log_softmax(Graph *graph, Tensor *input, int axis) {
    return apply_along(graph, ROW_LOG_SOFTMAX, input, axis);
}

Tensor *lc_normalize(Graph *graph, Tensor *input, int first_axis, double epsilon) {
    return apply_from(graph, ROW_NORMALIZE, input, first_axis, epsilon);
}

Tensor *lc_normalize_rms(Graph *graph, Tensor *input, int first_axis, double epsilon) {
    return apply_from(graph, ROW_NORMALIZE_RMS, input, first_axis, epsilon);
}
