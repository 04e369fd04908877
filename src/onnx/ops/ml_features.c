/* Operators that prepare features: scaling, filling in, selecting and encoding. */
#include "graph/key_index.h"
#include "graph/movement.h"
#include "onnx/ops/ml_common.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* ---- Numbers -------------------------------------------------------------------------------- */

/* A list with one item, or with one for each feature. */
static Tensor *per_feature(const Op *op, const char *name, lichen_type type) {
    Tensor *x = op_input(op, 0);
    Items items = lc_ml_items(op, name);
    lc_require_rank(op->graph, x, "the input", 1, MAX_RANK);
    if (items.count != 1) {
        lc_op_require_count(op, name, items.count, tensor_dim(x, -1));
    }
    Tensor *vector = lc_ml_vector(op->graph, items);
    lc_require_number(op->graph, vector);
    return lc_cast(op->graph, vector, type);
}

static Tensor *lower_scaler(const Op *op) {
    Graph *graph = op->graph;
    lichen_type type = op_input(op, 0)->type == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
    Tensor *x = lc_cast(graph, op_input(op, 0), type);
    if (lc_op_reals(op, "offset").count > 0) {
        x = lc_binary(graph, MAP_SUBTRACT, x, per_feature(op, "offset", type));
    }
    if (lc_op_reals(op, "scale").count > 0) {
        x = lc_binary(graph, MAP_MULTIPLY, x, per_feature(op, "scale", type));
    }
    return lc_cast(graph, x, LICHEN_F32);
}

static Tensor *lower_normalizer(const Op *op) {
    enum { MAX, L1, L2 };
    Graph *graph = op->graph;
    int kind = lc_op_choice(op, "norm", "MAX L1 L2");
    Tensor *x = lc_cast(graph, lc_ml_rows(op), LICHEN_F32);
    Tensor *terms = kind == MAX  ? x
                    : kind == L1 ? lc_unary(graph, MAP_ABS, x)
                                 : lc_binary(graph, MAP_MULTIPLY, x, x);
    Tensor *norm = lc_reduce(graph, kind == MAX ? REDUCE_MAX : REDUCE_SUM, terms, 1U << 1);
    if (kind == L2) {
        norm = lc_unary(graph, MAP_SQRT, norm);
    }
    norm = lc_select(graph, lc_with_number(graph, MAP_EQUAL, norm, 0),
                     lc_scalar(graph, LICHEN_F32, 1), norm);
    return lc_reshape(graph, lc_binary(graph, MAP_DIVIDE, x, norm), op_input(op, 0)->shape);
}

static Tensor *lower_imputer(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    if (!type_is_float(x->type)) {
        int64_t replaced = lc_op_integer(op, "replaced_value_int64", 0);
        Tensor *is_missing = lc_binary(graph, MAP_EQUAL, lc_cast(graph, x, LICHEN_I64),
                                       lc_integers(graph, &replaced, 1));
        return lc_select(graph, is_missing, per_feature(op, "imputed_value_int64s", x->type), x);
    }
    Tensor *imputed = per_feature(op, "imputed_value_floats", x->type);
    double replaced = lc_op_real(op, "replaced_value_float", 0);
    if (isnan(replaced)) {
        return lc_select(graph, lc_binary(graph, MAP_EQUAL, x, x), x, imputed);
    }
    return lc_select(graph, lc_with_number(graph, MAP_EQUAL, x, replaced), imputed, x);
}

static Tensor *lower_binarizer(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lichen_type type = x->type == LICHEN_F32 ? LICHEN_F32 : LICHEN_F64;
    Tensor *threshold = lc_scalar(graph, type, lc_op_real(op, "threshold", 0));
    return lc_cast(graph, lc_binary(graph, MAP_LESS, threshold, lc_cast(graph, x, type)), x->type);
}

/* ---- Columns -------------------------------------------------------------------------------- */

static Tensor *lower_extractor(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *indices = op_input(op, 1);
    lc_require_rank(graph, x, "the input", 1, MAX_RANK);
    if (x->shape.rank == 1) {
        x = lc_unsqueeze(graph, x, 0);
    }
    indices = lc_reshape(graph, indices, SHAPE(tensor_count(indices)));
    return lc_gather(graph, x, indices, x->shape.rank - 1);
}

