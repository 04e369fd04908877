/* What each map operation means. Strips are computed as doubles or 64-bit integers, and rounded or
 * wrapped to their type after every operation. */
#include "base/integers.h"
#include "base/waves.h"
#include "graph/map.h"

#include <math.h>
#include <string.h>

enum { STRIP = 64 };

static double sign_of(double x) {
    return isnan(x) ? x : (x > 0) - (x < 0);
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double modulo(double a, double b) {
    double remainder = fmod(a, b);
    if (remainder == 0) {
        return copysign(0, b);
    }
    return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static double apply_unary(MapOp op, double a) {
    switch (op) {
        /* clang-format off */
    case MAP_NEGATE: return -a;
    case MAP_ABS: return fabs(a);
    case MAP_SIGN: return sign_of(a);
    case MAP_NOT: return a == 0;
    case MAP_FLOOR: return floor(a);
    case MAP_CEIL: return ceil(a);
    case MAP_ROUND: return rint(a);
    case MAP_SQRT: return sqrt(a);
    case MAP_EXP: return exp(a);
    case MAP_LOG: return log(a);
    case MAP_ERF: return erf(a);
    case MAP_TANH: return tanh(a);
    case MAP_SIGMOID: return sigmoid(a);
    case MAP_EXPM1: return expm1(a);
    case MAP_LOG1P: return log1p(a);
    case MAP_SIN: return sine_of(a);
    case MAP_COS: return cosine_of(a);
    case MAP_TAN: return tan(a);
    case MAP_ASIN: return asin(a);
    case MAP_ACOS: return acos(a);
    case MAP_ATAN: return atan(a);
    case MAP_SINH: return sinh(a);
    case MAP_COSH: return cosh(a);
    case MAP_ASINH: return asinh(a);
    case MAP_ACOSH: return acosh(a);
    case MAP_ATANH: return atanh(a);
    default: return a;
        /* clang-format on */
    }
}

double lc_map_apply_real(MapOp op, double a, double b) {
    switch (op) {
        /* clang-format off */
    case MAP_ADD: return a + b;
    case MAP_SUBTRACT: return a - b;
    case MAP_MULTIPLY: return a * b;
    case MAP_DIVIDE: return a / b;
    case MAP_REMAINDER: return fmod(a, b);
    case MAP_MODULO: return modulo(a, b);
    case MAP_POWER: return pow(a, b);
    case MAP_MIN: return a < b || isnan(a) ? a : b;
    case MAP_MAX: return a > b || isnan(a) ? a : b;
    case MAP_LEAK: return a < 0 ? a * b : a;
    case MAP_AND: return a != 0 && b != 0;
    case MAP_OR: return a != 0 || b != 0;
    case MAP_XOR: return (a != 0) != (b != 0);
    case MAP_EQUAL: return a == b;
    case MAP_LESS: return a < b;
    case MAP_LESS_EQUAL: return a <= b;
    default: return apply_unary(op, a);
        /* clang-format on */
    }
}

/* Integers are passed as their bits, on which overflow is defined. */
static bool is_less(uint64_t a, uint64_t b, bool is_signed) {
    return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed) {
    if (b == 0) {
        return 0;
    }
    if (!is_signed) {
        return a / b;
    }
    return (int64_t)b == -1 ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t remainder_of(uint64_t a, uint64_t b, bool is_signed) {
    return b == 0 ? 0 : a - divide(a, b, is_signed) * b;
}

static uint64_t modulo_of(uint64_t a, uint64_t b, bool is_signed) {
    uint64_t remainder = remainder_of(a, b, is_signed);
    bool signs_differ = is_less(remainder, 0, is_signed) != is_less(b, 0, is_signed);
    return remainder != 0 && signs_differ ? remainder + b : remainder;
}

static uint64_t power_of(uint64_t base, uint64_t exponent, bool is_signed) {
    if (is_less(exponent, 0, is_signed) && base != 1 && base != UINT64_MAX) {
        return 0;
    }
    uint64_t power = 1;
    for (; exponent != 0; exponent /= 2, base *= base) {
        power *= exponent % 2 != 0 ? base : 1;
    }
    return power;
}

static uint64_t shift_right(uint64_t a, uint64_t b, bool is_signed) {
    uint64_t sign = is_less(a, 0, is_signed) ? UINT64_MAX : 0;
    return b >= 64 ? sign : ((a ^ sign) >> b) ^ sign;
}

ALWAYS_INLINE uint64_t apply_integer(MapOp op, uint64_t a, uint64_t b, TypeClass type_class) {
    bool is_signed = type_class == CLASS_SIGNED;
    switch (op) {
        /* clang-format off */
    case MAP_NEGATE: return 0 - a;
    case MAP_ABS: return is_less(a, 0, is_signed) ? 0 - a : a;
    case MAP_SIGN: return is_less(a, 0, is_signed) ? UINT64_MAX : a != 0;
    case MAP_NOT: return type_class == CLASS_BOOL ? a ^ 1 : ~a;
    case MAP_ADD: return a + b;
    case MAP_SUBTRACT: return a - b;
    case MAP_MULTIPLY: return a * b;
    case MAP_DIVIDE: return divide(a, b, is_signed);
    case MAP_REMAINDER: return remainder_of(a, b, is_signed);
    case MAP_MODULO: return modulo_of(a, b, is_signed);
    case MAP_POWER: return power_of(a, b, is_signed);
    case MAP_MIN: return is_less(a, b, is_signed) ? a : b;
    case MAP_MAX: return is_less(a, b, is_signed) ? b : a;
    case MAP_LEAK: return is_less(a, 0, is_signed) ? a * b : a;
    case MAP_AND: return a & b;
    case MAP_OR: return a | b;
    case MAP_XOR: return a ^ b;
    case MAP_SHIFT_LEFT: return b >= 64 ? 0 : a << b;
    case MAP_SHIFT_RIGHT: return shift_right(a, b, is_signed);
    case MAP_EQUAL: return a == b;
    case MAP_LESS: return is_less(a, b, is_signed);
    case MAP_LESS_EQUAL: return !is_less(b, a, is_signed);
    default: return a;
        /* clang-format on */
    }
}

#define APPLY_TO_EACH(op)                                                                          \
    for (int64_t i = 0; i < count; i++) {                                                          \
        result[i].integer = (int64_t)apply_integer(op, (uint64_t)a[i].integer,                     \
                                                   (uint64_t)b[i].integer, type_class);            \
    }

/* Indices and masks have no other kernel, so their usual operations get loops of their own. */
static void apply_to_integers(MapOp op, TypeClass type_class, const Number *a, const Number *b,
                              int64_t count, Number *result) {
    if (op == MAP_ADD) {
        APPLY_TO_EACH(MAP_ADD)
    } else if (op == MAP_MULTIPLY) {
        APPLY_TO_EACH(MAP_MULTIPLY)
    } else if (op == MAP_EQUAL) {
        APPLY_TO_EACH(MAP_EQUAL)
    } else if (op == MAP_LESS) {
        APPLY_TO_EACH(MAP_LESS)
    } else {
        APPLY_TO_EACH(op)
    }
}

static void compute(const MapProgram *program, int position, Number strips[][STRIP],
                    int64_t count) {
    const MapInstruction *instruction = &program->code[position];
    MapOp op = instruction->op;
    Number *result = strips[position];
    const Number *a = strips[instruction->arguments[0]];
    const Number *b = strips[instruction->arguments[map_op_arity(op) > 1]];
    lichen_type type = program->code[instruction->arguments[0]].type;
    TypeClass type_class = lc_type_info(type)->type_class;
    if (op == MAP_SELECT) {
        for (int64_t i = 0; i < count; i++) {
            result[i] = a[i].integer != 0 ? b[i] : strips[instruction->arguments[2]][i];
        }
        return;
    }
    if (op == MAP_SATURATE) {
        const Number *high = strips[instruction->arguments[2]];
        for (int64_t i = 0; i < count; i++) {
            result[i].real = nearbyint(fmin(fmax(a[i].real, b[i].real), high[i].real)) + 0.0;
        }
        return;
    }
    if (op == MAP_CAST) {
        memcpy(result, a, (size_t)count * sizeof *a);
    } else if (type_class == CLASS_FLOAT) {
        for (int64_t i = 0; i < count; i++) {
            result[i].real = lc_map_apply_real(op, a[i].real, b[i].real);
        }
    } else {
        apply_to_integers(op, type_class, a, b, count, result);
    }
    lc_convert_numbers(type, instruction->type, count, result);
}

static void evaluate_strip(const MapProgram *program, const Loops *loops, char *const *starts,
                           int64_t first, int64_t count) {
    Number strips[MAP_MAX_LENGTH][STRIP];
    int inner = loops->shape.rank - 1;
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *instruction = &program->code[position];
        if (instruction->op == MAP_LOAD) {
            int tensor = 1 + instruction->arguments[0];
            int64_t stride = loops->strides[tensor][inner];
            lc_load_numbers(instruction->type,
                            starts[tensor] + first * stride * type_size(instruction->type), stride,
                            count, strips[position]);
        } else if (instruction->op == MAP_CONSTANT) {
            for (int64_t i = 0; i < count; i++) {
                strips[position][i] = instruction->constant;
            }
        } else {
            compute(program, position, strips, count);
        }
    }
    lichen_type type = program->code[program->length - 1].type;
    int64_t stride = loops->strides[0][inner];
    lc_store_numbers(type, starts[0] + first * stride * type_size(type), stride, count,
                     strips[program->length - 1]);
}

void lc_map_evaluate(const MapProgram *program, const Tensor *const *tensors, void *const *data) {
    Loops loops;
    lc_loops_over(&loops, tensors, 1 + program->operand_count, 2);
    if (map_is_copy(program)) {
        lc_loops_copy(&loops, type_size(tensors[0]->type), data[0], data[1]);
        return;
    }
    Shape outer = loops.shape;
    int64_t length = outer.dims[--outer.rank];
    int64_t index[MAX_RANK] = {0};
    do {
        char *starts[MAX_WALKED] = {0};
        for (int i = 0; i <= program->operand_count; i++) {
            starts[i] = (char *)data[i] +
                        loops_locate(&loops, i, index, outer.rank) * type_size(tensors[i]->type);
        }
        for (int64_t first = 0; first < length; first += STRIP) {
            evaluate_strip(program, &loops, starts, first, min_i64(STRIP, length - first));
        }
    } while (lc_shape_advance(&outer, index));
}
