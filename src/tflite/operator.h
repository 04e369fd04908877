/* What a TensorFlow Lite operator is written with. It is one function, in the file of its family
 * under ops/, and one row at the foot of that file:
 *
 *     static Tensor *lower_leaky_relu(const LiteOp *op) {
 *         Tensor *slope = lc_scalar(op->graph, LICHEN_F32, lite_float(op, LEAKY_RELU_ALPHA));
 *         return lc_leaky_relu(op->graph, lite_input(op, 0), slope);
 *     }
 *
 *     {"LEAKY_RELU", {1, 1}, {1, 1}, .lower = lower_leaky_relu, .takes_reals = true},
 *
 * The function runs once for each plan, with concrete shapes. Whatever it calls checks its own
 * arguments and abandons with a message that names the node, so it need check only the numbers that
 * it does arithmetic on itself. Each result must have the type that the file declares for it. */
#ifndef LICHEN_TFLITE_OPERATOR_H
#define LICHEN_TFLITE_OPERATOR_H

#include "base/integers.h"
#include "graph/map.h"
#include "graph/quantize.h"
#include "graph/steps.h"
#include "graph/views.h"
#include "runtime/host.h"
#include "tflite/model.h"

/* A node that is being lowered. */
typedef struct LiteOp {
    Graph *graph;
    const LiteNode *node;
    int variant;           /* From its row. */
    Tensor *const *inputs; /* NULL where one is left out. */
    Tensor **outputs;      /* The node's, and then the new value of each state that it has. */
    int input_count;
    int output_count; /* The node's. */
} LiteOp;

/* ---- The table ------------------------------------------------------------------------------ */

enum { ANY_NUMBER = 1 << 24 };

typedef struct LiteCount {
    int least;
    int most;
} LiteCount;

struct LiteScope;

typedef struct LiteOperator {
    const char *name;
    LiteCount inputs;
    LiteCount outputs;
    /* Returns the first output. */
    Tensor *(*lower)(const LiteOp *op);
    /* Tells apart the operators that share a function. */
    int variant;
    /* `lower` gets quantised and 16-bit float inputs as float32, and float32 results are converted
     * to what the file declares. Otherwise it sees the elements as they are stored. */
    bool takes_reals;
    /* Bit i says that input i, if it is given, is a state: see lc_lite_set_state. */
    uint64_t states;
    /* In place of the usual instruction, which calls `lower` or `run`; see compile.h. */
    void (*compile)(struct LiteScope *scope, const LiteNode *node);
    /* In place of `lower`, for results whose size the data decides; see host.h. `op` gives the
     * options and lc_reject, but no tensors. */
    void (*run)(const LiteOp *op, HostCall *call);
    /* Optional. Runs once, when the model is opened, to check the options or to build tables from
     * them in the attempt's arena. `op` gives no tensors. The node keeps the result. */
    const void *(*prepare)(const LiteOp *op);
    bool is_random;
    bool is_custom;    /* Files name it, where they number a builtin operator. */
    const char *types; /* If not the family's. */
} LiteOperator;

typedef struct LiteFamily {
    const LiteOperator *rows;
    size_t count;
    const char *types; /* The element types that its operators take, in words, for the manual. */
} LiteFamily;

/* One for each file in ops/. */
#define EACH_FAMILY(FAMILY)                                                                        \
    FAMILY(arithmetic)                                                                             \
    FAMILY(control)                                                                                \
    FAMILY(conversion)                                                                             \
    FAMILY(convolution)                                                                            \
    FAMILY(curves)                                                                                 \
    FAMILY(detection)                                                                              \
    FAMILY(embedding)                                                                              \
    FAMILY(functions)                                                                              \
    FAMILY(generators)                                                                             \
    FAMILY(indexing)                                                                               \
    FAMILY(joining)                                                                                \
    FAMILY(linear)                                                                                 \
    FAMILY(logic)                                                                                  \
    FAMILY(lstm)                                                                                   \
    FAMILY(mediapipe)                                                                              \
    FAMILY(pooling)                                                                                \
    FAMILY(random)                                                                                 \
    FAMILY(reductions)                                                                             \
    FAMILY(resize)                                                                                 \
    FAMILY(rnn)                                                                                    \
    FAMILY(segments)                                                                               \
    FAMILY(shapes)                                                                                 \
    FAMILY(signal)                                                                                 \
    FAMILY(slicing)                                                                                \
    FAMILY(spacing)                                                                                \
    FAMILY(stablehlo)                                                                              \
    FAMILY(suppression)                                                                            \
    FAMILY(tables)                                                                                 \
    FAMILY(variables)

#define DECLARE_FAMILY(name) extern const LiteFamily lc_lite_##name;
EACH_FAMILY(DECLARE_FAMILY)

