/* Each format is a function that gives element i of a block. */
#include "graph/gguf_blocks.h"

#include "base/small_floats.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

struct BlockFormat {
    const char *name;
    int elements;
    int bytes;
    float (*element)(const uint8_t *block, int i);
};

static float half(const uint8_t *bytes) {
    return (float)lc_small_float_decode(LICHEN_F16, bytes[0] | (uint32_t)bytes[1] << 8);
}

/* Field i, where each run of `run` bytes holds its first fields in the lowest bits of every byte,
 * its next in the bits above those, and so on. */
static int field(const uint8_t *bytes, int bits, int run, int i) {
    int per_run = run * 8 / bits;
    return bytes[i / per_run * run + i % run] >> (i % per_run / run * bits) & ((1 << bits) - 1);
}

static float times(float scale, int code) {
    return scale * (float)code;
}

/* ---- One scale for a block ------------------------------------------------------------------ */

static float q1_0(const uint8_t *block, int i) {
    return times(half(block), 2 * field(block + 2, 1, 1, i) - 1);
}

static float q2_0(const uint8_t *block, int i) {
    return times(half(block), field(block + 2, 2, 1, i) - 1);
}

static float q4_0(const uint8_t *block, int i) {
    return times(half(block), field(block + 2, 4, 16, i) - 8);
}

static float q4_1(const uint8_t *block, int i) {
    return times(half(block), field(block + 4, 4, 16, i)) + half(block + 2);
}

static int five_bits(const uint8_t *bytes, int i) {
    return field(bytes, 1, 1, i) << 4 | field(bytes + 4, 4, 16, i);
}

static float q5_0(const uint8_t *block, int i) {
    return times(half(block), five_bits(block + 2, i) - 16);
}

static float q5_1(const uint8_t *block, int i) {
    return times(half(block), five_bits(block + 4, i)) + half(block + 2);
}

static float q8_0(const uint8_t *block, int i) {
    return times(half(block), (int8_t)block[2 + i]);
}

static float q8_1(const uint8_t *block, int i) {
    return times(half(block), (int8_t)block[4 + i]);
}

static float q8_k(const uint8_t *block, int i) {
    return times((float)lc_load_real(LICHEN_F32, block, 0), (int8_t)block[4 + i]);
}

/* A byte is a fraction in base 3, whose digits lie in runs of 32, 16 and 4 bytes. */
static float tq1_0(const uint8_t *block, int i) {
    static const int powers[] = {1, 3, 9, 27, 81};
    int start = i < 160 ? 0 : i < 240 ? 32 : 48;
    int run = i < 160 ? 32 : i < 240 ? 16 : 4;
    int place = i - 5 * start;
    uint8_t fraction = (uint8_t)(block[start + place % run] * powers[place / run]);
    return times(half(block + 52), fraction * 3 / 256 - 1);
}

static float tq2_0(const uint8_t *block, int i) {
    return times(half(block + 64), field(block, 2, 32, i) - 1);
}

/* ---- A scale for each part of a block ------------------------------------------------------- */

static float q2_k(const uint8_t *block, int i) {
    float scale = times(half(block + 80), block[i / 16] & 15);
    float offset = times(half(block + 82), block[i / 16] >> 4);
    return times(scale, field(block + 16, 2, 32, i)) - offset;
}

static float q3_k(const uint8_t *block, int i) {
    int scale = field(block + 104, 2, 4, i / 16) << 4 | field(block + 96, 4, 8, i / 16);
    int code = field(block, 1, 32, i) << 2 | field(block + 32, 2, 32, i);
    return times(times(half(block + 108), scale - 32), code - 4);
}

/* Twelve bytes hold eight scales and eight offsets, of six bits each. */
static int six_bits(const uint8_t *bytes, int part, int is_offset) {
    int first = bytes[4 * is_offset + part % 4];
    return part < 4 ? first & 63 : (first >> 6) << 4 | (bytes[4 + part] >> 4 * is_offset & 15);
}

static float with_six_bit_scales(const uint8_t *block, int i, int code) {
    float scale = times(half(block), six_bits(block + 4, i / 32, 0));
    float offset = times(half(block + 2), six_bits(block + 4, i / 32, 1));
    return times(scale, code) - offset;
}

static float q4_k(const uint8_t *block, int i) {
    return with_six_bit_scales(block, i, field(block + 16, 4, 32, i));
}

static float q5_k(const uint8_t *block, int i) {
    int code = field(block + 16, 1, 32, i) << 4 | field(block + 48, 4, 32, i);
    return with_six_bit_scales(block, i, code);
}

