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
    LIST(lichen_signature) signatures; /* Filled in after the import, from the program. */
} Description;

/* The caller's options that an importer heeds. All zeros are the defaults. */
typedef struct ImportOptions {
    /* If set, an unsupported operator is added with a `lower` that abandons. If not, the import
     * abandons, with one message that lists them all. */
    bool allows_unsupported;
    bool normalizes;
    bool streams;
    const char *dl4j_version; /* Or NULL. It lasts only for the import. */
    int64_t inflation_limit;
    int64_t expansion_limit;
} ImportOptions;

typedef struct Import {
    Attempt *attempt;           /* Its arena lasts as long as the model. */
    const FileContent *content; /* So does this. */
    ImportOptions options;
    const struct CustomOperator *operators; /* The caller's, which come first. See custom.h. */
    Program *program;
    Description *description;
    struct ModelFiles *files;
    uint64_t expanded_bytes; /* Of the sparse tensors that have been made dense. */
} Import;

/* How many nodes, names and attributes a model's functions or calls may expand to. */
static inline int64_t import_expansion_limit(const Import *import) {
    return import->options.expansion_limit != 0 ? import->options.expansion_limit : 1 << 22;
}

/* The content of a file that the model refers to by a relative path: what the caller supplied under
 * that name, or else the file in the model's folder. A path that leads out of the folder is
 * refused. Each file is loaded once, and lasts as long as the model. */
const FileContent *lc_import_external_data(Import *import, const char *name);

/* Zeroed room for a sparse tensor's elements. A few bytes of a file can claim any size, so this
 * abandons past a limit on them all. */
void *lc_import_densely(Import *import, lichen_type type, const Shape *shape);

/* Adds one of the format's own fields to the description, unless the text is empty. Both last as
 * long as the model. */
void lc_import_describe(Import *import, const char *key, const char *text);

/* Text that lasts as long as the model, cut at about a thousand bytes. */
const char *lc_import_text(Import *import, const char *format, ...) PRINTF_LIKE(2);

void lc_import_warn(Import *import, const char *format, ...) PRINTF_LIKE(2);

/* Completes the description from the program, once the importer has returned. */
void lc_import_finish(Import *import);

#endif
