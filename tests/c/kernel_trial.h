/* Tries a random graph on every instruction set that the processor has, fused and not, on one
 * thread and on several, against its reference kernels. Every buffer lies against a guard page.
 *
 * LICHEN_TEST_OPENCL_REPEATS=N tries them on the best OpenCL device instead, each at most N times,
 * since a new graph is mostly a new program to compile. */
#ifndef LICHEN_TESTS_KERNEL_TRIAL_H
#define LICHEN_TESTS_KERNEL_TRIAL_H

#include "graph/graph.h"

typedef struct Trial Trial;

typedef struct TrialCase {
    /* Draws on the harness's random numbers, and returns the result. */
    Tensor *(*build)(Trial *trial, Graph *graph);
    /* A kernel that at least half of the graphs must use, so that the references cannot stand in.
     */
    const char *kernel;
    int repeats;
    /* An element may be off by the sum of these. */
    double of_itself;
    double of_largest; /* Of the largest expected element, or of 1 if that is more. */
    double absolute;
    int64_t cache_bytes; /* If not 0, what the device takes the second cache to hold. */
    int opencl_ulps;     /* What the OpenCL standard allows the function that is tried. */
    bool needs_host;     /* OpenCL has no kernel for a part of it. */
    bool avoids_denormals;
} TrialCase;

void try_case(const TrialCase *trial_case);

/* A row-major input, whose elements come from `draw`. */
Tensor *dense_input(Trial *trial, lichen_type type, Shape shape, double (*draw)(void));

/* An input that is, by chance, transposed, sliced with gaps, or reversed. */
Tensor *strided_input(Trial *trial, lichen_type type, Shape shape, double (*draw)(void));

#endif
