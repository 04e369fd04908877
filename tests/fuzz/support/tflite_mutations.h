/* Changes to a TensorFlow Lite model that mostly leave it fit to open, and so reach its operators.
 */
#ifndef LICHEN_TESTS_FUZZ_TFLITE_MUTATIONS_H
#define LICHEN_TESTS_FUZZ_TFLITE_MUTATIONS_H

#include "fuzz.h"
#include "tflite_tree.h"

/* Abandons if the model lacks the kind of part that it meant to change. */
void mutate_tflite_tree(Attempt *attempt, Dice *dice, Part *model);

#endif