/* Each input is cut, or padded with zeros, to its stated width. */
static Tensor *lower_vectorizer(const Op *op) {
    Graph *graph = op->graph;
    Integers widths = lc_op_integers(op, "inputdimensions");
    lc_op_require_count(op, "inputdimensions", widths.count, op->input_count);
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)op->input_count);
    for (int i = 0; i < op->input_count; i++) {
        Tensor *x = op_input(op, i);
        lc_require_number(graph, x);
        x = lc_flatten(graph, lc_cast(graph, x, LICHEN_F32), x->shape.rank > 1);
        int64_t width = lc_checked_shape(graph, &widths.items[i], 1).dims[0];
        parts[i] = lc_pad(graph, x, (int64_t[]){0, 0}, (int64_t[]){0, width - tensor_dim(x, 1)},
                          PAD_CONSTANT, NULL);
    }
    return lc_concat(graph, parts, op->input_count, 1);
}

/* ---- Categories ----------------------------------------------------------------------------- */

static const KeyIndex *index_of(const Op *op, Items keys, RepeatedKey repeated) {
    return lc_index_keys(op->graph->attempt, keys.type, keys.data, keys.count, repeated);
}

static const void *prepare_one_hot(const Op *op) {
    return index_of(op, lc_ml_either(op, "cats_int64s", "cats_strings"), LAST_KEY_WINS);
}

static Tensor *lower_one_hot(const Op *op) {
    Graph *graph = op->graph;
    const KeyIndex *categories = op->prepared;
    Tensor *x = op_input(op, 0);
    Tensor *places =
        lc_find_keys(graph, categories, type_is_number(x->type) ? lc_cast(graph, x, LICHEN_I64) : x,
                     lc_op_flag(op, "zeros", true) ? ABSENT_KEY_IS_COUNT : ABSENT_KEY_FAILS);
    /* Floats compare on the fast kernels, and are exact this far. */
    lichen_type type = categories->count <= 1 << 24 ? LICHEN_F32 : LICHEN_I64;
    places = lc_unsqueeze(graph, lc_cast(graph, places, type), x->shape.rank);
    Tensor *columns = lc_cast(graph, lc_iota(graph, categories->count), type);
    return lc_cast(graph, lc_binary(graph, MAP_EQUAL, places, columns), LICHEN_F32);
}

typedef struct Translation {
    const KeyIndex *keys;
    Items values; /* One for each key, and then the default. */
} Translation;

/* From the attribute for the values' type, or else the standard's own. */
static void write_default(const Op *op, lichen_type type, void *place) {
    Items tensor = lc_ml_items(op, "default_tensor");
    if (tensor.count > 0) {
        if (tensor.type != type) {
            lc_reject(op->graph, "\"default_tensor\" is %s, but the values are %s",
                      type_name(tensor.type), type_name(type));
        }
        lc_op_require_count(op, "default_tensor", tensor.count, 1);
        memcpy(place, tensor.data, (size_t)type_size(type));
    } else if (type == LICHEN_STRING) {
        const OnnxAttribute *given = lc_op_attribute(op, "default_string", ATTRIBUTE_STRING);
        *(lichen_string *)place = given != NULL ? given->string : (lichen_string){"_Unused", 7};
    } else if (type_is_float(type)) {
        lc_store_real(type, place, 0, lc_op_real(op, "default_float", -0.0));
    } else {
        lc_store_integer(type, place, 0, lc_op_integer(op, "default_int64", -1));
    }
}

static Translation translation_of(const Op *op, Items keys, Items values, RepeatedKey repeated) {
    if (keys.count != values.count) {
        lc_reject(op->graph, "there are %" PRId64 " keys, but %" PRId64 " values", keys.count,
                  values.count);
    }
    size_t size = (size_t)type_size(values.type);
    size_t bytes = (size_t)values.count * size;
    char *extended = ALLOCATE(op->graph->attempt, char, bytes + size);
    if (bytes > 0) {
        memcpy(extended, values.data, bytes);
    }
    write_default(op, values.type, extended + bytes);
    return (Translation){index_of(op, keys, repeated), {values.type, extended, values.count + 1}};
}

static Tensor *translate(const Op *op, const Translation *translation) {
    Graph *graph = op->graph;
    Tensor *places = lc_find_keys(graph, translation->keys, op_input(op, 0), ABSENT_KEY_IS_COUNT);
    return lc_gather(graph, lc_ml_vector(graph, translation->values), places, 0);
}

static Items as_float32(const Op *op, Reals reals) {
    float *floats = ALLOCATE(op->graph->attempt, float, (size_t)reals.count);
    for (int64_t i = 0; i < reals.count; i++) {
        floats[i] = (float)reals.items[i];
    }
    return (Items){LICHEN_F32, floats, reals.count};
}

