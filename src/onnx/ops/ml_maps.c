/* Operators between tensors and maps. */
#include "base/numerals.h"
#include "graph/key_index.h"
#include "onnx/ops/ml_common.h"

#include <stdlib.h>
#include <string.h>

static const lichen_value *map_input(const Op *op, const HostCall *call, lichen_type key_type) {
    const lichen_value *map = call->inputs[0];
    if (map->kind != LICHEN_MAP) {
        lc_reject(op->graph, "the input is not a map");
    }
    if (value_item(map, 0)->type != key_type) {
        lc_reject(op->graph, "the map's keys are %s; expected %s",
                  type_name(value_item(map, 0)->type), type_name(key_type));
    }
    return map;
}

static const void *keep_items(const Op *op, Items items) {
    return lc_duplicate_in(op->graph->attempt, op->graph->attempt->arena, &items, sizeof items);
}

static const void *prepare_zip_map(const Op *op) {
    return keep_items(op, lc_ml_either(op, "classlabels_int64s", "classlabels_strings"));
}

/* All the maps share one tensor of keys. */
static void run_zip_map(const Op *op, HostCall *call) {
    const Items *labels = op->prepared;
    const lichen_value *x = call->inputs[0];
    if (x->kind != LICHEN_TENSOR || !type_is_float(x->type)) {
        lc_reject(op->graph, "the input is not a tensor of floats");
    }
    int rank = x->shape.rank;
    if (rank < 1 || rank > 2 || x->shape.dims[rank - 1] != labels->count) {
        lc_reject(op->graph, "the input has the shape %s; expected rows of %" PRId64 " scores",
                  lc_shape_text(&x->shape).text, labels->count);
    }
    Shape row_shape = SHAPE(labels->count);
    int64_t row_bytes = labels->count * type_size(x->type);
    int64_t row_count = rank == 2 ? x->shape.dims[0] : 1;
    const lichen_value *keys = lc_host_copy(call, labels->type, row_shape, labels->data);
    const lichen_value **maps = ALLOCATE(call->attempt, const lichen_value *, (size_t)row_count);
    for (int64_t row = 0; row < row_count; row++) {
        const lichen_value *items[] = {
            keys, lc_host_copy(call, x->type, row_shape, (char *)x->data + row * row_bytes)};
        maps[row] = lc_host_container(call, LICHEN_MAP, items, COUNT_OF(items));
    }
    lc_host_set_output(call, 0, lc_host_container(call, LICHEN_SEQUENCE, maps, (size_t)row_count));
}

static const void *prepare_vectorizer(const Op *op) {
    return keep_items(op, lc_ml_either(op, "int64_vocabulary", "string_vocabulary"));
}

/* A word that the map lacks gives zero, or the empty string. */
static void run_vectorizer(const Op *op, HostCall *call) {
    const Items *vocabulary = op->prepared;
    const lichen_value *map = map_input(op, call, vocabulary->type);
    const lichen_value *keys = value_item(map, 0);
    const lichen_value *values = value_item(map, 1);
    const KeyIndex *index =
        lc_index_keys(call->attempt, keys->type, keys->data, (int64_t)keys->count, LAST_KEY_WINS);
    int64_t size = type_size(values->type);
    char *row = ALLOCATE(call->attempt, char, (size_t)(vocabulary->count * size));
    for (int64_t word = 0; word < vocabulary->count; word++) {
        int64_t place = lc_find_key(index, vocabulary->data, word);
        if (place < index->count) {
            memcpy(row + word * size, (char *)values->data + place * size, (size_t)size);
        }
    }
    lc_host_set_output(call, 0, lc_host_copy(call, values->type, SHAPE(1, vocabulary->count), row));
}

typedef struct Entry {
    int64_t key;
    int64_t place;
} Entry;

