/* The operators that run a body many times. */
#include "graph/movement.h"
#include "onnx/loop_form.h"
#include "onnx/operator.h"

/* Old files list a graph's initializers among its inputs, after the true ones. */
static const OnnxGraph *checked_body(const Op *op, size_t inputs, size_t outputs) {
    lc_op_require(op, "body");
    const OnnxGraph *body = lc_op_attribute(op, "body", ATTRIBUTE_GRAPH)->graph;
    if (body->inputs.count < inputs || body->inputs.count > inputs + body->initializers.count) {
        lc_reject(op->graph, "its body has %zu inputs; expected %zu", body->inputs.count, inputs);
    }
    if (body->outputs.count != outputs) {
        lc_reject(op->graph, "its body has %zu outputs; expected %zu", body->outputs.count,
                  outputs);
    }
    return body;
}

/* `arguments` are for the body's inputs; the result is the slots of its outputs. */
static const SlotId *compile_body(const LoopForm *loop, const OnnxGraph *body,
                                  const SlotId *arguments, size_t count) {
    Scope inner = {.import = loop->scope->import, .outer = loop->scope};
    for (size_t i = 0; i < count; i++) {
        lc_scope_bind(&inner, body->inputs.items[i].name, arguments[i]);
    }
    return lc_scope_compile(&inner, body);
}

/* Each output on a new first axis. */
static Stacking *plain_stackings(Attempt *attempt, const OnnxValue *outputs, int count) {
    Stacking *stackings = ALLOCATE(attempt, Stacking, (size_t)count);
    for (int i = 0; i < count; i++) {
        stackings[i] = (Stacking){{.is_new = true}, &outputs[i].info};
    }
    return stackings;
}

/* ---- Loop ----------------------------------------------------------------------------------- */

/* The inputs before the states: of the node a limit and a condition, and of its body the counter
 * and that condition. */
enum { LOOP_CONTROLS = 2 };

static const void *prepare_loop(const Op *op) {
    size_t inputs = op->node->inputs.count;
    size_t outputs = op->node->outputs.count;
    if (inputs < LOOP_CONTROLS || inputs > LOOP_CONTROLS + outputs) {
        lc_reject(op->graph, "it has %zu inputs; expected 2, and at most one more for each output",
                  inputs);
    }
    return checked_body(op, inputs, 1 + outputs);
}

/* As in ONNX Runtime, the body's condition counts even if the node was given none. */
static void compile_loop(Scope *scope, const OnnxNode *node) {
    static const uint8_t is_true = 1;
    Attempt *attempt = scope->import->attempt;
    const OnnxGraph *body = node->prepared;
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    int states = (int)node->inputs.count - LOOP_CONTROLS;
    int gathered = (int)node->outputs.count - states;
    LoopForm loop = {scope,
                     node,
                     .limit = inputs[0],
                     .counts_in_list = body->inputs.items[0].info.rank == 1,
                     .state_count = states,
                     .gathered_count = gathered,
                     .stackings =
                         plain_stackings(attempt, body->outputs.items + 1 + states, gathered)};
    lc_loop_begin(&loop, inputs[1], inputs + LOOP_CONTROLS);
    SlotId *arguments = ALLOCATE(attempt, SlotId, node->inputs.count);
    arguments[0] = loop.counter;
    /* Wherever the body runs, the condition held. */
    arguments[1] =
        lc_loop_add_constant(&loop, LICHEN_BOOL, body->inputs.items[1].info.rank == 1, &is_true);
    for (int i = 0; i < states; i++) {
        arguments[LOOP_CONTROLS + i] = loop.states[i];
    }
    const SlotId *results = compile_body(&loop, body, arguments, node->inputs.count);
    lc_loop_end(&loop, results[0], results + 1, lc_scope_define_outputs(scope, node));
}

/* ---- SequenceMap ---------------------------------------------------------------------------- */

static const void *prepare_map(const Op *op) {
    return checked_body(op, op->node->inputs.count, op->node->outputs.count);
}

