#include "cpu/epilogue.h"

#include "cpu/epilogue_terms.h"
#include "cpu/requantizing.h"

#include <math.h>
#include <string.h>

static bool take_addition(Epilogue *epilogue, const MapInstruction *term) {
    int operand = operand_with_rows(epilogue, term);
    bool is_bias = epilogue->bias == 0 && repeats_down_rows(epilogue, operand);
    int *role = is_bias ? &epilogue->bias : &epilogue->addend;
    if (operand == 0 || *role != 0 || epilogue->slopes != 0 || epilogue->clamps) {
        return false;
    }
    *role = operand;
    return true;
}

static bool take_slopes(Epilogue *epilogue, const MapInstruction *term) {
    int operand = operand_with_rows(epilogue, term);
    if (operand == 0 || !repeats_down_rows(epilogue, operand) || epilogue->slopes != 0 ||
        epilogue->clamps) {
        return false;
    }
    epilogue->slopes = operand;
    return true;
}

static bool take_bound(Epilogue *epilogue, MapOp op, const MapInstruction *term) {
    if (term->op != MAP_CONSTANT || isnan(term->constant.real) || epilogue->high != INFINITY) {
        return false;
    }
    if (op == MAP_MIN) {
        epilogue->high = (float)term->constant.real;
    } else {
        epilogue->low = fmaxf(epilogue->low, (float)term->constant.real);
    }
    epilogue->clamps = true;
    return true;
}

/* Moves the leading operations into the epilogue's Finish. Returns the last of them, or 0, which is
 * the load of the node's own result. */
static int take_finish(Epilogue *epilogue, const MapProgram *program) {
    for (int position = 0;;) {
        int reader = sole_reader(program, position);
        const MapInstruction *instruction = &program->code[reader];
        bool is_left = instruction->arguments[0] == position;
        const MapInstruction *term = &program->code[instruction->arguments[is_left]];
        bool is_bound = instruction->op == MAP_MIN || instruction->op == MAP_MAX;
        if (!(instruction->op == MAP_ADD && take_addition(epilogue, term)) &&
            !(instruction->op == MAP_LEAK && is_left && take_slopes(epilogue, term)) &&
            !(is_bound && take_bound(epilogue, instruction->op, term))) {
            return position;
        }
        position = reader;
    }
}

Epilogue lc_epilogue_plan(const Choice *choice, bool finishes) {
    const Node *node = choice->node;
    const Tensor *output = node_output(node, 0);
    int rank = output->shape.rank;
    int count = node->epilogue != NULL ? node->epilogue->operand_count : 1;
    int64_t *layout = ALLOCATE_IN_PLAN(choice, int64_t, (1 + count) * rank);
    Epilogue epilogue = {.rank = rank,
                         .dims = layout,
                         .strides = layout + rank,
                         .operand_count = count,
                         .first_extra = node->input_count - (count - 1),
                         .low = -INFINITY,
                         .high = INFINITY};
    size_t size = (size_t)rank * sizeof *layout;
    memcpy(layout, output->shape.dims, size);
    for (int i = 0; i < count; i++) {
        const Tensor *tensor = i == 0 ? output : node->operands[epilogue.first_extra + i - 1];
        memcpy(layout + (int64_t)(1 + i) * rank, tensor->strides, size);
        epilogue.sizes[i] = (uint8_t)type_size(tensor->type);
    }
    Requantizing *requantizing = node->is_exact ? lc_requantizing_begin(choice) : NULL;
    epilogue.requantizing = requantizing;
    if (node->epilogue == NULL) {
        return epilogue;
    }
    finishes = finishes && node->operands[0]->type == LICHEN_F32;
    int finished = finishes ? take_finish(&epilogue, node->epilogue) : 0;
    if (requantizing != NULL) {
        finished = lc_requantizing_take(&epilogue, requantizing, node->epilogue, finished);
    }
    if (finished < node->epilogue->length - 1) {
        MapProgram rest;
        memcpy(&rest, node->epilogue, map_program_size(node->epilogue));
        rest.code[finished] = rest.code[0];
        epilogue.rest = lc_strips_compile(choice, &rest);
    }
    return epilogue;
}

void lc_epilogue_locate(const Epilogue *epilogue, const Call *call, int64_t matrix, int64_t row,
                        int64_t column, OutputBlock *block) {
    int batch_rank = epilogue->rank - 2;
    Plane *operands = block->planes + 1;
    for (int i = 0; i < epilogue->operand_count; i++) {
        const int64_t *strides = epilogue->strides + (int64_t)i * epilogue->rank;
        int64_t position = locate_flat(matrix, batch_rank, epilogue->dims, strides) +
                           row * strides[batch_rank] + column * strides[batch_rank + 1];
        char *data = call->data[epilogue->first_extra + (i == 0 ? epilogue->operand_count : i) - 1];
        int64_t size = epilogue->sizes[i];
        operands[i] = (Plane){data + position * size, strides[batch_rank], strides[batch_rank + 1]};
    }
    block->planes[0] = operands[0];
    bool has_biases = epilogue->requantizing != NULL && epilogue->requantizing->has_biases;
    block->biases = has_biases ? (const int32_t *)call->data[2] + column : NULL;
    const Plane *addend = &operands[epilogue->addend];
    block->finish = (Finish){
        .bias = epilogue->bias != 0 ? (const float *)operands[epilogue->bias].data : NULL,
        .addend = epilogue->addend != 0 ? (const float *)addend->data : NULL,
        .addend_pitch = addend->row_stride,
        .slopes = epilogue->slopes != 0 ? (const float *)operands[epilogue->slopes].data : NULL,
        .clamps = epilogue->clamps,
        .low = epilogue->low,
        .high = epilogue->high,
        .output = (float *)operands[0].data,
        .output_pitch = operands[0].row_stride};
}

void lc_epilogue_complete(const Epilogue *epilogue, OutputBlock *block, int64_t rows,
                          int64_t columns, char *scratch) {
    if (epilogue->requantizing != NULL) {
        lc_requantizing_run(epilogue, block, rows, columns);
    }
    if (epilogue->rest != NULL) {
        block->planes[1] = (Plane){(char *)block->finish.output, block->finish.output_pitch, 1};
        lc_strips_run(epilogue->rest, block->planes, rows, columns, scratch);
    }
}
