/* What a request may ask for. */
#ifndef LICHEN_JNI_OPERATIONS_H
#define LICHEN_JNI_OPERATIONS_H

#include "message.h"

typedef struct Call {
    Request *request;
    Reply *reply;
    lichen_error *error;
} Call;

typedef struct Operation {
    const char *name;
    lichen_status (*perform)(const Call *call);
} Operation;

/* Each list ends with a row of NULLs. */
extern const Operation session_operations[];
extern const Operation value_operations[];
extern const Operation picture_operations[];
extern const Operation model_operations[];
extern const Operation chain_operations[];
extern const Operation library_operations[];

/* Reads what Options.java writes. The caller releases `options`, even after a failure. */
lichen_status next_options(const Call *call, lichen_options **options);

#endif
