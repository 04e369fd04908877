/* Turning a stretch of the program into a graph, for the values that its slots hold now. */
#include "graph/map.h"
#include "runtime/plan.h"

static Tensor *slot_tensor(Planner *planner, SlotId slot);

static void set_slot_tensor(Planner *planner, SlotId slot, Tensor *tensor) {
    planner->session->slots[slot].tensor = tensor;
    planner->session->slots[slot].plan = planner->session->plan_count;
}

static Tensor *stored_tensor(Planner *planner, SlotId slot, const StoredTensor *stored) {
    Tensor *tensor = lc_new_tensor(&planner->graph, stored->type, &stored->shape, NULL);
    Buffer *buffer = tensor->buffer;
    tensor->dependence = DEPENDS_ON_WEIGHTS;
    buffer->dependence = DEPENDS_ON_WEIGHTS;
    buffer->data = buffer->bytes > 0 ? stored->data : stored;
    buffer->recipe = hash_word((uintptr_t)stored, (uint64_t)slot);
    buffer->is_lasting = true;
    buffer->is_mapped = stored->is_mapped;
    return tensor;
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
    SlotId slot = planner->inputs.items[buffer->base - FIRST_INPUT_BASE].slot;
    planner->is_suspended = planner->nodes_before_instruction > 0;
    planner->lacks_data = !planner->is_suspended &&
                          !session_knows_elements(planner->session, &planner->session->slots[slot]);
    if (planner->is_suspended || planner->lacks_data) {
        lc_abandon_as_is(&planner->attempt);
    }
    fix_content(planner, buffer);
}

static Tensor *input_tensor(Planner *planner, SlotId slot) {
    const Slot *declared = &planner->session->model->program.slots.items[slot];
    const SlotState *state = &planner->session->slots[slot];
    const lichen_value *value = state->value;
    if (value == NULL && declared->stored != NULL) {
        LIST_APPEND(&planner->attempt, planner->inputs,
                    ((SegmentInput){.slot = slot, .is_unset = true}));
        return stored_tensor(planner, slot, declared->stored);
    }
    if (value == NULL || value->kind != LICHEN_TENSOR) {
        lc_abandon(&planner->attempt, LICHEN_ERROR_UNSUPPORTED, "'%s' is not a tensor",
                   declared->name);
    }
    Tensor *tensor = lc_new_tensor(&planner->graph, value->type, &value->shape, NULL);
    tensor->buffer->base = FIRST_INPUT_BASE + (int)planner->inputs.count;
    LIST_APPEND(&planner->attempt, planner->inputs,
                ((SegmentInput){.slot = slot, .type = value->type, .shape = value->shape}));
    if (state->is_static || value->count == 0) {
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
        set_slot_tensor(planner, slot, stored_tensor(planner, slot, declared->stored));
    } else {
        set_slot_tensor(planner, slot, input_tensor(planner, slot));
    }
    return state->tensor;
}

static void lower_move(Planner *planner, const Instruction *move) {
    for (int i = 0; i < move->output_count; i++) {
        if (selection_needs_slot(&planner->session->goal.selection, move->outputs[i])) {
            write_slot(planner, move->outputs[i], slot_tensor(planner, move->inputs[i]));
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
    if (!planner->session->goal.selection.is_needed[planner->position]) {
        return instruction->kind == INSTRUCTION_BRANCH ? instruction->end : next;
    }
    switch (instruction->kind) {
    case INSTRUCTION_LOWER:
        lower_operator(planner, instruction, false);
        return next;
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
    while (planner->position < program->instructions.count) {
        planner->nodes_before_instruction = planner->graph.nodes.count;
        planner->position =
            lower_instruction(planner, program->instructions.items[planner->position]);
    }
}

/* Whether its producer can write it straight into a value. */
static bool can_leave_arena(const Tensor *tensor) {
    const Buffer *buffer = tensor->buffer;
    return buffer->base == 0 && buffer->data == NULL && buffer->dependence != DEPENDS_ON_WEIGHTS &&
           lc_tensor_covers_buffer(tensor) && lc_tensor_is_row_major(tensor);
}

static void add_output(Planner *planner, SlotId slot, Tensor *tensor, const char *name) {
    if (!can_leave_arena(tensor)) {
        /* Even a weight is copied on each run, since the caller may write to what it gets. */
        planner->graph.operator_name = name;
        planner->graph.operator_has_only_weights = false;
        planner->graph.operator_has_read = DEPENDS_ON_SHAPES;
        tensor = lc_copy(&planner->graph, tensor, NULL);
    }
    Buffer *buffer = tensor->buffer;
    SegmentOutput output = {slot, tensor->type, tensor->shape, NULL};
    if (buffer->data != NULL) {
        output.content =
            lc_duplicate_in(&planner->attempt, &planner->plan, buffer->data, (size_t)buffer->bytes);
    } else {
        buffer->base = FIRST_INPUT_BASE + (int)(planner->inputs.count + planner->outputs.count);
        LIST_APPEND(&planner->attempt, planner->results, tensor);
    }
    LIST_APPEND(&planner->attempt, planner->outputs, output);
}

static void add_slots_read_later(Planner *planner) {
    const lichen_session *session = planner->session;
    for (size_t i = 0; i < planner->written.count; i++) {
        SlotId slot = planner->written.items[i];
        if (session->goal.selection.reads_end[slot] > planner->position) {
            add_output(planner, slot, session->slots[slot].tensor,
                       session->model->program.slots.items[slot].name);
        }
    }
}

static void add_selected_outputs(Planner *planner) {
    const Program *program = &planner->session->model->program;
    const Selection *selection = &planner->session->goal.selection;
    /* Outputs' bases follow the inputs', so all inputs are found first. */
    for (size_t i = 0; i < selection->output_count; i++) {
        slot_tensor(planner, selection->outputs[i]);
    }
    for (size_t i = 0; i < selection->output_count; i++) {
        SlotId slot = selection->outputs[i];
        add_output(planner, (SlotId)(program->slots.count + i), slot_tensor(planner, slot),
                   program->slots.items[slot].name);
    }
}

void lc_lower_segment(Planner *planner) {
    planner->graph.reveal = reveal;
    planner->graph.owner = planner;
    if (lc_attempt(&planner->attempt, lower_instructions, planner)) {
        add_selected_outputs(planner);
    } else if (planner->is_suspended) {
        planner->lowering = NULL;
        add_slots_read_later(planner);
    } else {
        lc_abandon_as_is(&planner->attempt);
    }
}
