/* Classes that lichen does not have: those that the caller supplies, and the rest. */
#include "runtime/custom.h"
#include "dl4j/network.h"

#include <string.h>

/* ---- Fields as attributes ------------------------------------------------------------------- */

/* Integers if all are, or else reals. False unless all are numbers. */
static bool read_numbers(Attempt *attempt, const Json *field, StoredTensor *tensor) {
    bool is_list = field->kind == JSON_ARRAY;
    size_t count = is_list ? field->count : 1;
    int64_t *integers = ALLOCATE(attempt, int64_t, count);
    double *reals = ALLOCATE(attempt, double, count);
    bool are_integers = true;
    const Json *item = is_list ? field->first : field;
    for (size_t i = 0; i < count; i++, item = item->next) {
        if (!lc_json_real(item, &reals[i])) {
            return false;
        }
        are_integers = are_integers && lc_json_integer(item, &integers[i]);
    }
    *tensor = (StoredTensor){.type = are_integers ? LICHEN_I64 : LICHEN_F64,
                             .shape = is_list ? SHAPE((int64_t)count) : SCALAR_SHAPE,
                             .data = are_integers ? (void *)integers : (void *)reals};
    return true;
}

static StoredTensor as_tensor(const Layer *layer, const Json *field) {
    static const int64_t truths[] = {0, 1};
    Attempt *attempt = layer->attempt;
    StoredTensor tensor = {.type = LICHEN_I64, .data = &truths[field->kind == JSON_TRUE]};
    if (field->kind == JSON_TRUE || field->kind == JSON_FALSE ||
        read_numbers(attempt, field, &tensor)) {
        return tensor;
    }
    lichen_string text = field->text;
    text.bytes = lc_duplicate_text(attempt, text.bytes, text.size);
    return (StoredTensor){.type = LICHEN_STRING, .data = KEEP(layer, text)};
}

static const CustomNode *describe(const Layer *layer) {
    Attempt *attempt = layer->attempt;
    CustomNode *node = ALLOCATE(attempt, CustomNode, 1);
    node->definition = lc_dl4j_find_custom(layer->network, layer->class_name);
    node->name = layer->name;
    const Json *field = layer->fields != NULL ? layer->fields->first : NULL;
    for (; field != NULL; field = field->next) {
        if (field->kind != JSON_NULL) {
            StoredTensor tensor = as_tensor(layer, field);
            const char *name = lc_duplicate_text(attempt, field->key, strlen(field->key));
            lc_custom_add_attribute(attempt, node, name, &tensor);
        }
    }
    return node;
}

/* ---- Supplied classes ----------------------------------------------------------------------- */

static bool may_have_parameters(const Layer *layer) {
    return layer->role == ROLE_LAYER || layer->role == ROLE_VERTEX;
}

static Tensor *lower_parameters(Step *step) {
    return step->weights[0];
}

/* A slot with the layer's part of the vector. */
static SlotId add_parameters(const Layer *layer, const CustomNode *node) {
    Network *network = layer->network;
    int64_t count = 0;
    if (node->definition->count_parameters != NULL &&
        !lc_custom_count_parameters(node, &count, network->attempt->error)) {
        lc_layer_abandon(layer);
    }
    const StoredTensor *block =
        node->definition->count_parameters != NULL
            ? lc_parameters_claim(&network->parameters, SHAPE(count))
            : lc_parameters_claim_remainder(&network->parameters, layer->name, true);
    Layer reader = *layer;
    LIST_APPEND(network->attempt, reader.parameters, block);
    lc_layer_add(&reader, &(Operation){.lower = lower_parameters});
    return reader.flow.values;
}

/* An activation keeps its input's shape. Of any other class, nothing is known. */
static void forget_form(Layer *layer) {
    lc_flow_change(&layer->flow, layer->role == ROLE_ACTIVATION ? 0 : EVERY_TRAIT, &(Form){0});
}

static void compile_custom(Layer *layer) {
    Attempt *attempt = layer->attempt;
    Program *program = layer->network->import->program;
    const CustomNode *node = describe(layer);
    LIST(SlotId) inputs = {0};
    for (int i = 0; i < layer->input_count; i++) {
        LIST_APPEND(attempt, inputs, layer->inputs[i].values);
    }
    if (may_have_parameters(layer)) {
        SlotId parameters = add_parameters(layer, node);
        LIST_APPEND(attempt, inputs, parameters);
    }
    layer->flow.values = lc_program_add_slot(attempt, program, layer->name, NULL);
    Instruction instruction =
        lc_custom_instruction(node, (Instruction){.inputs = inputs.items,
                                                  .input_count = (int)inputs.count,
                                                  .outputs = KEEP(layer, layer->flow.values),
                                                  .output_count = 1});
    lc_program_add_instruction(attempt, program, &instruction);
    forget_form(layer);
}

const LayerClass lc_dl4j_custom_row = {.compile = compile_custom, .most_inputs = ANY_COUNT};

/* ---- The rest ------------------------------------------------------------------------------- */

static Tensor *lower_unsupported(Step *step) {
    lc_abandon(step->graph->attempt, LICHEN_ERROR_UNSUPPORTED, "the class is not supported");
}

static void compile_unsupported(Layer *layer) {
    if (may_have_parameters(layer)) {
        lc_parameters_claim_remainder(&layer->network->parameters, layer->name, false);
    }
    lc_layer_add(layer, &(Operation){.lower = lower_unsupported});
    forget_form(layer);
}

const LayerClass lc_dl4j_unsupported_row = {.compile = compile_unsupported,
                                            .most_inputs = ANY_COUNT};
