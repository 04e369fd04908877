/* The inputs and outputs of one way to run a model. */
#ifndef LICHEN_CLI_SIGNATURE_H
#define LICHEN_CLI_SIGNATURE_H

#include "lichen.h"

/* The named signature or, for NULL, the model's own inputs and outputs under no name. Returns NULL
 * if the model has none of that name. */
const lichen_signature *find_signature(const lichen_model *model, const char *name);

/* By name or else by alias, in what find_signature gave. NULL if there is none. */
const lichen_value_info *find_input(const lichen_signature *signature, const char *name);
const lichen_value_info *find_output(const lichen_signature *signature, const char *name);

/* As "'a', 'b'", for a message. */
const char *list_inputs(const lichen_signature *signature);

#endif
