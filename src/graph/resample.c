#include "graph/resample.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

enum {
    LANES = 16, /* A fixed count, which compilers turn into vectors. */
    ELEMENTS_PER_TASK = 1 << 14
};

/* The node's operands are row-major: the input [outer, size, inner], the sources and the weights
 * [count, taps], and the output [outer, count, inner]. A row is a run of inner elements. */
typedef struct Job {
    lichen_type type;
    const char *input;
    const int64_t *sources;
    const double *weights;
    char *output;
    int64_t size;
    int64_t count;
    int64_t inner;
    int64_t taps;
    int64_t row_count;
    int64_t rows_per_task;
} Job;

ALWAYS_INLINE void blend_lanes(const Job *job, const char *plane, int64_t tap, float *target,
                               int lanes) {
    float sums[LANES] = {0};
    for (int64_t end = tap + job->taps; tap < end; tap++) {
        const char *row = plane + job->sources[tap] * job->inner * (int64_t)sizeof(float);
        float weight = (float)job->weights[tap];
        for (int lane = 0; lane < lanes; lane++) {
            float element;
            memcpy(&element, row + lane * sizeof element, sizeof element);
            sums[lane] += weight * element;
        }
    }
    memcpy(target, sums, (size_t)lanes * sizeof *sums);
}

static void blend_floats(const Job *job, const char *plane, int64_t tap, float *target) {
    int64_t done = 0;
    for (; done + LANES <= job->inner; done += LANES) {
        blend_lanes(job, plane + done * sizeof(float), tap, target + done, LANES);
    }
    for (; done < job->inner; done++) {
        blend_lanes(job, plane + done * sizeof(float), tap, target + done, 1);
    }
}

static void blend_doubles(const Job *job, const char *plane, int64_t tap, double *target) {
    for (int64_t i = 0; i < job->inner; i++) {
        target[i] = 0;
        for (int64_t t = tap; t < tap + job->taps; t++) {
            target[i] +=
                job->weights[t] * lc_load_real(LICHEN_F64, plane, job->sources[t] * job->inner + i);
        }
    }
}

static void resample_rows(const void *context, int64_t task, int thread) {
    (void)thread;
    const Job *job = context;
    int64_t row_bytes = job->inner * type_size(job->type);
    int64_t first = task * job->rows_per_task;
    int64_t end = min_i64(first + job->rows_per_task, job->row_count);
    const char *plane = job->input + first / job->count * job->size * row_bytes;
    int64_t position = first % job->count;
    for (int64_t row = first; row < end; row++) {
        void *target = job->output + row * row_bytes;
        if (job->type == LICHEN_F32) {
            blend_floats(job, plane, position * job->taps, target);
        } else {
            blend_doubles(job, plane, position * job->taps, target);
        }
        if (++position == job->count) {
            position = 0;
            plane += job->size * row_bytes;
        }
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    Job job = {.type = output->type,
               .input = call->data[0],
               .sources = call->data[1],
               .weights = call->data[2],
               .output = call_output(node, call, 0),
               .size = tensor_dim(node->operands[0], 1),
               .count = tensor_dim(output, 1),
               .inner = tensor_dim(output, 2),
               .taps = tensor_dim(node->operands[1], 1),
               .row_count = shape_span(&output->shape, 0, 2),
               .rows_per_task = divide_up(ELEMENTS_PER_TASK, tensor_dim(output, 2))};
    lc_pool_run(call->team, divide_up(job.row_count, job.rows_per_task), resample_rows, &job);
    return true;
}

static const Primitive resample_primitive = {.name = "resample", .reference = run_reference};

Tensor *lc_resample(Graph *graph, Tensor *input, int axis, const Taps *taps) {
    if (input->type != LICHEN_F32 && input->type != LICHEN_F64) {
        lc_reject(graph, "the input is %s; expected float32 or float64", type_name(input->type));
    }
    axis = lc_checked_axis(graph, axis, input->shape.rank);
    AxisOrder order = lc_tensor_order(input);
    int place = 0;
    while (order.axes[place] != axis) {
        place++;
    }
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
                &(Node){.primitive = &resample_primitive,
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
    return lc_resample(graph, input, axis, &(Taps){count, taps, sources, weights});
}
