/* What an ONNX operator is written with. It is one function, in the file of its family under ops/,
 * and one row at the foot of that file:
 *
 *     static Tensor *lower_swish(const Op *op) {
 *         Tensor *x = op_input(op, 0);
 *         Tensor *scaled = lc_with_number(op->graph, MAP_MULTIPLY, x, lc_op_real(op, "alpha", 1));
 *         return lc_binary(op->graph, MAP_MULTIPLY, x, lc_unary(op->graph, MAP_SIGMOID, scaled));
 *     }
 *
 *     {"Swish", 24, {1, 1}, {1, 1}, "alpha", .lower = lower_swish},
 *
 * The function runs once for each plan, with concrete shapes. Whatever it calls checks its own
 * arguments and abandons with a message that names the node, so it need check only the numbers that
 * it does arithmetic on itself. */
#ifndef LICHEN_ONNX_OPERATOR_H
#define LICHEN_ONNX_OPERATOR_H

#include "base/integers.h"
#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/steps.h"
#include "graph/views.h"
#include "onnx/model.h"
#include "runtime/host.h"

/* A node that is being lowered. */
typedef struct Op {
    Graph *graph;
    int64_t opset;
    int variant;           /* From its row. */
    Tensor *const *inputs; /* NULL where one is left out. */
    int input_count;
    int output_count;
    const OnnxNode *node;
    const Lowering *lowering;
    const void *prepared; /* What its row's `prepare` returned. */
} Op;

/* ---- The table ------------------------------------------------------------------------------ */

enum { MANY = 1 << 24 };

typedef struct CountLimits {
    int least;
    int most;
} CountLimits;

struct Scope;

typedef struct Operator {
    const char *name;
    int since; /* The row holds from this opset up to that of the operator's next row. */
    CountLimits inputs;
    CountLimits outputs;
    /* The names that it knows, between spaces. "axes<13" is one that opset 13 took away. */
    const char *attributes;
    /* Returns the first output. */
    Tensor *(*lower)(const Op *op);
    /* Tells apart the operators that share a function. */
    int variant;
    /* In place of `lower`; see compile.h. */
    void (*compile)(struct Scope *scope, const OnnxNode *node);
    /* In place of `lower`, for containers and for results whose size the data decides; see host.h.
     * `op` gives the attributes and lc_reject, but no tensors. */
    void (*run)(const Op *op, HostCall *call);
    /* Optional. Runs once, when the model is opened, to check the attributes or to build tables
     * from them in the attempt's arena, which lasts as long as the model. `op` gives no tensors. */
    const void *(*prepare)(const Op *op);
    bool is_random;
    bool takes_any_kind; /* `lower` only hands its inputs on, so they may be containers. */
    const char *types;   /* If not the family's. */
} Operator;

typedef struct OperatorFamily {
    const Operator *rows;
    size_t count;
    const char *domain;
    const char *types; /* The element types that its operators take, in words, for the manual. */
    /* Its functions see floats narrower than float32 as float32, and the first output is narrowed
     * again. A formula of several steps then rounds only once. */
    bool widens;
} OperatorFamily;

/* One for each file in ops/. */
#define EACH_FAMILY(FAMILY)                                                                        \
    FAMILY(activations)                                                                            \
    FAMILY(arithmetic)                                                                             \
    FAMILY(attention)                                                                              \
    FAMILY(contrib_attention)                                                                      \
    FAMILY(contrib_blocks)                                                                         \
    FAMILY(contrib_decoding)                                                                       \
    FAMILY(contrib_fused)                                                                          \
    FAMILY(contrib_legacy)                                                                         \
    FAMILY(contrib_quantized)                                                                      \
    FAMILY(control)                                                                                \
    FAMILY(conversion)                                                                             \
    FAMILY(convolution)                                                                            \
    FAMILY(data_sized)                                                                             \
    FAMILY(einsum)                                                                                 \
    FAMILY(generators)                                                                             \
    FAMILY(indexing)                                                                               \
    FAMILY(legacy)                                                                                 \
    FAMILY(linear)                                                                                 \
    FAMILY(linear_attention)                                                                       \
    FAMILY(loops)                                                                                  \
    FAMILY(losses)                                                                                 \
    FAMILY(ml_features)                                                                            \
    FAMILY(ml_linear)                                                                              \
    FAMILY(ml_maps)                                                                                \
    FAMILY(ml_trees)                                                                               \
    FAMILY(normalization)                                                                          \
    FAMILY(optionals)                                                                              \
    FAMILY(packing)                                                                                \
    FAMILY(pooling)                                                                                \
    FAMILY(preview)                                                                                \
    FAMILY(quantized)                                                                              \
    FAMILY(random)                                                                                 \
    FAMILY(recurrent)                                                                              \
    FAMILY(reductions)                                                                             \
    FAMILY(regions)                                                                                \
    FAMILY(resize)                                                                                 \
    FAMILY(sampling)                                                                               \
    FAMILY(sequences)                                                                              \
    FAMILY(shapes)                                                                                 \
    FAMILY(signal)                                                                                 \
    FAMILY(slicing)                                                                                \
    FAMILY(strings)                                                                                \
    FAMILY(suppression)                                                                            \
    FAMILY(text)

