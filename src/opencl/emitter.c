/* Printing a map as the function that ends each kernel. Nothing of a model but its operations goes
 * into the text: constants are arguments, and names have no part in it. */
#include "opencl/draft.h"

#include <string.h>

/* In these, $0 to $2 stand for the arguments. Floats are computed as float, and all else as
 * Integer. */
static const char *const real_forms[MAP_OP_COUNT] = {
    [MAP_NEGATE] = "-$0",
    [MAP_ABS] = "fabs($0)",
    [MAP_SIGN] = "$0 > 0.0f ? 1.0f : $0 < 0.0f ? -1.0f : $0 + 0.0f",
    [MAP_FLOOR] = "floor($0)",
    [MAP_CEIL] = "ceil($0)",
    [MAP_ROUND] = "rint($0)",
    [MAP_SQRT] = "sqrt($0)",
    [MAP_EXP] = "exp($0)",
    [MAP_LOG] = "log($0)",
    [MAP_ERF] = "erf($0)",
    [MAP_TANH] = "tanh($0)",
    [MAP_SIGMOID] = "1.0f / (1.0f + exp(-$0))",
    [MAP_EXPM1] = "expm1($0)",
    [MAP_LOG1P] = "log1p($0)",
    [MAP_SIN] = "sin($0)",
    [MAP_COS] = "cos($0)",
    [MAP_TAN] = "tan($0)",
    [MAP_ASIN] = "asin($0)",
    [MAP_ACOS] = "acos($0)",
    [MAP_ATAN] = "atan($0)",
    [MAP_SINH] = "sinh($0)",
    [MAP_COSH] = "cosh($0)",
    [MAP_ASINH] = "asinh($0)",
    [MAP_ACOSH] = "acosh($0)",
    [MAP_ATANH] = "atanh($0)",
    [MAP_ADD] = "$0 + $1",
    [MAP_SUBTRACT] = "$0 - $1",
    [MAP_MULTIPLY] = "$0 * $1",
    [MAP_DIVIDE] = "$0 / $1",
    [MAP_REMAINDER] = "fmod($0, $1)",
    [MAP_MODULO] = "real_modulo($0, $1)",
    [MAP_POWER] = "pow($0, $1)",
    [MAP_MIN] = "$0 < $1 || $0 != $0 ? $0 : $1",
    [MAP_MAX] = "$0 > $1 || $0 != $0 ? $0 : $1",
    [MAP_LEAK] = "$0 < 0.0f ? $0 * $1 : $0",
    [MAP_EQUAL] = "$0 == $1",
    [MAP_LESS] = "$0 < $1",
    [MAP_LESS_EQUAL] = "$0 <= $1",
    [MAP_SATURATE] = "rint(fmin(fmax($0, $1), $2)) + 0.0f",
};

static const char *const integer_forms[MAP_OP_COUNT] = {
    [MAP_NEGATE] = "0 - (Bits)$0",
    [MAP_ABS] = "abs($0)",
    [MAP_SIGN] = "clamp($0, (Integer)-1, (Integer)1)",
    [MAP_NOT] = "~$0",
    [MAP_FLOOR] = "$0",
    [MAP_CEIL] = "$0",
    [MAP_ROUND] = "$0",
    [MAP_ADD] = "(Bits)$0 + (Bits)$1",
    [MAP_SUBTRACT] = "(Bits)$0 - (Bits)$1",
    [MAP_MULTIPLY] = "integer_times($0, $1)",
    [MAP_DIVIDE] = "integer_divide($0, $1)",
    [MAP_REMAINDER] = "integer_remainder($0, $1)",
    [MAP_MODULO] = "integer_modulo($0, $1)",
    [MAP_MIN] = "min($0, $1)",
    [MAP_MAX] = "max($0, $1)",
    [MAP_LEAK] = "$0 < 0 ? integer_times($0, $1) : $0",
    [MAP_AND] = "$0 & $1",
    [MAP_OR] = "$0 | $1",
    [MAP_XOR] = "$0 ^ $1",
    [MAP_SHIFT_LEFT] = "(Bits)$1 < 8 * sizeof(Bits) ? (Bits)$0 << $1 : 0",
    [MAP_SHIFT_RIGHT] = "$0 >> min((Bits)$1, (Bits)(8 * sizeof(Bits) - 1))",
    [MAP_EQUAL] = "$0 == $1",
    [MAP_LESS] = "$0 < $1",
    [MAP_LESS_EQUAL] = "$0 <= $1",
    [MAP_SELECT] = "$0 != 0 ? $1 : $2",
};

