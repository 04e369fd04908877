/* Running a map in float32: each operation in turn, over strips that stay in the first cache. */
#ifndef LICHEN_CPU_STRIPS_H
#define LICHEN_CPU_STRIPS_H

#include "cpu/choice.h"

/* An operand's part of a block of rows and columns. Strides count elements. */
typedef struct Plane {
    char *data;
    int64_t row_stride;
    int64_t column_stride;
} Plane;

typedef struct StripInstruction {
    uint8_t op; /* A MapOp or one of the STRIP operations. */
    uint8_t arity;
    uint8_t arguments[3]; /* Earlier instructions; for MAP_LOAD, the operand. */
    uint8_t type;         /* What MAP_LOAD reads. */
    uint8_t temporary;
    float constant;
} StripInstruction;

typedef struct StripProgram {
    const CpuKernels *kernels;
    const StripInstruction *code;
    int length;
    lichen_type result_type;
    bool gives_codes; /* Its results are integers that fit that type, of 1 or 2 bytes. */
    size_t scratch_bytes;
} StripProgram;

/* `program` is single precision. Instructions that its result does not need are dropped. */
const StripProgram *lc_strips_compile(const Choice *choice, const MapProgram *program);

/* Whether such an integer type holds every number from `low` to `high`. */
bool lc_type_holds_codes(lichen_type type, double low, double high);

/* `planes` holds the output and then the operands. The output may also be an operand. */
void lc_strips_run(const StripProgram *program, const Plane *planes, int64_t rows, int64_t columns,
                   char *scratch);

/* The floats in each temporary. Gaps keep the temporaries out of each other's cache sets. */
enum { STRIP_FLOATS = 1024, TEMPORARY_PITCH = STRIP_FLOATS + 3 * MOST_LANES };

#endif
