#include "graph/matmul.h"

#include "base/integers.h"
#include "graph/quantize.h"
#include "graph/views.h"

enum { STRIP = 64 };

void lc_accumulate_products(lichen_type type, const void *a, int64_t a_stride, const void *b,
                            int64_t b_stride, int64_t count, Number *sum) {
    int64_t size = type_size(type);
    bool is_float = type_is_float(type);
    for (int64_t first = 0; first < count; first += STRIP) {
        Number left[STRIP];
        Number right[STRIP];
        int64_t length = min_i64(STRIP, count - first);
        lc_load_numbers(type, (const char *)a + first * a_stride * size, a_stride, length, left);
        lc_load_numbers(type, (const char *)b + first * b_stride * size, b_stride, length, right);
        for (int64_t i = 0; i < length; i++) {
            if (is_float) {
                sum->real += left[i].real * right[i].real;
            } else {
                uint64_t product = (uint64_t)left[i].integer * (uint64_t)right[i].integer;
                sum->integer = (int64_t)((uint64_t)sum->integer + product);
            }
        }
    }
}

void lc_store_sum(const Node *node, const Call *call, const int64_t *index, Number sum) {
    const Tensor *output = node_output(node, 0);
    if (node->is_exact && !type_is_float(node->operands[0]->type)) {
        if (lc_node_own_input_count(node) > 2) {
            sum.integer +=
                lc_load_integer(LICHEN_I32, call->data[2], index[output->shape.rank - 1]);
        }
        lc_convert_numbers(LICHEN_I64, LICHEN_I32, 1, &sum);
        lc_convert_numbers(LICHEN_I32, output->type, 1, &sum);
    }
    lc_store_number(output->type, call_output(node, call, 0), tensor_locate(output, index), sum);
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *a = node->operands[0];
    const Tensor *b = node->operands[1];
    const Tensor *output = node_output(node, 0);
    int row_axis = output->shape.rank - 2;
    int64_t size = type_size(a->type);
    int64_t index[MAX_RANK] = {0};
    do {
        int64_t row = tensor_locate(a, index) - index[row_axis + 1] * a->strides[row_axis + 1];
        int64_t column = tensor_locate(b, index) - index[row_axis] * b->strides[row_axis];
        Number sum = {0};
        if (tensor_dim(a, -1) > 0) {
            lc_accumulate_products(a->type, (char *)call->data[0] + row * size,
                                   tensor_stride(a, -1), (char *)call->data[1] + column * size,
                                   tensor_stride(b, -2), tensor_dim(a, -1), &sum);
        }
        lc_store_sum(node, call, index, sum);
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_matmul_primitive = {
    .name = "matmul", .reference = run_reference, .takes_epilogue = true};

static Shape with_matrix(Shape batch, int64_t rows, int64_t columns) {
    batch.dims[batch.rank++] = rows;
    batch.dims[batch.rank++] = columns;
    return batch;
}

static Shape batch_of(const Tensor *tensor) {
    Shape batch = tensor->shape;
    batch.rank -= 2;
    return batch;
}

static Tensor *add_node(Graph *graph, Tensor *a, Tensor *b, const IntegerSums *sums) {
    Shape shape = with_matrix(batch_of(a), tensor_dim(a, -2), tensor_dim(b, -1));
    Tensor *output = lc_new_tensor(graph, sums != NULL ? sums->type : a->type, &shape, NULL);
    bool has_bias = sums != NULL && sums->bias != NULL;
    Tensor *operands[] = {a, b, has_bias ? sums->bias : output, output};
    double flops = 2 * (double)shape_count(&shape) * (double)tensor_dim(a, -1);
    lc_add_node(graph, &(Node){.primitive = &lc_matmul_primitive,
                               .operands = operands,
                               .input_count = 2 + has_bias,
                               .output_count = 1,
                               .flops = flops,
                               .is_exact = sums != NULL,
                               .spans_bytes = sums != NULL && sums->spans_bytes});
    return output;
}

static Tensor *multiply_matrices(Graph *graph, Tensor *a, Tensor *b, const IntegerSums *sums) {
    int64_t rows = tensor_dim(a, -2);
    int64_t depth = tensor_dim(a, -1);
    int64_t columns = tensor_dim(b, -1);
    Shape a_batch = batch_of(a);
    Shape b_batch = batch_of(b);
    Shape batch = lc_broadcast_shapes(graph, &a_batch, &b_batch);
    a = lc_with_adjacent_columns(graph, a);
    if (shape_count(&b_batch) == 1) {
        /* One tall product reads the right matrix once, and not once for each of the batch. */
        Tensor *tall = lc_reshape(graph, a, SHAPE(shape_count(&a_batch) * rows, depth));
        Tensor *product = add_node(graph, tall, lc_reshape(graph, b, SHAPE(depth, columns)), sums);
        return lc_reshape(graph, product, with_matrix(batch, rows, columns));
    }
    return add_node(graph, lc_broadcast(graph, a, with_matrix(batch, rows, depth)),
                    lc_broadcast(graph, b, with_matrix(batch, depth, columns)), sums);
}

void lc_check_matmul(Graph *graph, const Tensor *a, const Tensor *b) {
    lc_require_rank(graph, a, "the left operand", 1, MAX_RANK);
    lc_require_rank(graph, b, "the right operand", 1, MAX_RANK);
    if (tensor_dim(a, -1) != tensor_dim(b, b->shape.rank == 1 ? -1 : -2)) {
        lc_reject(graph, "cannot multiply matrices of shapes %s and %s: the inner sizes differ",
                  lc_shape_text(&a->shape).text, lc_shape_text(&b->shape).text);
    }
}

Tensor *lc_matmul_summing(Graph *graph, Tensor *a, Tensor *b, const IntegerSums *sums) {
    lc_require_number(graph, a);
    lc_require_same_type(graph, a, b);
    lc_check_matmul(graph, a, b);
    bool a_is_vector = a->shape.rank == 1;
    bool b_is_vector = b->shape.rank == 1;
    Tensor *product = multiply_matrices(graph, a_is_vector ? lc_unsqueeze(graph, a, 0) : a,
                                        b_is_vector ? lc_unsqueeze(graph, b, 1) : b, sums);
    if (a_is_vector) {
        product = lc_squeeze(graph, product, -2);
    }
    return b_is_vector ? lc_squeeze(graph, product, -1) : product;
}

Tensor *lc_matmul(Graph *graph, Tensor *a, Tensor *b) {
    lc_check_matmul(graph, a, b);
    Tensor *exact = lc_try_dequantized_matmul(graph, a, b);
    return exact != NULL ? exact : lc_matmul_summing(graph, a, b, NULL);
}
