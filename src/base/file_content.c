#include "base/file_content.h"

#include "os/os.h"

#include <string.h>

enum { FIRST_STREAM_CAPACITY = 64 << 10 };

static bool fail_to_read(lichen_error *error, const char *path, const Reason *reason) {
    return lc_fail(error, LICHEN_ERROR_FILE, "cannot read '%s': %s", path, reason->text);
}

/* Reads to the end, which for a stream is known only once it is reached. */
static bool read_all(FileContent *content, File *file, const char *path, Heap *heap,
                     lichen_error *error) {
    *content = (FileContent){.source = CONTENT_ALLOCATED};
    size_t capacity = file->is_stream ? FIRST_STREAM_CAPACITY : (size_t)file->size + 1;
    for (;; capacity *= 2) {
        uint8_t *bytes = lc_heap_allocate(heap, capacity);
        if (bytes == NULL) {
            return lc_fail_memory(error, capacity);
        }
        if (content->size > 0) {
            memcpy(bytes, content->bytes, content->size);
        }
        lc_heap_free((void *)content->bytes);
        content->bytes = bytes;

        Reason reason;
        size_t added;
        if (!lc_os_file_read(file, bytes + content->size, capacity - content->size, &added,
                             &reason)) {
            return fail_to_read(error, path, &reason);
        }
        content->size += added;
        if (content->size < capacity) {
            return true;
        }
    }
}

bool lc_content_load(FileContent *content, const char *path, bool map, Heap *heap,
                     lichen_error *error) {
    File file;
    Reason reason;
    *content = (FileContent){0};
    if (!lc_os_file_open(&file, path, &reason)) {
        return fail_to_read(error, path, &reason);
    }
    if (map && !file.is_stream && file.size > 0) {
        *content = (FileContent){lc_os_file_map(&file, &reason), (size_t)file.size, CONTENT_MAPPED};
    }
    /* Some file systems cannot map. */
    bool loaded = content->bytes != NULL || read_all(content, &file, path, heap, error);
    lc_os_file_close(&file);
    if (!loaded) {
        lc_content_release(content);
    }
    return loaded;
}

bool lc_content_adopt(FileContent *content, const void *bytes, size_t size,
                      lichen_ownership ownership, Heap *heap, lichen_error *error) {
    *content = (FileContent){bytes, size, CONTENT_BORROWED};
    if (ownership == LICHEN_BORROW || size == 0) {
        return true;
    }
    void *copy = lc_heap_allocate(heap, size);
    if (copy == NULL) {
        return lc_fail_memory(error, size);
    }
    *content = (FileContent){memcpy(copy, bytes, size), size, CONTENT_ALLOCATED};
    return true;
}

void lc_content_release(FileContent *content) {
    if (content->source == CONTENT_MAPPED) {
        lc_os_file_unmap(content->bytes, content->size);
    } else if (content->source == CONTENT_ALLOCATED) {
        lc_heap_free((void *)content->bytes);
    }
    *content = (FileContent){0};
}

static bool has_text_at(const FileContent *content, size_t offset, const char *text) {
    size_t length = strlen(text);
    return content->size >= offset + length && memcmp(content->bytes + offset, text, length) == 0;
}

const char *lc_content_guess(const FileContent *content) {
    static const char lfs[] = "a Git LFS pointer; fetch the real file with 'git lfs pull'";
    static const char page[] = "a web page; the download probably went wrong";
    static const struct {
        size_t offset;
        const char *magic;
        const char *guess;
    } signs[] = {
        {0, "version https://git-lfs", lfs},
        {3, "version https://git-lfs", lfs}, /* After a byte order mark. */
        {0, "<!DOCTYPE", page},
        {0, "<!doctype", page},
        {0, "<html", page},
        {0, "<?xml", "an XML document"},
        {4, "TFL3", "a TensorFlow Lite model"},
        {4, "ORTM", "a model in ONNX Runtime's own .ort format"},
        {0, "\x89HDF", "an HDF5 file, as Keras writes"},
        {0, "\x80\x02", "a Python pickle"},
        {0, "\x80\x04", "a Python pickle"},
        {0, "\x80\x05", "a Python pickle"},
        {0, "GGUF", "a GGUF model"},
        {8, "{\"", "a safetensors file, which holds weights but no graph"},
        {0, "\x93NUMPY", "a NumPy array"},
        {0, "\x89PNG", "a PNG picture"},
        {0, "\xFF\xD8\xFF", "a JPEG picture"},
        {0, "\x1F\x8B", "a gzip archive; unpack it first"},
        {0, "{", "a JSON text"},
    };
    if (content->size == 0) {
        return "an empty file";
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (has_text_at(content, signs[i].offset, signs[i].magic)) {
            return signs[i].guess;
        }
    }
    return NULL;
}
