/* Errors. A NULL status means success. */
#ifndef LICHEN_ORT_STATUS_H
#define LICHEN_ORT_STATUS_H

#include "types.h"

#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(__printf__, 2, 3)))
#endif
OrtStatus *lc_ort_fail(int code, const char *format, ...);

OrtStatus *lc_ort_out_of_memory(void);
OrtStatus *lc_ort_status_of(const lichen_error *error);

/* Makes an entry refuse arguments that break the condition. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return lc_ort_fail(ORT_INVALID_ARGUMENT, "%s requires %s", __func__, #condition);      \
        }                                                                                          \
    } while (0)

OrtStatus *CreateStatus(int code, const char *message);
void ReleaseStatus(OrtStatus *status);
int GetErrorCode(const OrtStatus *status);
const char *GetErrorMessage(const OrtStatus *status);

#endif
