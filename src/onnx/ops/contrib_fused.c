/* Chains of standard operators that ONNX Runtime's optimisers fuse, in the domain com.microsoft.
 * Each is taken apart into those operators again, and the planner does its own fusing. */
#include "graph/lookup.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "onnx/table.h"

#include <string.h>

/* A fused Clip has its bounds as attributes, as it had up to opset 10. */
enum { OPSET_OF_FUSED_CLIP = 10, OPSET_OF_OTHERS = 24 };

/* ---- Calling a standard operator ------------------------------------------------------------ */

typedef struct Step {
    const char *name;
    Tensor *inputs[3];
    OnnxAttribute attributes[2]; /* With none, it reads those of the fused node. */
} Step;

static OnnxAttribute real_attribute(const char *name, double real) {
    return (OnnxAttribute){name, ATTRIBUTE_REAL, .real = real};
}

static Tensor *apply(const Op *op, Step step) {
    OnnxNode node = *op->node;
    node.domain = "";
    node.operator_name = step.name;
    node.opset = strcmp(step.name, "Clip") == 0 ? OPSET_OF_FUSED_CLIP : OPSET_OF_OTHERS;
    node.row = NULL;
    lc_onnx_find_row(&node);
    if (node.row == NULL) {
        lc_op_refuse(op, step.name);
    }
    OnnxAttribute *attributes[] = {&step.attributes[0], &step.attributes[1]};
    if (attributes[0]->name != NULL) {
        node.attributes.items = attributes;
        node.attributes.count = attributes[1]->name != NULL ? 2 : 1;
    }
    Op inner = *op;
    inner.node = &node;
    inner.opset = node.opset;
    inner.variant = node.row->variant;
    inner.inputs = step.inputs;
    inner.input_count = COUNT_OF(step.inputs);
    inner.output_count = 1;
    return node.row->lower(&inner);
}

/* `addend` may be NULL. */
static Tensor *add(const Op *op, Tensor *x, Tensor *addend) {
    if (addend == NULL) {
        return x;
    }
    return lc_binary(op->graph, MAP_ADD, x, lc_broadcast(op->graph, addend, x->shape));
}

/* The type of the results is that of the input at `like`, before it was widened. */
static void set_float_output(const Op *op, int index, Tensor *output, int like) {
    op_set_output(op, index, lc_narrow(op->graph, output, op->lowering->inputs[like]->type));
}

/* ---- Activations ---------------------------------------------------------------------------- */

enum { EXACT, APPROXIMATE };

static Tensor *gelu(const Op *op, Tensor *x, int form) {
    lichen_string name = {.bytes = form == EXACT ? "none" : "tanh", .size = 4};
    return apply(op, (Step){"Gelu", {x}, {{"approximate", ATTRIBUTE_STRING, .string = name}}});
}

static Tensor *lower_gelu(const Op *op) {
    return gelu(op, add(op, op_input(op, 0), op_optional(op, 1)), op->variant);
}

static Tensor *swish(const Op *op, Tensor *x, double alpha) {
    return apply(op, (Step){"Swish", {x}, {real_attribute("alpha", alpha)}});
}

static Tensor *lower_quick_gelu(const Op *op) {
    return swish(op, op_input(op, 0), lc_op_real(op, "alpha", 1.702F));
}

static Tensor *lower_bias_split_gelu(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = add(op, op_input(op, 0), op_input(op, 1));
    lc_require_rank(graph, x, "the input", 1, MAX_RANK);
    int64_t half = tensor_dim(x, -1) / 2;
    lc_op_require_count(op, "bias", tensor_dim(x, -1), 2 * half);
    Tensor *gate = gelu(op, lc_slice(graph, x, -1, half, half, 1), EXACT);
    return lc_binary(graph, MAP_MULTIPLY, lc_slice(graph, x, -1, 0, half, 1), gate);
}

