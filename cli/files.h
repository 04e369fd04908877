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

const char *join_path(const char *folder, const char *name);

/* The names in a folder, sorted, without those that begin with a dot. */
TextList list_folder(const char *path);

/* Makes its parents too. */
void make_folder(const char *path);

/* A file that takes its name only when it is complete, so a failure spoils no earlier one. */
typedef struct NewFile {
    const char *path;
    const char *temporary_path;
    FILE *stream;
} NewFile;

NewFile begin_file(const char *path);
void write_to_file(NewFile *file, const void *bytes, size_t size);
void finish_file(NewFile *file);

#endif
