/* An ONNX file as plain structs, in the model's arena.
 *
 * The names of values are the file's own bytes, since they must compare exactly. All other text is
 * terminated, and is never NULL unless its comment says so. */
#ifndef LICHEN_ONNX_MODEL_H
#define LICHEN_ONNX_MODEL_H

#include "base/protobuf.h"
#include "runtime/import.h"

typedef LIST(int64_t) IntegerList;
typedef LIST(lichen_string) StringList;

typedef struct OnnxTensor {
    lichen_string name;
    StoredTensor stored;
} OnnxTensor;

typedef struct OnnxValue {
    lichen_string name;
    lichen_value_info info;
} OnnxValue;

/* The numbers are ONNX's. */
typedef enum AttributeType {
    ATTRIBUTE_UNDEFINED,
    ATTRIBUTE_REAL,
    ATTRIBUTE_INTEGER,
    ATTRIBUTE_STRING,
    ATTRIBUTE_TENSOR,
    ATTRIBUTE_GRAPH,
    ATTRIBUTE_REALS,
    ATTRIBUTE_INTEGERS,
    ATTRIBUTE_STRINGS,
    ATTRIBUTE_OTHER
} AttributeType;

typedef struct OnnxAttribute {
    const char *name;
    AttributeType type;
    double real;
    int64_t integer;
    lichen_string string;
    const OnnxTensor *tensor; /* Not NULL if `type` says so; likewise `graph`. */
    struct OnnxGraph *graph;
    LIST(double) reals;
    IntegerList integers;
    StringList strings;
    const char *reference; /* If not NULL, the function's attribute that gives its value. */
} OnnxAttribute;

typedef struct OnnxNode {
    const char *name;   /* Its own, or else its first output's. */
    const char *domain; /* Empty for ai.onnx, however the file spells it. */
    const char *operator_name;
    const char *overload; /* Tells apart functions of one name. */
    StringList inputs;    /* An empty name leaves one out. */
    StringList outputs;
    LIST(OnnxAttribute *) attributes;

    /* Set by lc_onnx_resolve_operators; a node from a function brings its own opset. */
    int64_t opset;
    const struct OperatorFamily *family;
    const struct Operator *row; /* NULL if the operator is unsupported. */
    const void *prepared;       /* Set by lc_onnx_check_node. */
} OnnxNode;

typedef LIST(OnnxNode *) OnnxNodeList;
typedef LIST(OnnxValue) OnnxValueList;

typedef struct OnnxGraph {
    const char *name;
    const char *description;
    OnnxNodeList nodes;
    LIST(OnnxTensor *) initializers;
    OnnxValueList inputs;
    OnnxValueList outputs;
} OnnxGraph;

typedef struct OnnxOpset {
    const char *domain;
    int64_t version;
} OnnxOpset;

typedef LIST(OnnxOpset) OnnxOpsetList;

typedef struct OnnxFunction {
    const char *domain;
    const char *name;
    const char *overload;
    StringList inputs;
    StringList outputs;
    LIST(const char *) attribute_names; /* Of those that have no default. */
    LIST(OnnxAttribute *) defaults;
    OnnxNodeList nodes;
    OnnxOpsetList opsets;
} OnnxFunction;

typedef struct OnnxModel {
    int64_t ir_version;
    int64_t model_version;
    bool has_model_version;
    const char *producer_name;
    const char *producer_version;
    const char *domain;
    const char *description;
    OnnxOpsetList opsets;
    LIST(OnnxFunction *) functions;
    LIST(lichen_metadata) metadata;
    OnnxGraph *graph;
} OnnxModel;

static inline const char *onnx_domain_name(const char *domain) {
    return domain[0] == '\0' ? "ai.onnx" : domain;
}

/* ---- Reading -------------------------------------------------------------------------------- */

OnnxModel *lc_onnx_read_model(Import *import);

/* The elements stay where they are in the file whenever they are laid out there as in memory.
 * `import` is NULL for a tensor that belongs to no model. */
OnnxTensor *lc_onnx_read_tensor(Import *import, ProtoReader reader);

/* These read the reader's current field. */
void lc_onnx_read_integers(const ProtoReader *field, IntegerList *integers);
lichen_metadata lc_onnx_read_entry(const ProtoReader *field);
OnnxValue lc_onnx_read_value(const ProtoReader *field);
OnnxTensor *lc_onnx_read_sparse_tensor(Import *import, const ProtoReader *field);

/* ---- The passes of an import, in order ------------------------------------------------------ */

/* Fills in the description's metadata, and warns of versions that are newer than lichen. */
void lc_onnx_describe(Import *import, const OnnxModel *model);

/* Replaces the calls of the model's own functions by their bodies. */
void lc_onnx_inline_functions(Import *import, OnnxModel *model);

/* Finds each node's row in the operator table, and lists the operators in the description. */
void lc_onnx_resolve_operators(Import *import, OnnxModel *model);

/* Puts each node after those that it reads, in subgraphs too. A sorted graph keeps its order. */
void lc_onnx_sort(Attempt *attempt, OnnxGraph *graph);

/* Fills in the program. */
void lc_onnx_compile(Import *import, const OnnxModel *model);

#endif