static Tensor *lower_bias_add(const Op *op) {
    return add(op, add(op, op_input(op, 0), op_input(op, 1)), op_input(op, 2));
}

/* The operator that the attribute "activation" names, if any, applied to `x`. */
static Step activation_of(const Op *op, Tensor *x) {
    const OnnxAttribute *name = lc_op_attribute(op, "activation", ATTRIBUTE_STRING);
    int choice = lc_op_choice(op, "activation",
                              "Identity Clip Elu HardSigmoid HardSwish LeakyRelu "
                              "ParametricSoftplus Relu ScaledTanh Selu Sigmoid Softplus Softsign "
                              "Tanh ThresholdedRelu");
    /* An attribute that nothing reads keeps those of the fused node out of sight. */
    return (Step){
        choice == 0 ? "Identity" : lc_spell(op->graph->attempt, name->string), {x}, {{.name = ""}}};
}

/* ---- Convolutions and products -------------------------------------------------------------- */

static Tensor *lower_fused_conv(const Op *op) {
    Tensor *y =
        apply(op, (Step){"Conv", .inputs = {op_input(op, 0), op_input(op, 1), op_optional(op, 2)}});
    Step activation = activation_of(op, add(op, y, op_optional(op, 3)));
    bool is_clip = strcmp(activation.name, "Clip") == 0;
    Reals parameters = lc_op_reals(op, "activation_params");
    if (parameters.count > 0) {
        activation.attributes[0] = real_attribute(is_clip ? "min" : "alpha", parameters.items[0]);
    }
    if (parameters.count > 1) {
        activation.attributes[1] = real_attribute(is_clip ? "max" : "beta", parameters.items[1]);
    }
    return apply(op, activation);
}

static Tensor *lower_channels_last_conv(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = lc_move_axis(graph, op_input(op, 0), -1, 1);
    Tensor *weights = lc_move_axis(graph, op_input(op, 1), -1, 1);
    return lc_move_axis(
        graph, apply(op, (Step){"Conv", .inputs = {x, weights, op_optional(op, 2)}}), 1, -1);
}

static Tensor *lower_fused_gemm(const Op *op) {
    static const char *const NAMES[] = {"activation_alpha", "activation_beta", "activation_gamma"};
    Tensor *y =
        apply(op, (Step){"Gemm", .inputs = {op_input(op, 0), op_input(op, 1), op_optional(op, 2)}});
    Step activation = activation_of(op, y);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(NAMES) && count < COUNT_OF(activation.attributes); i++) {
        if (lc_node_attribute(op->node, NAMES[i]) != NULL) {
            activation.attributes[count++] =
                real_attribute(NAMES[i] + strlen("activation_"), lc_op_real(op, NAMES[i], 0));
        }
    }
    return apply(op, activation);
}

static Tensor *matmul_operand(const Op *op, int index, const char *matrix, const char *batch) {
    Tensor *x = op_input(op, index);
    if (lc_op_flag(op, batch, false)) {
        x = lc_move_axis(op->graph, x, 0, -2);
    }
    bool is_transposed = lc_op_flag(op, matrix, false) && x->shape.rank > 1;
    return is_transposed ? lc_move_axis(op->graph, x, -1, -2) : x;
}

static Tensor *lower_fused_matmul(const Op *op) {
    Tensor *a = matmul_operand(op, 0, "transA", "transBatchA");
    Tensor *y = lc_matmul(op->graph, a, matmul_operand(op, 1, "transB", "transBatchB"));
    double alpha = lc_op_real(op, "alpha", 1);
    return alpha == 1 ? y : lc_with_number(op->graph, MAP_MULTIPLY, y, alpha);
}

/* ---- Normalisation -------------------------------------------------------------------------- */

enum { CENTRED, SIMPLIFIED };

static double epsilon_of(const Op *op) {
    return lc_op_real(op, "epsilon", 1e-12F);
}

