#include "graph/sample.h"

#include "base/integers.h"
#include "graph/blend.h"
#include "graph/views.h"

#include <math.h>

enum {
    STRIP = 64,
    TAPS_PER_TASK = 1 << 16,
    /* With fewer channels, reading them apart costs less than bringing them together. */
    LEAST_VECTOR_CHANNELS = 8
};

/* The inputs are [batch, spatial..., channels] and each axis's coordinates, [batch, points]. The
 * output is [batch, points, channels]. */
typedef struct SampleAttributes {
    int32_t mode;
    int32_t padding;
} SampleAttributes;

typedef struct Axis {
    int64_t size;
    int64_t stride;
    int64_t period; /* Of the mirrored axis; 0 if it is not mirrored. */
    double limit;   /* Past this, no tap reaches the axis. */
} Axis;

typedef struct Job {
    const Node *node;
    const Call *call;
    SampleMode mode;
    PadMode padding;
    int rank;
    Axis axes[MAX_RANK];
    Channels channels;
    int64_t point_count; /* Of the whole batch. */
    int64_t points_per_task;
} Job;

/* A coordinate that reads the same elements, and fits an integer. */
static double bring_near(const Axis *axis, double coordinate) {
    if (axis->period > 0) {
        return isfinite(coordinate) ? fmod(coordinate, 2 * (double)axis->period) : 0;
    }
    return coordinate > 0 ? axis->limit : -axis->limit;
}

/* The element that stands for one beyond the edges, or -1 for a zero. */
static int64_t pad_index(const Axis *axis, PadMode padding, int64_t index) {
    if (axis->period == 0) {
        return padding == PAD_CONSTANT ? -1 : clamp_i64(index, 0, axis->size - 1);
    }
    index = (index % axis->period + axis->period) % axis->period;
    return index < axis->size ? index : axis->period - index - (padding == PAD_SYMMETRIC);
}

static void weigh_cubic(double fraction, double *weights) {
    const double a = -0.75;
    double rest = 1 - fraction;
    weights[0] = a * fraction * rest * rest;
    weights[1] = ((a + 2) * fraction - (a + 3)) * fraction * fraction + 1;
    weights[2] = ((a + 2) * rest - (a + 3)) * rest * rest + 1;
    weights[3] = a * rest * fraction * fraction;
}

/* Returns how many taps lie on the axis. */
ALWAYS_INLINE int axis_taps(const Job *job, int number, double coordinate, Tap *taps) {
    const Axis *axis = &job->axes[number];
    SampleMode mode = job->mode;
    if (!(fabs(coordinate) <= axis->limit)) {
        coordinate = bring_near(axis, coordinate);
    }
    int64_t first = (int64_t)coordinate;
    first -= (double)first > coordinate;
    double fraction = coordinate - (double)first;
    double weights[SAMPLE_CUBIC] = {1 - fraction, fraction};
    if (mode == SAMPLE_NEAREST) {
        first += (fraction > 0.5) | ((fraction == 0.5) & first);
        weights[0] = 1;
    } else if (mode == SAMPLE_CUBIC) {
        first--;
        weigh_cubic(fraction, weights);
    }
    int count = 0;
    for (int t = 0; t < (int)mode; t++) {
        int64_t index = first + t;
        if (index < 0 || index >= axis->size) {
            index = pad_index(axis, job->padding, index);
        }
        if (index >= 0) {
            taps[count++] = (Tap){index * axis->stride, weights[t]};
        }
    }
    return count;
}

