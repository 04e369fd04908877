/* What the benchmark must do from C. probe.py compiles this for the processor at hand, and calls
 * and times it. */
#include <lichen.h>

/* NOLINTBEGIN(misc-use-internal-linkage): Python looks these up by name. */

/* Enough independent sums to hide the latency of each, and few enough to stay in registers. */
#if defined(__AVX512F__)
enum { LANES = 16, SUMS = 24 };
#elif defined(__AVX__)
enum { LANES = 8, SUMS = 12 };
#elif defined(__aarch64__)
enum { LANES = 4, SUMS = 24 };
#else
enum { LANES = 4, SUMS = 12 };
#endif

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

/* Does `count` multiply-adds of floats as fast as the core can. It takes `factor` and returns a
 * total so that the compiler can leave none out. */
float multiply_add(int64_t count, float factor) {
    const vector factors = (vector){0} + factor;
    vector sums[SUMS];
#pragma GCC unroll 24
    for (int i = 0; i < SUMS; i++) {
        sums[i] = factors + (float)i;
    }
    for (int64_t done = 0; done < count; done += (int64_t)LANES * SUMS) {
#pragma GCC unroll 24
        for (int i = 0; i < SUMS; i++) {
            sums[i] = sums[i] * factors + factors;
        }
    }
    vector totals = {0};
#pragma GCC unroll 24
    for (int i = 0; i < SUMS; i++) {
        totals += sums[i];
    }
    float total = 0;
    for (int lane = 0; lane < LANES; lane++) {
        total += totals[lane];
    }
    return total;
}

lichen_session *open_serial_session(const char *path, lichen_error *error) {
    lichen_options *options = lichen_options_create(error);
    lichen_model *model = NULL;
    if (options && lichen_options_set(options, LICHEN_OPTION_THREADS, 1, error) == LICHEN_OK) {
        model = lichen_model_open(path, options, error);
    }
    lichen_session *session = model ? lichen_session_create(model, error) : NULL;
    lichen_model_release(model);
    lichen_options_release(options);
    return session;
}

/* Sets the input, runs and fetches the output, `count` times. Returns the last output, or NULL. */
const float *call_repeatedly(lichen_session *session, const int64_t *shape, int32_t rank,
                             const float *input, int64_t count, lichen_error *error) {
    const float *output = NULL;
    for (int64_t call = 0; call < count; call++) {
        if (lichen_session_set_input(session, "input", LICHEN_F32, shape, rank, input, error) ||
            lichen_session_run(session, error)) {
            return NULL;
        }
        output = lichen_value_data(lichen_session_output(session, 0));
    }
    return output;
}

/* NOLINTEND(misc-use-internal-linkage) */