const char *lc_cl_type_name(const ClDevice *device, lichen_type type) {
    bool has_int64 = device->context.limits.has_int64;
    switch (type) {
        /* clang-format off */
    case LICHEN_F32: return "float";
    case LICHEN_F16: return "half";
    case LICHEN_BOOL: case LICHEN_U8: return "uchar";
    case LICHEN_I8: return "char";
    case LICHEN_U16: return "ushort";
    case LICHEN_I16: return "short";
    case LICHEN_I32: return "int";
    case LICHEN_U32: return has_int64 ? "uint" : NULL;
    case LICHEN_I64: return has_int64 ? "long" : NULL;
    default: return NULL;
        /* clang-format on */
    }
}

lichen_type lc_cl_type_for_moving(lichen_type type) {
    switch (type == LICHEN_STRING ? 0 : type_size(type)) {
        /* clang-format off */
    case 1: return LICHEN_U8;
    case 2: return LICHEN_I16;
    case 4: return LICHEN_I32;
    case 8: return LICHEN_I64;
    default: return LICHEN_STRING;
        /* clang-format on */
    }
}

/* NULL if there is none. */
static const char *form_of(const MapProgram *program, const MapInstruction *instruction) {
    lichen_type source = program->code[instruction->arguments[0]].type;
    if (instruction->op == MAP_CAST && instruction->type == LICHEN_BOOL) {
        return "$0 != 0";
    }
    if (instruction->op == MAP_CAST) {
        bool truncates = type_is_float(source) && !type_is_float(instruction->type);
        return truncates ? "SATURATED(Integer, $0)" : "$0";
    }
    if (instruction->op == MAP_NOT && source == LICHEN_BOOL) {
        return "$0 == 0";
    }
    return (type_is_float(source) ? real_forms : integer_forms)[instruction->op];
}

const char *lc_cl_check_program(const ClDevice *device, const MapProgram *program) {
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *instruction = &program->code[position];
        if (lc_cl_type_name(device, instruction->type) == NULL) {
            return instruction->type == LICHEN_F64 ? "the kernels do without float64"
                                                   : UNUSUAL_TYPE;
        }
        if (instruction->op >= MAP_CAST && form_of(program, instruction) == NULL) {
            return "there is no kernel for one of its operations on integers";
        }
    }
    return NULL;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void write_operation(Draft *draft, const MapProgram *program,
                            const MapInstruction *instruction) {
    lichen_type type = instruction->type;
    if (type == LICHEN_F16) {
        lc_cl_write(draft, "round_to_half(");
    } else if (type == LICHEN_BOOL) {
        lc_cl_write(draft, "0 != (");
    } else {
        lc_cl_write(draft, "(%s)(", lc_cl_type_name(draft->choice->device, type));
    }
    for (const char *form = form_of(program, instruction); *form != '\0';) {
        int plain = (int)strcspn(form, "$");
        lc_cl_write(draft, "%.*s", plain, form);
        form += plain;
        if (*form == '$') {
            lc_cl_write(draft, "v%d", instruction->arguments[form[1] - '0']);
            form += 2;
        }
    }
    lc_cl_write(draft, ")");
}

static void write_load(Draft *draft, int tensor, lichen_type type) {
    if (type == LICHEN_F16) {
        lc_cl_write(draft, "vload_half(LOCATE(at%d, place, along), x%d)", tensor, tensor);
    } else {
        lc_cl_write(draft, "x%d[LOCATE(at%d, place, along)]%s", tensor, tensor,
                    type == LICHEN_BOOL ? " != 0" : "");
    }
}

