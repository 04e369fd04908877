/* Running a session. */
#ifndef LICHEN_ORT_RUN_H
#define LICHEN_ORT_RUN_H

#include "types.h"

OrtStatus *Run(OrtSession *session, OrtRunOptions *options, const char *const *input_names,
               const OrtValue *const *inputs, size_t input_count, const char *const *output_names,
               size_t output_count, OrtValue **outputs);

#endif
