#include "dl4j/layers/activations.h"

#include <math.h>

enum {
    CUBE,
    ELU,
    GELU,
    GELU_PRECISE,
    HARD_SIGMOID,
    HARD_TANH,
    IDENTITY,
    LEAKY_RELU,
    MISH,
    RANDOM_RELU,
    RATIONAL_TANH,
    RECTIFIED_TANH,
    RELU,
    RELU6,
    SELU,
    SIGMOID,
    SOFTMAX,
    SOFTPLUS,
    SOFTSIGN,
    SWISH,
    TANH,
    THRESHOLDED_RELU
};

static Tensor *multiply(Graph *graph, Tensor *a, Tensor *b) {
    return lc_binary(graph, MAP_MULTIPLY, a, b);
}

static Tensor *cube(Graph *graph, Tensor *x) {
    return multiply(graph, multiply(graph, x, x), x);
}

/* Below the threshold, the slope applies to the distance from it. */
static Tensor *rectify(Graph *graph, const Formula *formula, Tensor *x) {
    Tensor *y;
    if (formula->threshold != 0) {
        Tensor *below = lc_affine(graph, x, formula->slope, -formula->slope * formula->threshold);
        y = lc_select(graph, lc_with_number(graph, MAP_LESS, x, formula->threshold), below, x);
    } else if (formula->slope != 0) {
        y = lc_leaky_relu(graph, x, lc_scalar(graph, x->type, formula->slope));
    } else {
        y = lc_with_number(graph, MAP_MAX, x, 0);
    }
    return formula->ceiling < INFINITY ? lc_with_number(graph, MAP_MIN, y, formula->ceiling) : y;
}

/* Deeplearning4j cubes the coefficient together with x, so this is not the usual approximation. */
static Tensor *precise_gelu(Graph *graph, Tensor *x) {
    static const double root_of_two_over_pi = 0.7978845608028654;
    Tensor *sum = lc_binary(graph, MAP_ADD, x, cube(graph, lc_times(graph, x, 0.044715)));
    Tensor *gate = lc_unary(graph, MAP_TANH, lc_times(graph, sum, root_of_two_over_pi));
    return multiply(graph, x, lc_affine(graph, gate, 0.5, 0.5));
}

/* 1.7159 * sign(y) * (1 - 1 / (1 + |y| + y^2 + 1.41645 * y^4)), for y = 2x / 3. */
static Tensor *rational_tanh(Graph *graph, Tensor *x) {
    Tensor *size = lc_times(graph, lc_unary(graph, MAP_ABS, x), 2.0 / 3);
    Tensor *square = multiply(graph, size, size);
    Tensor *even_terms = multiply(graph, square, lc_affine(graph, square, 1.41645F, 1));
    Tensor *sum = lc_binary(graph, MAP_ADD, lc_with_number(graph, MAP_ADD, size, 1), even_terms);
    Tensor *shortfall = lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, x->type, 1), sum);
    return multiply(graph, lc_unary(graph, MAP_SIGN, x),
                    lc_affine(graph, shortfall, -1.7159F, 1.7159F));
}

Tensor *lc_formula_apply(Graph *graph, const Formula *formula, Tensor *x) {
    switch (formula->kind) {
    case CUBE:
        return cube(graph, x);
    case ELU:
        return lc_elu(graph, x, formula->slope, 1);
    case GELU:
        return lc_swish(graph, x, 1.702F);
    case GELU_PRECISE:
        return precise_gelu(graph, x);
    case HARD_SIGMOID:
        return lc_hard_sigmoid(graph, x, 0.2, 0.5);
    case HARD_TANH:
        return lc_clamp(graph, x, -1, 1);
    case LEAKY_RELU:
    case RELU:
    case RELU6:
        return rectify(graph, formula, x);
    case MISH:
        return lc_mish(graph, x);
    case RANDOM_RELU:
        return lc_with_number(graph, MAP_MAX, x, formula->threshold);
    case RATIONAL_TANH:
        return rational_tanh(graph, x);
    case RECTIFIED_TANH:
        return lc_with_number(graph, MAP_MAX, lc_unary(graph, MAP_TANH, x), 0);
    case SELU:
        return lc_times(graph, lc_elu(graph, x, 1.6732632423543772, 1), 1.0507009873554805);
    case SIGMOID:
        return lc_unary(graph, MAP_SIGMOID, x);
    case SOFTMAX:
        return lc_softmax(graph, x, x->shape.rank - 1);
    case SOFTPLUS:
        return lc_softplus(graph, x);
    case SOFTSIGN:
        return lc_softsign(graph, x);
    case SWISH:
        return lc_swish(graph, x, 1);
    case TANH:
        return lc_unary(graph, MAP_TANH, x);
    case THRESHOLDED_RELU:
        return lc_thresholded_relu(graph, x, formula->threshold);
    default:
        return x;
    }
}

bool lc_formula_for_cell(const Formula *formula, Activation *activation) {
    const struct {
        int kind;
        Activation activation;
    } known[] = {
        {ELU, {ACTIVATION_ELU, formula->slope, 0}},
        {HARD_SIGMOID, {ACTIVATION_HARD_SIGMOID, 0.2, 0.5}},
        {IDENTITY, {ACTIVATION_AFFINE, 1, 0}},
        {LEAKY_RELU, {ACTIVATION_LEAKY_RELU, formula->slope, 0}},
        {RELU, {ACTIVATION_LEAKY_RELU, formula->slope, 0}},
        {SIGMOID, {.kind = ACTIVATION_SIGMOID}},
        {SOFTPLUS, {.kind = ACTIVATION_SOFTPLUS}},
        {SOFTSIGN, {.kind = ACTIVATION_SOFTSIGN}},
        {TANH, {.kind = ACTIVATION_TANH}},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].kind == formula->kind) {
            *activation = known[i].activation;
            return formula->threshold == 0 && formula->ceiling == INFINITY;
        }
    }
    return false;
}