static void write_body(Draft *draft, const MapProgram *program, bool takes_value) {
    lc_cl_write(draft, "void emit(EMITTED, int8 place, int along, Value value) {\n#pragma OPENCL "
                       "FP_CONTRACT OFF\n");
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *instruction = &program->code[position];
        lc_cl_write(draft, "%s v%d = ", type_is_float(instruction->type) ? "float" : "Integer",
                    position);
        if (instruction->op == MAP_CONSTANT) {
            lc_cl_write(draft, "k%d", position);
        } else if (instruction->op != MAP_LOAD) {
            write_operation(draft, program, instruction);
        } else if (takes_value && instruction->arguments[0] == 0) {
            lc_cl_write(draft, "value");
        } else {
            write_load(draft, 1 + instruction->arguments[0], instruction->type);
        }
        lc_cl_write(draft, ";\n");
    }
    int last = program->length - 1;
    if (program->code[last].type == LICHEN_F16) {
        lc_cl_write(draft, "vstore_half_rte(v%d, LOCATE(at0, place, along), x0);\n}\n", last);
    } else {
        lc_cl_write(draft, "x0[LOCATE(at0, place, along)] = v%d;\n}\n", last);
    }
}

static void pass_constant(Draft *draft, const MapInstruction *constant) {
    if (type_is_float(constant->type)) {
        lc_cl_pass(draft, &(float){(float)constant->constant.real}, sizeof(float));
    } else if (draft->choice->device->context.limits.has_int64) {
        lc_cl_pass(draft, &constant->constant.integer, sizeof(int64_t));
    } else {
        lc_cl_pass_int(draft, constant->constant.integer);
    }
}

void lc_cl_pass_emitter(Draft *draft, const MapProgram *program, const Tensor *tensors,
                        bool takes_value) {
    const ClDevice *device = draft->choice->device;
    char names[MOST_WRITTEN / 8] = "x0, at0";
    lc_cl_write(draft, "#define Value %s\n",
                takes_value ? lc_cl_type_name(device, program->code[0].type) : "int");
    lc_cl_write(draft, "#define EMITTED __global %s *x0, int8 at0",
                lc_cl_type_name(device, tensors->type));
    lc_cl_pass_tensor(draft, tensors);
    for (int i = 1 + takes_value; i <= program->operand_count; i++) {
        lc_cl_write(draft, ", __global const %s *restrict x%d, int8 at%d",
                    lc_cl_type_name(device, tensors[i].type), i, i);
        lc_text_append(names, sizeof names, ", x%d, at%d", i, i);
        lc_cl_pass_tensor(draft, &tensors[i]);
    }
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *instruction = &program->code[position];
        if (instruction->op == MAP_CONSTANT) {
            lc_cl_write(draft, ", %s k%d", type_is_float(instruction->type) ? "float" : "Integer",
                        position);
            lc_text_append(names, sizeof names, ", k%d", position);
            pass_constant(draft, instruction);
        }
    }
    lc_cl_write(draft, "\n#define PASSED %s\n", names);
    write_body(draft, program, takes_value);
}

void lc_cl_pass_output(Draft *draft, const Tensor *output) {
    MapProgram program = {1, 1, {{.op = MAP_LOAD, .type = (uint8_t)output->type}}};
    lc_cl_pass_emitter(draft, &program, output, true);
}

void lc_cl_pass_epilogue(Draft *draft, Tensor (*view)(const Tensor *)) {
    const Node *node = draft->choice->node;
    Tensor tensors[MAX_WALKED] = {view != NULL ? view(node_output(node, 0))
                                               : *node_output(node, 0)};
    if (node->epilogue == NULL) {
        lc_cl_pass_output(draft, tensors);
        return;
    }
    for (int i = lc_node_own_input_count(node), place = 2; i < node->input_count; i++, place++) {
        tensors[place] = view != NULL ? view(node->operands[i]) : *node->operands[i];
    }
    lc_cl_pass_emitter(draft, node->epilogue, tensors, true);
}
