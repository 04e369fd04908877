/* What an importer is given, and what it fills in. */
#ifndef LICHEN_RUNTIME_IMPORT_H
#define LICHEN_RUNTIME_IMPORT_H

#include "base/file_content.h"
#include "runtime/program.h"

typedef struct Description {
    const char *format;
    LIST(lichen_metadata) metadata;
    LIST(lichen_operator_use) operators; /* Sorted by domain and name. */
    LIST(const char *) warnings;
    uint64_t parameters;
} Description;

typedef struct Import {
    Attempt *attempt;           /* Its arena lasts as long as the model. */
    const FileContent *content; /* So does this. */
    /* If set, an unsupported operator is added with a `lower` that abandons. If not, the import
     * abandons, with one message that lists them all. */
    bool allows_unsupported;
    const struct CustomOperator *operators; /* The caller's, which come first. See custom.h. */
    Program *program;
    Description *description;
    struct ModelFiles *files;
    uint64_t expanded_bytes; /* Of the sparse tensors that have been made dense. */
} Import;

/* The content of a file that the model refers to by a relative path: what the caller supplied under
 * that name, or else the file in the model's folder. A path that leads out of the folder is
 * refused. Each file is loaded once, and lasts as long as the model. */
const FileContent *lc_import_external_data(Import *import, const char *name);

#endif
