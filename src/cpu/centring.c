/* Steps for the small maps that only take the zero point from 8-bit codes.
 *
 * A quantised model that streams has one ahead of most layers, since its state stays in codes. On
 * strips, beginning their three passes would take longer than the layer itself. */
#include "cpu/choice.h"

#include <math.h>

enum { MOST_CODES = 4096 };

static bool is_cast(const MapInstruction *instruction, int source, lichen_type type) {
    return instruction->op == MAP_CAST && instruction->arguments[0] == source &&
           instruction->type == type;
}

static bool find_zero(const MapProgram *program, float *zero) {
    const MapInstruction *code = program->code;
    int position = program->length - 1;
    if (code[position].op == MAP_CAST && code[position].type == LICHEN_I16) {
        position = code[position].arguments[0];
    }
    double number = 0;
    if (code[position].op == MAP_SUBTRACT && code[code[position].arguments[1]].op == MAP_CONSTANT) {
        number = code[code[position].arguments[1]].constant.real;
        position = code[position].arguments[0];
    }
    *zero = (float)number;
    return is_cast(&code[position], 0, LICHEN_F32) && code[0].op == MAP_LOAD &&
           fabs(number) <= UINT8_MAX && number == rint(number);
}

typedef struct CentringStep {
    const CpuKernels *kernels;
    Centring job;
} CentringStep;

static bool run_centring(const void *parameters, const Call *call) {
    const CentringStep *step = parameters;
    step->kernels->centre_codes(&step->job, call->data[0], call->data[1]);
    return true;
}

bool lc_try_centring(const Choice *choice) {
    Node *node = choice->node;
    float zero = 0;
    if (node->input_count != 1 || !find_zero(node->attributes, &zero)) {
        return false;
    }
    const Tensor *codes = node->operands[0];
    const Tensor *output = node_output(node, 0);
    Loops loops;
    lc_loops_over(&loops, (const Tensor *[]){output, codes}, 2, 2);
    if ((codes->type != LICHEN_U8 && codes->type != LICHEN_I8) ||
        tensor_count(codes) > MOST_CODES || loops.shape.rank != 2 || loops.strides[0][1] != 1 ||
        loops.strides[1][1] != 1 || loops.shape.dims[1] < choice->cpu->kernels->lanes) {
        return false;
    }
    CentringStep *step = ALLOCATE_IN_PLAN(choice, CentringStep, 1);
    step->kernels = choice->cpu->kernels;
    step->job = (Centring){.is_signed = codes->type == LICHEN_I8,
                           .gives_words = output->type == LICHEN_I16,
                           .zero = zero,
                           .rows = loops.shape.dims[0],
                           .columns = loops.shape.dims[1],
                           .source_pitch = loops.strides[1][0],
                           .target_pitch = loops.strides[0][0]};
    node->kernel = (Kernel){.name = "centre", .run = run_centring, .parameters = step};
    return true;
}
