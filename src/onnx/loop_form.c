#include "onnx/loop_form.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/views.h"

/* Whether to go on is computed at the foot of the loop, and carried. If the head compared the
 * counter instead, its value would be part of the body's key, and each iteration a new plan. */
enum { CARRIED_COUNTER, CARRIED_GOES_ON, FIRST_CARRIED_STATE };

static Attempt *attempt_of(const LoopForm *loop) {
    return loop->scope->import->attempt;
}

static size_t next_position(const LoopForm *loop) {
    return loop->scope->import->program->instructions.count;
}

SlotId *lc_loop_add_slots(const LoopForm *loop, int count) {
    const Import *import = loop->scope->import;
    SlotId *slots = ALLOCATE(import->attempt, SlotId, (size_t)count);
    for (int i = 0; i < count; i++) {
        slots[i] = lc_program_add_slot(import->attempt, import->program, loop->node->name, NULL);
    }
    return slots;
}

SlotId lc_loop_add_constant(const LoopForm *loop, lichen_type type, bool is_list,
                            const void *data) {
    const Import *import = loop->scope->import;
    StoredTensor *stored = ALLOCATE(import->attempt, StoredTensor, 1);
    *stored = (StoredTensor){type, is_list ? SHAPE(1) : SCALAR_SHAPE, .data = data};
    return lc_program_add_slot(import->attempt, import->program, loop->node->name, stored);
}

static void compute_into(const LoopForm *loop, const SlotId *output, Instruction instruction) {
    Attempt *attempt = attempt_of(loop);
    instruction.kind = instruction.run != NULL ? INSTRUCTION_HOST : INSTRUCTION_LOWER;
    instruction.inputs = lc_duplicate_in(attempt, attempt->arena, instruction.inputs,
                                         (size_t)instruction.input_count * sizeof(SlotId));
    instruction.outputs = output;
    instruction.output_count = 1;
    lc_scope_emit(loop->scope, loop->node, instruction)->source = instruction.source;
}

SlotId lc_loop_compute(const LoopForm *loop, Instruction instruction) {
    const SlotId *output = lc_loop_add_slots(loop, 1);
    compute_into(loop, output, instruction);
    return *output;
}

static void move(const LoopForm *loop, const SlotId *from, const SlotId *to, int count) {
    lc_scope_emit(loop->scope, loop->node,
                  (Instruction){.kind = INSTRUCTION_MOVE,
                                .inputs = from,
                                .outputs = to,
                                .input_count = count,
                                .output_count = count});
}

static Tensor *as_scalar(Graph *graph, Tensor *tensor, const char *role, lichen_type type) {
    if (tensor->type != type || tensor_count(tensor) != 1) {
        lc_reject(graph, "%s is %s %s; expected one %s", role, type_name(tensor->type),
                  lc_shape_text(&tensor->shape).text, type_name(type));
    }
    return lc_reshape(graph, tensor, SCALAR_SHAPE);
}

static void lower_increment(const Lowering *lowering) {
    lowering->outputs[0] = lc_with_number(lowering->graph, MAP_ADD, lowering->inputs[0], 1);
}

static void lower_goes_on(const Lowering *lowering) {
    Graph *graph = lowering->graph;
    Tensor *counter = lc_reshape(graph, lowering->inputs[0], SCALAR_SHAPE);
    Tensor *limit = lowering->inputs[1];
    Tensor *condition = lowering->inputs[2];
    Tensor *goes_on = condition != NULL ? as_scalar(graph, condition, "the condition", LICHEN_BOOL)
                                        : lc_scalar(graph, LICHEN_BOOL, 1);
    if (limit != NULL) {
        limit = as_scalar(graph, limit, "the trip count", LICHEN_I64);
        goes_on = lc_binary(graph, MAP_AND, goes_on, lc_binary(graph, MAP_LESS, counter, limit));
    }
    lowering->outputs[0] = goes_on;
}

static Instruction *iterate(const LoopForm *loop, SlotId counter, SlotId condition,
                            const SlotId *states) {
    int count = FIRST_CARRIED_STATE + loop->state_count;
    SlotId *next = ALLOCATE(attempt_of(loop), SlotId, (size_t)count);
    next[CARRIED_COUNTER] = counter;
    next[CARRIED_GOES_ON] =
        lc_loop_compute(loop, (Instruction){.lower = lower_goes_on,
                                            .inputs = (SlotId[]){counter, loop->limit, condition},
                                            .input_count = 3});
    for (int i = 0; i < loop->state_count; i++) {
        next[FIRST_CARRIED_STATE + i] = states[i];
    }
    move(loop, next, loop->carried, count);
    return lc_scope_emit(
        loop->scope, loop->node,
        (Instruction){.kind = INSTRUCTION_ITERATE, .inputs = loop->carried, .input_count = count});
}

