/* Whole files. Any trouble ends the command with a message that names the path. */
#ifndef LICHEN_CLI_FILES_H
#define LICHEN_CLI_FILES_H

#include "text.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct File {
    const char *path;
    uint8_t *bytes; /* The caller's to free. */
    size_t size;
} File;

/* Reads once and in order, so the path may be a pipe's. */
File read_file(const char *path, uint64_t size_limit);

/* Without a byte order mark. */
char *read_text_file(const char *path, uint64_t size_limit);

/* Whether the path ends so, in any case. */
bool has_extension(const char *path, const char *extension);

const char *join_path(const char *folder, const char *name);

/* The names in a folder, sorted, without those that begin with a dot. */
TextList list_folder(const char *path);

/* Makes its parents too. */
void make_folder(const char *path);

/* A file that takes its name only when it is complete, so that neither a failure nor Ctrl-C spoils
 * an earlier one. There is one at a time. */
typedef struct NewFile {
    const char *path;
    const char *target; /* Where the path leads, if it is a link. */
    const char *temporary_path;
    FILE *stream;
} NewFile;

NewFile begin_file(const char *path);
void write_to_file(NewFile *file, const void *bytes, size_t size);
void finish_file(NewFile *file);

/* These give errno as the cause. */
_Noreturn void fail_to_read(const char *path);
_Noreturn void fail_to_write(const char *path);

#endif
