/* The inner loops of convolution by FFT, and of deconvolution.
 *
 * A pair is a vector of real parts and then one of imaginary parts, and a line is adjacent pairs.
 * Each lane is a sequence of its own, so no transform shuffles anything. Pitches count floats. */
#ifndef LICHEN_CPU_SPECTRUM_KERNELS_H
#define LICHEN_CPU_SPECTRUM_KERNELS_H

#include "graph/spectrum.h"

/* Two real rows, and the row of pairs that they fold to. */
typedef struct Folding {
    float *pairs;
    int64_t pitch;
    int64_t count; /* Of the pairs. */
    Root turn;
} Folding;

typedef struct SourceRow {
    const float *floats;
    uintptr_t later; /* The address of a row that is worth prefetching. It need not be valid. */
} SourceRow;

/* Whole volumes, which have one layout. */
typedef struct Estimation {
    const float *observed;
    float *estimate;
    float *ratios;
    float *damped;  /* The estimate itself, without total variation. */
    float *weights; /* May be NULL. */
    float variation;
    float base_weight;
    int64_t ahead; /* From a position to one that is worth prefetching. */
} Estimation;

/* Takes the sums of a convolution for `count` pixels of a row. */
typedef void SumsKernel(const Estimation *estimation, int64_t position, const float *sums,
                        int64_t count);

/* How far the pixels before and after lie along each axis; 0 where there is none. */
typedef struct Neighbours {
    int64_t before[VOLUME_AXES];
    int64_t after[VOLUME_AXES];
} Neighbours;

typedef struct SpectrumKernels {
    void (*fold)(const Folding *folding, SourceRow upper, SourceRow lower);
    void (*unfold)(const Folding *folding, float *upper, float *lower);
    /* The inverse does not divide by the length. */
    void (*transform)(float *line, int64_t length, const Root *roots);
    void (*transform_back)(float *line, int64_t length, const Root *roots);
    void (*multiply)(float *line, const float *spectrum, int64_t length, bool conjugates);
    /* Transposes `count` squares, each of as many adjacent pairs as there are lanes. */
    void (*transpose)(float *target, int64_t target_pitch, const float *source,
                      int64_t source_pitch, int64_t count);
    /* Copies `count` runs of `length` pairs. */
    void (*copy)(float *target, int64_t target_pitch, const float *source, int64_t source_pitch,
                 int64_t count, int64_t length);

    SumsKernel *store_weights;
    SumsKernel *store_ratios;
    SumsKernel *correct_estimate;
    void (*damp)(const Estimation *estimation, int64_t position, const Neighbours *neighbours,
                 int64_t count);
} SpectrumKernels;

#endif