static void sample_anywhere(const Job *job, const char *picture, Number (*coordinates)[STRIP],
                            int64_t point, Tap *taps, void *target) {
    int64_t tap_count = axis_taps(job, 0, coordinates[0][point].real, taps);
    for (int axis = 1; axis < job->rank; axis++) {
        Tap along[SAMPLE_CUBIC];
        int along_count = axis_taps(job, axis, coordinates[axis][point].real, along);
        /* From the end, so that the products can replace their factors. */
        for (int64_t i = tap_count - 1; i >= 0; i--) {
            Tap outer = taps[i];
            for (int t = 0; t < along_count; t++) {
                taps[i * along_count + t] =
                    (Tap){outer.offset + along[t].offset, outer.weight * along[t].weight};
            }
        }
        tap_count *= along_count;
    }
    lc_blend(&job->channels, picture, taps, tap_count, target);
}

static bool is_between_elements(const Axis *axis, double coordinate) {
    return coordinate >= 0 && coordinate < (double)(axis->size - 1);
}

/* The usual case: bilinear, in float32, with no tap beyond the edges. */
static void sample_inside(const Job *job, const char *picture, double y, double x, float *target) {
    int64_t row = (int64_t)y;
    int64_t column = (int64_t)x;
    float down = (float)(y - (double)row);
    float right = (float)(x - (double)column);
    float weights[] = {(1 - down) * (1 - right), (1 - down) * right, down * (1 - right),
                       down * right};
    int64_t below = job->axes[0].stride;
    int64_t beside = job->axes[1].stride;
    int64_t at = row * below + column * beside;
    Channels channels = job->channels;
    if (channels.count >= LEAST_VECTOR_CHANNELS) {
        Tap taps[] = {{at, weights[0]},
                      {at + beside, weights[1]},
                      {at + below, weights[2]},
                      {at + below + beside, weights[3]}};
        lc_blend(&job->channels, picture, taps, COUNT_OF(taps), target);
        return;
    }
    for (int64_t channel = 0; channel < channels.count; channel++, at += channels.stride) {
        target[channel] = weights[0] * load_float(picture, at) +
                          weights[1] * load_float(picture, at + beside) +
                          weights[2] * load_float(picture, at + below) +
                          weights[3] * load_float(picture, at + below + beside);
    }
}

static void sample_strip(const Job *job, const char *picture, Number (*coordinates)[STRIP],
                         int64_t count, Tap *taps, char *target) {
    int64_t pixel_bytes = job->channels.count * type_size(job->channels.type);
    bool is_usual =
        job->mode == SAMPLE_LINEAR && job->rank == 2 && job->channels.type == LICHEN_F32;
    for (int64_t point = 0; point < count; point++, target += pixel_bytes) {
        if (is_usual && is_between_elements(&job->axes[0], coordinates[0][point].real) &&
            is_between_elements(&job->axes[1], coordinates[1][point].real)) {
            sample_inside(job, picture, coordinates[0][point].real, coordinates[1][point].real,
                          (float *)target);
        } else {
            sample_anywhere(job, picture, coordinates, point, taps, target);
        }
    }
}

static void sample_points(const void *context, int64_t task, int thread) {
    const Job *job = context;
    const Call *call = job->call;
    const Tensor *input = job->node->operands[0];
    int64_t size = type_size(input->type);
    int64_t points = tensor_dim(node_output(job->node, 0), 1);
    Tap *taps = (Tap *)(call->scratch + (size_t)thread * call->scratch_pitch);
    int64_t first = task * job->points_per_task;
    int64_t end = min_i64(first + job->points_per_task, job->point_count);
    while (first < end && !call_is_cancelled(call)) {
        int64_t index[MAX_RANK] = {first / points, first % points};
        int64_t count = min_i64(min_i64(STRIP, end - first), points - index[1]);
        Number coordinates[MAX_RANK][STRIP];
        for (int axis = 0; axis < job->rank; axis++) {
            const Tensor *source = job->node->operands[1 + axis];
            int64_t start = tensor_locate(source, index) * type_size(source->type);
            lc_load_numbers(source->type, (const char *)call->data[1 + axis] + start,
                            source->strides[1], count, coordinates[axis]);
        }
        const char *picture = (const char *)call->data[0] + index[0] * input->strides[0] * size;
        char *target = (char *)call_output(job->node, call, 0) + first * job->channels.count * size;
        sample_strip(job, picture, coordinates, count, taps, target);
        first += count;
    }
}