/* ---- Reading them --------------------------------------------------------------------------- */

static Formula plain_formula(int kind) {
    return (Formula){kind, .slope = kind == ELU, .ceiling = kind == RELU6 ? 6 : INFINITY};
}

static Formula read_formula(const Layer *activation) {
    Formula formula = plain_formula(activation->row->variant);
    if (formula.kind == ELU || formula.kind == LEAKY_RELU) {
        formula.slope = lc_field_real(activation, "alpha", formula.kind == ELU ? 1 : 0.01);
    } else if (formula.kind == GELU && lc_field_flag(activation, "precise", false)) {
        formula.kind = GELU_PRECISE;
    } else if (formula.kind == RANDOM_RELU) {
        /* The mean of the slopes that training drew from, which Deeplearning4j uses as a floor. */
        formula.threshold =
            (lc_field_real(activation, "l", 1.0 / 8) + lc_field_real(activation, "u", 1.0 / 3)) / 2;
    } else if (formula.kind == RELU) {
        formula.slope = lc_field_real(activation, "negativeSlope", 0);
        formula.threshold = lc_field_real(activation, "threshold", 0);
        formula.ceiling = lc_field_real(activation, "max", INFINITY);
    } else if (formula.kind == THRESHOLDED_RELU) {
        formula.threshold = lc_field_real(activation, "theta", 1);
    }
    return formula;
}

static Tensor *lower_formula(Step *step) {
    return lc_formula_apply(step->graph, step->settings, step->x);
}

void lc_layer_add_formula(Layer *layer, Formula formula) {
    if (formula.kind != IDENTITY) {
        lc_layer_add(layer, &(Operation){lower_formula, .settings = KEEP(layer, formula)});
    }
}

static void compile_activation(Layer *activation) {
    lc_layer_add_formula(activation, read_formula(activation));
}

static const char *activation_key(const Layer *layer) {
    bool is_old = lc_field(layer, "activationFn") == NULL && lc_field(layer, "activationFunction");
    return is_old ? "activationFunction" : "activationFn";
}

static Formula formula_in(const Layer *layer, const char *key) {
    Layer activation = lc_layer_open_field(layer, key, ROLE_ACTIVATION);
    if (activation.row->compile != compile_activation) {
        lc_layer_refuse(layer, "a recurrent layer cannot have the custom activation %.200s",
                        activation.class_name);
    }
    return read_formula(&activation);
}

Formula lc_layer_formula(const Layer *layer) {
    return formula_in(layer, activation_key(layer));
}

Formula lc_layer_gate_formula(const Layer *layer) {
    static const char key[] = "gateActivationFn";
    return lc_field(layer, key) != NULL ? formula_in(layer, key) : plain_formula(SIGMOID);
}

/* Here a leaky ReLU has the slope 0. */
Formula lc_layer_named_formula(const Layer *layer) {
    static const char *const names[] = {"IDENTITY",  "CUBE", "ELU",     "GELU",    "HARDTANH",
                                        "LEAKYRELU", "RELU", "SIGMOID", "SOFTMAX", "SOFTPLUS",
                                        "SOFTSIGN",  "TANH", NULL};
    static const int kinds[] = {IDENTITY, CUBE,    ELU,     GELU,     HARD_TANH, RELU,
                                RELU,     SIGMOID, SOFTMAX, SOFTPLUS, SOFTSIGN,  TANH};
    return plain_formula(kinds[lc_field_choice(layer, "activation", names)]);
}

void lc_layer_activate(Layer *layer) {
    lc_layer_add_field(layer, activation_key(layer), ROLE_ACTIVATION);
}

#define COMPILE .compile = compile_activation

static const LayerClass rows[] = {
    {"ActivationCube", COMPILE, .variant = CUBE},
    {"ActivationELU", COMPILE, .variant = ELU},
    {"ActivationGELU", COMPILE, .variant = GELU},
    {"ActivationHardSigmoid", COMPILE, .variant = HARD_SIGMOID},
    {"ActivationHardTanH", COMPILE, .variant = HARD_TANH},
    {"ActivationIdentity", COMPILE, .variant = IDENTITY},
    {"ActivationLReLU", "leakyrelu", COMPILE, .variant = LEAKY_RELU},
    {"ActivationMish", COMPILE, .variant = MISH},
    {"ActivationRReLU", COMPILE, .variant = RANDOM_RELU},
    {"ActivationRationalTanh", "rational_tanh", COMPILE, .variant = RATIONAL_TANH},
    {"ActivationReLU", COMPILE, .variant = RELU},
    {"ActivationReLU6", COMPILE, .variant = RELU6},
    {"ActivationRectifiedTanh", COMPILE, .variant = RECTIFIED_TANH},
    {"ActivationSELU", COMPILE, .variant = SELU},
    {"ActivationSigmoid", COMPILE, .variant = SIGMOID},
    {"ActivationSoftPlus", COMPILE, .variant = SOFTPLUS},
    {"ActivationSoftSign", COMPILE, .variant = SOFTSIGN},
    {"ActivationSoftmax", COMPILE, .variant = SOFTMAX},
    {"ActivationSwish", COMPILE, .variant = SWISH},
    {"ActivationTanH", COMPILE, .variant = TANH},
    {"ActivationThresholdedReLU", COMPILE, .variant = THRESHOLDED_RELU},
};

const LayerFamily lc_dl4j_activations = {rows, COUNT_OF(rows), ROLE_ACTIVATION};
