/* Opening a model: the one place that knows every format. */
#include "api/arguments.h"
#include "api/device_choice.h"
#include "dl4j/dl4j.h"
#include "onnx/onnx.h"
#include "runtime/memory_limit.h"
#include "runtime/model.h"
#include "tflite/tflite.h"

typedef struct Format {
    bool (*recognize)(const FileContent *content);
    void (*import)(Import *import);
    bool holds_normalizers;
} Format;

/* ONNX has no magic number, so it is tried last, once other kinds of file are ruled out. */
static bool recognize_onnx(const FileContent *content) {
    return lc_content_guess(content) == NULL && lc_onnx_recognize(content);
}

static const Format formats[] = {
    {lc_tflite_recognize, lc_tflite_import, false},
    {lc_dl4j_recognize, lc_dl4j_import, true},
    {recognize_onnx, lc_onnx_import, false},
};

typedef struct Opening {
    Attempt attempt;
    lichen_model *model;
    const lichen_options *options;
} Opening;

static const Format *recognize(Attempt *attempt, const FileContent *content) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].recognize(content)) {
            return &formats[i];
        }
    }
    lc_fail(attempt->error, LICHEN_ERROR_FORMAT,
            "expected an ONNX, TensorFlow Lite or Deeplearning4j model, but found ");
    const char *guess = lc_content_guess(content);
    if (guess != NULL) {
        lc_error_append(attempt->error, "%s", guess);
        lc_abandon_as_is(attempt);
    }
    lc_error_append(attempt->error, "%" PRIu64 " bytes of something else, beginning",
                    (uint64_t)content->size);
    for (size_t i = 0; i < content->size && i < 8; i++) {
        lc_error_append(attempt->error, " %02x", content->bytes[i]);
    }
    lc_abandon_as_is(attempt);
}

static void import_model(void *context) {
    Opening *opening = context;
    lichen_model *model = opening->model;
    const Format *format = recognize(&opening->attempt, &model->files.model);
    Import import = {.attempt = &opening->attempt,
                     .content = &model->files.model,
                     .options = opening->options->import,
                     .operators = model->operators,
                     .program = &model->program,
                     .description = &model->description,
                     .files = &model->files};
    if (import.options.normalizes && !format->holds_normalizers) {
        lc_abandon(import.attempt, LICHEN_ERROR_ARGUMENT,
                   "there is no normaliser to apply; only Deeplearning4j files hold one");
    }
    lc_program_add_signature(import.attempt, import.program, NULL);
    format->import(&import);
    lc_import_finish(&import);
}

static lichen_model *give_up(lichen_model *model, lichen_error *found, lichen_error *error) {
    lc_explain_refusal(&model->heap, found);
    report(false, found, error);
    lc_model_release(model);
    return NULL;
}

/* `memory` is the model's content if `path` is NULL. */
static lichen_model *open_model(const char *path, const SuppliedData *memory,
                                const lichen_options *options, lichen_error *error) {
    static const lichen_options defaults = {0};
    options = options != NULL ? options : &defaults;
    lichen_model *model = lc_model_create(error);
    if (model == NULL) {
        return NULL;
    }
    ModelFiles *files = &model->files;
    files->maps = !options->reads_files;
    files->model_path = path;
    files->supplied = options->supplied;
    model->operators = lc_custom_retain(options->operators);
    model->seed = options->seed;
    model->rewrites = !options->skips_rewrites;
    if (options->memory_limit != 0) {
        model->heap.allowance->limit = options->memory_limit;
    }
    lichen_error found;
    if (path != NULL ? !lc_content_load(&files->model, path, files->maps, files->heap, &found)
                     : !lc_content_adopt(&files->model, memory->bytes, memory->size,
                                         memory->ownership, files->heap, &found)) {
        return give_up(model, &found, error);
    }

    Opening opening = {{.arena = &model->arena, .error = &found}, model, options};
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool is_imported = lc_attempt(&opening.attempt, import_model, &opening) &&
                       lc_model_choose_device(model, options, &found);
    lc_os_float_mode_restore(callers_mode);
    if (is_imported) {
        return model;
    }
    if (path != NULL) {
        lc_error_locate(&found, "cannot open '%s'", path);
    }
    return give_up(model, &found, error);
}

lichen_model *lichen_model_open(const char *path, const lichen_options *options,
                                lichen_error *error) {
    return check_given(path, "the path", error) ? open_model(path, NULL, options, error) : NULL;
}

lichen_model *lichen_model_open_memory(const void *bytes, size_t size, lichen_ownership ownership,
                                       const lichen_options *options, lichen_error *error) {
    if (size > 0 && !check_given(bytes, "the model's data", error)) {
        return NULL;
    }
    SuppliedData memory = {.bytes = bytes, .size = size, .ownership = ownership};
    return open_model(NULL, &memory, options, error);
}
