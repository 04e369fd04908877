#include "graph/scan.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

enum { STRIP = 64 };

/* The node runs forwards along its last axis, and its output is row-major. */
typedef struct ScanAttributes {
    int32_t op;
    int32_t is_exclusive;
} ScanAttributes;

static double log_add_exp(double a, double b) {
    /* Equal infinities have no difference. */
    double distance = a == b ? 0 : fabs(a - b);
    return fmax(a, b) + log1p(exp(-distance));
}

static Number accumulate(ScanOp op, bool is_float, Number total, Number number) {
    bool multiplies = op == SCAN_PRODUCT;
    if (op == SCAN_LOG_SUM_EXP) {
        return (Number){.real = log_add_exp(total.real, number.real)};
    }
    if (is_float) {
        return (Number){.real = multiplies ? total.real * number.real : total.real + number.real};
    }
    uint64_t bits = (uint64_t)total.integer;
    bits = multiplies ? bits * (uint64_t)number.integer : bits + (uint64_t)number.integer;
    return (Number){.integer = (int64_t)bits};
}

static void scan_row(const ScanAttributes *attributes, const Tensor *input, const char *source,
                     char *target) {
    bool multiplies = attributes->op == SCAN_PRODUCT;
    bool is_float = type_is_float(input->type);
    Number total = is_float ? (Number){.real = multiplies} : (Number){.integer = multiplies};
    if (attributes->op == SCAN_LOG_SUM_EXP) {
        total.real = -INFINITY;
    }
    int64_t size = type_size(input->type);
    int64_t stride = tensor_stride(input, -1);
    for (int64_t first = 0; first < tensor_dim(input, -1); first += STRIP) {
        Number numbers[STRIP];
        int64_t count = min_i64(STRIP, tensor_dim(input, -1) - first);
        lc_load_numbers(input->type, source + first * stride * size, stride, count, numbers);
        for (int64_t i = 0; i < count; i++) {
            Number before = total;
            total = accumulate((ScanOp)attributes->op, is_float, total, numbers[i]);
            numbers[i] = attributes->is_exclusive ? before : total;
        }
        lc_store_numbers(input->type, target + first * size, 1, count, numbers);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *input = node->operands[0];
    int64_t size = type_size(input->type);
    Shape rows = input->shape;
    rows.rank--;
    char *target = call_output(node, call, 0);
    int64_t index[MAX_RANK] = {0};
    do {
        scan_row(node->attributes, input,
                 (char *)call->data[0] + tensor_locate(input, index) * size, target);
        target += tensor_dim(input, -1) * size;
    } while (lc_shape_advance(&rows, index) && !call_is_cancelled(call));
    return true;
}

static const Primitive scan_primitive = {
    .name = "scan", .attributes_size = sizeof(ScanAttributes), .reference = run_reference};

static Tensor *reverse_rows(Graph *graph, Tensor *rows) {
    int64_t length = tensor_dim(rows, -1);
    return lc_slice(graph, rows, -1, length - 1, length, -1);
}

Tensor *lc_scan(Graph *graph, Tensor *input, int axis, Scan scan) {
    lc_require_number(graph, input);
    Tensor *rows = lc_move_axis(graph, input, axis, -1);
    rows = scan.is_reversed ? reverse_rows(graph, rows) : rows;
    Tensor *totals =
        lc_add_simple_node(graph, &scan_primitive, &(ScanAttributes){scan.op, scan.is_exclusive},
                           &rows, 1, lc_new_tensor(graph, input->type, &rows->shape, NULL));
    return lc_move_axis(graph, scan.is_reversed ? reverse_rows(graph, totals) : totals, -1, axis);
}
