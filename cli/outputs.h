/* A run's outputs as a list, and as files in a folder. */
#ifndef LICHEN_CLI_OUTPUTS_H
#define LICHEN_CLI_OUTPUTS_H

#include "lichen.h"

typedef struct Output {
    const char *name;
    const lichen_value *value;
    const lichen_value_info *quantized; /* Its declaration, if it holds codes; otherwise NULL. */
    const lichen_value *shown;          /* The reals that those stand for, or else `value`. */
    const char *path;                   /* The file of a tensor that was saved; otherwise NULL. */
    struct Output *items; /* A container's, named "0", "1", ... or "keys" and "values". */
    size_t item_count;
} Output;

typedef struct Outputs {
    Output *items;
    size_t count;
} Outputs;

/* Valid until the session's next run. */
Outputs list_outputs(const lichen_session *session);

void release_outputs(Outputs outputs);

/* Writes FOLDER/NAME.npy, with each name made into a file name that is safe on every system and
 * that no other output has. A container's items are NAME@0.npy and so on. */
void save_outputs(Outputs outputs, const char *folder);

#endif