/* ---- Inputs and outputs --------------------------------------------------------------------- */

/* NULL if it is left out. */
static inline Tensor *lite_optional(const LiteOp *op, int index) {
    return index < op->input_count ? op->inputs[index] : NULL;
}

static inline Tensor *lite_input(const LiteOp *op, int index) {
    Tensor *input = lite_optional(op, index);
    if (input == NULL) {
        lc_reject(op->graph, "input %d is left out, but is not optional", index);
    }
    return input;
}

/* What the file declares of an input that is given, and of an output. */
const LiteTensor *lc_lite_declared_input(const LiteOp *op, int index);
const LiteTensor *lc_lite_declared_output(const LiteOp *op, int index);

/* The elements of an input that decides a shape, of which there are at most two for each axis or
 * one for each output. See lc_read_integers for what reading them costs. */
Integers lc_lite_input_integers(const LiteOp *op, int index);

/* The same for an input that must have `count` elements, for a shape, and for an axis. */
const int64_t *lc_lite_counted_integers(const LiteOp *op, int index, int64_t count);
Shape lc_lite_input_shape(const LiteOp *op, int index);
int lc_lite_input_axis(const LiteOp *op, int index, int rank);

/* An input of one element, without its axes. */
static inline Tensor *lite_scalar_input(const LiteOp *op, int index) {
    return lc_reshape(op->graph, lite_input(op, index), SCALAR_SHAPE);
}

/* Does nothing if the node has fewer outputs. */
static inline void lite_set_output(const LiteOp *op, int index, Tensor *output) {
    if (index < op->output_count) {
        op->outputs[index] = output;
    }
}

/* Gives a state input the value that the next operator, or the next run, finds in it. */
void lc_lite_set_state(const LiteOp *op, int input, Tensor *value);

/* A row's `lower`, where its variant is a MapOp of two operands. */
Tensor *lc_lite_binary(const LiteOp *op);

/* Abandons because a valid node needs what lichen lacks. " is not supported" follows `what`. */
NORETURN void lc_lite_refuse(const LiteOp *op, const char *what);

/* ---- Options, by their place in the schema's table ------------------------------------------ */

static inline int64_t lite_int(const LiteOp *op, int field, int64_t otherwise) {
    return lc_flat_integer(op->graph->attempt, op->node->options, field, LICHEN_I32, otherwise);
}

static inline int64_t lite_long(const LiteOp *op, int field) {
    return lc_flat_integer(op->graph->attempt, op->node->options, field, LICHEN_I64, 0);
}

/* For an enumeration or a bool. */
static inline int lite_byte(const LiteOp *op, int field, int otherwise) {
    return (int)lc_flat_integer(op->graph->attempt, op->node->options, field, LICHEN_U8, otherwise);
}

static inline bool lite_flag(const LiteOp *op, int field) {
    return lite_byte(op, field, 0) != 0;
}

static inline double lite_float(const LiteOp *op, int field) {
    return lc_flat_float(op->graph->attempt, op->node->options, field, 0);
}

/* A vector of at most two integers for each axis, whose elements have `type` in the file. */
Integers lc_lite_integers(const LiteOp *op, int field, lichen_type type);

typedef enum FusedActivation {
    FUSED_NONE,
    FUSED_RELU,
    FUSED_RELU_N1_TO_1,
    FUSED_RELU6,
    FUSED_TANH,
    FUSED_SIGN_BIT
} FusedActivation;

/* Applies the activation that the field names, to numbers that are not codes. */
Tensor *lc_lite_activate(const LiteOp *op, Tensor *x, int field);
Tensor *lc_lite_apply_activation(Graph *graph, Tensor *x, FusedActivation activation);

/* ---- Quantised tensors ---------------------------------------------------------------------- */

/* Codes with their float32 scales, and with zero points of their own type unless those are 0. */
Quantized lc_lite_quantized(Graph *graph, Tensor *codes, const LiteTensor *declared);

/* float32 from a quantised tensor or a 16-bit float. Any other is returned as it is. */
Tensor *lc_lite_to_reals(Graph *graph, Tensor *tensor, const LiteTensor *declared);

/* The reverse, for float32. Any other is returned as it is. */
Tensor *lc_lite_from_reals(Graph *graph, Tensor *reals, const LiteTensor *declared);

/* What `takes_reals` does, for one input and for the first output. */
static inline Tensor *lite_real_input(const LiteOp *op, int index) {
    return lc_lite_to_reals(op->graph, lite_input(op, index), lc_lite_declared_input(op, index));
}

static inline Tensor *lite_stored_result(const LiteOp *op, Tensor *reals) {
    return lc_lite_from_reals(op->graph, reals, lc_lite_declared_output(op, 0));
}

#endif
