#include "files.h"

#include "allocate.h"
#include "console.h"
#include "system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void fail_to_read(const char *path) {
    fail("cannot read '%s': %s", path, strerror(errno));
}

void fail_to_write(const char *path) {
    fail("cannot write '%s': %s", path, strerror(errno));
}

File read_file(const char *path, uint64_t size_limit) {
    FILE *stream = system_open(path);
    if (stream == NULL) {
        fail_to_read(path);
    }
    File file = {.path = path};
    while (!feof(stream)) {
        size_t room = file.size / 2 + (64 << 10);
        file.bytes = reallocate(file.bytes, file.size + room);
        file.size += fread(file.bytes + file.size, 1, room, stream);
        if (ferror(stream)) {
            fail_to_read(path);
        }
        if (file.size > size_limit) {
            fail("'%s' is past the limit of %s", path, format_bytes(size_limit));
        }
    }
    fclose(stream);
    return file;
}

char *read_text_file(const char *path, uint64_t size_limit) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    File file = read_file(path, size_limit);
    char *text = copy_text((const char *)file.bytes, file.size);
    free(file.bytes);
    if (strlen(text) < file.size) {
        fail("'%s' is UTF-16 or not text at all; save it as UTF-8", path);
    }
    size_t mark_size = strlen(byte_order_mark);
    return strncmp(text, byte_order_mark, mark_size) == 0 ? text + mark_size : text;
}

bool has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    return length >= strlen(extension) &&
           strcasecmp(path + length - strlen(extension), extension) == 0;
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

NewFile begin_file(const char *path) {
    NewFile file = {.path = path, .target = system_follow_links(path)};
    if (system_exists(path) && !system_is_plain_file(path)) {
        fail("cannot write '%s': it is a %s", path,
             system_is_folder(path) ? "folder" : "device or a pipe");
    }
    file.temporary_path = format_text("%s.%ld.partial", file.target, system_process_id());
    /* A killed process with the same number may have left one. */
    system_remove(file.temporary_path);
    system_set_unfinished(file.temporary_path);
    file.stream = system_create(file.temporary_path);
    if (file.stream == NULL) {
        fail_to_write(path);
    }
    return file;
}

void write_to_file(NewFile *file, const void *bytes, size_t size) {
    if (size > 0 && fwrite(bytes, 1, size, file->stream) != size) {
        fail_to_write(file->path);
    }
}

void finish_file(NewFile *file) {
    if (fclose(file->stream) != 0 || !system_replace(file->temporary_path, file->target)) {
        fail_to_write(file->path);
    }
    system_set_unfinished(NULL);
}
