#include "runtime/program.h"

#include <string.h>

/* Recipes are lowered by recursion. A longer chain goes on as ordinary instructions. */
enum { DEEPEST_RECIPE = 24 };

Tensor *lc_stored_tensor(Graph *graph, const StoredTensor *stored) {
    Tensor *tensor = lc_new_tensor(graph, stored->type, &stored->shape, NULL);
    Buffer *buffer = tensor->buffer;
    tensor->dependence = DEPENDS_ON_WEIGHTS;
    buffer->dependence = DEPENDS_ON_WEIGHTS;
    buffer->data = buffer->bytes > 0 ? stored->data : stored;
    /* Tensors that share their bytes, as those of two signatures do, share what is made of them. */
    buffer->recipe = hash_word((uintptr_t)buffer->data, (uint64_t)buffer->bytes);
    buffer->is_lasting = true;
    buffer->is_mapped = stored->is_mapped;
    return tensor;
}

SlotId lc_program_add_slot(Attempt *attempt, Program *program, const char *name,
                           const StoredTensor *stored) {
    if (program->slots.count >= INT32_MAX / 2) {
        lc_abandon(attempt, LICHEN_ERROR_LIMIT, "the model is past the limit of 2^30 values");
    }
    LIST_APPEND(attempt, program->slots, ((Slot){.name = name, .stored = stored}));
    return (SlotId)(program->slots.count - 1);
}

SlotId lc_program_add_variable(Attempt *attempt, Program *program, const char *name) {
    SlotId slot = lc_program_add_slot(attempt, program, name, NULL);
    program->slots.items[slot].is_variable = true;
    return slot;
}

/* How many instructions deep it is in a chain that reads only weights; 0 if it reads more. */
static int recipe_depth(const Program *program, const Instruction *instruction) {
    int depth = 1;
    for (int i = 0; i < instruction->input_count; i++) {
        if (instruction->inputs[i] == NO_SLOT) {
            continue;
        }
        const Slot *slot = &program->slots.items[instruction->inputs[i]];
        if (slot->is_input || (slot->stored == NULL && slot->recipe == NULL)) {
            return 0;
        }
        depth = slot->recipe_depth >= depth ? slot->recipe_depth + 1 : depth;
    }
    bool is_repeatable = instruction->kind == INSTRUCTION_LOWER && !instruction->is_random;
    return is_repeatable && depth <= DEEPEST_RECIPE ? depth : 0;
}

Instruction *lc_program_add_instruction(Attempt *attempt, Program *program,
                                        const Instruction *instruction) {
    Instruction *added = lc_duplicate_in(attempt, attempt->arena, instruction, sizeof *instruction);
    LIST_APPEND(attempt, program->instructions, added);
    int depth = recipe_depth(program, added);
    for (int i = 0; i < added->output_count && depth > 0; i++) {
        if (added->outputs[i] != NO_SLOT) {
            program->slots.items[added->outputs[i]].recipe = added;
            program->slots.items[added->outputs[i]].recipe_depth = depth;
        }
    }
    return added;
}

Signature *lc_program_add_signature(Attempt *attempt, Program *program, const char *name) {
    Signature *signature = ALLOCATE(attempt, Signature, 1);
    signature->name = name;
    LIST_APPEND(attempt, program->signatures, signature);
    return signature;
}

static Signature *latest_signature(Program *program) {
    return program->signatures.items[program->signatures.count - 1];
}

void lc_program_add_input(Attempt *attempt, Program *program, const Port *port) {
    Slot *slot = &program->slots.items[port->slot];
    slot->is_input = true;
    if (slot->stored == NULL) {
        LIST_APPEND(attempt, latest_signature(program)->inputs, *port);
    } else {
        LIST_APPEND(attempt, latest_signature(program)->default_inputs, *port);
    }
}

void lc_program_add_output(Attempt *attempt, Program *program, const Port *port) {
    LIST_APPEND(attempt, latest_signature(program)->outputs, *port);
}

void lc_program_add_update(Attempt *attempt, Program *program, SlotId variable, SlotId source) {
    if (!program->slots.items[variable].is_updated) {
        program->slots.items[variable].is_updated = true;
        LIST_APPEND(attempt, program->variables, variable);
    }
    LIST_APPEND(attempt, latest_signature(program)->updates, ((Update){variable, source}));
}

void lc_program_publish_as(Attempt *attempt, Program *program, SlotId slot, const char *name) {
    lc_table_put(attempt, &latest_signature(program)->slots_by_name, name, strlen(name),
                 lc_duplicate_in(attempt, attempt->arena, &slot, sizeof slot));
}

void lc_program_publish_slot(Attempt *attempt, Program *program, SlotId slot) {
    lc_program_publish_as(attempt, program, slot, program->slots.items[slot].name);
}

SlotId lc_signature_find_slot(const Signature *signature, const char *name) {
    const SlotId *slot = lc_table_find(&signature->slots_by_name, name, strlen(name));
    return slot == NULL ? NO_SLOT : *slot;
}
