#include "tensor_file/tensor_file.h"

lichen_tensor_file *lichen_tensor_file_open(const char *path, lichen_error *error) {
    if (path == NULL) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "the path is NULL");
        return NULL;
    }
    FileContent content;
    if (!lc_content_load(&content, path, false, NULL, error)) {
        return NULL;
    }
    lichen_tensor_file *file = lc_tensor_file_read(&content, error);
    if (file == NULL) {
        lc_error_locate(error, "'%s'", path);
    }
    lc_content_release(&content);
    return file;
}

lichen_tensor_file *lichen_tensor_file_open_memory(const void *bytes, size_t size,
                                                   lichen_error *error) {
    if (bytes == NULL && size > 0) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "the bytes are NULL");
        return NULL;
    }
    return lc_tensor_file_read(&(FileContent){size > 0 ? bytes : "", size, CONTENT_BORROWED},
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
