/* Replaces each call of a model's own function by a copy of its body, so that no later pass knows
 * of functions, and fusion sees through them. */
#include "onnx/compile.h"
#include "onnx/table.h"
#include "runtime/custom.h"

#include <string.h>

enum { DEEPEST_NESTING = 100, BYTES_PER_NAME = 256 };

typedef struct Callee {
    const OnnxFunction *function;
    Table opsets;     /* By domain. */
    Table attributes; /* By name: the default, or `no_default`. */
    bool is_open;     /* It is being inlined. */
} Callee;

typedef struct Inliner {
    Attempt *attempt;
    const CustomOperator *custom;
    Table callees;
    Table opsets;
    const OnnxNode *outermost; /* The call that the model's own graph makes. */
    int64_t copied;
    int64_t most_copied; /* Calls that each make two more grow a small file without bound. */
    size_t names_made;
    int depth;
} Inliner;

/* The new names of what one graph of a body defines. */
typedef struct Frame {
    const Callee *callee;
    const Table *arguments; /* The call's attributes, by name. */
    const struct Frame *outer;
    Table names;
} Frame;

static const OnnxAttribute no_default = {.name = ""};

static void put(Inliner *inliner, Table *table, const char *key, const void *value) {
    lc_table_put(inliner->attempt, table, key, strlen(key), (void *)value);
}

static void *find(const Table *table, const char *key) {
    return lc_table_find(table, key, strlen(key));
}

static void *duplicate(Inliner *inliner, const void *bytes, size_t size) {
    return lc_duplicate_in(inliner->attempt, inliner->attempt->arena, bytes, size);
}

static void charge(Inliner *inliner, size_t amount) {
    inliner->copied += (int64_t)amount;
    if (inliner->copied > inliner->most_copied) {
        lc_abandon(inliner->attempt, LICHEN_ERROR_LIMIT,
                   "node \"%s\" (%s): the model's functions expand past the limit of %" PRId64
                   " nodes, names and attributes, which the option expansion_limit sets",
                   inliner->outermost->name, inliner->outermost->operator_name,
                   inliner->most_copied);
    }
}

static void descend(Inliner *inliner) {
    if (++inliner->depth > DEEPEST_NESTING) {
        lc_abandon(inliner->attempt, LICHEN_ERROR_LIMIT,
                   "node \"%s\" (%s): functions and subgraphs are nested past the limit of %d",
                   inliner->outermost->name, inliner->outermost->operator_name, DEEPEST_NESTING);
    }
}

/* ---- Names ---------------------------------------------------------------------------------- */

static const lichen_string *find_name(const Frame *frame, lichen_string name) {
    return lc_table_find(&frame->names, name.bytes, name.size);
}

static void bind(Inliner *inliner, Frame *frame, lichen_string name, lichen_string new_name) {
    charge(inliner, 1 + name.size / BYTES_PER_NAME);
    lc_table_put(inliner->attempt, &frame->names, name.bytes, name.size,
                 duplicate(inliner, &new_name, sizeof new_name));
}

static lichen_string fresh_name(Inliner *inliner, lichen_string name) {
    enum { MOST_KEPT = 60 };
    char text[2 * MOST_KEPT] = "";
    lc_text_append(text, sizeof text, "%.*s (inlined value %zu)",
                   (int)min_i64((int64_t)name.size, MOST_KEPT), name.bytes, ++inliner->names_made);
    return (lichen_string){lc_duplicate_text(inliner->attempt, text, strlen(text)), strlen(text)};
}

static void define(Inliner *inliner, Frame *frame, lichen_string name) {
    if (name.size > 0 && find_name(frame, name) == NULL) {
        bind(inliner, frame, name, fresh_name(inliner, name));
    }
}

static void define_outputs(Inliner *inliner, Frame *frame, const OnnxNodeList *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        for (size_t j = 0; j < nodes->items[i]->outputs.count; j++) {
            define(inliner, frame, nodes->items[i]->outputs.items[j]);
        }
    }
}

static lichen_string rename_value(Inliner *inliner, const Frame *frame, lichen_string name) {
    charge(inliner, 1 + name.size / BYTES_PER_NAME);
    if (name.size == 0) {
        return name;
    }
    for (const Frame *around = frame; around != NULL; around = around->outer) {
        const lichen_string *found = find_name(around, name);
        if (found != NULL) {
            return *found;
        }
    }
    /* A function sees nothing of its caller, so this must stay undefined. */
    return fresh_name(inliner, name);
}

