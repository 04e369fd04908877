#ifndef LICHEN_API_OPTIONS_H
#define LICHEN_API_OPTIONS_H

#include "runtime/custom.h"
#include "runtime/files.h"
#include "runtime/import.h"

/* All zeros are the defaults. */
struct lichen_options {
    int threads;
    int64_t seed;
    bool reads_files;
    bool skips_rewrites;
    bool skips_winograd;
    ImportOptions import;
    SuppliedData *supplied;
    CustomOperator *operators;
};

#endif
