#include "tensor_file/tensor_file.h"

#include "api/arguments.h"

lichen_tensor_file *lichen_tensor_file_open(const char *path, lichen_error *error) {
    return lichen_tensor_file_open_as(path, LICHEN_TENSOR, error);
}

lichen_tensor_file *lichen_tensor_file_open_as(const char *path, lichen_kind kind,
                                               lichen_error *error) {
    FileContent content;
    if (!check_given(path, "the path", error) ||
        !lc_content_load(&content, path, false, NULL, error)) {
        return NULL;
    }
    lichen_tensor_file *file =
        lichen_tensor_file_open_memory_as(content.bytes, content.size, kind, error);
    if (file == NULL) {
        lc_error_locate(error, "'%s'", path);
    }
    lc_content_release(&content);
    return file;
}

lichen_tensor_file *lichen_tensor_file_open_memory(const void *bytes, size_t size,
                                                   lichen_error *error) {
    return lichen_tensor_file_open_memory_as(bytes, size, LICHEN_TENSOR, error);
}

lichen_tensor_file *lichen_tensor_file_open_memory_as(const void *bytes, size_t size,
                                                      lichen_kind kind, lichen_error *error) {
    if (kind < LICHEN_TENSOR || kind > LICHEN_OPTIONAL) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "%d is not a kind of value", (int)kind);
        return NULL;
    }
    if (size > 0 && !check_given(bytes, "the pointer to the bytes", error)) {
        return NULL;
    }
    return lc_tensor_file_read(&(FileContent){size > 0 ? bytes : "", size, CONTENT_BORROWED}, kind,
                               error);
}

void lichen_tensor_file_release(lichen_tensor_file *file) {
    lc_tensor_file_release(file);
}

size_t lichen_tensor_file_count(const lichen_tensor_file *file) {
    return file == NULL ? 0 : file->tensors.count;
}

const char *lichen_tensor_file_name(const lichen_tensor_file *file, size_t index) {
    return index < lichen_tensor_file_count(file) ? file->tensors.items[index].name : NULL;
}

const lichen_value *lichen_tensor_file_value(const lichen_tensor_file *file, size_t index) {
    return index < lichen_tensor_file_count(file) ? file->tensors.items[index].value : NULL;
}
