#include "cpu/requantizing.h"

#include "cpu/epilogue_terms.h"

#include <math.h>
#include <string.h>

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

int lc_requantizing_take(const Epilogue *epilogue, Requantizing *requantizing,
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

Requantizing *lc_requantizing_begin(const Choice *choice) {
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

void lc_requantizing_run(const Epilogue *epilogue, const OutputBlock *block, int64_t rows,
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