static void count_items(HostCall *call) {
    size_t count = lc_input_of_kind(call, 0, LICHEN_SEQUENCE)->count;
    for (int i = 1; i < call->input_count; i++) {
        const lichen_value *input = call->inputs[i];
        if (input == NULL || input->kind != LICHEN_SEQUENCE) {
            lc_input_of_kind(call, i, LICHEN_TENSOR);
        } else if (input->count != count) {
            lc_abandon(call->attempt, LICHEN_ERROR_INPUT,
                       "input %d has %zu items; expected %zu, as the first has", i, input->count,
                       count);
        }
    }
    lc_host_set_output(call, 0, lc_integer_value(call, (int64_t)count));
}

/* A tensor is the same in each iteration. */
static void take_item(HostCall *call) {
    const lichen_value *input = call->inputs[0];
    size_t index = (size_t)lc_load_integer(LICHEN_I64, call->inputs[1]->data, 0);
    lc_host_set_output(call, 0, input->kind == LICHEN_SEQUENCE ? value_item(input, index) : input);
}

static void compile_map(Scope *scope, const OnnxNode *node) {
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    int count = (int)node->inputs.count;
    LoopForm loop = {scope, node, .gathered_count = (int)node->outputs.count};
    loop.limit = lc_loop_compute(
        &loop, (Instruction){.run = count_items, .inputs = inputs, .input_count = count});
    lc_loop_begin(&loop, NO_SLOT, NULL);
    SlotId *items = ALLOCATE(scope->import->attempt, SlotId, (size_t)count);
    for (int i = 0; i < count; i++) {
        items[i] =
            lc_loop_compute(&loop, (Instruction){.run = take_item,
                                                 .inputs = (SlotId[]){inputs[i], loop.counter},
                                                 .input_count = 2});
    }
    const SlotId *results = compile_body(&loop, node->prepared, items, (size_t)count);
    lc_loop_end(&loop, NO_SLOT, results, lc_scope_define_outputs(scope, node));
}

/* ---- Scan ----------------------------------------------------------------------------------- */

enum { FIRST_SCAN_WITHOUT_BATCH = 9 };

/* The way through one scanned input. */
typedef struct Course {
    int64_t axis;
    bool is_reversed;
} Course;

typedef struct Scan {
    const OnnxGraph *body;
    int state_count;
    int scanned_count;
    int gathered_count;
    Course *courses;
    Stacking *stackings;
} Scan;

/* All zeros if it is not given. */
static const int64_t *list_for_each(const Op *op, const char *name, int count) {
    Integers list = lc_op_integers(op, name);
    if (list.count == 0) {
        return ALLOCATE(op->graph->attempt, int64_t, (size_t)count);
    }
    lc_op_require_count(op, name, list.count, count);
    return list.items;
}

static const int64_t *directions_for_each(const Op *op, const char *name, int count) {
    const int64_t *directions = list_for_each(op, name, count);
    for (int i = 0; i < count; i++) {
        if (directions[i] != 0 && directions[i] != 1) {
            lc_reject(op->graph, "\"%s\" holds %" PRId64 "; expected 0 or 1", name, directions[i]);
        }
    }
    return directions;
}

static const void *prepare_scan(const Op *op) {
    Attempt *attempt = op->graph->attempt;
    bool has_batch = op->opset < FIRST_SCAN_WITHOUT_BATCH;
    int inputs = (int)op->node->inputs.count - has_batch;
    int scanned = (int)lc_op_size(op, "num_scan_inputs");
    if (scanned > inputs || inputs - scanned > op->output_count) {
        lc_reject(op->graph, "\"num_scan_inputs\" is %d; expected %d to %d", scanned,
                  (int)max_i64(1, inputs - op->output_count), inputs);
    }
    for (size_t i = has_batch; i < op->node->inputs.count; i++) {
        if (op->node->inputs.items[i].size == 0) {
            lc_reject(op->graph, "input %zu is left out, but is not optional", i);
        }
    }
    const OnnxGraph *body = checked_body(op, (size_t)inputs, (size_t)op->output_count);
    int states = inputs - scanned;
    int gathered = op->output_count - states;
    Scan *scan = ALLOCATE(attempt, Scan, 1);
    *scan = (Scan){body,
                   states,
                   scanned,
                   gathered,
                   ALLOCATE(attempt, Course, (size_t)scanned),
                   plain_stackings(attempt, body->outputs.items + states, gathered)};

    const int64_t *axes = list_for_each(op, "scan_input_axes", scanned);
    const int64_t *directions =
        directions_for_each(op, has_batch ? "directions" : "scan_input_directions", scanned);
    for (int i = 0; i < scanned; i++) {
        scan->courses[i] = (Course){axes[i], directions[i] == 1};
    }
    axes = list_for_each(op, "scan_output_axes", gathered);
    directions = directions_for_each(op, "scan_output_directions", gathered);
    for (int i = 0; i < gathered; i++) {
        scan->stackings[i].joint = (Joint){axes[i], true, directions[i] == 1};
    }
    return scan;
}

