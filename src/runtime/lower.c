/* Turning a stretch of the program into a graph, for the values that its slots hold now. */
#include "runtime/plan.h"

static Tensor *slot_tensor(Planner *planner, SlotId slot);

static void set_slot_tensor(Planner *planner, SlotId slot, Tensor *tensor) {
    planner->session->slots[slot].tensor = tensor;
    planner->session->slots[slot].is_written = false;
    planner->session->slots[slot].plan = planner->session->plan_count;
}

/* Makes an input's elements known to the graph, and part of the segment's key. */
static void fix_content(Planner *planner, Buffer *buffer) {
    SegmentInput *input = &planner->inputs.items[buffer->base - FIRST_INPUT_BASE];
    const lichen_value *value = planner->session->slots[input->slot].value;
    input->content =
        lc_duplicate_in(&planner->attempt, &planner->plan, value->data, (size_t)buffer->bytes);
    buffer->data = input->content;
    buffer->is_lasting = true;
}

/* Work that is already in the graph gets a segment of its own, which other elements here will not
 * make stale. */
static void reveal(void *owner, Buffer *buffer) {
    Planner *planner = owner;
    planner->is_suspended = planner->nodes_before_instruction > 0;
    if (planner->is_suspended) {
        lc_abandon_as_is(&planner->attempt);
    }
    if (buffer->producer != NULL) {
        return;
    }
    SlotId slot = planner->inputs.items[buffer->base - FIRST_INPUT_BASE].slot;
    planner->lacks_data = !session_knows_elements(planner->session, &planner->session->slots[slot]);
    if (planner->lacks_data) {
        lc_abandon_as_is(&planner->attempt);
    }
    fix_content(planner, buffer);
}

/* A container passes through planning as a tensor with no type. */
static bool is_container(const Tensor *tensor) {
    return tensor != NULL && tensor->type == LICHEN_TYPE_UNKNOWN;
}

static Tensor *input_tensor(Planner *planner, SlotId slot) {
    const Slot *declared = &planner->session->model->program.slots.items[slot];
    const SlotState *state = &planner->session->slots[slot];
    const lichen_value *value = state->value;
    if (value == NULL && (declared->stored != NULL || declared->is_variable)) {
        LIST_APPEND(&planner->attempt, planner->inputs, ((SegmentInput){.slot = slot}));
        return declared->is_variable ? NULL : lc_stored_tensor(&planner->graph, declared->stored);
    }
    if (value == NULL) {
        lc_abandon(&planner->attempt, LICHEN_ERROR_FORMAT, "'%s' has no value", declared->name);
    }
    Tensor *tensor = lc_new_tensor(&planner->graph, value->type, &value->shape, NULL);
    tensor->buffer->base = FIRST_INPUT_BASE + (int)planner->inputs.count;
    LIST_APPEND(&planner->attempt, planner->inputs,
                ((SegmentInput){slot, value->kind, value->type, value->shape, NULL}));
    if (value->kind == LICHEN_TENSOR && (state->is_static || value->count == 0)) {
        fix_content(planner, tensor->buffer);
    }
    return tensor;
}

static void begin_operator(Planner *planner, const Instruction *instruction, bool is_recipe) {
    planner->lowering = instruction;
    planner->graph.operator_name = instruction->name;
    planner->graph.operator_has_only_weights = is_recipe;
    planner->graph.operator_has_read = DEPENDS_ON_WEIGHTS;
}

static void write_slot(Planner *planner, SlotId slot, Tensor *tensor) {
    set_slot_tensor(planner, slot, tensor);
    planner->session->slots[slot].is_written = true;
    LIST_APPEND(&planner->attempt, planner->written, slot);
}

static void lower_operator(Planner *planner, const Instruction *instruction, bool is_recipe) {
    size_t count = (size_t)instruction->input_count + (size_t)instruction->output_count;
    Tensor **inputs = ALLOCATE(&planner->attempt, Tensor *, count);
    Tensor **outputs = inputs + instruction->input_count;
    for (int i = 0; i < instruction->input_count; i++) {
        SlotId slot = instruction->inputs[i];
        inputs[i] = slot == NO_SLOT ? NULL : slot_tensor(planner, slot);
    }
    begin_operator(planner, instruction, is_recipe);
    for (int i = 0; i < instruction->input_count && !instruction->takes_any_kind; i++) {
        if (is_container(inputs[i])) {
            lc_reject(&planner->graph, "input %d is a sequence, map or optional; expected a tensor",
                      i);
        }
    }
    instruction->lower(&(Lowering){&planner->graph, instruction->source, inputs, outputs,
                                   instruction->outputs, instruction->input_count,
                                   instruction->output_count});
    for (int i = 0; i < instruction->output_count; i++) {
        SlotId slot = instruction->outputs[i];
        if (slot == NO_SLOT) {
            continue;
        }
        if (outputs[i] == NULL) {
            lc_abandon(&planner->attempt, LICHEN_ERROR_UNSUPPORTED, "output %d is not supported",
                       i);
        }
        if (is_recipe) {
            set_slot_tensor(planner, slot, outputs[i]);
        } else {
            write_slot(planner, slot, outputs[i]);
        }
    }
    planner->lowering = NULL;
}

