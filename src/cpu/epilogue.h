/* The output of a node that makes matrices, and the map that is applied to it.
 *
 * A leading bias, scale, addend, slope and clamp are applied while the sums are in registers.
 * Whatever remains runs over each block as soon as it is written, while it is still in cache.
 *
 * The exact sums of a quantised node are staged: the kernel leaves a block of them in the scratch,
 * and one pass takes the usual way from there to codes. */
#ifndef LICHEN_CPU_EPILOGUE_H
#define LICHEN_CPU_EPILOGUE_H

#include "cpu/strips.h"

/* A number for each column: an operand's row, or else a constant that is repeated in the plan. */
typedef struct ColumnTerm {
    int operand;
    const float *repeated; /* NULL, with operand 0, if there is no such term. */
} ColumnTerm;

typedef struct Epilogue {
    int rank;
    const int64_t *dims;
    const int64_t *strides;          /* [operand][rank]; operand 0 is the output. */
    uint8_t sizes[MAP_MAX_OPERANDS]; /* Of their elements. */
    int operand_count;
    int first_extra; /* Where operand 1 is among the node's. The output comes after the last. */
    bool zeroes_nan;
    ColumnTerm bias;
    ColumnTerm scales;
    ColumnTerm shifts;
    int addend; /* The operand, or 0 for none. */
    ColumnTerm slopes;
    bool clamps;
    float low;
    float high;
    const struct Requantizing *requantizing; /* If it is staged. */
    const StripProgram *rest;                /* Or NULL. */
} Epilogue;

/* What a kernel can apply by itself, in the order that it does. */
enum {
    APPLIES_NAN_GUARD = 1 << 0,
    APPLIES_BIAS = 1 << 1,
    APPLIES_SCALES = 1 << 2,
    APPLIES_SHIFTS = 1 << 3,
    APPLIES_ADDEND = 1 << 4,
    APPLIES_SLOPES = 1 << 5,
    APPLIES_FLOOR = 1 << 6,
    APPLIES_CEILING = 1 << 7,
    APPLIES_SCALING = APPLIES_SCALES | APPLIES_SHIFTS,
    APPLIES_FINISH = 2 * APPLIES_CEILING - APPLIES_BIAS
};

Epilogue lc_epilogue_plan(const Choice *choice, unsigned abilities);

static inline size_t epilogue_scratch_bytes(const Epilogue *epilogue) {
    return epilogue->rest != NULL ? epilogue->rest->scratch_bytes : 0;
}

typedef struct OutputBlock {
    Finish finish;
    Plane planes[MAX_WALKED];
    const int32_t *biases;
} OutputBlock;

/* Finds the block that begins at a row and a column of one matrix of the batch. */
void lc_epilogue_locate(const Epilogue *epilogue, const Call *call, int64_t matrix, int64_t row,
                        int64_t column, OutputBlock *block);

/* How many sums a staged block should hold, to stay in the first cache. */
enum { STAGED_SUMS = 4608 };

static inline int64_t stage_bytes(int64_t rows, int64_t columns) {
    return rows * round_up(columns, MOST_LANES) * (int64_t)sizeof(float);
}

/* Makes the kernel write the block to `stage` instead. */
static inline void epilogue_stage(OutputBlock *block, char *stage, int64_t columns) {
    block->finish.output = (float *)stage;
    block->finish.output_pitch = round_up(columns, MOST_LANES);
}

/* Applies what the kernel has not. */
void lc_epilogue_complete(const Epilogue *epilogue, OutputBlock *block, int64_t rows,
                          int64_t columns, char *scratch);

#endif
