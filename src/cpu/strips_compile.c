/* From a map's program to the fewest passes over a strip. */
#include "cpu/strips.h"

#include <math.h>

typedef struct Draft {
    StripInstruction code[MAP_MAX_LENGTH];
    int uses[MAP_MAX_LENGTH];
    int length;
} Draft;

static void translate(Draft *draft, const MapProgram *program) {
    int places[MAP_MAX_LENGTH] = {0};
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *source = &program->code[position];
        StripInstruction made = {.op = source->op,
                                 .arity = (uint8_t)map_op_arity(source->op),
                                 .arguments = {source->arguments[0]},
                                 .type = source->type};
        for (int i = 0; i < made.arity; i++) {
            made.arguments[i] = (uint8_t)places[source->arguments[i]];
        }
        if (made.op == MAP_CONSTANT) {
            made.constant = made.type == LICHEN_BOOL ? (float)source->constant.integer
                                                     : (float)source->constant.real;
        }
        /* Loads and stores convert by themselves. */
        if (made.op == MAP_CAST && made.type == LICHEN_BOOL) {
            made.op = STRIP_IS_NONZERO;
        } else if (made.op == MAP_CAST && position + 1 < program->length) {
            places[position] = made.arguments[0];
            continue;
        }
        places[position] = draft->length;
        draft->code[draft->length++] = made;
    }
}

static void count_uses(Draft *draft) {
    for (int position = 0; position < draft->length; position++) {
        draft->uses[position] = position == draft->length - 1;
    }
    for (int position = draft->length - 1; position >= 0; position--) {
        for (int i = 0; i < draft->code[position].arity && draft->uses[position] > 0; i++) {
            draft->uses[draft->code[position].arguments[i]]++;
        }
    }
}

static bool is_bound(const Draft *draft, int position) {
    return draft->code[position].op == MAP_CONSTANT && !isnan(draft->code[position].constant);
}

static bool is_constant(const Draft *draft, int position, float value) {
    return draft->code[position].op == MAP_CONSTANT && draft->code[position].constant == value;
}

/* Whether an instruction holds a linear function of `x` within 0 and 1. */
static bool is_hard_sigmoid(const Draft *draft, const StripInstruction *clamp, int x) {
    const StripInstruction *line = &draft->code[clamp->arguments[0]];
    return clamp->op == STRIP_CLAMP && is_constant(draft, clamp->arguments[1], 0) &&
           is_constant(draft, clamp->arguments[2], 1) && line->op == STRIP_MULTIPLY_ADD &&
           line->arguments[0] == x;
}

/* Tries to swallow the instruction that gives the argument on `side` of a binary one. */
static bool combine_with(const Draft *draft, StripInstruction *outer, int side) {
    const StripInstruction *inner = &draft->code[outer->arguments[side]];
    uint8_t first = inner->arguments[0];
    uint8_t second = inner->arguments[1];
    uint8_t other = outer->arguments[1 - side];
    if (draft->uses[outer->arguments[side]] != 1) {
        return false;
    }
    if (outer->op == MAP_ADD && inner->op == MAP_MULTIPLY) {
        *outer =
            (StripInstruction){STRIP_MULTIPLY_ADD, 3, {first, second, other}, LICHEN_F32, 0, 0};
    } else if (outer->op == MAP_MULTIPLY && inner->op == MAP_SIGMOID && first == other) {
        *outer = (StripInstruction){STRIP_SILU, 1, {first}, LICHEN_F32, 0, 0};
    } else if (outer->op == MAP_MULTIPLY && is_hard_sigmoid(draft, inner, other)) {
        *outer = draft->code[first];
        outer->op = STRIP_HARD_SWISH;
    } else if (outer->op == MAP_MIN && inner->op == MAP_MAX && is_bound(draft, second) &&
               is_bound(draft, other)) {
        *outer = (StripInstruction){STRIP_CLAMP, 3, {first, second, other}, LICHEN_F32, 0, 0};
    } else {
        return false;
    }
    return true;
}

/* What an instruction is in terms of an earlier one: slope * base + offset. */
typedef struct Line {
    int base;
    float slope;
    float offset;
} Line;

static Line line_of(const Draft *draft, int position) {
    const StripInstruction *instruction = &draft->code[position];
    bool commutes = instruction->op == MAP_ADD || instruction->op == MAP_MULTIPLY;
    int side = commutes && is_bound(draft, instruction->arguments[0]) ? 0 : 1;
    if ((!commutes && instruction->op != MAP_DIVIDE) || draft->uses[position] != 1 ||
        !is_bound(draft, instruction->arguments[side])) {
        return (Line){position, 1, 0};
    }
    float number = draft->code[instruction->arguments[side]].constant;
    Line line = line_of(draft, instruction->arguments[1 - side]);
    if (instruction->op == MAP_ADD) {
        return (Line){line.base, line.slope, line.offset + number};
    }
    number = instruction->op == MAP_DIVIDE ? 1 / number : number;
    return (Line){line.base, line.slope * number, line.offset * number};
}

static StripInstruction constant_of(float number) {
    return (StripInstruction){.op = MAP_CONSTANT, .type = LICHEN_F32, .constant = number};
}

/* Exporters order GELU's factors in every way. Its two constants take the places of the error
 * function and of its argument, which nothing else reads. */
