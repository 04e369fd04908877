/* Products of matrices. */
#include "graph/elimination.h"
#include "graph/matmul.h"
#include "onnx/operator.h"

#include <math.h>

static Tensor *lower_matmul(const Op *op) {
    return lc_matmul(op->graph, op_input(op, 0), op_input(op, 1));
}

static Tensor *gemm_operand(const Op *op, int index, const char *transposes) {
    Tensor *x = op_input(op, index);
    bool is_transposed = lc_op_flag(op, transposes, false) && x->shape.rank > 1;
    return is_transposed ? lc_move_axis(op->graph, x, -1, -2) : x;
}

static Tensor *scale(const Op *op, Tensor *x, double factor) {
    if (!type_is_float(x->type) && factor != floor(factor)) {
        lc_op_refuse(op, "scaling integers by a fraction");
    }
    return factor == 1 ? x : lc_with_number(op->graph, MAP_MULTIPLY, x, factor);
}

static Tensor *lower_gemm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *a = gemm_operand(op, 0, "transA");
    Tensor *b = gemm_operand(op, 1, "transB");
    lc_require_rank(graph, a, "A", op->opset < 29 ? 2 : 1, op->opset < 29 ? 2 : MAX_RANK);
    lc_require_rank(graph, b, "B", 2, 2);
    Tensor *product = scale(op, lc_matmul(graph, a, b), lc_op_real(op, "alpha", 1));
    Tensor *c = op_optional(op, 2);
    double beta = lc_op_real(op, "beta", 1);
    if (c == NULL || beta == 0) {
        return product;
    }
    Tensor *bias = lc_broadcast(graph, scale(op, c, beta), product->shape);
    return lc_binary(graph, MAP_ADD, product, bias);
}

static Tensor *lower_det(const Op *op) {
    return lc_determinant(op->graph, op_input(op, 0));
}

static const Operator rows[] = {
    {"Det", 11, {1, 1}, {1, 1}, "", .lower = lower_det, .types = "floats"},
    {"Gemm", 1, {2, 3}, {1, 1}, "alpha beta broadcast<7 transA transB", .lower = lower_gemm},
    {"MatMul", 1, {2, 2}, {1, 1}, "", .lower = lower_matmul},
};

const OperatorFamily lc_onnx_linear = {rows, COUNT_OF(rows), .domain = "",
                                       .types = "floats and integers", .widens = true};
