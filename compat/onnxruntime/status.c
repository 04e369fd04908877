#include "status.h"

#include "printable.h"

#include <stdlib.h>
#include <string.h>

struct OrtStatus {
    int code;
    const char *message; /* It follows the struct, in the same block. */
};

static OrtStatus out_of_memory = {ORT_FAIL, "out of memory"};

OrtStatus *lc_ort_out_of_memory(void) {
    return &out_of_memory;
}

OrtStatus *CreateStatus(int code, const char *message) {
    const char *text = message != NULL ? message : "";
    size_t size = strlen(text) + 1;
    OrtStatus *status = malloc(sizeof *status + size);
    if (status == NULL) {
        return &out_of_memory;
    }
    status->code = code;
    status->message = memcpy(status + 1, text, size);
    return status;
}

void ReleaseStatus(OrtStatus *status) {
    if (status != &out_of_memory) {
        free(status);
    }
}

int GetErrorCode(const OrtStatus *status) {
    return status != NULL ? status->code : 0;
}

const char *GetErrorMessage(const OrtStatus *status) {
    return status != NULL ? status->message : "";
}

OrtStatus *lc_ort_fail(int code, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    format_printable(message, sizeof message, format, arguments);
    va_end(arguments);
    return CreateStatus(code, message);
}

static int code_of(lichen_status status) {
    switch (status) {
    case LICHEN_ERROR_ARGUMENT:
    case LICHEN_ERROR_INPUT:
        return ORT_INVALID_ARGUMENT;
    case LICHEN_ERROR_FILE:
        return ORT_NO_SUCHFILE;
    case LICHEN_ERROR_FORMAT:
        return ORT_INVALID_PROTOBUF;
    case LICHEN_ERROR_UNSUPPORTED:
        return ORT_NOT_IMPLEMENTED;
    case LICHEN_ERROR_DEVICE:
        return ORT_EP_FAIL;
    default:
        return ORT_FAIL;
    }
}

OrtStatus *lc_ort_status_of(const lichen_error *error) {
    return CreateStatus(code_of(error->code), error->message);
}
