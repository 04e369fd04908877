/* Opening the model that a command line names, and describing its values. */
#ifndef LICHEN_CLI_MODEL_H
#define LICHEN_CLI_MODEL_H

#include "arguments.h"
#include "json.h"
#include "lichen.h"

#define THREADS_OPTION                                                                             \
    {"threads", 0, "N", "use N threads (default: LICHEN_THREADS, or all processors)"}
#define SEED_OPTION {"seed", 0, "N", "make random operators repeatable"}

/* From --threads and --seed. */
lichen_options *read_model_options(const Arguments *arguments);

/* The model's warnings become notes. */
lichen_model *open_model(const Arguments *arguments, bool allows_unsupported);

lichen_session *create_session(lichen_model *model);

/* NULL if the model has none of that name. */
const lichen_value_info *find_input(const lichen_model *model, const char *name);
const lichen_value_info *find_output(const lichen_model *model, const char *name);

/* As "'a', 'b'", for a message. */
const char *list_inputs(const lichen_model *model);

/* What a file for that value holds: a tensor, unless it is declared as something else. */
lichen_kind kind_to_read(const lichen_value_info *declared);

const char *kind_name(lichen_kind kind);

/* As "float32 [batch, 3]" or "sequence of float32 [2]". */
const char *describe_type(const lichen_value_info *info);

/* The same for a value, as "float32 [1, 3]" or "sequence of 2". */
const char *describe_value(const lichen_value *value);

/* Adds a tensor's "type" and "shape" to the open object. */
void write_type_and_shape(Json *json, const lichen_value *tensor);

#endif
