#include "tensor_file/tensor_file.h"

#include "base/value.h"
#include "base/zip.h"
#include "onnx/onnx.h"
#include "tensor_file/containers.h"
#include "tensor_file/npy.h"

#include <string.h>

typedef struct Reading {
    Attempt attempt;
    Arena scratch; /* For one tensor at a time, so that an archive is never held twice. */
    const FileContent *content;
    lichen_kind kind;
    lichen_tensor_file *file;
    const char *member; /* The archive's member that is being read, or NULL. */
} Reading;

static Attempt scratch_attempt(Reading *reading) {
    lc_arena_reset(&reading->scratch);
    Attempt attempt = reading->attempt;
    attempt.arena = &reading->scratch;
    return attempt;
}

static void add_tensor(Reading *reading, const char *name, size_t name_size,
                       const StoredTensor *tensor) {
    Attempt *attempt = &reading->attempt;
    lichen_tensor_file *file = reading->file;
    NamedTensor named = {lc_duplicate_text(attempt, name, name_size), NULL};
    LIST_APPEND(attempt, file->tensors, named);
    lichen_value *value = lc_value_copy(tensor->type, &tensor->shape, tensor->data, attempt->error);
    if (value == NULL) {
        lc_abandon_as_is(attempt);
    }
    file->tensors.items[file->tensors.count - 1].value = value;
}

static void read_npy(void *context) {
    Reading *reading = context;
    Attempt scratch = scratch_attempt(reading);
    StoredTensor tensor = lc_npy_read(&scratch, reading->content);
    add_tensor(reading, "", 0, &tensor);
}

static void read_npz(void *context) {
    static const char suffix[] = ".npy";
    Reading *reading = context;
    Zip zip = lc_zip_open(&reading->attempt, reading->content, 0);
    for (size_t i = 0; i < zip.members.count; i++) {
        const ZipMember *member = &zip.members.items[i];
        const char *dot = strrchr(member->name, '.');
        if (dot == NULL || strcmp(dot, suffix) != 0) {
            continue;
        }
        reading->member = member->name;
        Attempt scratch = scratch_attempt(reading);
        FileContent bytes = lc_zip_read(&scratch, &zip, member, scratch.arena);
        StoredTensor tensor = lc_npy_read(&scratch, &bytes);
        add_tensor(reading, member->name, (size_t)(dot - member->name), &tensor);
    }
    if (reading->file->tensors.count == 0 && zip.members.count > 0) {
        lc_abandon(&reading->attempt, LICHEN_ERROR_FORMAT,
                   "it is a zip archive without NumPy arrays; its first member is '%s'",
                   zip.members.items[0].name);
    }
}

static void read_tensor_proto(void *context) {
    Reading *reading = context;
    Attempt scratch = scratch_attempt(reading);
    const char *name = "";
    StoredTensor tensor = lc_onnx_read_tensor_file(&scratch, reading->content, &name);
    add_tensor(reading, name, strlen(name), &tensor);
}

static void read_container(void *context) {
    Reading *reading = context;
    Attempt scratch = scratch_attempt(reading);
    LIST_APPEND(&reading->attempt, reading->file->tensors, (NamedTensor){0});
    NamedTensor *named = &reading->file->tensors.items[0];
    named->value = lc_container_read(&scratch, reading->content, reading->kind, &named->name);
    named->name = lc_duplicate_text(&reading->attempt, named->name, strlen(named->name));
}

/* A TensorProto has no signature, so any file that fails as one may be of another kind. */
static void explain_foreign(const FileContent *content, lichen_error *error) {
    static const char expected[] = "a NumPy .npy or .npz file or an ONNX TensorProto";
    const char *guess = lc_content_guess(content);
    lichen_error cause = *error;
    if (guess != NULL) {
        lc_fail(error, LICHEN_ERROR_FORMAT, "expected %s, but found %s", expected, guess);
    } else if (cause.code != LICHEN_ERROR_MEMORY) {
        lc_fail(error, cause.code, "expected %s, but it is damaged or of another kind (%s)",
                expected, cause.message);
    }
}

static bool read_any(Reading *reading) {
    Attempt *attempt = &reading->attempt;
    if (reading->kind != LICHEN_TENSOR) {
        return lc_attempt(attempt, read_container, reading);
    }
    if (lc_npy_recognize(reading->content)) {
        return lc_attempt(attempt, read_npy, reading);
    }
    if (lc_zip_recognize(reading->content)) {
        return lc_attempt(attempt, read_npz, reading);
    }
    if (lc_attempt(attempt, read_tensor_proto, reading)) {
        return true;
    }
    explain_foreign(reading->content, attempt->error);
    return false;
}

lichen_tensor_file *lc_tensor_file_read(const FileContent *content, lichen_kind kind,
                                        lichen_error *error) {
    lichen_tensor_file *file = lc_heap_allocate_zeroed(NULL, sizeof *file);
    if (file == NULL) {
        lc_fail_memory(error, sizeof *file);
        return NULL;
    }
    lichen_error failure;
    Reading reading = {.attempt = {.arena = &file->arena, .error = &failure},
                       .content = content,
                       .kind = kind,
                       .file = file};
    bool succeeded = read_any(&reading);
    lc_arena_release(&reading.scratch);
    if (succeeded) {
        return file;
    }
    if (reading.member != NULL) {
        lc_error_locate(&failure, "member '%s'", reading.member);
    }
    lc_fail(error, failure.code, "%s", failure.message);
    lc_tensor_file_release(file);
    return NULL;
}

void lc_tensor_file_release(lichen_tensor_file *file) {
    if (file == NULL) {
        return;
    }
    for (size_t i = 0; i < file->tensors.count; i++) {
        lc_value_release(file->tensors.items[i].value);
    }
    lc_arena_release(&file->arena);
    lc_heap_free(file);
}
