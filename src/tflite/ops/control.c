/* Operators that call subgraphs. They become the choices and loops of program.h, which carry along
 * the variables that those subgraphs may change. */
#include "tflite/compile.h"

enum { IF_THEN, IF_ELSE };
enum { WHILE_CONDITION, WHILE_BODY };
enum { COMPOSITE_SUBGRAPH = 1 };

/* ---- The variables that a node may change --------------------------------------------------- */

typedef struct Survey {
    LiteResources mentioned;
    Table seen;
    bool has_assignments;
} Survey;

static void mention(LiteScope *scope, Survey *survey, LiteResource *resource) {
    bool is_table = resource->keys != NULL;
    /* Any address within a resource tells it from the others. */
    LiteResource **key = lc_duplicate_in(scope->attempt, scope->attempt->arena, (void *)&resource,
                                         sizeof(LiteResource *));
    if (!is_table && lc_table_find(&survey->seen, (void *)key, sizeof(LiteResource *)) == NULL) {
        lc_table_put(scope->attempt, &survey->seen, (void *)key, sizeof(LiteResource *), resource);
        LIST_APPEND(scope->attempt, survey->mentioned, resource);
    }
}

static void survey_node(LiteScope *scope, Survey *survey, const LiteNode *node);

static void survey_subgraph(LiteScope *scope, Survey *survey, const LiteNode *caller, int field) {
    const LiteSubgraph *subgraph = lc_lite_enter(scope, caller, field);
    for (int64_t i = 0; i < subgraph->tensor_count; i++) {
        if (subgraph->tensors[i].is_variable) {
            mention(scope, survey, lc_lite_tensor_variable(scope, &subgraph->tensors[i]));
            survey->has_assignments = true;
        }
    }
    for (int64_t i = 0; i < subgraph->node_count; i++) {
        survey_node(scope, survey, &subgraph->nodes[i]);
    }
    lc_lite_leave(scope);
}

static void survey_node(LiteScope *scope, Survey *survey, const LiteNode *node) {
    if (lite_node_is(node, "IF") || lite_node_is(node, "WHILE")) {
        survey_subgraph(scope, survey, node, 0);
        survey_subgraph(scope, survey, node, 1);
    } else if (lite_node_is(node, "STABLEHLO_COMPOSITE")) {
        survey_subgraph(scope, survey, node, COMPOSITE_SUBGRAPH);
    } else if (lite_node_is(node, "VAR_HANDLE")) {
        mention(scope, survey, lc_lite_named_variable(scope, node));
    } else if (node->code->row != NULL && node->code->row->is_random && node->prepared != NULL) {
        /* It has a seed, and what it has prepared counts its draws. */
        mention(scope, survey, lc_lite_tensor_variable(scope, node->prepared));
        survey->has_assignments = true;
    }
    survey->has_assignments |= lite_node_is(node, "ASSIGN_VARIABLE");
}

/* ---- What a choice or a loop carries -------------------------------------------------------- */

typedef struct Carriage {
    LiteScope *scope;
    const LiteNode *node;
    const LiteBinding *arguments;
    int argument_count;
    LiteResources mentioned; /* The variables that the subgraphs can reach. */
    int variable_count;      /* How many of those are carried: all, or none. */
    /* Of a loop. What it hands on unchanged is not carried, so a weight stays one inside it. */
    const LiteSubgraph *body;
    /* For the node's outputs, and then the variables. Those that are not carried go unused. */
    SlotId *slots;
    int count;
} Carriage;

static const LiteBinding *find_arguments(LiteScope *scope, const LiteNode *node, int first) {
    LiteBinding *arguments = ALLOCATE(scope->attempt, LiteBinding, (size_t)node->inputs.count);
    for (int i = first; i < node->inputs.count; i++) {
        if (node->inputs.items[i] == NULL) {
            lc_lite_reject_node(scope->attempt, node, "input %d is left out", i);
        }
        arguments[i - first] = lc_lite_find(scope, node, node->inputs.items[i]);
    }
    return arguments;
}

static void add_slots(Carriage *carriage) {
    LiteScope *scope = carriage->scope;
    const LiteTensors *outputs = &carriage->node->outputs;
    carriage->slots = ALLOCATE(scope->attempt, SlotId, (size_t)carriage->count);
    for (int i = 0; i < carriage->count; i++) {
        bool is_output = i < outputs->count;
        if (is_output && outputs->items[i] == NULL) {
            lc_lite_reject_node(scope->attempt, carriage->node, "output %d is left out", i);
        }
        const char *name = is_output ? outputs->items[i]->name
                                     : carriage->mentioned.items[i - outputs->count]->name;
        carriage->slots[i] = lc_program_add_slot(scope->attempt, scope->program, name, NULL);
    }
}

