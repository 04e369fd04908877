/* The product of floats. */
#include "cpu/kernels/finish.h"
#include "os/os.h"

#include <math.h>

typedef Vec Sums;

ALWAYS_INLINE Sums load_sums(const float *source) {
    return vec_load(source);
}

ALWAYS_INLINE Sums add_sums(Sums a, Sums b) {
    return vec_add(a, b);
}

ALWAYS_INLINE Sums spread_element(const float *source) {
    return vec_splat(*source);
}

ALWAYS_INLINE Sums add_products(Sums a, Sums b, Sums sums) {
    return vec_multiply_add(a, b, sums);
}

ALWAYS_INLINE void finish_sums(const Finish *finish, Sums sums, int64_t column) {
    finish_vector(finish, sums, 0, column, LANES);
}

#define PREFETCH_ADDEND(row)                                                                       \
    if ((row) < rows) {                                                                            \
        prefetch((uintptr_t)&finish                                                                \
                     ->addend[(first_row + (row)) * finish->addend_pitch + panel->column]);        \
    }

#define SCALE(row, vector)                                                                         \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector =                                                                         \
            vec_multiply_add(sum##row##vector, vec_load(&scales[(int64_t)(vector) * LANES]),       \
                             vec_load(&shifts[(int64_t)(vector) * LANES]));                        \
    }

#define ADD_ADDEND(row, vector)                                                                    \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector = vec_add(sum##row##vector,                                               \
                                   vec_load(&addend[(row) * pitch + (int64_t)(vector) * LANES]));  \
    }

#define LEAK(row, vector)                                                                          \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector =                                                                         \
            vec_leak(sum##row##vector, vec_load(&slopes[(int64_t)(vector) * LANES]));              \
    }

/* Most clamps are a ReLU, which needs only the first. */
#define RAISE(row, vector) sum##row##vector = vec_max(low, sum##row##vector);
#define LOWER(row, vector) sum##row##vector = vec_min(high, sum##row##vector);

#define STORE(row, vector)                                                                         \
    if (IN_TILE(row, vector)) {                                                                    \
        vec_store(&output[(row) * pitch + (int64_t)(vector) * LANES], sum##row##vector);           \
    }

static NEVER_INLINE void finish_ragged_tile(const Finish *finish, int64_t first_column,
                                            int64_t width, const float *sums, int64_t first_row,
                                            int rows) {
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < width; column += LANES) {
            finish_vector(finish, vec_load(&sums[row * PANEL_WIDTH + column]), first_row + row,
                          first_column + column, width - column);
        }
    }
}

#define PREPARE_TILE                                                                               \
    if (finish->addend != NULL) {                                                                  \
        EACH_ROW(PREFETCH_ADDEND)                                                                  \
    }

#define FINISH_TILE                                                                                \
    if (panel->width < (int64_t)vectors * LANES) {                                                 \
        float output[TILE_ROWS * PANEL_WIDTH];                                                     \
        const int64_t pitch = PANEL_WIDTH;                                                         \
        EACH_SUM(STORE)                                                                            \
        finish_ragged_tile(finish, panel->column, panel->width, output, first_row, rows);          \
        return;                                                                                    \
    }                                                                                              \
    if (finish->scales != NULL) {                                                                  \
        const float *scales = finish->scales + panel->column;                                      \
        const float *shifts = finish->shifts + panel->column;                                      \
        EACH_SUM(SCALE)                                                                            \
    }                                                                                              \
    if (finish->addend != NULL) {                                                                  \
        const int64_t pitch = finish->addend_pitch;                                                \
        const float *addend = finish->addend + first_row * pitch + panel->column;                  \
        EACH_SUM(ADD_ADDEND)                                                                       \
    }                                                                                              \
    if (finish->slopes != NULL) {                                                                  \
        const float *slopes = finish->slopes + panel->column;                                      \
        EACH_SUM(LEAK)                                                                             \
    }                                                                                              \
    if (finish->clamps) {                                                                          \
        Vec low = vec_splat(finish->low);                                                          \
        EACH_SUM(RAISE)                                                                            \
    }                                                                                              \
    if (finish->clamps && finish->high != INFINITY) {                                              \
        Vec high = vec_splat(finish->high);                                                        \
        EACH_SUM(LOWER)                                                                            \
    }                                                                                              \
    const int64_t pitch = finish->output_pitch;                                                    \
    float *output = finish->output + first_row * pitch + panel->column;                            \
    EACH_SUM(STORE)

#include "cpu/kernels/tiles.h"

/* Weight decay leaves the dead channels of trained models full of denormals. */
void KERNEL(lc_multiply)(const Product *product) {
    lc_os_flush_denormals(true);
    multiply_panels(product);
    lc_os_flush_denormals(false);
}