static void start_gathering(HostCall *call) {
    lc_host_set_output(call, 0, lc_host_container(call, LICHEN_SEQUENCE, NULL, 0));
}

static void gather(HostCall *call) {
    lc_host_set_output(call, 0, lc_host_append(call, call->inputs[0], call->inputs[1]));
}

/* Sizes that are not declared are 0, as in ONNX Runtime. */
static lichen_value *stack_nothing(HostCall *call, const Stacking *stacking) {
    const lichen_value_info *declared = stacking->declared;
    if (declared->kind != LICHEN_TENSOR || declared->type == LICHEN_TYPE_UNKNOWN) {
        lc_abandon(call->attempt, LICHEN_ERROR_INPUT,
                   "there is no iteration, and the body declares no element type for \"%s\"",
                   declared->name);
    }
    if (declared->rank == LICHEN_UNKNOWN) {
        return lc_host_tensor(call, declared->type, SHAPE(0));
    }
    Shape item = {.rank = declared->rank};
    for (int axis = 0; axis < item.rank; axis++) {
        item.dims[axis] = max_i64(declared->dimensions[axis].size, 0);
    }
    return lc_host_tensor(call, declared->type,
                          lc_shape_with_axis(call, &item, stacking->joint.axis, 0));
}

static void stack(HostCall *call) {
    const Stacking *stacking = call->source;
    const lichen_value *items = call->inputs[0];
    lc_host_set_output(call, 0,
                       items->count > 0 ? lc_join_sequence(call, items, stacking->joint)
                                        : stack_nothing(call, stacking));
}

void lc_loop_begin(LoopForm *loop, SlotId condition, const SlotId *states) {
    static const int64_t zero = 0;
    for (int i = 0; i < loop->state_count; i++) {
        if (states[i] == NO_SLOT) {
            lc_reject_node(attempt_of(loop), loop->node, "state %d has no first value", i);
        }
    }
    loop->carried = lc_loop_add_slots(loop, FIRST_CARRIED_STATE + loop->state_count);
    loop->counter = loop->carried[CARRIED_COUNTER];
    loop->states = loop->carried + FIRST_CARRIED_STATE;
    loop->gathered = lc_loop_add_slots(loop, loop->gathered_count);
    for (int i = 0; i < loop->gathered_count; i++) {
        compute_into(loop, &loop->gathered[i], (Instruction){.run = start_gathering});
    }
    SlotId first = lc_loop_add_constant(loop, LICHEN_I64, loop->counts_in_list, &zero);
    loop->entry = iterate(loop, first, condition, states);
    loop->entry->target = next_position(loop);
    loop->branch = lc_scope_emit(loop->scope, loop->node,
                                 (Instruction){.kind = INSTRUCTION_BRANCH,
                                               .inputs = &loop->carried[CARRIED_GOES_ON],
                                               .input_count = 1});
}

void lc_loop_end(LoopForm *loop, SlotId condition, const SlotId *results, const SlotId *outputs) {
    /* Each has instructions of its own, so that one which nobody reads costs nothing. */
    for (int i = 0; i < loop->gathered_count; i++) {
        SlotId inputs[] = {loop->gathered[i], results[loop->state_count + i]};
        compute_into(loop, &loop->gathered[i],
                     (Instruction){.run = gather, .inputs = inputs, .input_count = 2});
    }
    SlotId counter = lc_loop_compute(
        loop, (Instruction){.lower = lower_increment, .inputs = &loop->counter, .input_count = 1});
    Instruction *again = iterate(loop, counter, condition, results);
    again->target = loop->entry->target;

    loop->branch->target = next_position(loop);
    move(loop, loop->states, outputs, loop->state_count);
    for (int i = 0; i < loop->gathered_count; i++) {
        const SlotId *output = &outputs[loop->state_count + i];
        if (loop->stackings == NULL) {
            move(loop, &loop->gathered[i], output, 1);
        } else {
            compute_into(loop, output,
                         (Instruction){.run = stack,
                                       .source = &loop->stackings[i],
                                       .inputs = &loop->gathered[i],
                                       .input_count = 1});
        }
    }
    loop->entry->end = loop->branch->end = again->end = next_position(loop);
}
