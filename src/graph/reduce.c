#include "graph/reduce.h"

#include "base/integers.h"

#include <math.h>

enum { STRIP = 64 };

Number lc_highest_number(lichen_type type) {
    const TypeInfo *info = lc_type_info(type);
    if (info->type_class == CLASS_FLOAT) {
        return (Number){.real = INFINITY};
    }
    int value_bits = info->bits - (info->type_class == CLASS_SIGNED);
    return (Number){.integer = (int64_t)(UINT64_MAX >> (64 - value_bits))};
}

Number lc_lowest_number(lichen_type type) {
    if (type_is_float(type)) {
        return (Number){.real = -INFINITY};
    }
    bool is_signed = lc_type_info(type)->type_class == CLASS_SIGNED;
    return (Number){.integer = is_signed ? -lc_highest_number(type).integer - 1 : 0};
}

bool lc_number_is_less(lichen_type type, Number a, Number b) {
    if (type_is_float(type)) {
        return a.real < b.real;
    }
    return type == LICHEN_U64 ? (uint64_t)a.integer < (uint64_t)b.integer : a.integer < b.integer;
}

typedef struct Reduction {
    ReduceOp op;
    lichen_type type;
    bool is_float;
    Number value;
    int64_t best_position;
    int64_t count;
} Reduction;

static bool seeks_minimum(ReduceOp op) {
    return op == REDUCE_MIN || op == REDUCE_FIRST_ARGMIN || op == REDUCE_LAST_ARGMIN;
}

static Reduction begin(ReduceOp op, lichen_type type) {
    Reduction reduction = {.op = op, .type = type, .is_float = type_is_float(type)};
    if (op == REDUCE_PRODUCT) {
        reduction.value = reduction.is_float ? (Number){.real = 1} : (Number){.integer = 1};
    } else if (op >= REDUCE_MIN) {
        reduction.value = seeks_minimum(op) ? lc_highest_number(type) : lc_lowest_number(type);
    }
    return reduction;
}

static bool beats(const Reduction *reduction, Number a, Number b) {
    if (reduction->is_float && isnan(a.real)) {
        return !isnan(b.real);
    }
    return seeks_minimum(reduction->op) ? lc_number_is_less(reduction->type, a, b)
                                        : lc_number_is_less(reduction->type, b, a);
}

static void include(Reduction *reduction, Number number) {
    Number *value = &reduction->value;
    bool multiplies = reduction->op == REDUCE_PRODUCT;
    if (reduction->op >= REDUCE_MIN) {
        bool wins_ties = reduction->op >= REDUCE_LAST_ARGMIN;
        if (wins_ties ? !beats(reduction, *value, number) : beats(reduction, number, *value)) {
            *value = number;
            reduction->best_position = reduction->count;
        }
    } else if (reduction->is_float) {
        value->real = multiplies ? value->real * number.real : value->real + number.real;
    } else {
        uint64_t total = (uint64_t)value->integer;
        uint64_t bits = (uint64_t)number.integer;
        value->integer = (int64_t)(multiplies ? total * bits : total + bits);
    }
    reduction->count++;
}

static Number finish(const Reduction *reduction) {
    if (reduction->op > REDUCE_MAX) {
        return (Number){.integer = reduction->best_position};
    }
    if (reduction->op != REDUCE_MEAN) {
        return reduction->value;
    }
    if (reduction->is_float) {
        return (Number){.real = reduction->value.real / (double)reduction->count};
    }
    return (Number){.integer = reduction->value.integer / max_i64(reduction->count, 1)};
}

/* `rows` views the reduced axes but the last, along which each row has `length` elements. If they
 * are broadcast, memory does not bound how long this takes. */
static Number reduce_one(const Call *call, ReduceOp op, const Tensor *rows, int64_t length,
                         int64_t stride, const char *data) {
    Reduction reduction = begin(op, rows->type);
    int64_t size = type_size(rows->type);
    int64_t index[MAX_RANK] = {0};
    for (int64_t left = length > 0 ? tensor_count(rows) : 0; left > 0; left--) {
        for (int64_t first = 0; first < length; first += STRIP) {
            if (call_is_cancelled(call)) {
                return (Number){0};
            }
            Number numbers[STRIP];
            int64_t count = min_i64(STRIP, length - first);
            lc_load_numbers(rows->type, data + (tensor_locate(rows, index) + first * stride) * size,
                            stride, count, numbers);
            for (int64_t i = 0; i < count; i++) {
                include(&reduction, numbers[i]);
            }
        }
        lc_shape_advance(&rows->shape, index);
    }
    return finish(&reduction);
}

static bool run_reference(const Node *node, const Call *call) {
    const ReduceAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    const Tensor *output = node_output(node, 0);
    Tensor rows = {.type = input->type};
    int64_t length = 1;
    int64_t stride = 0;
    for (int axis = 0; axis < input->shape.rank; axis++) {
        if ((attributes->axes >> axis & 1) != 0) {
            rows.shape.dims[rows.shape.rank] = length;
            rows.strides[rows.shape.rank++] = stride;
            length = input->shape.dims[axis];
            stride = input->strides[axis];
        }
    }
    int64_t index[MAX_RANK] = {0};
    do {
        int64_t start = tensor_locate(input, index) * type_size(input->type);
        Number result =
            reduce_one(call, attributes->op, &rows, length, stride, (char *)call->data[0] + start);
        lc_store_number(output->type, call_output(node, call, 0), tensor_locate(output, index),
                        result);
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_reduce_primitive = {
    .name = "reduce", .attributes_size = sizeof(ReduceAttributes), .reference = run_reference};

Tensor *lc_reduce(Graph *graph, ReduceOp op, Tensor *input, AxisSet axes) {
    lc_require_number(graph, input);
    Shape shape = input->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        if ((axes >> axis & 1) != 0) {
            shape.dims[axis] = 1;
        }
    }
    bool gives_position = op > REDUCE_MAX;
    if (gives_position && tensor_count(input) == 0 && shape_count(&shape) > 0) {
        lc_reject(graph, "an empty axis, of shape %s, has no least or greatest element",
                  lc_shape_text(&input->shape).text);
    }
    if (!gives_position && lc_shape_equal(&shape, &input->shape)) {
        return input;
    }
    AxisOrder order = lc_tensor_order(input);
    Tensor *operands[] = {
        input, lc_new_tensor(graph, gives_position ? LICHEN_I64 : input->type, &shape, &order)};
    lc_add_node(graph, &(Node){.primitive = &lc_reduce_primitive,
                               .attributes = &(ReduceAttributes){op, axes},
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .flops = (double)tensor_count(input)});
    return operands[1];
}