static Tensor *layer_norm(const Op *op, Tensor *x, Tensor *scale, Tensor *shift) {
    const char *name = op->variant == CENTRED ? "LayerNormalization" : "RMSNormalization";
    return apply(op, (Step){name, {x, scale, shift}, {real_attribute("epsilon", epsilon_of(op))}});
}

static void set_statistics(const Op *op, Tensor *x) {
    Graph *graph = op->graph;
    AxisSet last = 1U << (x->shape.rank - 1);
    Tensor *mean = lc_reduce(graph, REDUCE_MEAN, x, last);
    if (op->variant == SIMPLIFIED) {
        mean = lc_broadcast(graph, lc_scalar(graph, x->type, 0), mean->shape);
    }
    Tensor *squares = lc_with_number(graph, MAP_POWER, lc_binary(graph, MAP_SUBTRACT, x, mean), 2);
    Tensor *variance = lc_reduce(graph, REDUCE_MEAN, squares, last);
    variance = lc_with_number(graph, MAP_ADD, variance, epsilon_of(op));
    op_set_output(op, 1, lc_cast(graph, mean, LICHEN_F32));
    op_set_output(op, 2,
                  lc_cast(graph, lc_with_number(graph, MAP_POWER, variance, -0.5), LICHEN_F32));
}

static Tensor *lower_skip_layer_norm(const Op *op) {
    bool has_shift = op->variant == CENTRED;
    Tensor *biased = add(op, op_input(op, 0), op_optional(op, has_shift ? 4 : 3));
    Tensor *sum = add(op, biased, op_input(op, 1));
    lc_require_rank(op->graph, sum, "the input", 1, MAX_RANK);
    if (op_wants(op, 1) || op_wants(op, 2)) {
        set_statistics(op, sum);
    }
    set_float_output(op, 3, sum, 0);
    return layer_norm(op, sum, op_input(op, 2), has_shift ? op_optional(op, 3) : NULL);
}

static Tensor *look_up(const Op *op, int table, Tensor *ids) {
    lc_require_rank(op->graph, op_input(op, table), "a table of embeddings", 2, 2);
    return lc_widen(op->graph, lc_look_up(op->graph, op_input(op, table), ids, 0));
}

static Tensor *count_unmasked(Graph *graph, Tensor *mask, const Tensor *ids) {
    Tensor *kept =
        mask == NULL ? lc_scalar(graph, LICHEN_BOOL, 0) : lc_with_number(graph, MAP_EQUAL, mask, 1);
    kept = lc_broadcast(graph, lc_cast(graph, kept, LICHEN_I32), ids->shape);
    return lc_squeeze(graph, lc_reduce(graph, REDUCE_SUM, kept, 1U << 1), 1);
}

static Tensor *lower_embed_layer_norm(const Op *op) {
    enum { IDS, SEGMENT_IDS, WORDS, PLACES, SEGMENTS, SCALE, SHIFT, MASK, PLACE_IDS };
    Graph *graph = op->graph;
    Tensor *ids = op_input(op, IDS);
    lc_require_rank(graph, ids, "the input", 2, 2);
    Tensor *places = op_optional(op, PLACE_IDS);
    places = places != NULL ? places : lc_iota(graph, tensor_dim(ids, 1));
    Tensor *sum = add(op, look_up(op, WORDS, ids), look_up(op, PLACES, places));
    if (op_optional(op, SEGMENT_IDS) != NULL) {
        sum = add(op, sum, look_up(op, SEGMENTS, op_input(op, SEGMENT_IDS)));
    }
    op_set_output(op, 1, count_unmasked(graph, op_optional(op, MASK), ids));
    set_float_output(op, 2, sum, WORDS);
    Tensor *y = layer_norm(op, sum, op_input(op, SCALE), op_input(op, SHIFT));
    return lc_narrow(graph, y, op_input(op, WORDS)->type);
}

