/* libtiff on a stream of ours. It prints nothing, and trouble ends the command with one line. */
#ifndef LICHEN_CLI_CODECS_TIFF_HANDLE_H
#define LICHEN_CLI_CODECS_TIFF_HANDLE_H

#include "text.h"

#include <stdint.h>
#include <stdio.h>
#include <tiffio.h>

typedef struct TiffHandle {
    const char *path;
    FILE *stream;
    TIFF *tiff;
    bool is_output;
    uint64_t position;
    uint64_t end;    /* Where libtiff finds that the file ends, and so where it adds to it. */
    void *view;      /* If the file is mapped. */
    char cause[200]; /* libtiff's last complaint. */
} TiffHandle;

/* `mode` is libtiff's. Several handles may share a stream, which they leave open. */
TiffHandle *open_tiff_handle(const char *path, FILE *stream, const char *mode);

/* Fails with libtiff's complaint unless a call has succeeded. */
void require_tiff(const TiffHandle *handle, bool has_succeeded);

_Noreturn void fail_as_damaged(const TiffHandle *handle, const char *cause);
_Noreturn void fail_as_cut_short(const TiffHandle *handle);

/* Reads past libtiff. */
void read_tiff_bytes(const TiffHandle *handle, uint64_t offset, void *bytes, int64_t size);

#endif
