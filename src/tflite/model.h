/* A TensorFlow Lite model as its file has it, with every index checked. */
#ifndef LICHEN_TFLITE_MODEL_H
#define LICHEN_TFLITE_MODEL_H

#include "base/flatbuffer.h"
#include "runtime/import.h"

#include <string.h>

/* The scales and zero points of a tensor that has more than one of each. Both have its rank, and
 * broadcast to its shape once each has been repeated for a block of the last axis. */
typedef struct LiteScales {
    StoredTensor scales;
    StoredTensor zero_points; /* Its type is unknown if they are all 0. */
    int64_t block;            /* 0 without blocks. */
} LiteScales;

typedef struct LiteTensor {
    const char *name;
    lichen_type type; /* Unknown for a resource or a variant. */
    Shape shape;      /* For the inputs' saved sizes, and not to be relied on. */
    FlatVector shape_signature;
    bool has_rank;
    bool is_variable;           /* An operator changes it in place, and the next run sees that. */
    const StoredTensor *stored; /* Dense and unpacked; or NULL. */

    double scale; /* 0 unless the whole tensor has one. */
    int64_t zero_point;
    const LiteScales *scales; /* Or NULL. */
} LiteTensor;

static inline bool lite_is_quantized(const LiteTensor *tensor) {
    return tensor->scale != 0 || tensor->scales != NULL;
}

/* NULL where one is left out. */
typedef struct LiteTensors {
    const LiteTensor **items;
    int count;
} LiteTensors;

/* A kind of operator. */
typedef struct LiteCode {
    const char *name;
    bool is_custom;
    int64_t version;
    const struct LiteOperator *row; /* NULL if it is unsupported. */
} LiteCode;

typedef struct LiteNode {
    const char *name; /* Its first output's. */
    const LiteCode *code;
    LiteTensors inputs;
    LiteTensors outputs;
    LiteTensors intermediates; /* They only carry scales, for the inside of an integer LSTM. */
    FlatTable options;
    lichen_string custom_options;
    const void *prepared;
} LiteNode;

static inline bool lite_node_is(const LiteNode *node, const char *builtin_name) {
    return !node->code->is_custom && strcmp(node->code->name, builtin_name) == 0;
}

typedef struct LiteSubgraph {
    LiteTensor *tensors;
    int64_t tensor_count;
    LiteTensors inputs; /* None is left out, here and in `outputs`. */
    LiteTensors outputs;
    LiteNode *nodes; /* In the order that they run. */
    int64_t node_count;
    int64_t item_count; /* Of its tensors, nodes and operands together. */
} LiteSubgraph;

typedef struct LitePort {
    const LiteTensor *tensor;
    const char *name; /* The signature's own name for it, or NULL. */
} LitePort;

typedef LIST(LitePort) LitePorts;

typedef struct LiteSignature {
    const char *name;
    const LiteSubgraph *subgraph;
    LitePorts inputs; /* In the subgraph's order. */
    LitePorts outputs;
} LiteSignature;

typedef struct LiteModel {
    LiteCode *codes;
    int64_t code_count;
    LiteSubgraph *subgraphs; /* At least one. */
    int64_t subgraph_count;
    LIST(LiteSignature) signatures; /* The first runs the first subgraph, and may have no name. */
} LiteModel;

/* The stages of an import, in order. */
LiteModel *lc_lite_read_model(Import *import);
void lc_lite_resolve_operators(Import *import, LiteModel *model);
void lc_lite_compile(Import *import, const LiteModel *model);

/* The element type with that number in the schema; unknown if lichen has none. */
lichen_type lc_lite_type(int64_t number);

/* The name of the builtin operator with that number, or NULL. */
const char *lc_lite_builtin_name(int64_t number);

#endif