static int64_t taps_per_point(SampleMode mode, int rank) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) {
        count *= mode;
    }
    return count;
}

static bool run_reference(const Node *node, const Call *call) {
    const SampleAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    Job job = {.node = node,
               .call = call,
               .mode = (SampleMode)attributes->mode,
               .padding = (PadMode)attributes->padding,
               .rank = input->shape.rank - 2,
               .channels = {input->type, tensor_dim(input, -1), tensor_stride(input, -1)},
               .point_count = shape_span(&node_output(node, 0)->shape, 0, 2)};
    for (int i = 0; i < job.rank; i++) {
        int64_t size = tensor_dim(input, 1 + i);
        int64_t period = job.padding == PAD_REFLECT ? 2 * size - 2 : 2 * size;
        bool is_mirrored = job.padding == PAD_REFLECT || job.padding == PAD_SYMMETRIC;
        job.axes[i] = (Axis){size, input->strides[1 + i], is_mirrored ? period : 0,
                             (double)(size + SAMPLE_CUBIC)};
    }
    /* Finding a tap costs about as much as blending 16 channels. */
    job.points_per_task = divide_up(TAPS_PER_TASK / (job.channels.count + 16) + 1,
                                    taps_per_point(job.mode, job.rank));
    lc_pool_run(call->team, divide_up(job.point_count, job.points_per_task), sample_points, &job);
    return true;
}

static const Primitive sample_primitive = {
    .name = "sample", .attributes_size = sizeof(SampleAttributes), .reference = run_reference};

Tensor *lc_sample(Graph *graph, Tensor *input, Tensor *const *coordinates, SampleMode mode,
                  PadMode padding) {
    lc_require_number(graph, input);
    lc_require_rank(graph, input, "the input", 3, MAX_RANK);
    lc_require_rank(graph, coordinates[0], "a tensor of coordinates", 1, MAX_RANK - 1);
    int rank = input->shape.rank - 2;
    Shape shape = coordinates[0]->shape;
    if (shape.dims[0] != tensor_dim(input, 0)) {
        lc_reject(graph, "there are coordinates for %" PRId64 " pictures; expected %" PRId64,
                  shape.dims[0], tensor_dim(input, 0));
    }
    if (padding != PAD_CONSTANT && shape_span(&input->shape, 2, 2 + rank) == 0) {
        lc_reject(graph, "the input, of shape %s, has no elements to sample",
                  lc_shape_text(&input->shape).text);
    }
    Shape points = SHAPE(shape.dims[0], shape_span(&shape, 1, shape.rank));
    int64_t channels = tensor_dim(input, 1);
    Tensor *operands[MAX_RANK] = {lc_move_axis(graph, input, 1, -1)};
    if (channels >= LEAST_VECTOR_CHANNELS) {
        operands[0] = lc_with_adjacent_columns(graph, operands[0]);
    }
    for (int axis = 0; axis < rank; axis++) {
        lc_require_float(graph, coordinates[axis]);
        operands[1 + axis] = lc_reshape(graph, coordinates[axis], points);
    }
    points.dims[points.rank++] = channels;
    Tensor *output = lc_new_tensor(graph, input->type, &points, NULL);
    operands[1 + rank] = output;
    int64_t taps = taps_per_point(mode, rank);
    lc_add_node(graph, &(Node){.primitive = &sample_primitive,
                               .attributes = &(SampleAttributes){mode, padding},
                               .operands = operands,
                               .input_count = 1 + rank,
                               .output_count = 1,
                               .scratch_bytes = (size_t)taps * sizeof(Tap),
                               .flops = 2 * (double)tensor_count(output) * (double)taps});
    shape.dims[shape.rank++] = channels;
    return lc_move_axis(graph, lc_reshape(graph, output, shape), -1, 1);
}
