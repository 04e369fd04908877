#include "graph/key_index.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

enum { LONGEST_QUOTED_KEY = 80 };

typedef struct SearchAttributes {
    const KeyIndex *index;
    intptr_t absent;
} SearchAttributes;

/* Bytes that are equal where the elements match. A number's are in `storage`. */
static lichen_string key_bytes(lichen_type type, const void *elements, int64_t position,
                               Number *storage) {
    if (type == LICHEN_STRING) {
        return ((const lichen_string *)elements)[position];
    }
    *storage = lc_load_number(type, elements, position);
    if (type_is_float(type)) {
        storage->real = isnan(storage->real) ? NAN : storage->real + 0.0;
    }
    return (lichen_string){(const char *)storage, sizeof *storage};
}

const KeyIndex *lc_index_keys(Attempt *attempt, lichen_type type, const void *keys, int64_t count,
                              RepeatedKey repeated) {
    KeyIndex *index = ALLOCATE(attempt, KeyIndex, 1);
    Number *storage = ALLOCATE(attempt, Number, (size_t)count);
    *index = (KeyIndex){.type = type, .count = count};
    for (int64_t i = 0; i < count; i++) {
        int64_t place = repeated == LAST_KEY_WINS ? i : count - 1 - i;
        lichen_string key = key_bytes(type, keys, place, &storage[place]);
        lc_table_put(attempt, &index->places, key.bytes, key.size, (void *)(intptr_t)(place + 1));
    }
    return index;
}

int64_t lc_find_key(const KeyIndex *index, const void *elements, int64_t position) {
    Number storage;
    lichen_string key = key_bytes(index->type, elements, position, &storage);
    intptr_t found = (intptr_t)lc_table_find(&index->places, key.bytes, key.size);
    return found > 0 ? found - 1 : index->count;
}

static bool fail_absent(lichen_type type, const void *elements, int64_t position,
                        lichen_error *error) {
    if (type != LICHEN_STRING) {
        return lc_fail(error, LICHEN_ERROR_INPUT, "%.17g is no known category",
                       lc_load_real(type, elements, position));
    }
    lichen_string key = ((const lichen_string *)elements)[position];
    return lc_fail(error, LICHEN_ERROR_INPUT, "\"%.*s\" is no known category",
                   (int)min_i64((int64_t)key.size, LONGEST_QUOTED_KEY),
                   key.size > 0 ? key.bytes : "");
}

/* The input is a vector. */
static bool run_search(const Node *node, const Call *call) {
    const SearchAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    int64_t *places = call_output(node, call, 0);
    for (int64_t i = 0; i < tensor_dim(input, 0); i++) {
        places[i] = lc_find_key(attributes->index, call->data[0], i * input->strides[0]);
        if (places[i] == attributes->index->count && attributes->absent == ABSENT_KEY_FAILS) {
            return fail_absent(input->type, call->data[0], i * input->strides[0], call->error);
        }
    }
    return true;
}

static const Primitive search_primitive = {
    .name = "find_keys", .attributes_size = sizeof(SearchAttributes), .reference = run_search};

Tensor *lc_find_keys(Graph *graph, const KeyIndex *index, Tensor *input, AbsentKey absent) {
    if (input->type != index->type) {
        lc_reject(graph, "the input is %s, but the keys are %s", type_name(input->type),
                  type_name(index->type));
    }
    Tensor *vector = lc_reshape(graph, input, SHAPE(tensor_count(input)));
    Tensor *places =
        lc_add_simple_node(graph, &search_primitive, &(SearchAttributes){index, absent}, &vector, 1,
                           lc_new_tensor(graph, LICHEN_I64, &vector->shape, NULL));
    return lc_reshape(graph, places, input->shape);
}
