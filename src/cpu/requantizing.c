#include "cpu/requantizing.h"

#include "cpu/epilogue_terms.h"
#include "graph/window.h"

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

static void take_bounds_and_rounding(Requantizer *job, Trail *trail) {
    take_constant(trail, MAP_MAX, &job->low);
    take_constant(trail, MAP_MIN, &job->high);
    take_rounding(job, trail);
    take_cast(job, trail);
}

static Requantizer unit_job(bool takes_integers) {
    return (Requantizer){.takes_integers = takes_integers,
                         .scale = 1,
                         .gain = 1,
                         .low = -INFINITY,
                         .high = INFINITY,
                         .output_size = sizeof(float)};
}

/* The operand that a term is, as it is or cast from int16, times a constant; or 0. */
static int find_residual(const Epilogue *epilogue, const MapProgram *program,
                         const MapInstruction *term, Requantizer *job) {
    const MapInstruction *factor = &program->code[term->arguments[1]];
    if (term->op != MAP_MULTIPLY || factor->op != MAP_CONSTANT ||
        !isfinite(factor->constant.real)) {
        return 0;
    }
    const MapInstruction *load = &program->code[term->arguments[0]];
    job->residual_scale = (float)factor->constant.real;
    job->has_residual_words = load->op == MAP_CAST;
    load = job->has_residual_words ? &program->code[load->arguments[0]] : load;
    bool has_its_type = load->type == (job->has_residual_words ? LICHEN_I16 : LICHEN_F32);
    return has_its_type ? operand_with_rows(epilogue, load) : 0;
}

static void take_residual(const Epilogue *epilogue, Requantizing *requantizing, Trail *trail) {
    Trail ahead = *trail;
    Requantizer job = unit_job(false);
    if (!take_constant(&ahead, MAP_MULTIPLY, &job.scale) || !requantizing->has_whole_vectors) {
        return;
    }
    const MapInstruction *term = next_term(&ahead, MAP_ADD);
    int residual = term != NULL ? find_residual(epilogue, ahead.program, term, &job) : 0;
    ahead.position = ahead.next;
    take_bounds_and_rounding(&job, &ahead);
    if (residual != 0 && job.rounds) {
        requantizing->residual = residual;
        requantizing->addition = job;
        *trail = ahead;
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
    take_bounds_and_rounding(job, &trail);
    take_residual(epilogue, requantizing, &trail);
    return trail.position;
}

Requantizing *lc_requantizing_begin(const Choice *choice) {
    const Node *node = choice->node;
    Requantizing *requantizing = ALLOCATE_IN_PLAN(choice, Requantizing, 1);
    requantizing->kernels = choice->cpu->kernels;
    requantizing->job = unit_job(node->operands[0]->type != LICHEN_F32);
    bool is_grouped = node->primitive == &lc_convolve_primitive &&
                      ((const WindowAttributes *)node->attributes)->groups > 1;
    requantizing->has_whole_vectors =
        !is_grouped && tensor_dim(node_output(node, 0), -1) % requantizing->kernels->lanes == 0;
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

/* From the stage to the output, or else to the stage again. */
static Requantizer aim(Requantizer job, const OutputBlock *block, int64_t rows, int64_t columns,
                       bool is_last) {
    job.sums = block->finish.output;
    job.sums_pitch = block->finish.output_pitch;
    job.rows = rows;
    job.columns = columns;
    job.output = is_last ? (void *)block->planes[0].data : block->finish.output;
    job.output_pitch = is_last ? block->planes[0].row_stride : block->finish.output_pitch;
    return job;
}

void lc_requantizing_run(const Epilogue *epilogue, const OutputBlock *block, int64_t rows,
                         int64_t columns) {
    const Requantizing *requantizing = epilogue->requantizing;
    const Plane *operands = block->planes + 1;
    bool has_rest = epilogue->rest != NULL;
    bool adds = requantizing->residual != 0;
    Requantizer job = aim(requantizing->job, block, rows, columns, !has_rest && !adds);
    job.biases = block->biases;
    job.scales = requantizing->scales != 0 ? (float *)operands[requantizing->scales].data : NULL;
    job.offsets = requantizing->offsets != 0 ? (float *)operands[requantizing->offsets].data : NULL;
    if (requantizing->keeps_integers) {
        copy_integers(&job);
        return;
    }
    requantizing->kernels->requantize(&job);
    if (adds) {
        job = aim(requantizing->addition, block, rows, columns, !has_rest);
        job.residual = operands[requantizing->residual].data;
        job.residual_pitch = operands[requantizing->residual].row_stride;
        requantizing->kernels->requantize(&job);
    }
}
