#include "files.h"

#include "allocate.h"
#include "console.h"
#include "system.h"

#include <errno.h>
#include <string.h>

File read_file(const char *path, uint64_t size_limit) {
    FILE *stream = system_open(path);
    if (stream == NULL) {
        fail("cannot read '%s': %s", path, strerror(errno));
    }
    File file = {.path = path};
    while (!feof(stream)) {
        size_t room = file.size / 2 + (64 << 10);
        file.bytes = reallocate(file.bytes, file.size + room);
        file.size += fread(file.bytes + file.size, 1, room, stream);
        if (ferror(stream)) {
            fail("cannot read '%s': %s", path, strerror(errno));
        }
        if (file.size > size_limit) {
            fail("'%s' is past the limit of %s", path, format_bytes(size_limit));
        }
    }
    fclose(stream);
    return file;
}

void make_folder(const char *path) {
    /* If a parent cannot be made, the last step fails too, and gives the reason. */
    for (size_t i = 1; i < strlen(path); i++) {
        if (system_is_separator(path[i])) {
            system_make_folder(copy_text(path, i));
        }
    }
    if (!system_make_folder(path)) {
        int reason = errno;
        if (!system_is_folder(path)) {
            fail("cannot create the folder '%s': %s", path, strerror(reason));
        }
    }
}

static _Noreturn void abandon_file(NewFile *file) {
    int reason = errno;
    if (file->stream != NULL) {
        fclose(file->stream);
    }
    system_remove(file->temporary_path);
    fail("cannot write '%s': %s", file->path, strerror(reason));
}

NewFile begin_file(const char *path) {
    NewFile file = {path, format_text("%s.%ld.partial", path, system_process_id()), NULL};
    /* A killed process with the same number may have left one. */
    system_remove(file.temporary_path);
    file.stream = system_create(file.temporary_path);
    if (file.stream == NULL) {
        abandon_file(&file);
    }
    return file;
}

void write_to_file(NewFile *file, const void *bytes, size_t size) {
    if (size > 0 && fwrite(bytes, 1, size, file->stream) != size) {
        abandon_file(file);
    }
}

void finish_file(NewFile *file) {
    bool is_written = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!is_written || !system_replace(file->temporary_path, file->path)) {
        abandon_file(file);
    }
}