static StringList rename_values(Inliner *inliner, const Frame *frame, StringList names) {
    StringList renamed = {ALLOCATE(inliner->attempt, lichen_string, names.count), names.count};
    for (size_t i = 0; i < names.count; i++) {
        renamed.items[i] = rename_value(inliner, frame, names.items[i]);
    }
    return renamed;
}

static OnnxValueList rename_ports(Inliner *inliner, const Frame *frame, OnnxValueList ports) {
    ports.items = duplicate(inliner, ports.items, ports.count * sizeof(OnnxValue));
    for (size_t i = 0; i < ports.count; i++) {
        ports.items[i].name = rename_value(inliner, frame, ports.items[i].name);
    }
    return ports;
}

/* ---- Copying -------------------------------------------------------------------------------- */

static OnnxNode *copy_node(Inliner *inliner, const Frame *frame, const OnnxNode *node);

static void define_in_graph(Inliner *inliner, Frame *frame, const OnnxGraph *graph) {
    for (size_t i = 0; i < graph->inputs.count; i++) {
        define(inliner, frame, graph->inputs.items[i].name);
    }
    for (size_t i = 0; i < graph->initializers.count; i++) {
        define(inliner, frame, graph->initializers.items[i]->name);
    }
    define_outputs(inliner, frame, &graph->nodes);
}

static OnnxGraph *copy_graph(Inliner *inliner, const Frame *outer, const OnnxGraph *graph) {
    Frame frame = {outer->callee, outer->arguments, .outer = outer};
    define_in_graph(inliner, &frame, graph);
    descend(inliner);
    OnnxGraph *copy = ALLOCATE(inliner->attempt, OnnxGraph, 1);
    *copy = (OnnxGraph){.name = graph->name,
                        .description = graph->description,
                        .inputs = rename_ports(inliner, &frame, graph->inputs),
                        .outputs = rename_ports(inliner, &frame, graph->outputs)};
    for (size_t i = 0; i < graph->initializers.count; i++) {
        OnnxTensor *tensor = duplicate(inliner, graph->initializers.items[i], sizeof(OnnxTensor));
        tensor->name = rename_value(inliner, &frame, tensor->name);
        LIST_APPEND(inliner->attempt, copy->initializers, tensor);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        OnnxNode *node = copy_node(inliner, &frame, graph->nodes.items[i]);
        LIST_APPEND(inliner->attempt, copy->nodes, node);
    }
    inliner->depth--;
    return copy;
}

/* NULL if it refers to one that the call leaves out, and that has no default. */
static OnnxAttribute *copy_attribute(Inliner *inliner, const Frame *frame,
                                     OnnxAttribute *attribute) {
    charge(inliner, 1);
    const OnnxAttribute *value = attribute;
    if (attribute->reference != NULL) {
        value = find(frame->arguments, attribute->reference);
        value = value != NULL ? value : find(&frame->callee->attributes, attribute->reference);
        if (value == NULL || value == &no_default) {
            return NULL;
        }
    } else if (attribute->type != ATTRIBUTE_GRAPH) {
        return attribute;
    }
    OnnxAttribute *copy = duplicate(inliner, value, sizeof *value);
    copy->name = attribute->name;
    if (copy->type == ATTRIBUTE_GRAPH) {
        copy->graph = copy_graph(inliner, frame, value->graph);
    }
    return copy;
}

static const char *name_within_call(Inliner *inliner, const char *name) {
    char text[256] = "";
    lc_text_append(text, sizeof text, "%.120s/%.120s", inliner->outermost->name, name);
    return lc_duplicate_text(inliner->attempt, text, strlen(text));
}

