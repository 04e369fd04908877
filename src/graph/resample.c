#include "graph/resample.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *input = node->operands[0];
    const Tensor *output = node_output(node, 0);
    const int64_t *sources = call->data[1];
    const double *weights = call->data[2];
    int64_t taps = tensor_dim(node->operands[1], 1);
    int64_t index[MAX_RANK] = {0};
    do {
        double sum = 0;
        for (int64_t tap = index[1] * taps; tap < (index[1] + 1) * taps; tap++) {
            int64_t source = tensor_locate(input, (int64_t[]){index[0], sources[tap], index[2]});
            sum += weights[tap] * lc_load_real(input->type, call->data[0], source);
        }
        lc_store_real(output->type, call_output(node, call, 0), tensor_locate(output, index), sum);
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_resample_primitive = {
    .name = "resample", .reference = run_reference, .takes_epilogue = true};

/* Output i is the sum, over each tap t, of weights[i][t] times the input at sources[i][t]. */
typedef struct Taps {
    int64_t count;          /* Of outputs. */
    int64_t taps;           /* For each; at least 1. */
    const int64_t *sources; /* Within the axis. Both tables last as long as the graph. */
    const double *weights;
} Taps;

static Tensor *resample(Graph *graph, Tensor *input, int axis, const Taps *taps) {
    if (input->type != LICHEN_F32 && input->type != LICHEN_F64) {
        lc_reject(graph, "the input is %s; expected float32 or float64", type_name(input->type));
    }
    axis = lc_checked_axis(graph, axis, input->shape.rank);
    AxisOrder order = lc_tensor_order(input);
    int place = axis_place(&order, axis);
    Tensor *ordered = lc_row_major(graph, lc_permute(graph, input, &order));
    Shape shape = ordered->shape;
    Shape flat = SHAPE(shape_span(&shape, 0, place), shape.dims[place],
                       shape_span(&shape, place + 1, shape.rank));
    Shape table = SHAPE(taps->count, taps->taps);
    Tensor *operands[4] = {lc_reshape(graph, ordered, flat),
                           lc_constant(graph, LICHEN_I64, table, taps->sources),
                           lc_constant(graph, LICHEN_F64, table, taps->weights)};
    flat.dims[1] = taps->count;
    shape.dims[place] = taps->count;
    operands[3] = lc_new_tensor(graph, input->type, &flat, NULL);
    lc_add_node(graph,
                &(Node){.primitive = &lc_resample_primitive,
                        .operands = operands,
                        .input_count = 3,
                        .output_count = 1,
                        .flops = 2 * (double)tensor_count(operands[3]) * (double)taps->taps});
    return lc_unpermute(graph, lc_reshape(graph, operands[3], shape), &order);
}

/* ---- Interpolation -------------------------------------------------------------------------- */

static double kernel_at(const Interpolation *interpolation, double distance) {
    double x = fabs(distance) / interpolation->width;
    double a = interpolation->cubic_slope;
    if (!interpolation->is_cubic) {
        return fmax(1 - x, 0);
    }
    if (x <= 1) {
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    }
    return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

static double reach_of(const Interpolation *interpolation) {
    return (interpolation->is_cubic ? 2 : 1) * interpolation->width;
}

static void weigh_taps(const Interpolation *interpolation, double coordinate, int64_t size,
                       int64_t taps, int64_t *sources, double *weights) {
    double reach = reach_of(interpolation);
    /* Further out nothing changes, and the conversion to an integer could overflow. */
    coordinate = fmin(fmax(coordinate, -reach), (double)size + reach);
    int64_t first = (int64_t)floor(coordinate - reach) + 1;
    double total = 0;
    for (int64_t t = 0; t < taps; t++) {
        sources[t] = clamp_i64(first + t, 0, size - 1);
        bool is_dropped = interpolation->excludes_outside && sources[t] != first + t;
        weights[t] = is_dropped ? 0 : kernel_at(interpolation, (double)(first + t) - coordinate);
        total += weights[t];
    }
    for (int64_t t = 0; t < taps && total != 0; t++) {
        weights[t] /= total;
    }
}

Tensor *lc_interpolate(Graph *graph, Tensor *input, int axis, const double *coordinates,
                       int64_t count, const Interpolation *interpolation) {
    int64_t size = tensor_dim(input, lc_checked_axis(graph, axis, input->shape.rank));
    if (size == 0 && count > 0) {
        lc_reject(graph, "axis %d is empty, so it has no elements to interpolate", axis);
    }
    double span = count == 0 ? 1 : ceil(2 * reach_of(interpolation));
    int64_t taps = (int64_t)fmin(span, (double)MAX_ELEMENTS);
    Shape table = lc_checked_shape(graph, (int64_t[]){count, taps}, 2);
    int64_t *sources = ALLOCATE(graph->attempt, int64_t, (size_t)shape_count(&table));
    double *weights = ALLOCATE(graph->attempt, double, (size_t)shape_count(&table));
    for (int64_t i = 0; i < count; i++) {
        weigh_taps(interpolation, coordinates[i], size, taps, sources + i * taps,
                   weights + i * taps);
    }
    return resample(graph, input, axis, &(Taps){count, taps, sources, weights});
}
