/* Converting between float32 and any number type, as a cast does. `stride` counts elements. */
#ifndef LICHEN_CPU_FLOATS_H
#define LICHEN_CPU_FLOATS_H

#include "base/types.h"

void lc_read_floats(lichen_type type, const void *source, int64_t stride, int64_t count,
                    float *target);
void lc_write_floats(lichen_type type, void *target, int64_t stride, int64_t count,
                     const float *source);

#endif
