/* Reading an epilogue's program, for the operations that a kernel can take over. */
#ifndef LICHEN_CPU_EPILOGUE_TERMS_H
#define LICHEN_CPU_EPILOGUE_TERMS_H

#include "cpu/epilogue.h"

/* The one instruction that reads the one at `position`, and that just once; or 0. */
static inline int sole_reader(const MapProgram *program, int position) {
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
static inline int operand_with_rows(const Epilogue *epilogue, const MapInstruction *term) {
    int operand = term->op == MAP_LOAD ? term->arguments[0] : 0;
    int last = epilogue->rank - 1;
    int64_t stride = epilogue->strides[(int64_t)operand * epilogue->rank + last];
    return stride == 1 || epilogue->dims[last] == 1 ? operand : 0;
}

static inline bool repeats_down_rows(const Epilogue *epilogue, int operand) {
    int axis = epilogue->rank - 2;
    return epilogue->strides[(int64_t)operand * epilogue->rank + axis] == 0 ||
           epilogue->dims[axis] == 1;
}

#endif
