/* Looking things up by key. A hash table is filled once, from constants, so it is indexed when the
 * model is opened and a run only searches it. */
#include "graph/indexing.h"
#include "graph/key_index.h"
#include "graph/lookup.h"
#include "graph/movement.h"
#include "tflite/compile.h"

#include <string.h>

/* ---- Hash tables ---------------------------------------------------------------------------- */

enum { TABLE_ID };

static void compile_table(LiteScope *scope, const LiteNode *node) {
    int64_t id = lc_flat_integer(scope->attempt, node->options, TABLE_ID, LICHEN_I32, 0);
    const char *key = lc_import_text(scope->compiler->import, "table %" PRId64, id);
    lc_lite_bind(scope, node->outputs.items[0],
                 (LiteBinding){NO_SLOT, lc_lite_resource(scope, key, key)});
}

static const StoredTensor *constant_input(LiteScope *scope, const LiteNode *node, int index) {
    SlotId slot = lc_lite_find_slot(scope, node, node->inputs.items[index]);
    const StoredTensor *stored = slot != NO_SLOT ? scope->program->slots.items[slot].stored : NULL;
    if (stored == NULL) {
        lc_abandon(scope->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "a hash table that is filled from other than constants is not supported");
    }
    return stored;
}

/* Hashing a long string costs as much as entering several keys. */
static void count_keys(LiteCompiler *compiler, const StoredTensor *keys) {
    enum { BYTES_PER_ENTRY = 64 };
    int64_t entries = keys->shape.dims[0];
    for (int64_t i = 0; keys->type == LICHEN_STRING && i < keys->shape.dims[0]; i++) {
        entries += (int64_t)(((const lichen_string *)keys->data)[i].size / BYTES_PER_ENTRY);
    }
    lc_lite_count_entries(compiler, entries);
}

/* As in LiteRT, only the first import counts, and the first of equal keys. */
static void compile_import(LiteScope *scope, const LiteNode *node) {
    LiteResource *table = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    if (table->keys != NULL) {
        return;
    }
    const StoredTensor *keys = constant_input(scope, node, 1);
    table->values = constant_input(scope, node, 2);
    if (keys->shape.rank != 1 || !lc_shape_equal(&keys->shape, &table->values->shape)) {
        lc_lite_reject_node(
            scope->attempt, node,
            "its keys have the shape %s and its values %s; expected vectors of one length",
            lc_shape_text(&keys->shape).text, lc_shape_text(&table->values->shape).text);
    }
    if (keys->type != LICHEN_STRING && !type_is_integer(keys->type)) {
        lc_lite_reject_node(scope->attempt, node, "its keys are %s; expected strings or integers",
                            type_name(keys->type));
    }
    count_keys(scope->compiler, keys);
    table->keys =
        lc_index_keys(scope->attempt, keys->type, keys->data, keys->shape.dims[0], FIRST_KEY_WINS);
}

/* The node's first input is a table, which its function finds in `prepared`. */
static void compile_reader(LiteScope *scope, const LiteNode *node) {
    Attempt *attempt = scope->attempt;
    LiteNode *reader = lc_duplicate_in(attempt, attempt->arena, node, sizeof *node);
    reader->prepared = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    reader->inputs = (LiteTensors){node->inputs.items + 1, node->inputs.count - 1};
    lc_lite_emit(scope, reader, lc_lite_instruction(scope, reader));
}

static const LiteResource *filled_table(const LiteOp *op) {
    const LiteResource *table = op->node->prepared;
    if (table->keys == NULL) {
        lc_reject(op->graph, "nothing in the model fills %.200s", table->name);
    }
    return table;
}

static Tensor *lower_find(const LiteOp *op) {
    Graph *graph = op->graph;
    const LiteResource *table = filled_table(op);
    int64_t count = table->keys->count;
    Tensor *values = lc_stored_tensor(graph, table->values);
    Tensor *places = lc_find_keys(graph, table->keys, lite_input(op, 0), ABSENT_KEY_IS_COUNT);
    Tensor *fallback = lc_reshape(graph, lite_input(op, 1), SCALAR_SHAPE);
    lc_require_same_type(graph, values, fallback);
    if (count == 0) {
        return lc_broadcast(graph, fallback, places->shape);
    }
    Tensor *found =
        lc_gather(graph, values, lc_with_number(graph, MAP_MIN, places, (double)count - 1), 0);
    return lc_select_any(graph, lc_with_number(graph, MAP_LESS, places, (double)count), found,
                         fallback);
}

static Tensor *lower_size(const LiteOp *op) {
    int64_t distinct = (int64_t)filled_table(op)->keys->places.count;
    return lc_integers(op->graph, &distinct, 1);
}

/* ---- Rows by sorted keys -------------------------------------------------------------------- */

