/* Comparing a result with the value that was expected. */
#ifndef LICHEN_CLI_COMPARE_H
#define LICHEN_CLI_COMPARE_H

#include "lichen.h"

/* A float passes if |found - expected| <= absolute + relative * |expected|. */
typedef struct Tolerance {
    double relative; /* NaN takes that of ONNX's test runner, which depends on the type. */
    double absolute;
} Tolerance;

/* What the comparisons so far have found. Start it as zeros. */
typedef struct Comparison {
    double difference;   /* The largest. Infinite where it has no size, as between two strings. */
    double excess;       /* How many times its tolerance the worst failing element is off. */
    const char *failure; /* Describes that element. NULL while all pass. */
} Comparison;

/* `place` names the value in a failure. */
void compare_values(Comparison *comparison, const Tolerance *tolerance, const char *place,
                    const lichen_value *found, const lichen_value *expected);

#endif