static OnnxNode *copy_node(Inliner *inliner, const Frame *frame, const OnnxNode *node) {
    charge(inliner, 1);
    OnnxNode *copy = duplicate(inliner, node, sizeof *node);
    copy->inputs = rename_values(inliner, frame, node->inputs);
    copy->outputs = rename_values(inliner, frame, node->outputs);
    const OnnxOpset *opset = find(&frame->callee->opsets, node->domain);
    copy->opset = opset != NULL ? opset->version : 0;
    copy->name = name_within_call(inliner, node->name);
    memset(&copy->attributes, 0, sizeof copy->attributes);
    for (size_t i = 0; i < node->attributes.count; i++) {
        OnnxAttribute *attribute = copy_attribute(inliner, frame, node->attributes.items[i]);
        if (attribute != NULL) {
            LIST_APPEND(inliner->attempt, copy->attributes, attribute);
        }
    }
    return copy;
}

/* ---- Calls ---------------------------------------------------------------------------------- */

static void expand_node(Inliner *inliner, OnnxNode *node, OnnxNodeList *nodes);

static lichen_string function_key(Inliner *inliner, const char *domain, const char *name,
                                  const char *overload) {
    size_t sizes[] = {strlen(domain) + 1, strlen(name) + 1, strlen(overload) + 1};
    size_t size = sizes[0] + sizes[1] + sizes[2];
    if (inliner->outermost != NULL) {
        charge(inliner, size / BYTES_PER_NAME);
    }
    char *key = ALLOCATE(inliner->attempt, char, size);
    memcpy(key, domain, sizes[0]);
    memcpy(key + sizes[0], name, sizes[1]);
    memcpy(key + sizes[0] + sizes[1], overload, sizes[2]);
    return (lichen_string){key, size};
}

/* An operator that the table knows is faster as that, and its function is only a fallback. */
static Callee *find_callee(Inliner *inliner, const OnnxNode *node) {
    if (inliner->callees.count == 0 ||
        lc_custom_find(inliner->custom, node->domain, node->operator_name) != NULL) {
        return NULL;
    }
    lichen_string key = function_key(inliner, node->domain, node->operator_name, node->overload);
    Callee *callee = lc_table_find(&inliner->callees, key.bytes, key.size);
    if (callee == NULL || node->overload[0] != '\0') {
        return callee;
    }
    const OnnxOpset *imported = find(&inliner->opsets, node->domain);
    OnnxNode probe = *node;
    probe.opset = node->opset == 0 && imported != NULL ? imported->version : node->opset;
    lc_onnx_find_row(&probe);
    return probe.row == NULL ? callee : NULL;
}

static Table check_call(Inliner *inliner, const OnnxNode *call, const Callee *callee) {
    const OnnxFunction *function = callee->function;
    if (callee->is_open) {
        lc_reject_node(inliner->attempt, call, "its function calls itself, which ONNX forbids");
    }
    if (call->inputs.count > function->inputs.count ||
        call->outputs.count > function->outputs.count) {
        lc_reject_node(inliner->attempt, call,
                       "it has %zu inputs and %zu outputs; its function has only %zu and %zu",
                       call->inputs.count, call->outputs.count, function->inputs.count,
                       function->outputs.count);
    }
    Table arguments = {0};
    for (size_t i = 0; i < call->attributes.count; i++) {
        const OnnxAttribute *attribute = call->attributes.items[i];
        if (find(&callee->attributes, attribute->name) == NULL &&
            strncmp(attribute->name, "__", 2) != 0) {
            lc_reject_node(inliner->attempt, call, "its function has no attribute \"%s\"",
                           attribute->name);
        }
        put(inliner, &arguments, attribute->name, attribute);
    }
    return arguments;
}

static OnnxNode *identity(Inliner *inliner, const OnnxNode *call, lichen_string from,
                          lichen_string to) {
    OnnxNode *node = ALLOCATE(inliner->attempt, OnnxNode, 1);
    *node = (OnnxNode){
        .name = call->name, .domain = "", .operator_name = "Identity", .overload = "", .opset = 1};
    LIST_APPEND(inliner->attempt, node->inputs, from);
    LIST_APPEND(inliner->attempt, node->outputs, to);
    return node;
}

