/* A whole file in memory: mapped, read, or lent by the caller. */
#ifndef LICHEN_BASE_FILE_CONTENT_H
#define LICHEN_BASE_FILE_CONTENT_H

#include "base/error.h"
#include "base/heap.h"

typedef enum ContentSource { CONTENT_BORROWED, CONTENT_ALLOCATED, CONTENT_MAPPED } ContentSource;

typedef struct FileContent {
    const uint8_t *bytes;
    size_t size;
    ContentSource source;
} FileContent;

/* A pipe is read even if `map` is set. The error names the path. */
bool lc_content_load(FileContent *content, const char *path, bool map, Heap *heap,
                     lichen_error *error);

bool lc_content_adopt(FileContent *content, const void *bytes, size_t size,
                      lichen_ownership ownership, Heap *heap, lichen_error *error);

void lc_content_release(FileContent *content);

/* What a file that no reader accepts appears to be, such as "a PNG picture" or "a Git LFS pointer",
 * with a hint where there is one; or NULL. */
const char *lc_content_guess(const FileContent *content);

#endif
