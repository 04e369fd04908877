#include "runtime/selection.h"

static bool writes_needed_slot(const Selection *selection, const Program *program,
                               const Instruction *instruction) {
    for (int i = 0; i < instruction->output_count; i++) {
        SlotId slot = instruction->outputs[i];
        if (selection_needs_slot(selection, slot) && program->slots.items[slot].recipe == NULL) {
            return true;
        }
    }
    return false;
}

static void note_reads(Selection *selection, const Instruction *instruction, size_t position) {
    for (int i = 0; i < instruction->input_count; i++) {
        SlotId slot = instruction->inputs[i];
        bool is_idle_move = instruction->kind == INSTRUCTION_MOVE &&
                            !selection_needs_slot(selection, instruction->outputs[i]);
        if (slot != NO_SLOT && !is_idle_move && selection->reads_end[slot] == 0) {
            selection->reads_end[slot] = position + 1;
        }
    }
}

Selection lc_select_results(Attempt *attempt, const Program *program, const SlotId *results,
                            size_t result_count, size_t output_count) {
    size_t count = program->instructions.count;
    Selection selection = {results, result_count, output_count, ALLOCATE(attempt, bool, count),
                           ALLOCATE(attempt, size_t, program->slots.count)};
    for (size_t i = 0; i < result_count; i++) {
        selection.reads_end[results[i]] = count + 1;
    }
    size_t next_needed = count;
    for (size_t position = count; position-- > 0;) {
        const Instruction *instruction = program->instructions.items[position];
        if (instruction->kind == INSTRUCTION_JUMP) {
            selection.is_needed[position] = true;
        } else if (instruction_steers(instruction)
                       ? next_needed < instruction->end
                       : writes_needed_slot(&selection, program, instruction)) {
            selection.is_needed[position] = true;
            next_needed = position;
            note_reads(&selection, instruction, position);
        }
    }
    return selection;
}
