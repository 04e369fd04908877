/* Opening the model that a command line names, and describing its values. */
#ifndef LICHEN_CLI_MODEL_H
#define LICHEN_CLI_MODEL_H

#include "arguments.h"
#include "json.h"
#include "lichen.h"

#define THREADS_OPTION                                                                             \
    {"threads", 0, "N", "use N threads (default: LICHEN_THREADS, or all processors)"}
#define DEVICE_OPTION {"device", 0, "NAME", "run on cpu (the default), opencl, opencl:N or auto"}
#define SEED_OPTION {"seed", 0, "N", "make random operators repeatable"}
#define DL4J_VERSION_OPTION                                                                        \
    {"dl4j-version", 0, "RELEASE", "Deeplearning4j: what saved the file, such as 1.0.0-beta7"}

/* The method of --normalize that applies a Deeplearning4j file's own normaliser. */
#define STORED_NORMALIZER "stored"

/* Those that only one format has. */
extern const Option format_options[];
#define FORMAT_OPTION_GROUP {"Options for TensorFlow Lite and Deeplearning4j", format_options}

extern const Option limit_options[];
#define LIMIT_OPTION_GROUP {"Limits", limit_options}

/* From --device and --threads. */
lichen_options *read_device_options(const Arguments *arguments, const char *usual_device);

/* From those, --seed, the format's options and the limits. */
lichen_options *read_model_options(const Arguments *arguments);

lichen_model *open_model(const Arguments *arguments, bool allows_unsupported);

/* Makes notes of the model's warnings. */
void note_warnings(const lichen_model *model);

/* A session that runs the signature that --signature names. */
lichen_session *create_session(lichen_model *model, const Arguments *arguments);

/* Why the session is on the CPU in spite of --device auto, as a sentence; or NULL. */
const char *describe_fallback(const lichen_session *session);

/* Makes a note of that. */
void note_fallback(const lichen_session *session);

/* What a file for that value holds: a tensor, unless it is declared as something else. */
lichen_kind kind_to_read(const lichen_value_info *declared);

const char *kind_name(lichen_kind kind);

/* As "float32 [batch, 3]" or "sequence of float32 [2]". */
const char *describe_type(const lichen_value_info *info);

/* The same for a value, as "float32 [1, 3]" or "sequence of 2". */
const char *describe_value(const lichen_value *value);

/* As "scale 0.5, zero point 128"; empty unless it is quantised. */
const char *describe_quantization(const lichen_value_info *info);

/* Adds "scale" and "zero_point" to the open object, if it is quantised. */
void write_quantization(Json *json, const lichen_value_info *info);

/* Adds a tensor's "type" and "shape" to the open object. */
void write_type_and_shape(Json *json, const lichen_value *tensor);

#endif