static int compare_entries(const void *a, const void *b) {
    const Entry *left = a;
    const Entry *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

static Entry *sorted_entries(Attempt *attempt, const lichen_value *keys) {
    Entry *entries = ALLOCATE(attempt, Entry, keys->count);
    for (int64_t i = 0; i < (int64_t)keys->count; i++) {
        entries[i] = (Entry){lc_load_integer(keys->type, keys->data, i), i};
    }
    qsort(entries, keys->count, sizeof *entries, compare_entries);
    return entries;
}

static void cast_element(const Op *op, const lichen_value *values, int64_t from, lichen_type type,
                         void *row, int64_t to) {
    if (values->type == LICHEN_STRING && type == LICHEN_STRING) {
        ((lichen_string *)row)[to] = ((const lichen_string *)values->data)[from];
    } else if (values->type != LICHEN_STRING && type != LICHEN_STRING) {
        lc_store_real(type, row, to, lc_load_real(values->type, values->data, from));
    } else if (values->type == LICHEN_STRING) {
        lichen_string text = ((const lichen_string *)values->data)[from];
        Number number;
        if (!lc_read_numeral(type == LICHEN_F32 ? LICHEN_F64 : type, text, &number)) {
            lc_reject(op->graph, "\"%.80s\" is not a number", lc_spell(op->graph->attempt, text));
        }
        lc_store_number(type, row, to, number);
    } else {
        char *text = ALLOCATE(op->graph->attempt, char, NUMERAL_CAPACITY);
        Number number = lc_load_number(values->type, values->data, from);
        ((lichen_string *)row)[to] =
            (lichen_string){text, lc_write_numeral(values->type, number, text)};
    }
}

static void run_cast_map(const Op *op, HostCall *call) {
    static const lichen_type types[] = {LICHEN_F32, LICHEN_STRING, LICHEN_I64};
    lichen_type type = types[lc_op_choice(op, "cast_to", "TO_FLOAT TO_STRING TO_INT64")];
    bool is_sparse = lc_op_choice(op, "map_form", "DENSE SPARSE") == 1;
    const lichen_value *map = map_input(op, call, LICHEN_I64);
    const lichen_value *values = value_item(map, 1);
    if (values->type != LICHEN_STRING && !type_is_number(values->type)) {
        lc_reject(op->graph, "the map's values are %s; expected numbers or strings",
                  type_name(values->type));
    }
    const Entry *entries = sorted_entries(call->attempt, value_item(map, 0));
    int64_t count = (int64_t)values->count;
    int64_t width = is_sparse ? lc_op_integer(op, "max_map", 1) : count;
    Shape shape = lc_checked_shape(op->graph, (int64_t[]){1, width}, 2);
    char *row = ALLOCATE(call->attempt, char, (size_t)(width * type_size(type)));
    for (int64_t i = 0; type == LICHEN_STRING && i < width; i++) {
        ((lichen_string *)row)[i] = (lichen_string){"0.f", 3}; /* As ONNX Runtime fills gaps. */
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t column = is_sparse ? entries[i].key : i;
        if (column < 0) {
            lc_reject(op->graph, "the map has the key %" PRId64 "; expected 0 or more", column);
        }
        if (column < width) {
            cast_element(op, values, entries[i].place, type, row, column);
        }
    }
    lc_host_set_output(call, 0, lc_host_copy(call, type, shape, row));
}

static const Operator rows[] = {
    {"CastMap", 1, {1, 1}, {1, 1}, "cast_to map_form max_map", .run = run_cast_map},
    {"DictVectorizer",
     1,
     {1, 1},
     {1, 1},
     "int64_vocabulary string_vocabulary",
     .run = run_vectorizer,
     .prepare = prepare_vectorizer},
    {"ZipMap",
     1,
     {1, 1},
     {1, 1},
     "classlabels_int64s classlabels_strings",
     .run = run_zip_map,
     .prepare = prepare_zip_map,
     .types = "floats"},
};

const OperatorFamily lc_onnx_ml_maps = {rows, COUNT_OF(rows), .domain = "ai.onnx.ml",
                                        .types = "numbers, strings"};
