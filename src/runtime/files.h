/* The files that a model's weights live in. */
#ifndef LICHEN_RUNTIME_FILES_H
#define LICHEN_RUNTIME_FILES_H

#include "base/file_content.h"
#include "base/hash.h"

/* Content that the caller gave in place of a file. */
typedef struct SuppliedData {
    struct SuppliedData *next;
    const char *name;
    const void *bytes;
    size_t size;
    lichen_ownership ownership;
} SuppliedData;

typedef struct ModelFiles {
    Heap *heap;
    bool maps;
    const char *model_path;       /* NULL for a model from memory. Valid while it is opened. */
    const SuppliedData *supplied; /* Likewise. */
    FileContent model;
    LIST(FileContent *) external;
    Table external_by_name;
} ModelFiles;

/* The size of them all, or of those that are mapped. */
uint64_t lc_files_bytes(const ModelFiles *files, bool only_mapped);

void lc_files_release(ModelFiles *files);

#endif
