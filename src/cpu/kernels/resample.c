/* Resizing along one axis. */
#include "base/integers.h"
#include "cpu/kernels/set.h"

/* Linear and cubic interpolation have this many taps at most, which then stay in registers. */
enum { FEW_TAPS = 4 };

#define EACH_TAP(action) action(0) action(1) action(2) action(3)

#define FIND_TAP(tap)                                                                              \
    const float *row##tap =                                                                        \
        job->input.data + sources[(tap) < taps ? (tap) : 0] * job->input.pitch;                    \
    const Vec weight##tap = vec_splat((float)weights[(tap) < taps ? (tap) : 0]);

#define ADD_TAP(tap)                                                                               \
    if ((tap) < taps) {                                                                            \
        sum = vec_multiply_add(vec_load(row##tap + column), weight##tap, sum);                     \
    }

/* The last vector overlaps the one before it. */
ALWAYS_INLINE void blend_few(const Resampling *job, const int64_t *sources, const double *weights,
                             float *output, const int taps) {
    EACH_TAP(FIND_TAP)
    for (int64_t next = 0; next < job->input.columns; next += LANES) {
        int64_t column = min_i64(next, job->input.columns - LANES);
        Vec sum = vec_splat(0);
        EACH_TAP(ADD_TAP)
        vec_store(output + column, sum);
    }
}

ALWAYS_INLINE void blend_vector(const Resampling *job, const int64_t *sources,
                                const double *weights, float *output, int64_t column,
                                int64_t count) {
    Vec sum = vec_splat(0);
    for (int64_t tap = 0; tap < job->taps; tap++) {
        const float *source = job->input.data + sources[tap] * job->input.pitch + column;
        sum = vec_multiply_add(vec_load_up_to(source, count), vec_splat((float)weights[tap]), sum);
    }
    vec_store_up_to(output + column, sum, count);
}

void KERNEL(lc_resample_rows)(const Resampling *shared) {
    const Resampling job = *shared;
    const int64_t columns = job.input.columns;
    for (int64_t row = 0; row < job.rows; row++) {
        const int64_t *sources = job.sources + row * job.taps;
        const double *weights = job.weights + row * job.taps;
        float *output = job.output + row * job.output_pitch;
        if (columns == 1) {
            blend_vector(&job, sources, weights, output, 0, 1);
        } else if (columns >= LANES && job.taps == 2) {
            blend_few(&job, sources, weights, output, 2);
        } else if (columns >= LANES && job.taps == FEW_TAPS) {
            blend_few(&job, sources, weights, output, FEW_TAPS);
        } else {
            for (int64_t column = 0; column < columns; column += LANES) {
                blend_vector(&job, sources, weights, output, column, columns - column);
            }
        }
    }
}