/* The size that all inputs have along their courses; without courses, along their first axes. */
static void lower_length(const Lowering *lowering) {
    Graph *graph = lowering->graph;
    const Course *courses = lowering->source;
    int64_t length = 0;
    for (int i = 0; i < lowering->input_count; i++) {
        const Shape *shape = &lowering->inputs[i]->shape;
        int axis = lc_checked_axis(graph, courses != NULL ? courses[i].axis : 0, shape->rank);
        if (i > 0 && shape->dims[axis] != length) {
            lc_reject(graph, "an input has the shape %s; expected %" PRId64 " along axis %d",
                      lc_shape_text(shape).text, length, axis);
        }
        length = shape->dims[axis];
    }
    lowering->outputs[0] = lc_reshape(graph, lc_integers(graph, &length, 1), SCALAR_SHAPE);
}

/* The position is an operand of a gather, so one plan serves every iteration. */
static void lower_element(const Lowering *lowering) {
    Graph *graph = lowering->graph;
    const Course *course = lowering->source;
    Tensor *input = lowering->inputs[0];
    Tensor *position = lowering->inputs[1];
    if (course->is_reversed) {
        Tensor *last = lc_with_number(graph, MAP_SUBTRACT, lowering->inputs[2], 1);
        position = lc_binary(graph, MAP_SUBTRACT, last, position);
    }
    int axis = lc_checked_axis(graph, course->axis, input->shape.rank);
    lowering->outputs[0] = lc_gather(graph, input, position, axis);
}

static SlotId common_length(const LoopForm *loop, const SlotId *inputs, int count,
                            const Course *courses) {
    return lc_loop_compute(loop, (Instruction){.lower = lower_length,
                                               .source = courses,
                                               .inputs = inputs,
                                               .input_count = count});
}

static SlotId current_element(const LoopForm *loop, SlotId input, const Course *course) {
    SlotId inputs[] = {input, loop->counter, loop->limit};
    return lc_loop_compute(
        loop, (Instruction){
                  .lower = lower_element, .source = course, .inputs = inputs, .input_count = 3});
}

static void scan_for(Scope *scope, const OnnxNode *node, SlotId length, const SlotId *inputs,
                     const SlotId *outputs) {
    const Scan *scan = node->prepared;
    LoopForm loop = {scope,
                     node,
                     .limit = length,
                     .state_count = scan->state_count,
                     .gathered_count = scan->gathered_count,
                     .stackings = scan->stackings};
    lc_loop_begin(&loop, NO_SLOT, inputs);
    int count = scan->state_count + scan->scanned_count;
    SlotId *arguments = ALLOCATE(scope->import->attempt, SlotId, (size_t)count);
    for (int i = 0; i < count; i++) {
        int scanned = i - scan->state_count;
        arguments[i] = scanned < 0 ? loop.states[i]
                                   : current_element(&loop, inputs[i], &scan->courses[scanned]);
    }
    const SlotId *results = compile_body(&loop, scan->body, arguments, (size_t)count);
    lc_loop_end(&loop, NO_SLOT, results, outputs);
}

static void compile_scan(Scope *scope, const OnnxNode *node) {
    const Scan *scan = node->prepared;
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    SlotId length = common_length(&(LoopForm){scope, node, .limit = NO_SLOT},
                                  inputs + scan->state_count, scan->scanned_count, scan->courses);
    scan_for(scope, node, length, inputs, lc_scope_define_outputs(scope, node));
}