#define DECLARE_FAMILY(name) extern const OperatorFamily lc_onnx_##name;
EACH_FAMILY(DECLARE_FAMILY)

/* ---- Inputs and outputs --------------------------------------------------------------------- */

/* NULL if it is left out. */
static inline Tensor *op_optional(const Op *op, int index) {
    return index < op->input_count ? op->inputs[index] : NULL;
}

static inline Tensor *op_input(const Op *op, int index) {
    Tensor *input = op_optional(op, index);
    if (input == NULL) {
        lc_reject(op->graph, "input %d is left out, but is not optional", index);
    }
    return input;
}

/* The same for an input that must have one element, as a scalar. */
Tensor *lc_op_scalar(const Op *op, int index);

/* Whether the node names that output. */
static inline bool op_wants(const Op *op, int index) {
    return index < op->output_count && op->lowering->output_slots[index] != NO_SLOT;
}

/* Does nothing if the node has fewer outputs. */
static inline void op_set_output(const Op *op, int index, Tensor *output) {
    if (index < op->output_count) {
        op->lowering->outputs[index] = output;
    }
}

/* Abandons because a valid node needs what lichen lacks. " is not supported" follows `what`. */
NORETURN void lc_op_refuse(const Op *op, const char *what);

/* ---- Attributes ----------------------------------------------------------------------------- */

typedef struct Reals {
    const double *items;
    int64_t count;
} Reals;

/* The attribute of any type, or NULL. */
const OnnxAttribute *lc_node_attribute(const OnnxNode *node, const char *name);

/* The attribute, which must have that type, or NULL. */
const OnnxAttribute *lc_op_attribute(const Op *op, const char *name, AttributeType type);

int64_t lc_op_integer(const Op *op, const char *name, int64_t otherwise);
double lc_op_real(const Op *op, const char *name, double otherwise);
bool lc_op_flag(const Op *op, const char *name, bool otherwise);
Integers lc_op_integers(const Op *op, const char *name);
Reals lc_op_reals(const Op *op, const char *name);

/* Rejects a node that lacks the attribute. */
void lc_op_require(const Op *op, const char *name);

/* A required integer from 1 to INT32_MAX, so that two can be multiplied. */
int64_t lc_op_size(const Op *op, const char *name);

/* An element type, given by its number. */
lichen_type lc_op_type(const Op *op, const char *name, lichen_type otherwise);

/* Which of `choices`, words between spaces, a string attribute is. The first is the default. */
int lc_op_choice(const Op *op, const char *name, const char *choices);

/* The place of `word` among words between spaces, or -1. */
int lc_find_word(const char *words, lichen_string word);

/* ---- Lists that decide a shape -------------------------------------------------------------- */

/* The elements of an optional input. See lc_read_integers for what reading them costs. */
Integers lc_op_input_integers(const Op *op, int index);
Reals lc_op_input_reals(const Op *op, int index);

/* A list that is an attribute in old opsets, and an input in new ones. */
Integers lc_op_list(const Op *op, const char *name, int index);

/* Rejects a list that does not have `expected` items. */
void lc_op_require_count(const Op *op, const char *name, int64_t count, int64_t expected);

/* ---- Axes ----------------------------------------------------------------------------------- */

/* The attribute "axis", checked and counted from the start. */
int lc_op_axis(const Op *op, int64_t otherwise, int rank);

#endif
