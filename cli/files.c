#include "files.h"

#include "allocate.h"
#include "console.h"
#include "system.h"

#include <errno.h>
#include <stdlib.h>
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

const char *join_path(const char *folder, const char *name) {
    bool has_separator = system_is_separator(folder[strlen(folder) - 1]);
    return format_text("%s%s%s", folder, has_separator ? "" : "/", name);
}

/* The list is full whenever its count is 0 or a power of two. */
static void append_name(const char *name, void *context) {
    TextList *names = context;
    if (name[0] == '.') {
        return;
    }
    if ((names->count & (names->count - 1)) == 0) {
        const char **items = ALLOCATE(const char *, 2 * names->count + 1);
        memcpy((void *)items, (void *)names->items, names->count * sizeof *items);
        names->items = items;
    }
    names->items[names->count++] = format_text("%s", name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

TextList list_folder(const char *path) {
    TextList names = {ALLOCATE(const char *, 1), 0};
    if (!system_list_folder(path, append_name, &names)) {
        fail("cannot read the folder '%s': %s", path, strerror(errno));
    }
    qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    return names;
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
