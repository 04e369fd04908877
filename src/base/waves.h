/* Sines and cosines of any angle. */
#ifndef LICHEN_BASE_WAVES_H
#define LICHEN_BASE_WAVES_H

#include <math.h>
#include <stdbool.h>

/* MinGW's own reduce an angle on the x87, whose pi is too short for a large one. Its tangent is the
 * system's. */
static inline bool needs_tangent(double angle) {
#ifdef __MINGW32__
    return fabs(angle) > 0x1p30;
#else
    (void)angle;
    return false;
#endif
}

static inline double sine_of(double angle) {
    if (!needs_tangent(angle)) {
        return sin(angle);
    }
    double half = tan(angle / 2);
    return 2 * half / (1 + half * half);
}

static inline double cosine_of(double angle) {
    if (!needs_tangent(angle)) {
        return cos(angle);
    }
    double half = tan(angle / 2);
    return (1 - half * half) / (1 + half * half);
}

#endif