static void bind_ports(Inliner *inliner, Frame *frame, const OnnxNode *call, OnnxNodeList *nodes) {
    const OnnxFunction *function = frame->callee->function;
    for (size_t i = 0; i < function->inputs.count; i++) {
        lichen_string given =
            i < call->inputs.count ? call->inputs.items[i] : (lichen_string){"", 0};
        bind(inliner, frame, function->inputs.items[i], given);
    }
    for (size_t i = 0; i < call->outputs.count; i++) {
        lichen_string wanted = call->outputs.items[i];
        if (wanted.size == 0) {
            continue;
        }
        /* It has a name already if it is an input too, or an earlier output. */
        const lichen_string *bound = find_name(frame, function->outputs.items[i]);
        if (bound == NULL) {
            bind(inliner, frame, function->outputs.items[i], wanted);
        } else {
            LIST_APPEND(inliner->attempt, *nodes, identity(inliner, call, *bound, wanted));
        }
    }
}

static void inline_call(Inliner *inliner, const OnnxNode *call, Callee *callee,
                        OnnxNodeList *nodes) {
    const OnnxNode *outermost = inliner->outermost;
    inliner->outermost = outermost != NULL ? outermost : call;
    descend(inliner);
    Table arguments = check_call(inliner, call, callee);
    const OnnxNodeList *body = &callee->function->nodes;
    Frame frame = {callee, &arguments, .outer = NULL};
    bind_ports(inliner, &frame, call, nodes);
    define_outputs(inliner, &frame, body);
    callee->is_open = true;
    for (size_t i = 0; i < body->count; i++) {
        expand_node(inliner, copy_node(inliner, &frame, body->items[i]), nodes);
    }
    callee->is_open = false;
    inliner->depth--;
    inliner->outermost = outermost;
}

static void expand_graph(Inliner *inliner, OnnxGraph *graph) {
    OnnxNodeList nodes = graph->nodes;
    graph->nodes = (OnnxNodeList){0};
    inliner->depth++;
    for (size_t i = 0; i < nodes.count; i++) {
        expand_node(inliner, nodes.items[i], &graph->nodes);
    }
    inliner->depth--;
}

static void expand_node(Inliner *inliner, OnnxNode *node, OnnxNodeList *nodes) {
    for (size_t i = 0; i < node->attributes.count; i++) {
        const OnnxAttribute *attribute = node->attributes.items[i];
        if (attribute->reference != NULL) {
            lc_reject_node(inliner->attempt, node,
                           "the attribute \"%s\" refers to \"%s\", but is in no function's body",
                           attribute->name, attribute->reference);
        }
        if (attribute->type == ATTRIBUTE_GRAPH) {
            expand_graph(inliner, attribute->graph);
        }
    }
    Callee *callee = find_callee(inliner, node);
    if (callee != NULL) {
        inline_call(inliner, node, callee, nodes);
    } else {
        LIST_APPEND(inliner->attempt, *nodes, node);
    }
}

static void add_opsets(Inliner *inliner, Table *table, const OnnxOpsetList *opsets) {
    for (size_t i = 0; i < opsets->count; i++) {
        put(inliner, table, opsets->items[i].domain, &opsets->items[i]);
    }
}

static void add_callee(Inliner *inliner, const OnnxFunction *function) {
    Callee *callee = ALLOCATE(inliner->attempt, Callee, 1);
    callee->function = function;
    add_opsets(inliner, &callee->opsets, &function->opsets);
    for (size_t i = 0; i < function->attribute_names.count; i++) {
        put(inliner, &callee->attributes, function->attribute_names.items[i], &no_default);
    }
    for (size_t i = 0; i < function->defaults.count; i++) {
        const OnnxAttribute *value = function->defaults.items[i];
        put(inliner, &callee->attributes, value->name, value);
    }
    lichen_string key = function_key(inliner, function->domain, function->name, function->overload);
    if (lc_table_find(&inliner->callees, key.bytes, key.size) != NULL) {
        lc_abandon(inliner->attempt, LICHEN_ERROR_FORMAT,
                   "the function \"%s\" of the domain \"%s\" is defined twice", function->name,
                   function->domain);
    }
    lc_table_put(inliner->attempt, &inliner->callees, key.bytes, key.size, callee);
}

void lc_onnx_inline_functions(Import *import, OnnxModel *model) {
    Inliner inliner = {.attempt = import->attempt,
                       .custom = import->operators,
                       .most_copied = import_expansion_limit(import)};
    add_opsets(&inliner, &inliner.opsets, &model->opsets);
    for (size_t i = 0; i < model->functions.count; i++) {
        add_callee(&inliner, model->functions.items[i]);
    }
    expand_graph(&inliner, model->graph);
}
