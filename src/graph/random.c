#include "graph/random.h"

#include "base/hash.h"
#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

/* ---- Uniform numbers: a hashed counter, so that any part of a draw can be made by itself ------
 */

static uint64_t next_bits(uint64_t *counter) {
    *counter += 0x9E3779B97F4A7C15U;
    return hash_word(0, *counter);
}

static double fraction_of(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

/* ---- Normal numbers: Marsaglia and Tsang's ziggurat -------------------------------------------
 */

/* Layers of equal area cover the bell curve. The lowest is a rectangle and the tail. */
enum { LAYERS = 128 };
#define TAIL_START 3.442619855899
#define LAYER_AREA 9.91256303526217e-3

typedef struct Ziggurat {
    double widths[LAYERS + 1];
    double heights[LAYERS + 1]; /* Of each layer's floor. */
} Ziggurat;

static double bell(double x) {
    return exp(-x * x / 2);
}

static void build_ziggurat(Ziggurat *ziggurat) {
    ziggurat->widths[0] = LAYER_AREA / bell(TAIL_START);
    ziggurat->widths[1] = TAIL_START;
    ziggurat->heights[1] = bell(TAIL_START);
    for (int i = 2; i < LAYERS; i++) {
        ziggurat->heights[i] = ziggurat->heights[i - 1] + LAYER_AREA / ziggurat->widths[i - 1];
        ziggurat->widths[i] = sqrt(-2 * log(ziggurat->heights[i]));
    }
    ziggurat->widths[LAYERS] = 0;
    ziggurat->heights[LAYERS] = 1;
}

static double next_in_tail(uint64_t *counter) {
    for (;;) {
        double excess = -log(1 - fraction_of(next_bits(counter))) / TAIL_START;
        if (-2 * log(1 - fraction_of(next_bits(counter))) > excess * excess) {
            return TAIL_START + excess;
        }
    }
}

static double next_normal(const Ziggurat *ziggurat, uint64_t *counter) {
    for (;;) {
        uint64_t bits = next_bits(counter);
        uint64_t layer = bits % LAYERS;
        double x = (2 * fraction_of(bits) - 1) * ziggurat->widths[layer];
        /* 97% of points lie beneath the layer above, and so beneath the curve. */
        if (fabs(x) < ziggurat->widths[layer + 1]) {
            return x;
        }
        if (layer == 0) {
            return copysign(next_in_tail(counter), x);
        }
        double rise = ziggurat->heights[layer + 1] - ziggurat->heights[layer];
        if (ziggurat->heights[layer] + rise * fraction_of(next_bits(counter)) < bell(x)) {
            return x;
        }
    }
}

/* ---- NumPy's numbers: the Mersenne Twister ----------------------------------------------------
 */

enum { TWISTER_WORDS = 624, TWISTER_LAG = 397 };

typedef struct Twister {
    uint32_t words[TWISTER_WORDS];
    int next;
} Twister;

static void seed_twister(Twister *twister, uint32_t seed) {
    twister->next = 0;
    for (uint32_t i = 0; i < TWISTER_WORDS; i++) {
        twister->words[i] = seed;
        seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
}

static uint32_t next_twisted(Twister *twister) {
    uint32_t *words = twister->words;
    int at = twister->next;
    twister->next = (at + 1) % TWISTER_WORDS;
    uint32_t joined = (words[at] & 0x80000000U) | (words[twister->next] & 0x7FFFFFFFU);
    uint32_t word =
        words[(at + TWISTER_LAG) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DFU;
    words[at] = word;
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680U;
    word ^= word << 15 & 0xEFC60000U;
    return word ^ word >> 18;
}

/* ---- Drawing -------------------------------------------------------------------------------- */

enum { PART_SIZE = 8192 };

typedef struct Draw {
    Distribution distribution;
    bool has_seed;
    uint64_t seed;
    Ziggurat ziggurat; /* Only normal draws have it. */
} Draw;

typedef struct Filling {
    const Draw *draw;
    uint64_t key;
    bool is_double;
    void *elements;
    int64_t count;
} Filling;

static void store_fraction(const Filling *filling, int64_t index, uint64_t bits) {
    if (filling->is_double) {
        ((double *)filling->elements)[index] = fraction_of(bits);
    } else {
        /* Rounding a double could give 1. */
        ((float *)filling->elements)[index] = (float)(int32_t)(bits >> 40) * 0x1p-24F;
    }
}

static void fill_part(const void *context, int64_t part, int thread) {
    (void)thread;
    const Filling *filling = context;
    uint64_t counter = hash_word(filling->key, (uint64_t)part);
    int64_t end = min_i64((part + 1) * PART_SIZE, filling->count);
    if (filling->draw->distribution == DISTRIBUTION_UNIFORM) {
        for (int64_t i = part * PART_SIZE; i < end; i++) {
            store_fraction(filling, i, next_bits(&counter));
        }
        return;
    }
    for (int64_t i = part * PART_SIZE; i < end; i++) {
        double normal = next_normal(&filling->draw->ziggurat, &counter);
        if (filling->is_double) {
            ((double *)filling->elements)[i] = normal;
        } else {
            ((float *)filling->elements)[i] = (float)normal;
        }
    }
}

static void fill_as_numpy(const Filling *filling, uint32_t seed) {
    Twister twister;
    seed_twister(&twister, seed);
    for (int64_t i = 0; i < filling->count; i++) {
        uint64_t upper_27_bits = next_twisted(&twister) >> 5;
        uint64_t lower_26_bits = next_twisted(&twister) >> 6;
        store_fraction(filling, i, upper_27_bits << 37 | lower_26_bits << 11);
    }
}

static bool run_draw(const Node *node, const Call *call) {
    const Draw *draw = node->attributes;
    const Tensor *output = node_output(node, 0);
    uint64_t seed = draw->has_seed ? draw->seed : call->entropy->seed;
    uint64_t earlier_draws = call->entropy->draws++;
    Filling filling = {.draw = draw,
                       .key = hash_word(hash_word(0, seed), earlier_draws),
                       .is_double = output->type == LICHEN_F64,
                       .elements = call_output(node, call, 0),
                       .count = tensor_count(output)};
    if (draw->distribution == DISTRIBUTION_NUMPY_UNIFORM) {
        fill_as_numpy(&filling, (uint32_t)(earlier_draws == 0 ? seed : filling.key));
    } else {
        lc_pool_run(call->team, divide_up(filling.count, PART_SIZE), fill_part, &filling);
    }
    return true;
}

Tensor *lc_draw(Graph *graph, Distribution distribution, lichen_type type, const Shape *shape,
                const uint64_t *seed) {
    static const Primitive primitive = {.name = "random", .reference = run_draw};
    Draw draw = {distribution, seed != NULL, .seed = seed != NULL ? *seed : 0};
    bool is_normal = distribution == DISTRIBUTION_NORMAL;
    if (is_normal) {
        build_ziggurat(&draw.ziggurat);
    }
    Tensor *output = lc_new_tensor(graph, type, shape, NULL);
    lc_add_node(graph,
                &(Node){.primitive = &primitive,
                        .attributes = &draw,
                        .attributes_size = is_normal ? sizeof draw : offsetof(Draw, ziggurat),
                        .operands = &output,
                        .output_count = 1,
                        .dependence = DEPENDS_ON_DATA});
    return output;
}

/* ---- Picking classes ------------------------------------------------------------------------ */

/* Turns logits into running totals of their weights. As in ONNX Runtime, a logit that is not finite
 * has none. */
static void accumulate_weights(Number *row, int64_t count) {
    double largest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        largest = isfinite(row[i].real) && row[i].real > largest ? row[i].real : largest;
    }
    double total = 0;
    for (int64_t i = 0; i < count; i++) {
        total += isfinite(row[i].real) ? exp(row[i].real - largest) : 0;
        row[i].real = total;
    }
}

static int64_t first_above(const Number *totals, int64_t count, double target) {
    int64_t low = 0;
    for (int64_t high = count - 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (totals[middle].real > target) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static bool run_pick(const Node *node, const Call *call) {
    const Tensor *logits = node->operands[0];
    int64_t classes = tensor_dim(logits, 1);
    int64_t samples = tensor_dim(node->operands[1], 1);
    Number *totals = (Number *)call->scratch;
    int64_t *picks = call_output(node, call, 0);
    for (int64_t row = 0; row < tensor_dim(logits, 0) && !call_is_cancelled(call); row++) {
        const char *first =
            (char *)call->data[0] + row * logits->strides[0] * type_size(logits->type);
        lc_load_numbers(logits->type, first, logits->strides[1], classes, totals);
        accumulate_weights(totals, classes);
        double total = totals[classes - 1].real;
        if (total == 0) {
            return lc_fail(call->error, LICHEN_ERROR_INPUT,
                           "row %" PRId64 " has no finite log-probability", row);
        }
        for (int64_t i = row * samples; i < (row + 1) * samples; i++) {
            double uniform = lc_load_real(node->operands[1]->type, call->data[1], i);
            picks[i] = first_above(totals, classes, uniform * total);
        }
    }
    return true;
}

Tensor *lc_pick_classes(Graph *graph, Tensor *logits, Tensor *uniforms) {
    static const Primitive primitive = {.name = "pick classes", .reference = run_pick};
    lc_require_float(graph, logits);
    if (tensor_dim(logits, 1) == 0) {
        lc_reject(graph, "there are no classes to pick from");
    }
    Tensor *operands[] = {logits, lc_row_major(graph, uniforms),
                          lc_new_tensor(graph, LICHEN_I64, &uniforms->shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &primitive,
                               .operands = operands,
                               .input_count = 2,
                               .output_count = 1,
                               .scratch_bytes = (size_t)tensor_dim(logits, 1) * sizeof(Number)});
    return operands[2];
}