static void find_gelu(Draft *draft, int position, int side) {
    Line whole = line_of(draft, position);
    const StripInstruction *product = &draft->code[whole.base];
    if (product->op != MAP_MULTIPLY || whole.offset != 0) {
        return;
    }
    Line gate = line_of(draft, product->arguments[side]);
    Line other = line_of(draft, product->arguments[1 - side]);
    if (draft->code[gate.base].op != MAP_ERF || gate.slope != gate.offset || other.offset != 0 ||
        draft->uses[gate.base] != 1 || draft->uses[whole.base] != 1) {
        return;
    }
    uint8_t argument = draft->code[gate.base].arguments[0];
    Line inner = line_of(draft, argument);
    if (inner.base == other.base && inner.base != argument && inner.offset == 0) {
        draft->code[argument] = constant_of(inner.slope);
        draft->code[gate.base] = constant_of(gate.slope * other.slope * whole.slope);
        draft->code[position] = (StripInstruction){
            STRIP_GELU, 3, {(uint8_t)inner.base, argument, (uint8_t)gate.base}, LICHEN_F32, 0, 0};
        count_uses(draft);
    }
}

static void combine(Draft *draft) {
    for (int position = draft->length - 1; position >= 0; position--) {
        if (draft->code[position].op == MAP_MULTIPLY && draft->uses[position] > 0) {
            find_gelu(draft, position, 0);
            find_gelu(draft, position, 1);
        }
    }
    for (int position = 0; position < draft->length; position++) {
        StripInstruction *instruction = &draft->code[position];
        if (instruction->arity == 2 && !combine_with(draft, instruction, 0)) {
            combine_with(draft, instruction, 1);
        }
    }
    /* Only now, since a maximum may be the first half of a clamp. */
    for (int position = 0; position < draft->length; position++) {
        StripInstruction *maximum = &draft->code[position];
        const uint8_t *arguments = maximum->arguments;
        if (maximum->op == MAP_MAX && draft->code[arguments[0]].op == STRIP_MULTIPLY_ADD &&
            draft->uses[arguments[0]] == 1 && is_constant(draft, arguments[1], 0)) {
            *maximum = draft->code[arguments[0]];
            maximum->op = STRIP_RECTIFY;
        }
    }
}

/* Drops what is unused, and gives each result the lowest temporary that is free. */
static int emit(Draft *draft, StripInstruction *code, int *temporary_count) {
    int places[MAP_MAX_LENGTH] = {0};
    uint64_t busy = 0;
    int length = 0;
    for (int position = 0; position < draft->length; position++) {
        if (draft->uses[position] == 0) {
            continue;
        }
        StripInstruction instruction = draft->code[position];
        while ((busy >> instruction.temporary & 1) != 0) {
            instruction.temporary++;
        }
        busy |= (uint64_t)1 << instruction.temporary;
        *temporary_count = (int)max_i64(*temporary_count, instruction.temporary + 1);
        for (int i = 0; i < instruction.arity; i++) {
            int argument = instruction.arguments[i];
            instruction.arguments[i] = (uint8_t)places[argument];
            if (--draft->uses[argument] == 0) {
                busy &= ~((uint64_t)1 << code[places[argument]].temporary);
            }
        }
        places[position] = length;
        code[length++] = instruction;
    }
    return length;
}

bool lc_type_holds_codes(lichen_type type, double low, double high) {
    return (type == LICHEN_U8 || type == LICHEN_I8 || type == LICHEN_I16) &&
           fmin(low, high) >= (double)lc_lowest_number(type).integer &&
           high <= (double)lc_highest_number(type).integer;
}

/* Whether the last instruction casts what a saturation gives, perhaps moved by a zero point. */
static bool ends_in_codes(const Draft *draft) {
    const StripInstruction *code = draft->code;
    const StripInstruction *cast = &code[draft->length - 1];
    if (cast->op != MAP_CAST) {
        return false;
    }
    const StripInstruction *source = &code[cast->arguments[0]];
    float zero = 0;
    if (source->op == MAP_ADD && is_bound(draft, source->arguments[1])) {
        zero = code[source->arguments[1]].constant;
        source = &code[source->arguments[0]];
    }
    return source->op == MAP_SATURATE && zero == rintf(zero) &&
           is_bound(draft, source->arguments[1]) && is_bound(draft, source->arguments[2]) &&
           lc_type_holds_codes(cast->type, code[source->arguments[1]].constant + zero,
                               code[source->arguments[2]].constant + zero);
}

const StripProgram *lc_strips_compile(const Choice *choice, const MapProgram *program) {
    Draft draft = {0};
    translate(&draft, program);
    bool gives_codes = ends_in_codes(&draft);
    if (gives_codes) {
        draft.length = draft.code[draft.length - 1].arguments[0] + 1;
    }
    count_uses(&draft);
    combine(&draft);
    count_uses(&draft);

    StripInstruction *code = ALLOCATE_IN_PLAN(choice, StripInstruction, draft.length);
    StripProgram *compiled = ALLOCATE_IN_PLAN(choice, StripProgram, 1);
    int temporary_count = 0;
    compiled->kernels = choice->cpu->kernels;
    compiled->code = code;
    compiled->gives_codes = gives_codes;
    compiled->length = emit(&draft, code, &temporary_count);
    compiled->result_type = program->code[program->length - 1].type;
    compiled->scratch_bytes = (size_t)temporary_count * TEMPORARY_PITCH * sizeof(float);
    return compiled;
}
