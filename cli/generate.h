/* Making up the inputs that no file gives, for a benchmark. */
#ifndef LICHEN_CLI_GENERATE_H
#define LICHEN_CLI_GENERATE_H

#include "inputs.h"

#define SHAPE_OPTION                                                                               \
    {"shape", 0, "[NAME=]1x128...", "an input's shape, or the size of a named dimension"}

/* Feeds each remaining input with seeded random floats from 0 to 1, ones, or empty strings.
 * Returns what it had to assume about the shapes, for a message; or NULL. */
const char *feed_generated(Feed *feed, const Arguments *arguments);

#endif
