#include "cpu/epilogue.h"

#include <math.h>
#include <string.h>

/* The one instruction that reads the one at `position`, and that just once; or 0. */
static int sole_reader(const MapProgram *program, int position) {
    int reader = 0;
    int reads = 0;
    for (int later = position + 1; later < program->length; later++) {
        for (int i = 0; i < map_op_arity(program->code[later].op); i++) {
            if (program->code[later].arguments[i] == position) {
                reader = later;
                reads++;
            }
        }
    }
    return reads == 1 ? reader : 0;
}

/* The operand that an instruction loads, if its columns are adjacent; or 0. */
static int operand_with_rows(const Epilogue *epilogue, const MapInstruction *term) {
    int operand = term->op == MAP_LOAD ? term->arguments[0] : 0;
    int last = epilogue->rank - 1;
    int64_t stride = epilogue->strides[(int64_t)operand * epilogue->rank + last];
    return stride == 1 || epilogue->dims[last] == 1 ? operand : 0;
}

static bool repeats_down_rows(const Epilogue *epilogue, int operand) {
    int axis = epilogue->rank - 2;
    return epilogue->strides[(int64_t)operand * epilogue->rank + axis] == 0 ||
           epilogue->dims[axis] == 1;
}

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

/* ---- Requantising --------------------------------------------------------------------------- */

/* A walk along a program, from each result to its one reader. */
typedef struct Trail {
    const MapProgram *program;
    int position;
    int next;
} Trail;

/* The other argument of the next operation, if that is `op`. Only a division has an order. */
static const MapInstruction *next_term(Trail *trail, MapOp op) {
    trail->next = sole_reader(trail->program, trail->position);
    const MapInstruction *instruction = &trail->program->code[trail->next];
    bool is_left = instruction->arguments[0] == trail->position;
    bool fits = instruction->op == op && (is_left || op != MAP_DIVIDE);
    return fits ? &trail->program->code[instruction->arguments[is_left]] : NULL;
}

static bool take_constant(Trail *trail, MapOp op, float *constant) {
    const MapInstruction *term = next_term(trail, op);
    if (term == NULL || term->op != MAP_CONSTANT || !isfinite(term->constant.real)) {
        return false;
    }
    *constant = (float)term->constant.real;
    trail->position = trail->next;
    return true;
}

static int take_columns(const Epilogue *epilogue, Trail *trail, MapOp op) {
    const MapInstruction *term = next_term(trail, op);
    int operand = term != NULL ? operand_with_rows(epilogue, term) : 0;
    if (operand == 0 || !repeats_down_rows(epilogue, operand)) {
        return 0;
    }
    trail->position = trail->next;
    return operand;
}

/* A gain and a saturation, into whose bounds the job's own move. */
static void take_rounding(Requantizer *job, Trail *trail) {
    Trail ahead = *trail;
    float gain = 1;
    if (take_constant(&ahead, MAP_DIVIDE, &gain)) {
        gain = 1 / gain;
    } else {
        take_constant(&ahead, MAP_MULTIPLY, &gain);
    }
    const MapInstruction *code = ahead.program->code;
    const MapInstruction *saturation = &code[sole_reader(ahead.program, ahead.position)];
    if (saturation->op != MAP_SATURATE || !isnormal(gain) || gain < 0 ||
        code[saturation->arguments[1]].op != MAP_CONSTANT ||
        code[saturation->arguments[2]].op != MAP_CONSTANT) {
        return;
    }
    float least = (float)code[saturation->arguments[1]].constant.real;
    float most = (float)code[saturation->arguments[2]].constant.real;
    job->rounds = true;
    job->gain = gain;
    job->low = fminf(fmaxf(job->low * gain, least), most);
    job->high = fminf(fmaxf(job->high * gain, least), most);
    trail->position = (int)(saturation - code);
    ahead = *trail;
    float zero = 0;
    if (take_constant(&ahead, MAP_ADD, &zero) && zero == rintf(zero) && fabsf(zero) <= UINT16_MAX) {
        job->zero = zero;
        *trail = ahead;
    }
}

