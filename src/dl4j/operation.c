/* An operation as an instruction. It reads the values and the mask of each input, and then the
 * states; it writes the values, the mask and the states. */
#include "dl4j/network.h"

const StoredTensor lc_dl4j_no_mask = {.type = LICHEN_F32, .shape = {1, {0}}};

enum { SLOTS_PER_FLOW = 2 };

typedef struct Source {
    Operation operation;
    const StoredTensor *const *parameters;
    size_t parameter_count;
    bool streams;
} Source;

/* In the type that is computed in. */
static Tensor *weight_of(Graph *graph, const StoredTensor *block) {
    if (block->data == NULL) {
        lc_abandon(graph->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "its parameters cannot be found, since they follow those of unsupported layers");
    }
    Tensor *weight = lc_stored_tensor(graph, block);
    return block->type == LICHEN_F64 ? weight : lc_cast(graph, weight, LICHEN_F32);
}

static Tensor *const *make_weights(Graph *graph, const Source *source) {
    Tensor **weights = ALLOCATE(graph->attempt, Tensor *, source->parameter_count);
    for (size_t i = 0; i < source->parameter_count; i++) {
        const StoredTensor *block = source->parameters[i];
        weights[i] = block != NULL ? weight_of(graph, block) : NULL;
    }
    return weights;
}

static void take_inputs(Step *step, Tensor *const *operands) {
    Tensor **inputs = ALLOCATE(step->graph->attempt, Tensor *, (size_t)step->input_count);
    Tensor **masks = ALLOCATE(step->graph->attempt, Tensor *, (size_t)step->input_count);
    for (int i = 0; i < step->input_count; i++, operands += SLOTS_PER_FLOW) {
        inputs[i] = operands[0];
        masks[i] = lc_shape_equal(&operands[1]->shape, &lc_dl4j_no_mask.shape) ? NULL : operands[1];
        lc_require_rank(step->graph, inputs[i], "the input", 1, MAX_RANK);
    }
    step->inputs = inputs;
    step->masks = masks;
    step->mask = masks[0];
}

/* While streaming, a recurrent layer takes [batch, features] as one step. */
static Tensor *with_channels_first(Graph *graph, const Source *source, Tensor *x) {
    const Operation *operation = &source->operation;
    if (source->streams && x->shape.rank == VECTOR_RANK) {
        x = lc_unsqueeze(graph, x, operation->takes.is_channels_last ? 1 : 2);
    }
    if (!operation->is_lenient) {
        lc_form_require(graph, &operation->takes, x);
    }
    bool is_moved = operation->takes.is_channels_last && x->shape.rank > VECTOR_RANK;
    return is_moved ? lc_move_axis(graph, x, -1, 1) : x;
}

static Tensor *with_channels_in_place(Graph *graph, const Operation *operation, Tensor *y) {
    const Form *form = (operation->changes & RANK) != 0 ? &operation->gives : &operation->takes;
    bool is_moved = form->is_channels_last && y->shape.rank > VECTOR_RANK;
    return is_moved ? lc_move_axis(graph, y, 1, -1) : y;
}

static void lower(const Lowering *lowering) {
    Graph *graph = lowering->graph;
    const Source *source = lowering->source;
    const Operation *operation = &source->operation;
    Step step = {.graph = graph,
                 .input_count = 1 + operation->other_count,
                 .weights = make_weights(graph, source),
                 .settings = operation->settings,
                 .number = operation->number,
                 .variant = operation->variant};
    take_inputs(&step, lowering->inputs);
    step.x = with_channels_first(graph, source, step.inputs[0]);
    int state_count = source->streams ? operation->state_count : 0;
    for (int i = 0; i < state_count; i++) {
        step.states[i] = lowering->inputs[lowering->input_count - state_count + i];
    }
    lowering->outputs[0] = with_channels_in_place(graph, operation, operation->lower(&step));
    lowering->outputs[1] =
        step.mask != NULL ? step.mask : lc_stored_tensor(graph, &lc_dl4j_no_mask);
    for (int i = 0; i < state_count; i++) {
        lowering->outputs[SLOTS_PER_FLOW + i] = step.states[i];
    }
}

static void add_instruction(Layer *layer, const Operation *operation, const Source *source) {
    Attempt *attempt = layer->attempt;
    Program *program = layer->network->import->program;
    int state_count = source->streams ? operation->state_count : 0;
    LIST(SlotId) inputs = {0};
    for (int i = 0; i <= operation->other_count; i++) {
        const Flow *flow = i == 0 ? &layer->flow : &operation->others[i - 1];
        LIST_APPEND(attempt, inputs, flow->values);
        LIST_APPEND(attempt, inputs, flow->mask);
    }
    SlotId *outputs = ALLOCATE(attempt, SlotId, SLOTS_PER_FLOW + MOST_STATES);
    for (int i = 0; i < SLOTS_PER_FLOW + state_count; i++) {
        outputs[i] = lc_program_add_slot(attempt, program, layer->name, NULL);
    }
    for (int i = 0; i < state_count; i++) {
        SlotId variable = lc_program_add_variable(attempt, program, layer->name);
        LIST_APPEND(attempt, inputs, variable);
        lc_program_add_update(attempt, program, variable, outputs[SLOTS_PER_FLOW + i]);
    }
    lc_program_add_instruction(attempt, program,
                               &(Instruction){.kind = INSTRUCTION_LOWER,
                                              .name = layer->name,
                                              .operator_name = layer->class_name,
                                              .inputs = inputs.items,
                                              .outputs = outputs,
                                              .input_count = (int)inputs.count,
                                              .output_count = SLOTS_PER_FLOW + state_count,
                                              .lower = lower,
                                              .source = source});
    layer->flow.values = outputs[0];
    layer->flow.mask = outputs[1];
}

void lc_layer_add(Layer *layer, const Operation *operation) {
    Source source = {*operation, layer->parameters.items, layer->parameters.count,
                     operation->state_count > 0 && lc_layer_streams(layer)};
    source.operation.others = NULL;
    add_instruction(layer, operation, KEEP(layer, source));
    layer->parameters.items = NULL;
    layer->parameters.count = 0;

    Flow *flow = &layer->flow;
    if (operation->is_lenient && flow->form.rank == 0 && (flow->shared & RANK) != 0) {
        flow->origin->is_lenient = true;
    }
    lc_flow_expect(flow, &operation->takes);
    lc_flow_grow(flow, operation->growth);
    lc_flow_change(flow, operation->changes, &operation->gives);
}