/* ---- Scan with a batch axis, in opset 8 ----------------------------------------------------- */

static void check_own_length(HostCall *call) {
    const lichen_value *given = call->inputs[0];
    int64_t longest = lc_load_integer(LICHEN_I64, call->inputs[1]->data, 0);
    bool is_number = given->type == LICHEN_I64 && given->shape.rank == 0;
    int64_t length = is_number ? lc_load_integer(LICHEN_I64, given->data, 0) : 0;
    if (length < 1 || length > longest) {
        lc_abandon(call->attempt, LICHEN_ERROR_INPUT,
                   "sequence_lens is no list of int64 lengths from 1 to %" PRId64, longest);
    }
    lc_host_set_output(call, 0, given);
}

/* Pads the first axis to that of the second input. */
static void lower_padding(const Lowering *lowering) {
    Tensor *items = lowering->inputs[0];
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {tensor_dim(lowering->inputs[1], 0) - tensor_dim(items, 0)};
    lowering->outputs[0] = lc_pad(lowering->graph, items, before, after, PAD_CONSTANT, NULL);
}

/* An outer loop scans each entry of the batch, and gathers all that it gives. */
static void compile_batched_scan(Scope *scope, const OnnxNode *node) {
    static const Course along_batch = {0};
    Attempt *attempt = scope->import->attempt;
    const Scan *scan = node->prepared;
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    int input_count = (int)node->inputs.count;
    int output_count = (int)node->outputs.count;
    int first = inputs[0] == NO_SLOT;
    LoopForm batch = {scope, node, .gathered_count = output_count,
                      .stackings =
                          plain_stackings(attempt, scan->body->outputs.items, output_count)};
    batch.limit = common_length(&batch, inputs + first, input_count - first, NULL);
    lc_loop_begin(&batch, NO_SLOT, NULL);

    SlotId *entries = ALLOCATE(attempt, SlotId, (size_t)input_count);
    for (int i = first; i < input_count; i++) {
        entries[i] = current_element(&batch, inputs[i], &along_batch);
    }
    const SlotId *scanned = entries + 1 + scan->state_count;
    SlotId length = common_length(&batch, scanned, scan->scanned_count, NULL);
    if (inputs[0] != NO_SLOT) {
        length = lc_loop_compute(&batch, (Instruction){.run = check_own_length,
                                                       .inputs = (SlotId[]){entries[0], length},
                                                       .input_count = 2});
    }
    const SlotId *unpadded = lc_loop_add_slots(&batch, output_count);
    scan_for(scope, node, length, entries + 1, unpadded);
    SlotId *results = ALLOCATE(attempt, SlotId, (size_t)output_count);
    for (int i = 0; i < output_count; i++) {
        Instruction padding = {.lower = lower_padding,
                               .inputs = (SlotId[]){unpadded[i], scanned[0]},
                               .input_count = 2};
        results[i] = i < scan->state_count ? unpadded[i] : lc_loop_compute(&batch, padding);
    }
    lc_loop_end(&batch, NO_SLOT, results, lc_scope_define_outputs(scope, node));
}

#define SCAN_ATTRIBUTES                                                                            \
    "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "                 \
    "scan_output_directions"

/* The first inputs of Loop and of the oldest Scan may be left out, so `prepare` counts theirs. */
static const Operator rows[] = {
    {"Loop", 1, {0, MANY}, {1, MANY}, "body", .compile = compile_loop, .prepare = prepare_loop},
    {"Scan",
     8,
     {0, MANY},
     {1, MANY},
     "body directions num_scan_inputs",
     .compile = compile_batched_scan,
     .prepare = prepare_scan},
    {"Scan",
     9,
     {1, MANY},
     {1, MANY},
     SCAN_ATTRIBUTES,
     .compile = compile_scan,
     .prepare = prepare_scan},
    {"SequenceMap",
     17,
     {1, MANY},
     {1, MANY},
     "body",
     .compile = compile_map,
     .prepare = prepare_map},
};

const OperatorFamily lc_onnx_loops = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