static void take_cast(Requantizer *job, Trail *trail) {
    int next = sole_reader(trail->program, trail->position);
    lichen_type type = trail->program->code[next].type;
    if (job->rounds && trail->program->code[next].op == MAP_CAST &&
        lc_type_holds_codes(type, job->low + job->zero, job->high + job->zero)) {
        job->output_size = type_size(type);
        trail->position = next;
    }
}

/* Moves the operations after `position` that it can into the requantiser, and returns the last. */
static int take_requantizing(const Epilogue *epilogue, Requantizing *requantizing,
                             const MapProgram *program, int position) {
    Requantizer *job = &requantizing->job;
    Trail trail = {program, position, 0};
    if (!take_constant(&trail, MAP_MULTIPLY, &job->scale)) {
        requantizing->scales = take_columns(epilogue, &trail, MAP_MULTIPLY);
    }
    requantizing->offsets = take_columns(epilogue, &trail, MAP_ADD);
    take_constant(&trail, MAP_MAX, &job->low);
    take_constant(&trail, MAP_MIN, &job->high);
    take_rounding(job, &trail);
    take_cast(job, &trail);
    return trail.position;
}

static Requantizing *begin_requantizing(const Choice *choice) {
    const Node *node = choice->node;
    Requantizing *requantizing = ALLOCATE_IN_PLAN(choice, Requantizing, 1);
    requantizing->kernels = choice->cpu->kernels;
    requantizing->job = (Requantizer){.takes_integers = node->operands[0]->type != LICHEN_F32,
                                      .scale = 1,
                                      .gain = 1,
                                      .low = -INFINITY,
                                      .high = INFINITY,
                                      .output_size = sizeof(float)};
    requantizing->has_biases = lc_node_own_input_count(node) > 2;
    requantizing->keeps_integers =
        node->epilogue == NULL && node_output(node, 0)->type == LICHEN_I32;
    return requantizing;
}

static void copy_integers(const Requantizer *job) {
    for (int64_t row = 0; row < job->rows; row++) {
        uint32_t *output = (uint32_t *)job->output + row * job->output_pitch;
        memcpy(output, job->sums + row * job->sums_pitch, (size_t)job->columns * sizeof *output);
        for (int64_t i = 0; i < job->columns && job->biases != NULL; i++) {
            output[i] += (uint32_t)job->biases[i];
        }
    }
}

static void requantize(const Epilogue *epilogue, const OutputBlock *block, int64_t rows,
                       int64_t columns) {
    const Requantizing *requantizing = epilogue->requantizing;
    const Plane *operands = block->planes + 1;
    bool is_last = epilogue->rest == NULL;
    Requantizer job = requantizing->job;
    job.sums = block->finish.output;
    job.sums_pitch = block->finish.output_pitch;
    job.rows = rows;
    job.columns = columns;
    job.biases = block->biases;
    job.scales = requantizing->scales != 0 ? (float *)operands[requantizing->scales].data : NULL;
    job.offsets = requantizing->offsets != 0 ? (float *)operands[requantizing->offsets].data : NULL;
    job.output = is_last ? (void *)block->planes[0].data : block->finish.output;
    job.output_pitch = is_last ? block->planes[0].row_stride : block->finish.output_pitch;
    if (requantizing->keeps_integers) {
        copy_integers(&job);
    } else {
        requantizing->kernels->requantize(&job);
    }
}

/* ---- Epilogues ------------------------------------------------------------------------------ */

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
    Requantizing *requantizing = node->is_exact ? begin_requantizing(choice) : NULL;
    epilogue.requantizing = requantizing;
    if (node->epilogue == NULL) {
        return epilogue;
    }
    finishes = finishes && node->operands[0]->type == LICHEN_F32;
    int finished = finishes ? take_finish(&epilogue, node->epilogue) : 0;
    if (requantizing != NULL) {
        finished = take_requantizing(&epilogue, requantizing, node->epilogue, finished);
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
        requantize(epilogue, block, rows, columns);
    }
    if (epilogue->rest != NULL) {
        block->planes[1] = (Plane){(char *)block->finish.output, block->finish.output_pitch, 1};
        lc_strips_run(epilogue->rest, block->planes, rows, columns, scratch);
    }
}
