#include "cpu/epilogue.h"

#include "cpu/epilogue_terms.h"
#include "cpu/requantizing.h"

#include <math.h>
#include <string.h>

/* The operations that lead a program, on their way into a Finish. */
typedef struct Taking {
    const Choice *choice;
    Epilogue *epilogue;
    unsigned abilities; /* Those that come after all that is taken. */
} Taking;

static bool claim(Taking *taking, unsigned ability) {
    if ((taking->abilities & ability) == 0) {
        return false;
    }
    taking->abilities &= ~(2 * ability - 1);
    return true;
}

static ColumnTerm repeat(const Taking *taking, float number) {
    int64_t columns = taking->epilogue->dims[taking->epilogue->rank - 1];
    float *repeated = ALLOCATE_IN_PLAN(taking->choice, float, columns);
    for (int64_t i = 0; i < columns; i++) {
        repeated[i] = number;
    }
    return (ColumnTerm){0, repeated};
}

static bool take_columns(Taking *taking, unsigned ability, const MapInstruction *term,
                         ColumnTerm *role) {
    enum { MOST_REPEATS = 1 << 14 };
    const Epilogue *epilogue = taking->epilogue;
    int operand = operand_with_rows(epilogue, term);
    bool fits = operand != 0 ? repeats_down_rows(epilogue, operand)
                             : term->op == MAP_CONSTANT && !taking->choice->node->is_exact &&
                                   epilogue->dims[epilogue->rank - 1] <= MOST_REPEATS;
    if (!fits || !claim(taking, ability)) {
        return false;
    }
    *role = operand != 0 ? (ColumnTerm){operand, NULL} : repeat(taking, (float)term->constant.real);
    return true;
}

static bool is_present(ColumnTerm term) {
    return term.operand != 0 || term.repeated != NULL;
}

static bool take_addition(Taking *taking, const MapInstruction *term) {
    Epilogue *epilogue = taking->epilogue;
    if (take_columns(taking, APPLIES_BIAS, term, &epilogue->bias) ||
        (is_present(epilogue->scales) &&
         take_columns(taking, APPLIES_SHIFTS, term, &epilogue->shifts))) {
        return true;
    }
    int operand = operand_with_rows(epilogue, term);
    unsigned commuting = taking->abilities & APPLIES_BIAS;
    if (operand == 0 || !claim(taking, APPLIES_ADDEND)) {
        return false;
    }
    taking->abilities |= commuting;
    epilogue->addend = operand;
    return true;
}

/* A sum has been rounded many times, so the reciprocal's one more is of no account. */
static bool take_division(Taking *taking, const MapInstruction *term) {
    MapInstruction reciprocal = {.op = MAP_CONSTANT, .constant.real = 1 / term->constant.real};
    return term->op == MAP_CONSTANT && isnormal((float)reciprocal.constant.real) &&
           take_columns(taking, APPLIES_SCALES, &reciprocal, &taking->epilogue->scales);
}

static bool take_bound(Taking *taking, unsigned ability, const MapInstruction *term, float *bound) {
    if (term->op != MAP_CONSTANT || isnan(term->constant.real) || !claim(taking, ability)) {
        return false;
    }
    *bound = (float)term->constant.real;
    taking->epilogue->clamps = true;
    return true;
}

static bool take_operation(Taking *taking, MapOp op, const MapInstruction *term, bool is_right) {
    Epilogue *epilogue = taking->epilogue;
    switch (op) {
    case MAP_ADD:
        return take_addition(taking, term);
    case MAP_MULTIPLY:
        return take_columns(taking, APPLIES_SCALES, term, &epilogue->scales);
    case MAP_DIVIDE:
        return is_right && take_division(taking, term);
    case MAP_LEAK:
        return is_right && take_columns(taking, APPLIES_SLOPES, term, &epilogue->slopes);
    case MAP_MAX:
        return take_bound(taking, APPLIES_FLOOR, term, &epilogue->low);
    case MAP_MIN:
        return take_bound(taking, APPLIES_CEILING, term, &epilogue->high);
    default:
        return false;
    }
}

/* PyTorch follows attention's softmax with where(isnan(x), 0, x). Returns where that ends, or 0. */
static int find_nan_guard(const MapProgram *program) {
    int position = 0;
    int reads = 0;
    for (int i = 1; i < program->length; i++) {
        const MapInstruction *instruction = &program->code[i];
        const uint8_t *arguments = instruction->arguments;
        for (int argument = 0; argument < map_op_arity(instruction->op); argument++) {
            reads += arguments[argument] == 0;
        }
        if (instruction->op == MAP_EQUAL && arguments[0] == 0 && arguments[1] == 0) {
            position = sole_reader(program, i);
        }
    }
    const MapInstruction *selection = &program->code[sole_reader(program, position)];
    const MapInstruction *fill = &program->code[selection->arguments[1]];
    bool is_guard = reads == 3 && program->code[position].op == MAP_NOT &&
                    selection->op == MAP_SELECT && selection->arguments[2] == 0 &&
                    fill->op == MAP_CONSTANT && fill->constant.integer == 0;
    return is_guard ? (int)(selection - program->code) : 0;
}

/* Returns the last operation that it takes, or 0, which is the load of the node's own result. */
static int take_finish(Taking *taking, const MapProgram *program) {
    Epilogue *epilogue = taking->epilogue;
    int position = claim(taking, APPLIES_NAN_GUARD) ? find_nan_guard(program) : 0;
    epilogue->zeroes_nan = position != 0;
    for (;;) {
        int reader = sole_reader(program, position);
        const MapInstruction *instruction = &program->code[reader];
        bool is_right = instruction->arguments[0] == position;
        const MapInstruction *term = &program->code[instruction->arguments[is_right]];
        if (!take_operation(taking, instruction->op, term, is_right)) {
            break;
        }
        position = reader;
    }
    if (is_present(epilogue->scales) && !is_present(epilogue->shifts)) {
        /* Adding -0 changes nothing. */
        epilogue->shifts = repeat(taking, -0.0F);
    }
    return position;
}

Epilogue lc_epilogue_plan(const Choice *choice, unsigned abilities) {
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
    /* Requantising does its own scaling. */
    Taking taking = {choice, &epilogue, node->is_exact ? abilities & ~APPLIES_SCALING : abilities};
    int finished = node->operands[0]->type == LICHEN_F32 ? take_finish(&taking, node->epilogue) : 0;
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

static const float *locate_term(ColumnTerm term, const Plane *operands, int64_t column) {
    if (term.operand != 0) {
        return (const float *)operands[term.operand].data;
    }
    return term.repeated != NULL ? term.repeated + column : NULL;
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
    block->finish = (Finish){.bias = locate_term(epilogue->bias, operands, column),
                             .scales = locate_term(epilogue->scales, operands, column),
                             .shifts = locate_term(epilogue->shifts, operands, column),
                             .addend = epilogue->addend != 0 ? (const float *)addend->data : NULL,
                             .addend_pitch = addend->row_stride,
                             .slopes = locate_term(epilogue->slopes, operands, column),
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
