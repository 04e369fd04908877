#include "codecs/tiff/handle.h"

#include "allocate.h"
#include "codecs/tiff/tags.h"
#include "console.h"
#include "files.h"
#include "system.h"

#include <string.h>

/* ---- Complaints ----------------------------------------------------------------------------- */

void fail_as_damaged(const TiffHandle *handle, const char *cause) {
    fail("'%s': the TIFF image is damaged: %s", handle->path, cause);
}

void fail_as_cut_short(const TiffHandle *handle) {
    fail("'%s': the TIFF image is cut short, or its header is damaged", handle->path);
}

void require_tiff(const TiffHandle *handle, bool has_succeeded) {
    if (has_succeeded) {
        return;
    }
    /* Many begin with the file's name, which libtiff is not told. */
    const char *cause = handle->cause + strspn(handle->cause, ": ");
    cause = *cause != '\0' ? cause : "libtiff gives no reason";
    if (handle->is_output) {
        fail("cannot write '%s': %s", handle->path, cause);
    }
    fail_as_damaged(handle, cause);
}

/* libtiff gets over many errors, such as an odd value of a tag. */
static void keep_error(thandle_t client, const char *module, const char *format, va_list list) {
    (void)module;
    TiffHandle *handle = client;
    if (handle != NULL) {
        vsnprintf(handle->cause, sizeof handle->cause, format, list);
    }
}

/* It calls some lost data a warning, and makes up the pixels. */
static void judge_warning(thandle_t client, const char *module, const char *format, va_list list) {
    static const char *const losses[] = {"Corrupt JPEG data",
                                         "Premature",
                                         "Improper JPEG strip",
                                         "Line length mismatch",
                                         "Discarding",
                                         "Terminating PackBitsDecode",
                                         "count for \"StripOffsets",
                                         "count for \"TileOffsets",
                                         "IFD looping"};
    const TiffHandle *handle = client;
    keep_error(client, module, format, list);
    for (size_t i = 0; i < COUNT_OF(losses) && handle != NULL; i++) {
        require_tiff(handle, strstr(handle->cause, losses[i]) == NULL);
    }
}

/* ---- The stream ----------------------------------------------------------------------------- */

void read_tiff_bytes(const TiffHandle *handle, uint64_t offset, void *bytes, int64_t size) {
    if (offset > handle->end || (uint64_t)size > handle->end - offset) {
        fail_as_cut_short(handle);
    }
    if (system_seek(handle->stream, offset) &&
        fread(bytes, 1, (size_t)size, handle->stream) == (size_t)size) {
        return;
    }
    if (feof(handle->stream)) {
        fail_as_cut_short(handle);
    }
    fail_to_read(handle->path);
}

static tmsize_t read_bytes(thandle_t client, void *bytes, tmsize_t size) {
    TiffHandle *handle = client;
    read_tiff_bytes(handle, handle->position, bytes, size);
    handle->position += (uint64_t)size;
    return size;
}

static tmsize_t write_bytes(thandle_t client, void *bytes, tmsize_t size) {
    TiffHandle *handle = client;
    if (!system_seek(handle->stream, handle->position) ||
        fwrite(bytes, 1, (size_t)size, handle->stream) != (size_t)size) {
        fail_to_write(handle->path);
    }
    handle->position += (uint64_t)size;
    handle->end = handle->position > handle->end ? handle->position : handle->end;
    return size;
}

static toff_t seek(thandle_t client, toff_t offset, int origin) {
    TiffHandle *handle = client;
    if (origin != SEEK_SET) {
        offset += origin == SEEK_END ? handle->end : handle->position;
    }
    handle->position = offset;
    return offset;
}

static int leave_open(thandle_t client) {
    (void)client;
    return 0;
}

static toff_t measure(thandle_t client) {
    return ((const TiffHandle *)client)->end;
}

static int map(thandle_t client, void **view, toff_t *size) {
    TiffHandle *handle = client;
    handle->view = system_map(handle->stream, (size_t)handle->end);
    *view = handle->view;
    *size = handle->end;
    return handle->view != NULL;
}

static void unmap(thandle_t client, void *view, toff_t size) {
    (void)client;
    system_unmap(view, (size_t)size);
}

TiffHandle *open_tiff_handle(const char *path, FILE *stream, const char *mode) {
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandlerExt(keep_error);
    TIFFSetWarningHandlerExt(judge_warning);
    TIFFSetTagExtender(declare_geo_tags);
    TiffHandle *handle = ALLOCATE(TiffHandle, 1);
    *handle =
        (TiffHandle){path, stream, .is_output = *mode == 'w', .end = system_file_size(stream)};
    handle->tiff = TIFFClientOpen("", mode, handle, read_bytes, write_bytes, seek, leave_open,
                                  measure, map, unmap);
    require_tiff(handle, handle->tiff != NULL);
    return handle;
}