static Tensor *slot_tensor(Planner *planner, SlotId slot) {
    const Slot *declared = &planner->session->model->program.slots.items[slot];
    const SlotState *state = &planner->session->slots[slot];
    if (state->plan == planner->session->plan_count) {
        return state->tensor;
    }
    if (declared->recipe != NULL) {
        lower_operator(planner, declared->recipe, true);
    } else if (declared->stored != NULL && !declared->is_input) {
        set_slot_tensor(planner, slot, lc_stored_tensor(&planner->graph, declared->stored));
    } else {
        set_slot_tensor(planner, slot, input_tensor(planner, slot));
    }
    return state->tensor;
}

static void lower_move(Planner *planner, const Instruction *move) {
    Tensor **tensors = ALLOCATE(&planner->attempt, Tensor *, (size_t)move->output_count);
    for (int i = 0; i < move->output_count; i++) {
        if (selection_needs_slot(&planner->session->goal->selection, move->outputs[i])) {
            tensors[i] = slot_tensor(planner, move->inputs[i]);
        }
    }
    for (int i = 0; i < move->output_count; i++) {
        if (tensors[i] != NULL) {
            write_slot(planner, move->outputs[i], tensors[i]);
        }
    }
}

/* What is computed from weights is in no slot, so the segment puts it there. */
static void lower_host_inputs(Planner *planner, const Instruction *host) {
    for (int i = 0; i < host->input_count; i++) {
        SlotId slot = host->inputs[i];
        if (slot != NO_SLOT && planner->session->model->program.slots.items[slot].recipe != NULL) {
            write_slot(planner, slot, slot_tensor(planner, slot));
        }
    }
}

static bool condition_holds(Planner *planner, const Instruction *branch) {
    Tensor *condition = slot_tensor(planner, branch->inputs[0]);
    begin_operator(planner, branch, false);
    bool holds = lc_read_integer(&planner->graph, condition) != 0;
    planner->lowering = NULL;
    return holds;
}

/* Returns the position of the next instruction. */
static size_t lower_instruction(Planner *planner, const Instruction *instruction) {
    size_t next = planner->position + 1;
    if (!planner->session->goal->selection.is_needed[planner->position]) {
        return instruction_steers(instruction) ? instruction->end : next;
    }
    switch (instruction->kind) {
    case INSTRUCTION_LOWER:
        lower_operator(planner, instruction, false);
        return next;
    case INSTRUCTION_HOST:
        lower_host_inputs(planner, instruction);
        planner->ending = instruction;
        return planner->position;
    case INSTRUCTION_ITERATE:
        planner->ending = instruction;
        return planner->position;
    case INSTRUCTION_MOVE:
        lower_move(planner, instruction);
        return next;
    case INSTRUCTION_BRANCH:
        return condition_holds(planner, instruction) ? next : instruction->target;
    default:
        return instruction->target;
    }
}

static void lower_instructions(void *context) {
    Planner *planner = context;
    const Program *program = &planner->session->model->program;
    while (planner->position < program->instructions.count && planner->ending == NULL) {
        planner_heed_cancel(planner);
        planner->nodes_before_instruction = planner->graph.nodes.count;
        planner->position =
            lower_instruction(planner, program->instructions.items[planner->position]);
    }
}

void lc_lower_segment(Planner *planner) {
    const Selection *selection = &planner->session->goal->selection;
    planner->graph.reveal = reveal;
    planner->graph.owner = planner;
    planner->graph.cancelled = planner->session->cancellation;
    if (!lc_attempt(&planner->attempt, lower_instructions, planner) && !planner->is_suspended) {
        lc_abandon_as_is(&planner->attempt);
    }
    planner->lowering = NULL;
    for (size_t i = 0; i < selection->result_count && planner_reaches_end(planner); i++) {
        slot_tensor(planner, selection->results[i]);
    }
}
