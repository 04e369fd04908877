#include "graph/fourier.h"

#include "base/integers.h"
#include "graph/fft.h"
#include "graph/views.h"

#include <string.h>

enum { STRIP = 256, ELEMENTS_PER_TASK = 1 << 12 };

/* The inputs are [rows..., elements, parts] and the table. The output is row-major. */
typedef struct Job {
    const Node *node;
    const Call *call;
    int64_t buffer_length;
    int64_t row_count;
    int64_t rows_per_task;
} Job;

static const char *find_row(const Job *job, int64_t row) {
    const Tensor *input = job->node->operands[0];
    int64_t start = 0;
    for (int axis = input->shape.rank - 3; axis >= 0; axis--) {
        start += row % input->shape.dims[axis] * input->strides[axis];
        row /= input->shape.dims[axis];
    }
    return (const char *)job->call->data[0] + start * type_size(input->type);
}

/* An inverse is the forward transform between two conjugations. This does the first. */
static void load_row(const Job *job, const char *row, Complex *data) {
    const Fourier *fourier = job->node->attributes;
    const Tensor *input = job->node->operands[0];
    int64_t size = type_size(input->type);
    int64_t stride = tensor_stride(input, -2);
    int64_t given = min_i64(tensor_dim(input, -2), fourier->length);
    double sign = fourier->is_inverse ? -1 : 1;
    Number re[STRIP];
    Number im[STRIP] = {0};
    for (int64_t first = 0; first < given; first += STRIP) {
        int64_t count = min_i64(STRIP, given - first);
        const char *source = row + first * stride * size;
        lc_load_numbers(input->type, source, stride, count, re);
        if (tensor_dim(input, -1) == 2) {
            lc_load_numbers(input->type, source + tensor_stride(input, -1) * size, stride, count,
                            im);
        }
        for (int64_t i = 0; i < count; i++) {
            data[first + i] = (Complex){re[i].real, sign * im[i].real};
        }
    }
    memset(data + given, 0, (size_t)(fourier->length - given) * sizeof *data);
    if (fourier->is_inverse && fourier->is_one_sided) {
        for (int64_t i = 1; 2 * i < fourier->length; i++) {
            data[fourier->length - i] = (Complex){data[i].re, -data[i].im};
        }
    }
}

static void store_row(const Job *job, const Complex *data, int64_t row) {
    const Fourier *fourier = job->node->attributes;
    const Tensor *output = node_output(job->node, 0);
    int64_t length = tensor_dim(output, -2);
    int64_t parts = tensor_dim(output, -1);
    int64_t element_bytes = parts * type_size(output->type);
    char *target = (char *)call_output(job->node, job->call, 0) + row * length * element_bytes;
    double factor = fourier->is_inverse ? 1 / (double)fourier->length : 1;
    double imaginary_factor = fourier->is_inverse ? -factor : factor;
    for (int64_t first = 0; first < length; first += STRIP) {
        int64_t count = min_i64(STRIP, length - first);
        Number numbers[2 * STRIP];
        for (int64_t i = 0; i < count; i++) {
            numbers[i * parts].real = data[first + i].re * factor;
            /* With one part, the next real replaces it. */
            numbers[i * parts + 1].real = data[first + i].im * imaginary_factor;
        }
        lc_store_numbers(output->type, target + first * element_bytes, 1, count * parts, numbers);
    }
}

static void transform_rows(const void *context, int64_t task, int thread) {
    const Job *job = context;
    const Call *call = job->call;
    const Fourier *fourier = job->node->attributes;
    Complex *data = (Complex *)(call->scratch + (size_t)thread * call->scratch_pitch);
    int64_t end = min_i64((task + 1) * job->rows_per_task, job->row_count);
    for (int64_t row = task * job->rows_per_task; row < end && !call_is_cancelled(call); row++) {
        load_row(job, find_row(job, row), data);
        store_row(job, lc_fft(fourier->length, call->data[1], data, data + job->buffer_length),
                  row);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    int64_t length = ((const Fourier *)node->attributes)->length;
    const Shape *shape = &node_output(node, 0)->shape;
    Job job = {node, call, lc_fft_buffer_length(length), shape_span(shape, 0, shape->rank - 2),
               divide_up(ELEMENTS_PER_TASK, length)};
    lc_pool_run(call->team, divide_up(job.row_count, job.rows_per_task), transform_rows, &job);
    return true;
}

static const Primitive fourier_primitive = {
    .name = "fourier", .attributes_size = sizeof(Fourier), .reference = run_reference};

static Tensor *table_for(Graph *graph, int64_t length) {
    int64_t count = lc_fft_table_length(length);
    Complex *table = ALLOCATE(graph->attempt, Complex, (size_t)count);
    Complex *spare = ALLOCATE(graph->attempt, Complex, (size_t)lc_fft_buffer_length(length));
    lc_fft_fill_table(length, table, spare);
    return lc_constant(graph, LICHEN_F64, SHAPE(count, 2), table);
}

Tensor *lc_fourier(Graph *graph, Tensor *input, int axis, Fourier fourier) {
    lc_require_float(graph, input);
    lc_require_rank(graph, input, "the signal", 2, MAX_RANK);
    int last = input->shape.rank - 1;
    axis = lc_checked_axis(graph, axis, input->shape.rank);
    if (axis == last || tensor_dim(input, last) < 1 || tensor_dim(input, last) > 2) {
        lc_reject(graph,
                  "cannot transform axis %d of shape %s: the last axis must be another, "
                  "with 1 part for reals or 2 for complex numbers",
                  axis, lc_shape_text(&input->shape).text);
    }
    if (fourier.length < 1 || fourier.length > LONGEST_FOURIER) {
        lc_reject(graph, "the transform has length %" PRId64 "; expected 1 to 2^26",
                  fourier.length);
    }
    size_t buffer_bytes = (size_t)lc_fft_buffer_length(fourier.length) * sizeof(Complex);
    Tensor *rows = lc_move_axis(graph, input, axis, last - 1);
    Shape shape = rows->shape;
    bool is_halved = fourier.is_one_sided && !fourier.is_inverse;
    shape.dims[last - 1] = is_halved ? fourier.length / 2 + 1 : fourier.length;
    shape.dims[last] = fourier.is_one_sided && fourier.is_inverse ? 1 : 2;
    Tensor *operands[] = {rows, table_for(graph, fourier.length),
                          lc_new_tensor(graph, input->type, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &fourier_primitive,
                               .attributes = &fourier,
                               .operands = operands,
                               .input_count = 2,
                               .output_count = 1,
                               .scratch_bytes = 2 * buffer_bytes});
    return lc_move_axis(graph, operands[2], last - 1, axis);
}
