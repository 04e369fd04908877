/* Changes to a Deeplearning4j configuration that leave it JSON. */
#ifndef LICHEN_TESTS_FUZZ_DL4J_MUTATIONS_H
#define LICHEN_TESTS_FUZZ_DL4J_MUTATIONS_H

#include "base/attempt.h"
#include "fuzz.h"

/* Returns a new text, in the attempt's arena, which may have parts of the `donor`. Abandons if
 * either is no JSON. */
lichen_string mutate_configuration(Attempt *attempt, Dice *dice, lichen_string text,
                                   lichen_string donor);

#endif
