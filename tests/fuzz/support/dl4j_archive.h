/* Writes the archives that Deeplearning4j's ModelSerializer does, without compression. */
#ifndef LICHEN_TESTS_FUZZ_DL4J_ARCHIVE_H
#define LICHEN_TESTS_FUZZ_DL4J_ARCHIVE_H

#include "base/attempt.h"

typedef struct Dl4jModel {
    lichen_string configuration;
    lichen_string normalizer; /* Empty if there is none. */
    const char *type_name;    /* Of the parameters, as ND4J has it. */
    bool is_old;              /* Whether they are stored as before 1.0.0-beta2. */
    int64_t parameter_count;
} Dl4jModel;

/* The archive is in the attempt's arena. */
lichen_string write_dl4j_archive(Attempt *attempt, const Dl4jModel *model);

#endif
