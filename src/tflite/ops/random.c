/* Random numbers. A node with a seed draws the same ones as in LiteRT, and its place in that stream
 * is part of the session's state. One without draws from the session's own source. */
#include "graph/random.h"
#include "graph/movement.h"
#include "graph/philox.h"
#include "tflite/compile.h"

#include <math.h>
#include <string.h>

enum { SEED_KEY, SEED_STREAM };

#define FULL_TURN 6.283185307179586

/* ---- Seeded streams ------------------------------------------------------------------------- */

/* The file has 64 bits for each, of which LiteRT keeps 32. */
static PhiloxSeed seed_of(const LiteOp *op) {
    int64_t key = (int32_t)lite_long(op, SEED_KEY);
    int64_t stream = (int32_t)lite_long(op, SEED_STREAM);
    return (PhiloxSeed){(uint64_t)key, (uint64_t)stream};
}

/* Declares the variable that counts the blocks which a seeded node has drawn. */
static const void *prepare_counter(const LiteOp *op) {
    PhiloxSeed seed = seed_of(op);
    if (seed.key == 0 && seed.stream == 0) {
        return NULL;
    }
    LiteTensor *counter = ALLOCATE(op->graph->attempt, LiteTensor, 1);
    *counter = (LiteTensor){.name = op->node->name, .type = LICHEN_I64, .is_variable = true};
    return counter;
}

static const SlotId *append_slot(LiteScope *scope, const SlotId *slots, int *count, SlotId slot) {
    SlotId *longer = ALLOCATE(scope->attempt, SlotId, (size_t)*count + 1);
    memcpy(longer, slots, (size_t)*count * sizeof *slots);
    longer[(*count)++] = slot;
    return longer;
}

/* The counter is one more input, and one more output. */
static void compile_draw(LiteScope *scope, const LiteNode *node) {
    Instruction draw = lc_lite_instruction(scope, node);
    if (node->prepared != NULL) {
        LiteResource *counter = lc_lite_tensor_variable(scope, node->prepared);
        SlotId after = lc_program_add_slot(scope->attempt, scope->program, counter->name, NULL);
        draw.inputs = append_slot(scope, draw.inputs, &draw.input_count,
                                  lc_lite_read_variable(scope, counter));
        draw.outputs = append_slot(scope, draw.outputs, &draw.output_count, after);
        lc_lite_assign_variable(counter, after);
    }
    lc_lite_emit(scope, node, draw);
}

static bool is_seeded(const LiteOp *op) {
    return op->node->prepared != NULL;
}

/* The stream's next words, as [count, 2] int64. The next run begins `blocks` further on. */
static Tensor *next_pairs(const LiteOp *op, int64_t count, int64_t blocks) {
    Graph *graph = op->graph;
    Tensor *counter = op->inputs[op->input_count - 1];
    Tensor *advance = lc_squeeze(graph, lc_integers(graph, &blocks, 1), 0);
    op->outputs[op->output_count] = lc_binary(graph, MAP_ADD, counter, advance);
    Tensor *words = lc_philox_words(graph, seed_of(op), counter, 2 * count);
    return lc_reshape(graph, lc_cast(graph, words, LICHEN_I64), SHAPE(count, 2));
}

static Tensor *column(Graph *graph, Tensor *pairs, int index) {
    return lc_slice(graph, pairs, 1, index, 1, 1);
}

/* The lowest bits of each word, as a fraction of 1. */
static Tensor *fractions(Graph *graph, Tensor *words, int bits, lichen_type type) {
    Tensor *low = lc_with_number(graph, MAP_AND, words, ldexp(1, bits) - 1);
    return lc_with_number(graph, MAP_MULTIPLY, lc_cast(graph, low, type), ldexp(1, -bits));
}

