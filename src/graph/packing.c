/* Words are little-endian, so a row of either type is the same stream of bytes. */
#include "graph/packing.h"

#include "base/integers.h"
#include "graph/views.h"

#include <string.h>

typedef struct PackingAttributes {
    uint64_t radix;
    int64_t group_size;
    int64_t group_bits;
} PackingAttributes;

static uint64_t read_bits(const uint8_t *bytes, int64_t bit, int64_t count) {
    uint64_t group = bytes[bit / 8] >> bit % 8;
    for (int64_t done = 8 - bit % 8; done < count; done += 8) {
        group |= (uint64_t)bytes[(bit + done) / 8] << done;
    }
    return group & (((uint64_t)1 << count) - 1);
}

/* The bytes were zeros. */
static void write_bits(uint8_t *bytes, int64_t bit, int64_t count, uint64_t group) {
    bytes[bit / 8] |= (uint8_t)(group << bit % 8);
    for (int64_t done = 8 - bit % 8; done < count; done += 8) {
        bytes[(bit + done) / 8] |= (uint8_t)(group >> done);
    }
}

static void pack_row(const PackingAttributes *packing, const uint8_t *codes, int64_t count,
                     uint8_t *bytes) {
    for (int64_t first = 0, bit = 0; first < count; first += packing->group_size) {
        uint64_t group = 0;
        for (int64_t i = min_i64(first + packing->group_size, count); i-- > first;) {
            group = group * packing->radix + codes[i] % packing->radix;
        }
        write_bits(bytes, bit, packing->group_bits, group);
        bit += packing->group_bits;
    }
}

static void unpack_row(const PackingAttributes *packing, const uint8_t *bytes, int64_t count,
                       uint8_t *codes) {
    for (int64_t first = 0, bit = 0; first < count; first += packing->group_size) {
        uint64_t group = read_bits(bytes, bit, packing->group_bits);
        bit += packing->group_bits;
        /* The last digit needs no division, so plain bit fields need none at all. */
        for (int64_t i = first; i < min_i64(first + packing->group_size, count); i++) {
            bool is_last = i == first + packing->group_size - 1;
            codes[i] = (uint8_t)(is_last ? group : group % packing->radix);
            group = is_last ? 0 : group / packing->radix;
        }
    }
}

static int64_t row_bytes(const Tensor *tensor) {
    return tensor_dim(tensor, -1) * type_size(tensor->type);
}

static bool run_pack(const Node *node, const Call *call) {
    const uint8_t *codes = call->data[0];
    uint8_t *bytes = call_output(node, call, 0);
    int64_t count = row_bytes(node->operands[0]);
    int64_t pitch = row_bytes(node_output(node, 0));
    int64_t rows = tensor_count(node->operands[0]) / count;
    memset(bytes, 0, (size_t)(rows * pitch));
    for (int64_t row = 0; row < rows; row++) {
        pack_row(node->attributes, codes + row * count, count, bytes + row * pitch);
    }
    return true;
}

static bool run_unpack(const Node *node, const Call *call) {
    const uint8_t *bytes = call->data[0];
    uint8_t *codes = call_output(node, call, 0);
    int64_t pitch = row_bytes(node->operands[0]);
    int64_t count = row_bytes(node_output(node, 0));
    for (int64_t row = 0; row < tensor_count(node_output(node, 0)) / count; row++) {
        unpack_row(node->attributes, bytes + row * pitch, count, codes + row * count);
    }
    return true;
}

static const Primitive pack_primitive = {
    .name = "pack codes", .attributes_size = sizeof(PackingAttributes), .reference = run_pack};
static const Primitive unpack_primitive = {
    .name = "unpack codes", .attributes_size = sizeof(PackingAttributes), .reference = run_unpack};

Packing lc_packing_of_bits(Graph *graph, int64_t bits) {
    if (bits < 1 || bits > 8) {
        lc_reject(graph, "a code has %" PRId64 " bits; expected 1 to 8", bits);
    }
    return (Packing){(int64_t)1 << bits, 1};
}

static PackingAttributes checked_packing(Graph *graph, Packing packing) {
    if (packing.radix < 2 || packing.radix > 256) {
        lc_reject(graph, "the radix is %" PRId64 "; expected 2 to 256", packing.radix);
    }
    int64_t combinations = 1;
    int64_t digits = 0;
    for (; digits < packing.group_size && combinations <= INT64_MAX / packing.radix; digits++) {
        combinations *= packing.radix;
    }
    if (digits == 0 || digits != packing.group_size) {
        lc_reject(graph, "a group has %" PRId64 " codes; expected from 1 to as many as fit 63 bits",
                  packing.group_size);
    }
    PackingAttributes attributes = {(uint64_t)packing.radix, packing.group_size, 0};
    while ((combinations - 1) >> attributes.group_bits != 0) {
        attributes.group_bits++;
    }
    return attributes;
}

static int64_t words_for(Graph *graph, const PackingAttributes *packing, int64_t count,
                         lichen_type word_type) {
    if (word_type != LICHEN_U8 && word_type != LICHEN_U32) {
        lc_reject(graph, "the packed words are %s; expected uint8 or uint32", type_name(word_type));
    }
    int64_t bits = divide_up(count, packing->group_size) * packing->group_bits;
    return divide_up(bits, 8 * type_size(word_type));
}

static Tensor *add_node(Graph *graph, const Primitive *primitive, const PackingAttributes *packing,
                        Tensor *input, lichen_type type, int64_t row_length) {
    Shape shape = input->shape;
    shape.dims[shape.rank - 1] = row_length;
    Tensor *rows = lc_row_major(graph, input);
    return lc_add_simple_node(graph, primitive, packing, &rows, 1,
                              lc_new_tensor(graph, type, &shape, NULL));
}

Tensor *lc_pack_codes(Graph *graph, Tensor *codes, Packing packing, lichen_type word_type) {
    PackingAttributes attributes = checked_packing(graph, packing);
    lc_require_rank(graph, codes, "the input", 1, MAX_RANK);
    if (codes->type != LICHEN_U8) {
        lc_reject(graph, "the codes are %s; expected uint8", type_name(codes->type));
    }
    int64_t words = words_for(graph, &attributes, tensor_dim(codes, -1), word_type);
    return add_node(graph, &pack_primitive, &attributes, codes, word_type, words);
}

Tensor *lc_unpack_codes(Graph *graph, Tensor *words, Packing packing, int64_t count) {
    PackingAttributes attributes = checked_packing(graph, packing);
    lc_require_rank(graph, words, "the input", 1, MAX_RANK);
    lc_checked_shape(graph, &count, 1);
    int64_t expected = words_for(graph, &attributes, count, words->type);
    if (tensor_dim(words, -1) != expected) {
        lc_reject(graph, "a row has %" PRId64 " words; expected %" PRId64 ", for %" PRId64 " codes",
                  tensor_dim(words, -1), expected, count);
    }
    if (words->type == LICHEN_U8 && packing.radix == 256) {
        return lc_slice(graph, words, -1, 0, count, 1);
    }
    return add_node(graph, &unpack_primitive, &attributes, words, LICHEN_U8, count);
}