static Carriage begin(LiteScope *scope, const LiteNode *node, int first_argument) {
    Carriage carriage = {scope, node, find_arguments(scope, node, first_argument),
                         .argument_count = node->inputs.count - first_argument};
    Survey survey = {0};
    for (int i = 0; i < carriage.argument_count; i++) {
        if (carriage.arguments[i].resource != NULL) {
            mention(scope, &survey, carriage.arguments[i].resource);
        }
    }
    survey_node(scope, &survey, node);
    carriage.mentioned = survey.mentioned;
    carriage.variable_count = survey.has_assignments ? (int)survey.mentioned.count : 0;
    carriage.count = node->outputs.count + carriage.variable_count;
    add_slots(&carriage);
    return carriage;
}

static bool is_carried(const Carriage *carriage, const LiteBinding *values, int index) {
    const LiteSubgraph *body = carriage->body;
    bool is_invariant = body != NULL && index < body->inputs.count && index < body->outputs.count &&
                        body->inputs.items[index] == body->outputs.items[index];
    return values[index].resource == NULL && !is_invariant;
}

static void emit_move(const Carriage *carriage, const LiteBinding *values) {
    LiteScope *scope = carriage->scope;
    int output_count = carriage->node->outputs.count;
    SlotId *sources = ALLOCATE(scope->attempt, SlotId, (size_t)carriage->count);
    SlotId *targets = ALLOCATE(scope->attempt, SlotId, (size_t)carriage->count);
    for (int i = 0; i < carriage->count; i++) {
        if (i < output_count) {
            sources[i] = is_carried(carriage, values, i) ? values[i].slot : NO_SLOT;
        } else {
            sources[i] = lc_lite_read_variable(scope, carriage->mentioned.items[i - output_count]);
        }
        targets[i] = sources[i] != NO_SLOT ? carriage->slots[i] : NO_SLOT;
    }
    lc_lite_emit(scope, carriage->node,
                 (Instruction){.kind = INSTRUCTION_MOVE,
                               .inputs = sources,
                               .outputs = targets,
                               .input_count = carriage->count,
                               .output_count = carriage->count});
}

/* Makes the carried slots the variables' values. Returns `given`, with the carried slots in the
 * places of those that are carried. */
static const LiteBinding *arrive(const Carriage *carriage, const LiteBinding *given) {
    int output_count = carriage->node->outputs.count;
    for (int i = 0; i < carriage->variable_count; i++) {
        lc_lite_assign_variable(carriage->mentioned.items[i], carriage->slots[output_count + i]);
    }
    LiteBinding *values = ALLOCATE(carriage->scope->attempt, LiteBinding, (size_t)output_count);
    for (int i = 0; i < output_count; i++) {
        values[i] =
            is_carried(carriage, given, i) ? (LiteBinding){carriage->slots[i], NULL} : given[i];
    }
    return values;
}

static const SlotId *save_variables(const Carriage *carriage) {
    SlotId *saved = ALLOCATE(carriage->scope->attempt, SlotId, carriage->mentioned.count);
    for (size_t i = 0; i < carriage->mentioned.count; i++) {
        saved[i] = carriage->mentioned.items[i]->current;
    }
    return saved;
}

static void restore_variables(const Carriage *carriage, const SlotId *saved) {
    for (size_t i = 0; i < carriage->mentioned.count; i++) {
        carriage->mentioned.items[i]->current = saved[i];
    }
}

static void require_same_handles(const Carriage *carriage, const LiteBinding *a,
                                 const LiteBinding *b) {
    for (int i = 0; i < carriage->node->outputs.count; i++) {
        if (a[i].resource != b[i].resource) {
            lc_abandon(carriage->scope->attempt, LICHEN_ERROR_UNSUPPORTED,
                       "%s chooses among resources as it runs, which is not supported",
                       carriage->node->code->name);
        }
    }
}

static void bind_outputs(LiteScope *scope, const LiteNode *node, const LiteBinding *values) {
    for (int i = 0; i < node->outputs.count; i++) {
        lc_lite_bind(scope, node->outputs.items[i], values[i]);
    }
}

