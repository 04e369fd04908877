/* The small network that lichen_selftest runs. */
#ifndef LICHEN_API_SELFTEST_GRAPH_H
#define LICHEN_API_SELFTEST_GRAPH_H

#include "runtime/model.h"

/* A model with no device yet. It has one input, and a float32 output for each stage, in their order
 * and under their names. */
lichen_model *lc_selftest_model(lichen_error *error);

lichen_value *lc_selftest_input(lichen_error *error);

#endif