static float q6_k(const uint8_t *block, int i) {
    int code = field(block + 128, 2, 32, i) << 4 | field(block, 4, 64, i);
    return times(times(half(block + 208), (int8_t)block[192 + i / 16]), code - 32);
}

/* ---- Levels that are not evenly spaced ------------------------------------------------------ */

static const int iq4_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                 1,    13,   25,  38,  53,  69,  89,  113};

/* Twice the values of float4, so the scales that go with them are halved. */
static const int fp4_levels[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

static float iq4_nl(const uint8_t *block, int i) {
    return times(half(block), iq4_levels[field(block + 2, 4, 16, i)]);
}

static float iq4_xs(const uint8_t *block, int i) {
    int scale = field(block + 2, 2, 1, i / 32) << 4 | field(block + 4, 4, 1, i / 32);
    return times(times(half(block), scale - 32), iq4_levels[field(block + 8, 4, 16, i)]);
}

static float mxfp4(const uint8_t *block, int i) {
    return times(ldexpf(1, block[0] - 128), fp4_levels[field(block + 1, 4, 16, i)]);
}

/* The scales are float8 without a sign. GGUF reads 127 as zero, and 255 as if it were no NaN. */
static float nvfp4(const uint8_t *block, int i) {
    uint8_t bits = block[i / 16];
    double scale = bits == 127   ? 0
                   : bits == 255 ? 480
                                 : lc_small_float_decode(LICHEN_F8_E4M3FN, bits & 127);
    return times((float)scale / 2, fp4_levels[field(block + 4, 4, 8, i)]);
}

/* ---- The primitive -------------------------------------------------------------------------- */

#define FORMAT(name, elements, bytes) {#name, elements, bytes, name}

static const BlockFormat formats[] = {
    FORMAT(q1_0, 128, 18),  FORMAT(q2_0, 64, 18),   FORMAT(q4_0, 32, 18),
    FORMAT(q4_1, 32, 20),   FORMAT(q5_0, 32, 22),   FORMAT(q5_1, 32, 24),
    FORMAT(q8_0, 32, 34),   FORMAT(q8_1, 32, 36),   FORMAT(q8_k, 256, 292),
    FORMAT(tq1_0, 256, 54), FORMAT(tq2_0, 256, 66), FORMAT(q2_k, 256, 84),
    FORMAT(q3_k, 256, 110), FORMAT(q4_k, 256, 144), FORMAT(q5_k, 256, 176),
    FORMAT(q6_k, 256, 210), FORMAT(iq4_nl, 32, 18), FORMAT(iq4_xs, 256, 136),
    FORMAT(mxfp4, 32, 17),  FORMAT(nvfp4, 64, 36),
};

const BlockFormat *lc_gguf_format(lichen_string name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *known = formats[i].name;
        if (strlen(known) == name.size && memcmp(known, name.bytes, name.size) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

static bool run_reference(const Node *node, const Call *call) {
    const BlockFormat *format = node->attributes;
    const uint8_t *block = call->data[0];
    const uint8_t *end = block + tensor_count(node->operands[0]);
    float *output = call_output(node, call, 0);
    for (; block < end && !call_is_cancelled(call); block += format->bytes) {
        for (int i = 0; i < format->elements; i++) {
            *output++ = format->element(block, i);
        }
    }
    return true;
}

Tensor *lc_gguf_decode(Graph *graph, Tensor *bytes, const BlockFormat *format, Shape shape) {
    static const Primitive decode = {
        .name = "decode blocks", .attributes_size = sizeof *format, .reference = run_reference};
    Tensor *output = lc_new_tensor(graph, LICHEN_F32, &shape, NULL);
    if (shape.rank == 0 || tensor_dim(output, -1) % format->elements != 0) {
        lc_reject(graph, "the shape %s does not end in a multiple of %d, a block of %s",
                  lc_shape_text(&shape).text, format->elements, format->name);
    }
    int64_t expected = tensor_count(output) / format->elements * format->bytes;
    if (bytes->type != LICHEN_U8 || !lc_shape_equal(&bytes->shape, &SHAPE(expected))) {
        lc_reject(graph, "the blocks are %s %s; expected uint8 [%" PRId64 "]",
                  type_name(bytes->type), lc_shape_text(&bytes->shape).text, expected);
    }
    Tensor *adjacent = lc_row_major(graph, bytes);
    return lc_add_simple_node(graph, &decode, format, &adjacent, 1, output);
}
