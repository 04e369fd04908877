#include "runtime/files.h"

#include "runtime/import.h"

#include <stdio.h>
#include <string.h>

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

/* Judged by the text alone: the file may be a link to elsewhere, as in Hugging Face's cache. */
static bool stays_in_folder(const char *name) {
    if (is_separator(name[0]) || strchr(name, ':') != NULL) {
        return false;
    }
    for (const char *part = name; *part != '\0';) {
        size_t length = strcspn(part, "/\\");
        /* Windows drops the spaces and dots that end a name. */
        if (strncmp(part, "..", 2) == 0 && strspn(part, ". ") >= length) {
            return false;
        }
        part += length + (part[length] != '\0');
    }
    return true;
}

static const char *without_current_folder(const char *name) {
    while (name[0] == '.' && is_separator(name[1])) {
        name += 2;
    }
    return name;
}

static const char *path_beside(Attempt *attempt, const char *model_path, const char *name) {
    size_t folder_length = strlen(model_path);
    while (folder_length > 0 && !is_separator(model_path[folder_length - 1])) {
        folder_length--;
    }
    size_t size = folder_length + strlen(name) + 1;
    char *path = ALLOCATE(attempt, char, size);
    (void)snprintf(path, size, "%.*s%s", (int)folder_length, model_path, name);
    return path;
}

static bool load_external(Attempt *attempt, ModelFiles *files, const char *name,
                          FileContent *content) {
    for (const SuppliedData *data = files->supplied; data != NULL; data = data->next) {
        if (strcmp(without_current_folder(data->name), name) == 0) {
            return lc_content_adopt(content, data->bytes, data->size, data->ownership, files->heap,
                                    attempt->error);
        }
    }
    if (files->model_path == NULL) {
        return lc_fail(attempt->error, LICHEN_ERROR_FILE,
                       "the model keeps weights in '%s'; open it by its path, or supply that file "
                       "as external data",
                       name);
    }
    if (!stays_in_folder(name)) {
        return lc_fail(attempt->error, LICHEN_ERROR_FORMAT,
                       "the model keeps weights in '%s'; expected a path inside its own folder",
                       name);
    }
    if (!lc_content_load(content, path_beside(attempt, files->model_path, name), files->maps,
                         files->heap, attempt->error)) {
        lc_error_locate(attempt->error, "the model keeps weights in a file beside it");
        return false;
    }
    return true;
}

const FileContent *lc_import_external_data(Import *import, const char *name) {
    Attempt *attempt = import->attempt;
    ModelFiles *files = import->files;
    name = without_current_folder(name);
    size_t length = strlen(name);
    FileContent *content = lc_table_find(&files->external_by_name, name, length);
    if (content != NULL) {
        return content;
    }
    content = ALLOCATE(attempt, FileContent, 1);
    LIST_APPEND(attempt, files->external, content);
    if (!load_external(attempt, files, name, content)) {
        lc_abandon_as_is(attempt);
    }
    lc_table_put(attempt, &files->external_by_name, lc_duplicate_text(attempt, name, length),
                 length, content);
    return content;
}

static uint64_t counted_bytes(const FileContent *content, bool only_mapped) {
    return !only_mapped || content->source == CONTENT_MAPPED ? content->size : 0;
}

uint64_t lc_files_bytes(const ModelFiles *files, bool only_mapped) {
    uint64_t bytes = counted_bytes(&files->model, only_mapped);
    for (size_t i = 0; i < files->external.count; i++) {
        bytes += counted_bytes(files->external.items[i], only_mapped);
    }
    return bytes;
}

void lc_files_release(ModelFiles *files) {
    lc_content_release(&files->model);
    for (size_t i = 0; i < files->external.count; i++) {
        lc_content_release(files->external.items[i]);
    }
}
