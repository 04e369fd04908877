/* The part of a quantised node's epilogue that takes its staged sums to reals or codes. */
#ifndef LICHEN_CPU_REQUANTIZING_H
#define LICHEN_CPU_REQUANTIZING_H

#include "cpu/epilogue.h"

typedef struct Requantizing {
    const CpuKernels *kernels;
    Requantizer job; /* Without its addresses. */
    bool has_biases;
    bool has_whole_vectors; /* In each row of each block. */
    bool keeps_integers;    /* The output is the sums themselves. */
    int scales;             /* The operand, or 0 for none. */
    int offsets;
    /* A second pass, which adds another quantised tensor and rounds again. */
    int residual; /* The operand, or 0 for none. */
    Requantizer addition;
} Requantizing;

/* One that only converts the sums. */
Requantizing *lc_requantizing_begin(const Choice *choice);

/* Takes over what it can of the operations after `position`, and returns the last of them. */
int lc_requantizing_take(const Epilogue *epilogue, Requantizing *requantizing,
                         const MapProgram *program, int position);

/* Writes the block's output or, if the epilogue has a rest, its stage again. */
void lc_requantizing_run(const Epilogue *epilogue, const OutputBlock *block, int64_t rows,
                         int64_t columns);

#endif