static Tensor *lower_group_norm(const Op *op) {
    Graph *graph = op->graph;
    int channel_axis = lc_op_flag(op, "channels_last", true) ? -1 : 1;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 4, 4);
    Tensor *skip = op_optional(op, 3);
    if (skip != NULL && channel_axis == 1) {
        lc_op_refuse(op, "a skip with the channels first");
    }
    if (skip != NULL && skip->shape.rank == 2) {
        skip = lc_unsqueeze(graph, lc_unsqueeze(graph, skip, 1), 1);
    }
    Tensor *sum = add(op, add(op, x, op_optional(op, 4)), skip);
    set_float_output(op, 1, sum, 0);
    Step norm = {"GroupNormalization",
                 {lc_move_axis(graph, sum, channel_axis, 1), op_input(op, 1), op_input(op, 2)},
                 {{"num_groups", ATTRIBUTE_INTEGER, .integer = lc_op_size(op, "groups")},
                  real_attribute("epsilon", lc_op_real(op, "epsilon", 1e-5F))}};
    Tensor *y = lc_move_axis(graph, apply(op, norm), 1, channel_axis);
    return lc_op_flag(op, "activation", false) ? swish(op, y, 1) : y;
}

#define CONV "auto_pad dilations group kernel_shape pads strides"
#define FUSED_CONV CONV " activation activation_params"
#define MATMUL "alpha transA transB"
#define FUSED_MATMUL MATMUL " transBatchA transBatchB"
#define GEMM MATMUL " activation activation_alpha activation_beta activation_gamma beta"
#define EMBED "epsilon mask_index_type"
#define GROUP "activation channels_last epsilon groups"

static const Operator rows[] = {
    {"BiasAdd", 1, {3, 3}, {1, 1}, "", .lower = lower_bias_add},
    {"BiasGelu", 1, {2, 2}, {1, 1}, "", .lower = lower_gelu, EXACT},
    {"BiasSplitGelu", 1, {2, 2}, {1, 1}, "", .lower = lower_bias_split_gelu},
    {"EmbedLayerNormalization", 1, {1, 9}, {1, 3}, EMBED, .lower = lower_embed_layer_norm, CENTRED},
    {"FastGelu", 1, {1, 2}, {1, 1}, "", .lower = lower_gelu, APPROXIMATE},
    {"FusedConv", 1, {2, 4}, {1, 1}, FUSED_CONV, .lower = lower_fused_conv},
    {"FusedGemm", 1, {2, 3}, {1, 1}, GEMM, .lower = lower_fused_gemm},
    {"FusedMatMul", 1, {2, 2}, {1, 1}, FUSED_MATMUL, .lower = lower_fused_matmul},
    {"Gelu", 1, {1, 1}, {1, 1}, "", .lower = lower_gelu, EXACT},
    {"GroupNorm", 1, {3, 3}, {1, 1}, GROUP, .lower = lower_group_norm},
    {"NhwcConv", 1, {2, 3}, {1, 1}, CONV, .lower = lower_channels_last_conv},
    {"QuickGelu", 1, {1, 1}, {1, 1}, "alpha", .lower = lower_quick_gelu},
    {"SkipGroupNorm", 1, {4, 5}, {1, 2}, GROUP, .lower = lower_group_norm},
    {"SkipLayerNormalization",
     1,
     {3, 5},
     {1, 4},
     "epsilon",
     .lower = lower_skip_layer_norm,
     CENTRED},
    {"SkipSimplifiedLayerNormalization",
     1,
     {3, 4},
     {1, 4},
     "epsilon",
     .lower = lower_skip_layer_norm,
     SIMPLIFIED},
    {"TransposeMatMul", 1, {2, 2}, {1, 1}, MATMUL, .lower = lower_fused_matmul},
};

const OperatorFamily lc_onnx_contrib_fused = {rows, COUNT_OF(rows), .domain = "com.microsoft",
                                              .types = "floats", .widens = true};
