#include "graph/philox.h"

#include "base/integers.h"

#include <string.h>

enum { ROUNDS = 10 };

static void scramble(uint32_t words[PHILOX_BLOCK], uint64_t key) {
    uint32_t low_key = (uint32_t)key;
    uint32_t high_key = (uint32_t)(key >> 32);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t first = words[0] * UINT64_C(0xD2511F53);
        uint64_t second = words[2] * UINT64_C(0xCD9E8D57);
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ low_key;
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ high_key;
        words[3] = (uint32_t)first;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const PhiloxSeed *seed = node->attributes;
    uint64_t block = (uint64_t)lc_load_integer(LICHEN_I64, call->data[0], 0);
    int64_t count = tensor_count(node_output(node, 0));
    uint32_t *output = call_output(node, call, 0);
    for (int64_t done = 0; done < count; done += PHILOX_BLOCK, block++) {
        uint32_t words[PHILOX_BLOCK] = {(uint32_t)block, (uint32_t)(block >> 32),
                                        (uint32_t)seed->stream, (uint32_t)(seed->stream >> 32)};
        scramble(words, seed->key);
        memcpy(output + done, words, (size_t)min_i64(PHILOX_BLOCK, count - done) * sizeof *words);
    }
    return true;
}

Tensor *lc_philox_words(Graph *graph, PhiloxSeed seed, Tensor *first_block, int64_t count) {
    static const Primitive primitive = {
        .name = "philox", .attributes_size = sizeof seed, .reference = run_reference};
    return lc_add_simple_node(graph, &primitive, &seed, &first_block, 1,
                              lc_new_tensor(graph, LICHEN_U32, &SHAPE(count), NULL));
}