/* -1 if it is absent. */
static int64_t find_sorted(const lichen_value *keys, int32_t wanted) {
    const int32_t *sorted = keys->data;
    for (int64_t low = 0, high = (int64_t)keys->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (sorted[middle] == wanted) {
            return middle;
        }
        if (sorted[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return -1;
}

/* A row that is not found is zeros, or an empty string. */
static void run_lookup(const LiteOp *op, HostCall *call) {
    const lichen_value *wanted = call->inputs[0];
    const lichen_value *keys = call->inputs[1];
    const lichen_value *table = call->inputs[2];
    if (wanted->type != LICHEN_I32 || keys->type != LICHEN_I32 || wanted->shape.rank != 1 ||
        keys->shape.rank != 1 || table->shape.rank == 0 ||
        table->shape.dims[0] != keys->shape.dims[0]) {
        lc_reject(op->graph,
                  "it needs two vectors of int32 keys, and a row for each of the second");
    }
    Shape shape = table->shape;
    shape.dims[0] = wanted->shape.dims[0];
    shape = lc_checked_shape(op->graph, shape.dims, shape.rank);
    size_t row_bytes = (size_t)(shape_span(&shape, 1, shape.rank) * type_size(table->type));
    char *taken = ALLOCATE(call->attempt, char, wanted->count *row_bytes);
    lichen_value *hits = lc_host_tensor(call, LICHEN_U8, wanted->shape);
    for (size_t i = 0; i < wanted->count; i++) {
        int64_t row = find_sorted(keys, ((const int32_t *)wanted->data)[i]);
        ((uint8_t *)hits->data)[i] = row >= 0;
        if (row >= 0 && row_bytes > 0) {
            memcpy(taken + i * row_bytes, (char *)table->data + (size_t)row * row_bytes, row_bytes);
        }
    }
    lc_host_set_output(call, 0, lc_host_copy(call, table->type, shape, taken));
    lc_host_set_output(call, 1, hits);
}

/* ---- Weighted sums of embeddings ------------------------------------------------------------ */

enum { SPARSE_IDS, SPARSE_PLACES, SPARSE_SHAPE, SPARSE_WEIGHTS, SPARSE_TABLE };
enum { SPARSE_COMBINER };
enum { COMBINE_SUM, COMBINE_MEAN, COMBINE_SQRTN };

/* Each id has a place in a sparse tensor. All its axes but the last address a bag. */
static Addresses address_bags(const LiteOp *op, int64_t count, Integers dense_shape) {
    Graph *graph = op->graph;
    Tensor *places = lite_input(op, SPARSE_PLACES);
    lc_require_shape(graph, places, "the indices", SHAPE(count, dense_shape.count));
    Addresses bags = {SHAPE(count), (int)dense_shape.count - 1, {NULL}};
    for (int axis = 0; axis < bags.axis_count; axis++) {
        bags.indices[axis] = lc_squeeze(graph, lc_slice(graph, places, 1, axis, 1, 1), 1);
    }
    return bags;
}

/* `terms` has a row for each id. */
static Tensor *sum_bags(const LiteOp *op, Integers dense_shape, Tensor *terms) {
    Graph *graph = op->graph;
    int64_t dims[3 * MAX_RANK];
    int64_t rank = dense_shape.count - 1;
    memcpy(dims, dense_shape.items, (size_t)rank * sizeof *dims);
    for (int axis = 1; axis < terms->shape.rank; axis++) {
        dims[rank++] = tensor_dim(terms, axis);
    }
    Tensor *zeros =
        lc_broadcast(graph, lc_scalar(graph, terms->type, 0), lc_checked_shape(graph, dims, rank));
    Addresses bags = address_bags(op, tensor_dim(terms, 0), dense_shape);
    return lc_scatter_at(graph, SCATTER_ADD, zeros, &bags, terms);
}

static Tensor *lower_sparse_lookup(const LiteOp *op) {
    Graph *graph = op->graph;
    Integers dense_shape = lc_lite_input_integers(op, SPARSE_SHAPE);
    Tensor *ids = lite_input(op, SPARSE_IDS);
    Tensor *table = lite_input(op, SPARSE_TABLE);
    int combiner = lite_byte(op, SPARSE_COMBINER, COMBINE_SUM);
    if (dense_shape.count == 0 || combiner > COMBINE_SQRTN) {
        lc_reject(graph,
                  "the dense shape has %" PRId64
                  " sizes and the combiner is %d; expected at least 1, and 0 to %d",
                  dense_shape.count, combiner, COMBINE_SQRTN);
    }
    lc_require_rank(graph, ids, "the list of ids", 1, 1);
    lc_require_rank(graph, table, "the table", 2, MAX_RANK);
    lc_require_float(graph, table);
    lc_require_shape(graph, lite_input(op, SPARSE_WEIGHTS), "the weights", ids->shape);
    Tensor *weights = lc_extend_rank(graph, lite_input(op, SPARSE_WEIGHTS), table->shape.rank);
    Tensor *sums = sum_bags(
        op, dense_shape, lc_binary(graph, MAP_MULTIPLY, lc_look_up(graph, table, ids, 0), weights));
    if (combiner == COMBINE_SUM) {
        return sums;
    }
    Tensor *squares = sum_bags(op, dense_shape, lc_binary(graph, MAP_MULTIPLY, weights, weights));
    Tensor *divisors = combiner == COMBINE_MEAN ? sum_bags(op, dense_shape, weights)
                                                : lc_unary(graph, MAP_SQRT, squares);
    Tensor *is_empty = lc_with_number(graph, MAP_EQUAL, squares, 0);
    return lc_select(graph, is_empty, sums, lc_binary(graph, MAP_DIVIDE, sums, divisors));
}

static const LiteOperator rows[] = {
    {"EMBEDDING_LOOKUP_SPARSE",
     {5, 5},
     {1, 1},
     .lower = lower_sparse_lookup,
     .takes_reals = true,
     .types = "floats"},
    {"HASHTABLE", {0, 0}, {1, 1}, .compile = compile_table},
    {"HASHTABLE_FIND", {3, 3}, {1, 1}, .lower = lower_find, .compile = compile_reader},
    {"HASHTABLE_IMPORT", {3, 3}, {0, 0}, .compile = compile_import},
    {"HASHTABLE_LOOKUP", {3, 3}, {2, 2}, .run = run_lookup, .types = "all, by int32 keys"},
    {"HASHTABLE_SIZE", {1, 1}, {1, 1}, .lower = lower_size, .compile = compile_reader},
};

const LiteFamily lc_lite_tables = {rows, COUNT_OF(rows), "strings, integers"};
