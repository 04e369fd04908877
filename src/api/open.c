/* Opening a model: the one place that knows every format and device. */
#include "api/arguments.h"
#include "api/options.h"
#include "cpu/cpu.h"
#include "onnx/onnx.h"
#include "runtime/model.h"

typedef struct Format {
    bool (*recognize)(const FileContent *content);
    void (*import)(Import *import);
} Format;

static const Format formats[] = {{lc_onnx_recognize, lc_onnx_import}};

typedef struct Opening {
    Attempt attempt;
    lichen_model *model;
    const lichen_options *options;
} Opening;

static const Format *recognize(Attempt *attempt, const FileContent *content) {
    /* ONNX has no magic number, so what has one is ruled out first. */
    const char *guess = lc_content_guess(content);
    if (guess != NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "expected an ONNX model, but found %s", guess);
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].recognize(content)) {
            return &formats[i];
        }
    }
    lc_fail(attempt->error, LICHEN_ERROR_FORMAT,
            "expected an ONNX model, but found %" PRIu64 " bytes of something else, beginning",
            (uint64_t)content->size);
    for (size_t i = 0; i < content->size && i < 8; i++) {
        lc_error_append(attempt->error, " %02x", content->bytes[i]);
    }
    lc_abandon_as_is(attempt);
}

static void import(void *context) {
    Opening *opening = context;
    lichen_model *model = opening->model;
    const Format *format = recognize(&opening->attempt, &model->files.model);
    format->import(&(Import){.attempt = &opening->attempt,
                             .content = &model->files.model,
                             .allows_unsupported = opening->options->allows_unsupported,
                             .operators = model->operators,
                             .program = &model->program,
                             .description = &model->description,
                             .files = &model->files});
    CpuDevice *cpu = ALLOCATE(&opening->attempt, CpuDevice, 1);
    *cpu = lc_cpu_device(lc_cpu_chosen_kernels(), opening->options->threads);
    cpu->uses_winograd = !opening->options->skips_winograd;
    model->device = &cpu->device;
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
    if (path != NULL ? !lc_content_load(&files->model, path, files->maps, files->heap, error)
                     : !lc_content_adopt(&files->model, memory->bytes, memory->size,
                                         memory->ownership, files->heap, error)) {
        lc_model_release(model);
        return NULL;
    }

    lichen_error found;
    Opening opening = {{.arena = &model->arena, .error = &found}, model, options};
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool is_imported = lc_attempt(&opening.attempt, import, &opening);
    lc_os_float_mode_restore(callers_mode);
    if (is_imported) {
        return model;
    }
    if (path != NULL) {
        lc_error_locate(&found, "cannot open '%s'", path);
    }
    report(false, &found, error);
    lc_model_release(model);
    return NULL;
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
