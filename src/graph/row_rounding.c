#include "graph/row_rounding.h"

#include <math.h>

typedef struct Grid {
    float step;
    float inverse;
    float zero;
} Grid;

static Grid grid_over(RowRounding rounding, float low, float high) {
    if (rounding == ROUND_SYMMETRIC) {
        float reach = fmaxf(-low, high);
        return (Grid){reach / INT8_MAX, INT8_MAX / reach, 0};
    }
    double step = ((double)high - low) / UINT8_MAX;
    return (Grid){(float)step, 1 / (float)step, (float)round(INT8_MIN - low / step)};
}

void lc_round_row(RowRounding rounding, float *row, int64_t count) {
    if (rounding == ROUND_NOTHING) {
        return;
    }
    float low = 0;
    float high = 0;
    for (int64_t i = 0; i < count; i++) {
        low = row[i] < low ? row[i] : low;
        high = row[i] > high ? row[i] : high;
    }
    Grid grid = grid_over(rounding, low, high);
    if (!isfinite(grid.inverse)) {
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        float code = roundf(grid.zero + row[i] * grid.inverse);
        code = code < INT8_MIN ? INT8_MIN : code > INT8_MAX ? INT8_MAX : code;
        row[i] = (code - grid.zero) * grid.step;
    }
}
