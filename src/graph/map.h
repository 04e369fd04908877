/* The map primitive: an elementwise expression, and the one form of fusion. */
#ifndef LICHEN_GRAPH_MAP_H
#define LICHEN_GRAPH_MAP_H

#include "graph/graph.h"

/* Integers wrap, and dividing one by zero gives zero. */
typedef enum MapOp {
    MAP_LOAD,
    MAP_CONSTANT,

    /* Unary. */
    MAP_CAST,
    MAP_NEGATE,
    MAP_ABS,
    MAP_SIGN,
    MAP_NOT, /* Like the other bit operations, it is logical on bools. */
    MAP_FLOOR,
    MAP_CEIL,
    MAP_ROUND, /* Ties to even. */
    /* Unary, and only for floats. */
    MAP_SQRT,
    MAP_EXP,
    MAP_LOG,
    MAP_ERF,
    MAP_TANH,
    MAP_SIGMOID,
    MAP_EXPM1,
    MAP_LOG1P,
    MAP_SIN,
    MAP_COS,
    MAP_TAN,
    MAP_ASIN,
    MAP_ACOS,
    MAP_ATAN,
    MAP_SINH,
    MAP_COSH,
    MAP_ASINH,
    MAP_ACOSH,
    MAP_ATANH,

    /* Binary. */
    MAP_ADD,
    MAP_SUBTRACT,
    MAP_MULTIPLY,
    MAP_DIVIDE,    /* Integers truncate. */
    MAP_REMAINDER, /* With the sign of the dividend. */
    MAP_MODULO,    /* With the sign of the divisor. */
    MAP_POWER,
    MAP_MIN, /* NaN wins, here and in MAP_MAX. */
    MAP_MAX,
    MAP_LEAK, /* The first, times the second where it is negative. */
    /* Binary, and only for integers and bools. */
    MAP_AND,
    MAP_OR,
    MAP_XOR,
    MAP_SHIFT_LEFT,
    MAP_SHIFT_RIGHT,
    /* Binary, giving bools. */
    MAP_EQUAL,
    MAP_LESS,
    MAP_LESS_EQUAL,

    MAP_SELECT,
    /* A float, rounded with ties to even and held from the second to the third, which are integers
     * of less than 2^22. NaN gives the second, and there is no -0. */
    MAP_SATURATE,
    MAP_OP_COUNT
} MapOp;

static inline int map_op_arity(MapOp op) {
    return (op >= MAP_CAST) + (op >= MAP_ADD) + (op >= MAP_SELECT);
}

/* Operands broadcast, and have the same type. */
Tensor *lc_unary(Graph *graph, MapOp op, Tensor *a);
Tensor *lc_binary(Graph *graph, MapOp op, Tensor *a, Tensor *b);
Tensor *lc_select(Graph *graph, Tensor *condition, Tensor *if_true, Tensor *if_false);
Tensor *lc_saturate(Graph *graph, Tensor *a, Tensor *low, Tensor *high);

/* The norm, if that operation would be the last of one that is written out; or else NULL. */
Tensor *lc_try_normalization(Graph *graph, MapOp op, Tensor *a, Tensor *b);

/* lc_binary with lc_scalar of a's type on the right. */
Tensor *lc_with_number(Graph *graph, MapOp op, Tensor *a, double number);

Tensor *lc_is_nan(Graph *graph, Tensor *x);

/* Converts as lc_convert_numbers does. */
Tensor *lc_cast(Graph *graph, Tensor *a, lichen_type type);

/* For computing on narrow floats in float32. These are casts, except that widening a 16-bit float
 * that was narrowed takes it from before its rounding: a chain of operators stays in float32
 * throughout. */
Tensor *lc_widen(Graph *graph, Tensor *a);
Tensor *lc_narrow(Graph *graph, Tensor *a, lichen_type type);

/* Whether planning knows that all its elements are the same number, and which. */
bool lc_is_known_number(const Tensor *tensor, double *number);

/* The same view of another buffer, which is laid out as the tensor's own. */
Tensor *lc_twin(Graph *graph, const Tensor *tensor, Buffer *twin, lichen_type type);

/* Always a new buffer, dense in that order. Takes any type. */
Tensor *lc_copy(Graph *graph, Tensor *a, const AxisOrder *order);

/* ---- Programs ------------------------------------------------------------------------------- */

enum { MAP_MAX_LENGTH = 32, MAP_MAX_OPERANDS = MAX_WALKED - 1 };

typedef struct MapInstruction {
    uint8_t op;
    uint8_t type;         /* Of its result. */
    uint8_t arguments[6]; /* Earlier instructions; for MAP_LOAD, the operand. Unused ones are 0. */
    Number constant;
} MapInstruction;

/* The attributes of a map node, whose inputs all have the output's shape. The last instruction
 * gives the result. */
typedef struct MapProgram {
    int32_t length;
    int32_t operand_count;
    MapInstruction code[MAP_MAX_LENGTH]; /* Only the first `length` need exist. */
} MapProgram;

static inline size_t map_program_size(const MapProgram *program) {
    return offsetof(MapProgram, code) + (size_t)program->length * sizeof(MapInstruction);
}

extern const Primitive lc_map_primitive;

static inline bool map_is_copy(const MapProgram *program) {
    return program->length == 1 && program->code[0].op == MAP_LOAD;
}

/* Whether float32 lanes can run it: it computes only in float32 and bool, though it may cast other
 * types on the way in and out. */
bool lc_map_is_single_precision(const MapProgram *program);

/* What each operation means for floats. A bool is 0 or 1. */
double lc_map_apply_real(MapOp op, double a, double b);

/* The reference kernel. `tensors` and `data` hold the output and then the operands. */
void lc_map_evaluate(const MapProgram *program, const Tensor *const *tensors, void *const *data);

#endif
