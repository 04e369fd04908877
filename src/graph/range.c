/* Evenly spaced numbers. */
#include "graph/map.h"
#include "graph/movement.h"

#include <math.h>

/* As a real, since it may be past any integer. It is infinite or NaN if the step is 0. */
static double count_steps(Graph *graph, Tensor *start, Tensor *limit, Tensor *step,
                          lichen_type precision) {
    if (type_is_float(start->type)) {
        double first = lc_read_real(graph, start);
        double end = lc_read_real(graph, limit);
        double delta = lc_read_real(graph, step);
        return precision == LICHEN_F32 ? ceilf((float)(end - first) / (float)delta)
                                       : ceil((end - first) / delta);
    }
    int64_t first = lc_read_integer(graph, start);
    int64_t end = lc_read_integer(graph, limit);
    int64_t delta = lc_read_integer(graph, step);
    if (delta == 0) {
        return NAN;
    }
    if (delta > 0 ? end <= first : end >= first) {
        return 0;
    }
    uint64_t span = delta > 0 ? (uint64_t)end - (uint64_t)first : (uint64_t)first - (uint64_t)end;
    uint64_t count = (span - 1) / (delta > 0 ? (uint64_t)delta : 0 - (uint64_t)delta) + 1;
    return (double)count;
}

Tensor *lc_range(Graph *graph, Tensor *start, Tensor *limit, Tensor *step, lichen_type precision) {
    lc_require_same_type(graph, start, limit);
    double count = count_steps(graph, start, limit, step, precision);
    if (!isfinite(count) || count > (double)MAX_ELEMENTS) {
        lc_reject(graph, "the step is 0, a number is not finite, or the range has more than 2^48 "
                         "elements");
    }
    /* A narrow float could not tell the later positions apart. */
    lichen_type type =
        type_is_float(start->type) && type_size(start->type) < 4 ? LICHEN_F32 : start->type;
    Tensor *positions = lc_cast(graph, lc_iota(graph, count > 0 ? (int64_t)count : 0), type);
    Tensor *offsets = lc_binary(graph, MAP_MULTIPLY, positions, lc_cast(graph, step, type));
    return lc_cast(graph, lc_binary(graph, MAP_ADD, offsets, lc_cast(graph, start, type)),
                   start->type);
}