/* The one attribute that is given for "keys" or for "values". */
static Items encoder_side(const Op *op, const char *side) {
    static const char *const forms[] = {"floats", "int64s", "strings", "tensor"};
    Items items = {0};
    int given = 0;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s_%s", side, forms[i]);
        if (lc_node_attribute(op->node, name) != NULL) {
            items = i == 0 ? as_float32(op, lc_op_reals(op, name)) : lc_ml_items(op, name);
            given++;
        }
    }
    if (given != 1) {
        lc_reject(op->graph, "%d attributes give its %s; expected 1", given, side);
    }
    if (items.type != LICHEN_STRING && !type_is_number(items.type)) {
        lc_reject(op->graph, "its %s are %s; expected numbers or strings", side,
                  type_name(items.type));
    }
    return items;
}

static const void *prepare_encoder(const Op *op) {
    Translation *translation = ALLOCATE(op->graph->attempt, Translation, 1);
    Items keys = encoder_side(op, "keys");
    *translation = translation_of(op, keys, encoder_side(op, "values"),
                                  op->opset >= 4 ? LAST_KEY_WINS : FIRST_KEY_WINS);
    return translation;
}

static Tensor *lower_encoder(const Op *op) {
    return translate(op, op->prepared);
}

/* These go either way between strings and integers, as the input's type decides. */
typedef struct TwoWays {
    Translation from_strings;
    Translation from_integers;
} TwoWays;

static const TwoWays *two_ways(const Op *op, const char *strings_name, Integers integers) {
    lc_op_require(op, strings_name);
    StringList list = lc_op_attribute(op, strings_name, ATTRIBUTE_STRINGS)->strings;
    Items strings = {LICHEN_STRING, list.items, (int64_t)list.count};
    Items numbers = {LICHEN_I64, integers.items, integers.count};
    TwoWays *ways = ALLOCATE(op->graph->attempt, TwoWays, 1);
    ways->from_strings = translation_of(op, strings, numbers, LAST_KEY_WINS);
    ways->from_integers = translation_of(op, numbers, strings, LAST_KEY_WINS);
    return ways;
}

static const void *prepare_mapper(const Op *op) {
    return two_ways(op, "cats_strings", lc_op_integers(op, "cats_int64s"));
}

static const void *prepare_first_encoder(const Op *op) {
    int64_t count = lc_ml_items(op, "classes_strings").count;
    int64_t *places = ALLOCATE(op->graph->attempt, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        places[i] = i;
    }
    return two_ways(op, "classes_strings", (Integers){places, count, true});
}

static Tensor *lower_two_ways(const Op *op) {
    const TwoWays *ways = op->prepared;
    bool is_text = op_input(op, 0)->type == LICHEN_STRING;
    return translate(op, is_text ? &ways->from_strings : &ways->from_integers);
}

static const char encoder_attributes[] =
    "default_float default_int64 default_string default_tensor keys_floats keys_int64s "
    "keys_strings keys_tensor values_floats values_int64s values_strings values_tensor";

static const Operator rows[] = {
    {"ArrayFeatureExtractor", 1, {2, 2}, {1, 1}, "", .lower = lower_extractor, .types = "all"},
    {"Binarizer", 1, {1, 1}, {1, 1}, "threshold", .lower = lower_binarizer},
    {"CategoryMapper",
     1,
     {1, 1},
     {1, 1},
     "cats_int64s cats_strings default_int64 default_string",
     .lower = lower_two_ways,
     .prepare = prepare_mapper,
     .types = "int64, strings"},
    {"FeatureVectorizer", 1, {1, MANY}, {1, 1}, "inputdimensions", .lower = lower_vectorizer},
    {"Imputer",
     1,
     {1, 1},
     {1, 1},
     "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64",
     .lower = lower_imputer},
    {"LabelEncoder",
     1,
     {1, 1},
     {1, 1},
     "classes_strings default_int64 default_string",
     .lower = lower_two_ways,
     .prepare = prepare_first_encoder,
     .types = "int64, strings"},
    {"LabelEncoder",
     2,
     {1, 1},
     {1, 1},
     encoder_attributes,
     .lower = lower_encoder,
     .prepare = prepare_encoder,
     .types = "numbers, strings"},
    {"Normalizer", 1, {1, 1}, {1, 1}, "norm", .lower = lower_normalizer},
    {"OneHotEncoder",
     1,
     {1, 1},
     {1, 1},
     "cats_int64s cats_strings zeros",
     .lower = lower_one_hot,
     .prepare = prepare_one_hot,
     .types = "numbers, strings"},
    {"Scaler", 1, {1, 1}, {1, 1}, "offset scale", .lower = lower_scaler},
};

const OperatorFamily lc_onnx_ml_features = {rows, COUNT_OF(rows), .domain = "ai.onnx.ml",
                                            .types = "numbers"};
