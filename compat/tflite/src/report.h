/* Tells the program's error reporter why a call failed. */
#ifndef LICHEN_TFLITE_REPORT_H
#define LICHEN_TFLITE_REPORT_H

#include "lichen.h"
#include "tensorflow/lite/c/c_api.h"

typedef struct Reporter {
    TfLiteLichenReporter function; /* Or NULL. */
    void *user_data;
} Reporter;

/* Each returns the status for its caller to return. */
TfLiteStatus lc_tfl_fail(const Reporter *reporter, const char *format, ...);
TfLiteStatus lc_tfl_fail_with(const Reporter *reporter, const lichen_error *error);
TfLiteStatus lc_tfl_fail_for_memory(const Reporter *reporter);

#endif
