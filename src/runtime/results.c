/* Deciding what a segment leaves in the slots, and how each value gets there. */
#include "graph/map.h"
#include "runtime/plan.h"

/* Whether its producer can write it straight into a value. */
static bool can_leave_arena(const Tensor *tensor) {
    const Buffer *buffer = tensor->buffer;
    return buffer->base == 0 && buffer->data == NULL && buffer->dependence != DEPENDS_ON_WEIGHTS &&
           lc_tensor_covers_buffer(tensor) && lc_tensor_is_row_major(tensor);
}

static bool is_whole_input(const Planner *planner, const Tensor *tensor) {
    const Buffer *buffer = tensor->buffer;
    if (buffer->base == 0 || buffer->producer != NULL) {
        return false;
    }
    const SegmentInput *input = &planner->inputs.items[buffer->base - FIRST_INPUT_BASE];
    return input->kind != LICHEN_TENSOR ||
           (buffer->data == NULL && tensor->type == input->type && tensor->offset == 0 &&
            lc_shape_equal(&tensor->shape, &input->shape) && lc_tensor_is_row_major(tensor));
}

/* With `may_be_static`, later segments may plan with elements that planning knows. */
static void add_output(Planner *planner, SlotId target, SlotId source, bool may_be_static) {
    Tensor *tensor = planner->session->slots[source].tensor;
    SegmentOutput output = {.slot = target, .type = tensor->type, .shape = tensor->shape};
    if (is_whole_input(planner, tensor)) {
        output.same_as = tensor->buffer->base;
        LIST_APPEND(&planner->attempt, planner->outputs, output);
        return;
    }
    if (!can_leave_arena(tensor)) {
        /* Even a weight is copied on each run, since the caller may write to what it gets. */
        planner->graph.operator_name = planner->session->model->program.slots.items[source].name;
        planner->graph.operator_has_only_weights = false;
        planner->graph.operator_has_read = DEPENDS_ON_SHAPES;
        tensor = lc_copy(&planner->graph, tensor, NULL);
    }
    Buffer *buffer = tensor->buffer;
    if (buffer->data != NULL) {
        output.content =
            lc_duplicate_in(&planner->attempt, &planner->plan, buffer->data, (size_t)buffer->bytes);
        /* A string's element is only its address, which cannot be a key. */
        output.is_static = may_be_static && tensor->type != LICHEN_STRING;
    } else {
        buffer->base = FIRST_INPUT_BASE + (int)(planner->inputs.count + planner->outputs.count);
        LIST_APPEND(&planner->attempt, planner->results, tensor);
    }
    LIST_APPEND(&planner->attempt, planner->outputs, output);
}

/* Adds a slot that the segment wrote, unless it has been added already. */
static void add_once(Planner *planner, SlotId slot, bool may_be_static) {
    SlotState *state = &planner->session->slots[slot];
    if (state->is_written) {
        state->is_written = false;
        add_output(planner, slot, slot, may_be_static);
    }
}

static void add_slots_read_later(Planner *planner) {
    lichen_session *session = planner->session;
    const Instruction *ending = planner->ending;
    if (ending != NULL && ending->kind == INSTRUCTION_ITERATE) {
        for (int i = 0; i < ending->input_count; i++) {
            add_once(planner, ending->inputs[i], false);
        }
        /* Nothing else of one iteration is left for the next. */
        if (ending->target <= planner->position) {
            return;
        }
    }
    for (size_t i = 0; i < planner->written.count; i++) {
        if (session->goal->selection.reads_end[planner->written.items[i]] > planner->position) {
            add_once(planner, planner->written.items[i], true);
        }
    }
}

void lc_settle_results(Planner *planner) {
    const Selection *selection = &planner->session->goal->selection;
    if (!planner_reaches_end(planner)) {
        add_slots_read_later(planner);
        return;
    }
    for (size_t i = 0; i < selection->result_count; i++) {
        SlotId target = (SlotId)(planner->session->model->program.slots.count + i);
        add_output(planner, target, selection->results[i], false);
    }
}
