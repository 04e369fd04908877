/* Planning for inputs that no memory could hold, which is where arithmetic on sizes overflows. */
#ifndef LICHEN_TESTS_FUZZ_VAST_INPUTS_H
#define LICHEN_TESTS_FUZZ_VAST_INPUTS_H

#include "fuzz.h"

/* Opens a model, and prepares it for a few such shapes without their data. */
void plan_for_vast_inputs(const uint8_t *bytes, size_t size);

#endif