/* Box and Muller's method. */
static Tensor *normal_pairs(Graph *graph, Tensor *uniforms) {
    Tensor *height = lc_with_number(graph, MAP_MAX, column(graph, uniforms, 0), 1e-7);
    Tensor *square = lc_with_number(graph, MAP_MULTIPLY, lc_unary(graph, MAP_LOG, height), -2);
    Tensor *angle = lc_with_number(graph, MAP_MULTIPLY, column(graph, uniforms, 1), FULL_TURN);
    Tensor *sides[] = {lc_unary(graph, MAP_SIN, angle), lc_unary(graph, MAP_COS, angle)};
    return lc_binary(graph, MAP_MULTIPLY, lc_concat(graph, sides, 2, 1),
                     lc_unary(graph, MAP_SQRT, square));
}

/* ---- Operators ------------------------------------------------------------------------------ */

static Tensor *lower_draw(const LiteOp *op) {
    Graph *graph = op->graph;
    Integers dims = lc_lite_input_integers(op, 0);
    Shape shape = lc_checked_shape(graph, dims.items, dims.count);
    if (!is_seeded(op)) {
        return lc_draw(graph, (Distribution)op->variant, LICHEN_F32, &shape, NULL);
    }
    int64_t count = shape_count(&shape);
    Tensor *words = next_pairs(op, divide_up(count, 2), divide_up(count, PHILOX_BLOCK));
    Tensor *pairs = fractions(graph, words, 23, LICHEN_F32);
    if (op->variant == DISTRIBUTION_NORMAL) {
        pairs = normal_pairs(graph, pairs);
    }
    Tensor *numbers = lc_reshape(graph, pairs, SHAPE(tensor_count(pairs)));
    return lc_reshape(graph, lc_slice(graph, numbers, 0, 0, count, 1), shape);
}

/* Two words make a float64. TensorFlow reserves far more of the stream than it uses. */
static Tensor *seeded_doubles(const LiteOp *op, Shape shape) {
    Graph *graph = op->graph;
    int64_t blocks =
        multiply_saturating(shape.dims[0] * round_up(shape.dims[1], PHILOX_BLOCK), 512);
    Tensor *words = next_pairs(op, shape_count(&shape), blocks);
    Tensor *upper = fractions(graph, column(graph, words, 0), 20, LICHEN_F64);
    Tensor *lower = fractions(graph, column(graph, words, 1), 32, LICHEN_F64);
    lower = lc_with_number(graph, MAP_MULTIPLY, lower, 0x1p-20);
    return lc_reshape(graph, lc_binary(graph, MAP_ADD, upper, lower), shape);
}

static Tensor *lower_multinomial(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *logits = lite_input(op, 0);
    lc_require_rank(graph, logits, "the input", 2, 2);
    int64_t dims[] = {tensor_dim(logits, 0), lc_read_integer(graph, lite_input(op, 1))};
    Shape shape = lc_checked_shape(graph, dims, 2);
    Tensor *uniforms = is_seeded(op)
                           ? seeded_doubles(op, shape)
                           : lc_draw(graph, DISTRIBUTION_UNIFORM, LICHEN_F64, &shape, NULL);
    bool is_narrow = lc_lite_declared_output(op, 0)->type == LICHEN_I32;
    return lc_cast(graph, lc_pick_classes(graph, logits, uniforms),
                   is_narrow ? LICHEN_I32 : LICHEN_I64);
}

#define DRAWS .compile = compile_draw, .prepare = prepare_counter, .is_random = true

static const LiteOperator rows[] = {
    {"MULTINOMIAL", {2, 2}, {1, 1}, .lower = lower_multinomial, DRAWS},
    {"RANDOM_STANDARD_NORMAL", {1, 1}, {1, 1}, .lower = lower_draw, DISTRIBUTION_NORMAL, DRAWS},
    {"RANDOM_UNIFORM", {1, 1}, {1, 1}, .lower = lower_draw, DISTRIBUTION_UNIFORM, DRAWS},
};

const LiteFamily lc_lite_random = {rows, COUNT_OF(rows), "float32"};
