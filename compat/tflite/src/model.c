#include "model.h"

#include <string.h>

#include "system.h"
#include "tensorflow/lite/version.h"

struct TfLiteModel {
    const void *bytes;
    size_t size;
    FileMapping mapping;
    bool is_supported;
    Mutex *mutex; /* Guards the rest. */
    size_t references;
    OpenedModel *opened;
};

const char *TfLiteVersion(void) {
    return TFLITE_VERSION_STRING "+lichen." LICHEN_VERSION;
}

const char *TfLiteExtensionApisVersion(void) {
    return TfLiteVersion();
}

int TfLiteSchemaVersion(void) {
    return TFLITE_SCHEMA_VERSION;
}

/* ---- Opening, for one placement ------------------------------------------------------------- */

static lichen_model *open_bytes(const TfLiteModel *source, Placement placement,
                                bool allows_unsupported, lichen_error *error) {
    const char *device = placement.on_opencl ? "opencl" : "cpu";
    lichen_options *options = lichen_options_create(error);
    lichen_model *model = NULL;
    if (options != NULL &&
        lichen_options_set(options, LICHEN_OPTION_THREADS, placement.threads, error) == LICHEN_OK &&
        lichen_options_set(options, LICHEN_OPTION_ALLOW_UNSUPPORTED, allows_unsupported, error) ==
            LICHEN_OK &&
        lichen_options_set(options, LICHEN_OPTION_DEVICE_FALLBACK, 1, error) == LICHEN_OK &&
        lichen_options_set_text(options, LICHEN_OPTION_DEVICE, device, error) == LICHEN_OK) {
        model =
            lichen_model_open_memory(source->bytes, source->size, LICHEN_BORROW, options, error);
    }
    lichen_options_release(options);
    return model;
}

static OpenedModel *add_opened(TfLiteModel *source, Placement placement, bool allows_unsupported,
                               lichen_error *error) {
    lichen_model *model = open_bytes(source, placement, allows_unsupported, error);
    if (model == NULL) {
        return NULL;
    }
    OpenedModel *opened = malloc(sizeof *opened);
    if (opened == NULL) {
        lichen_model_release(model);
        *error = (lichen_error){LICHEN_ERROR_MEMORY, "out of memory"};
        return NULL;
    }
    *opened = (OpenedModel){model, placement, source, .next = source->opened};
    source->opened = opened;
    return opened;
}

static void close_unused(TfLiteModel *source) {
    OpenedModel **link = &source->opened;
    while (*link != NULL) {
        OpenedModel *opened = *link;
        if (opened->user_count > 0) {
            link = &opened->next;
            continue;
        }
        *link = opened->next;
        lichen_model_release(opened->model);
        free(opened);
    }
}

OpenedModel *lc_tfl_model_borrow(TfLiteModel *source, Placement placement,
                                 const Reporter *reporter) {
    lichen_error error;
    lc_tfl_mutex_lock(source->mutex);
    OpenedModel *opened = source->is_supported ? source->opened : NULL;
    while (opened != NULL && !is_same_placement(opened->placement, placement)) {
        opened = opened->next;
    }
    if (opened == NULL) {
        close_unused(source);
        opened = add_opened(source, placement, false, &error);
    }
    if (opened != NULL) {
        opened->user_count++;
        source->references++;
    }
    lc_tfl_mutex_unlock(source->mutex);
    if (opened == NULL) {
        lc_tfl_fail_with(reporter, &error);
    }
    return opened;
}

/* The only one stays open, so that the next interpreter finds its weights packed. */
void lc_tfl_model_give_back(OpenedModel *opened) {
    if (opened == NULL) {
        return;
    }
    TfLiteModel *source = opened->source;
    lc_tfl_mutex_lock(source->mutex);
    opened->user_count--;
    if (source->opened->next != NULL) {
        close_unused(source);
    }
    lc_tfl_mutex_unlock(source->mutex);
    TfLiteModelDelete(source);
}

/* ---- Creating and deleting ------------------------------------------------------------------ */

static bool supports_every_operator(const lichen_model *model) {
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        if (!lichen_model_operator(model, i)->supported) {
            return false;
        }
    }
    return true;
}

/* As in TensorFlow Lite, a missing operator is the interpreter's failure, not the model's. */
static TfLiteStatus verify(TfLiteModel *source, const Reporter *reporter) {
    lichen_error error;
    const OpenedModel *opened = add_opened(source, (Placement){0}, true, &error);
    if (opened == NULL) {
        return lc_tfl_fail_with(reporter, &error);
    }
    const char *format = lichen_model_format(opened->model);
    if (strcmp(format, "tflite") != 0) {
        return lc_tfl_fail(reporter, "the model's format is %s; expected tflite", format);
    }
    source->is_supported = supports_every_operator(opened->model);
    return kTfLiteOk;
}

/* It takes over the mapping, even if it fails. */
static TfLiteModel *create(const void *bytes, size_t size, FileMapping mapping,
                           const Reporter *reporter) {
    TfLiteModel *model = malloc(sizeof *model);
    Mutex *mutex = model != NULL ? lc_tfl_mutex_create() : NULL;
    if (mutex == NULL) {
        free(model);
        lc_tfl_unmap_file(mapping);
        lc_tfl_fail_for_memory(reporter);
        return NULL;
    }
    *model = (TfLiteModel){bytes, size, mapping, .mutex = mutex, .references = 1};
    if (verify(model, reporter) != kTfLiteOk) {
        TfLiteModelDelete(model);
        return NULL;
    }
    return model;
}

/* lichen's own attempt to open the file finds the words for what is wrong with it. */
static void report_unmapped(const char *path, const Reporter *reporter) {
    lichen_error error;
    lichen_model *model = lichen_model_open(path, NULL, &error);
    if (model == NULL) {
        lc_tfl_fail_with(reporter, &error);
    } else {
        lc_tfl_fail(reporter, "cannot map '%s' into memory", path);
    }
    lichen_model_release(model);
}

TfLiteModel *TfLiteModelCreateWithErrorReporter(const void *bytes, size_t size,
                                                TfLiteLichenReporter reporter, void *user_data) {
    return create(bytes, size, (FileMapping){0}, &(Reporter){reporter, user_data});
}

TfLiteModel *TfLiteModelCreateFromFileWithErrorReporter(const char *path,
                                                        TfLiteLichenReporter reporter,
                                                        void *user_data) {
    FileMapping mapping;
    if (path == NULL || !lc_tfl_map_file(path, &mapping)) {
        report_unmapped(path, &(Reporter){reporter, user_data});
        return NULL;
    }
    return create(mapping.bytes, mapping.size, mapping, &(Reporter){reporter, user_data});
}

TfLiteModel *TfLiteModelCreate(const void *bytes, size_t size) {
    return TfLiteModelCreateWithErrorReporter(bytes, size, NULL, NULL);
}

TfLiteModel *TfLiteModelCreateFromFile(const char *path) {
    return TfLiteModelCreateFromFileWithErrorReporter(path, NULL, NULL);
}

void TfLiteModelDelete(TfLiteModel *model) {
    if (model == NULL) {
        return;
    }
    lc_tfl_mutex_lock(model->mutex);
    bool is_last = --model->references == 0;
    lc_tfl_mutex_unlock(model->mutex);
    if (is_last) {
        close_unused(model);
        lc_tfl_unmap_file(model->mapping);
        lc_tfl_mutex_destroy(model->mutex);
        free(model);
    }
}