static Instruction *emit_branch(const Carriage *carriage, SlotId condition) {
    LiteScope *scope = carriage->scope;
    if (condition == NO_SLOT) {
        lc_lite_reject_node(scope->attempt, carriage->node, "its condition is not a tensor");
    }
    const SlotId *inputs =
        lc_duplicate_in(scope->attempt, scope->attempt->arena, &condition, sizeof condition);
    return lc_lite_emit(
        scope, carriage->node,
        (Instruction){.kind = INSTRUCTION_BRANCH, .inputs = inputs, .input_count = 1});
}

/* ---- Operators ------------------------------------------------------------------------------ */

/* What an arm makes of the variables holds only within it, apart from what it moves out. */
static const LiteBinding *compile_arm(const Carriage *carriage, int field) {
    const SlotId *before = save_variables(carriage);
    const LiteBinding *results =
        lc_lite_call(carriage->scope, carriage->node, field, carriage->arguments,
                     carriage->argument_count, carriage->node->outputs.count);
    emit_move(carriage, results);
    restore_variables(carriage, before);
    return results;
}

static void compile_if(LiteScope *scope, const LiteNode *node) {
    Carriage carriage = begin(scope, node, 1);
    Instruction *branch =
        emit_branch(&carriage, lc_lite_find_slot(scope, node, node->inputs.items[0]));
    const LiteBinding *first = compile_arm(&carriage, IF_THEN);
    Instruction *jump = lc_lite_emit(scope, node, (Instruction){.kind = INSTRUCTION_JUMP});
    branch->target = scope->program->instructions.count;
    require_same_handles(&carriage, first, compile_arm(&carriage, IF_ELSE));
    jump->target = scope->program->instructions.count;
    branch->end = jump->target;
    bind_outputs(scope, node, arrive(&carriage, first));
}

static Instruction *emit_iterate(const Carriage *carriage, const LiteBinding *values) {
    emit_move(carriage, values);
    return lc_lite_emit(carriage->scope, carriage->node,
                        (Instruction){.kind = INSTRUCTION_ITERATE,
                                      .inputs = carriage->slots,
                                      .input_count = carriage->count});
}

static void compile_while(LiteScope *scope, const LiteNode *node) {
    int count = node->inputs.count;
    if (node->outputs.count != count) {
        lc_lite_reject_node(scope->attempt, node, "it has %d outputs; expected %d",
                            node->outputs.count, count);
    }
    Carriage carriage = begin(scope, node, 0);
    carriage.body = lc_lite_callee(scope, node, WHILE_BODY);
    for (size_t i = 0; i < carriage.mentioned.count; i++) {
        lc_lite_read_variable(scope, carriage.mentioned.items[i]);
    }
    Instruction *entry = emit_iterate(&carriage, carriage.arguments);
    entry->target = scope->program->instructions.count;
    const LiteBinding *values = arrive(&carriage, carriage.arguments);
    Instruction *branch =
        emit_branch(&carriage, lc_lite_call(scope, node, WHILE_CONDITION, values, count, 1)->slot);
    const SlotId *after_condition = save_variables(&carriage);
    const LiteBinding *results = lc_lite_call(scope, node, WHILE_BODY, values, count, count);
    require_same_handles(&carriage, values, results);
    Instruction *again = emit_iterate(&carriage, results);
    again->target = entry->target;

    branch->target = scope->program->instructions.count;
    Carriage after = carriage;
    add_slots(&after);
    restore_variables(&carriage, after_condition);
    emit_move(&after, values);
    entry->end = scope->program->instructions.count;
    branch->end = entry->end;
    again->end = entry->end;
    bind_outputs(scope, node, arrive(&after, values));
}

/* A composite names a fused operator, and carries a subgraph that means the same. */
static void compile_composite(LiteScope *scope, const LiteNode *node) {
    const LiteBinding *arguments = find_arguments(scope, node, 0);
    bind_outputs(scope, node,
                 lc_lite_call(scope, node, COMPOSITE_SUBGRAPH, arguments, node->inputs.count,
                              node->outputs.count));
}

static const LiteOperator rows[] = {
    {"IF", {1, ANY_NUMBER}, {0, ANY_NUMBER}, .compile = compile_if},
    {"STABLEHLO_COMPOSITE", {0, ANY_NUMBER}, {0, ANY_NUMBER}, .compile = compile_composite},
    {"WHILE", {0, ANY_NUMBER}, {0, ANY_NUMBER}, .compile = compile_while},
};

const LiteFamily lc_lite_control = {rows, COUNT_OF(rows), "all"};
