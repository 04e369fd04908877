#include "cases.h"

#include "allocate.h"
#include "console.h"
#include "files.h"
#include "model.h"
#include "signature.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

/* ---- Finding -------------------------------------------------------------------------------- */

static bool has_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static const char *const model_extensions[] = {".onnx", ".tflite", ".zip"};

static const char *find_usual_model(const char *folder) {
    for (size_t i = 0; i < COUNT_OF(model_extensions); i++) {
        const char *path = join_path(folder, format_text("model%s", model_extensions[i]));
        if (system_exists(path)) {
            return path;
        }
    }
    return NULL;
}

/* Model zoos name the file after the network. */
static const char *find_only_model(const char *folder, TextList names) {
    const char *model = NULL;
    size_t count = 0;
    for (size_t kind = 0; kind < COUNT_OF(model_extensions) && count == 0; kind++) {
        for (size_t i = 0; i < names.count; i++) {
            if (has_extension(names.items[i], model_extensions[kind])) {
                model = names.items[i];
                count++;
            }
        }
    }
    return count == 1 ? join_path(folder, model) : NULL;
}

/* By their numbers, since a model with state goes on from one data set to the next. */
static int compare_data_sets(const void *first, const void *second) {
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    return strlen(a) == strlen(b) ? strcmp(a, b) : strlen(a) < strlen(b) ? -1 : 1;
}

/* Appends at `link`, and returns the list's new end. Links are not followed: they may loop. */
static Case **search(Case **link, const char *folder) {
    TextList names = list_folder(folder);
    TextList data_sets = {ALLOCATE(const char *, names.count), 0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = join_path(folder, names.items[i]);
        if (has_prefix(names.items[i], "test_data_set") && system_is_folder(path)) {
            data_sets.items[data_sets.count++] = path;
        } else if (system_is_folder(path) && !system_is_link(path)) {
            link = search(link, path);
        }
    }
    const char *model = find_usual_model(folder);
    if (data_sets.count == 0 && model == NULL) {
        return link;
    }
    model = model != NULL ? model : find_only_model(folder, names);
    qsort((void *)data_sets.items, data_sets.count, sizeof *data_sets.items, compare_data_sets);
    *link = ALLOCATE(Case, 1);
    **link = (Case){.folder = folder, .model = model, .data_sets = data_sets};
    return &(*link)->next;
}

Case *find_cases(TextList folders) {
    Case *first = NULL;
    Case **link = &first;
    for (size_t i = 0; i < folders.count; i++) {
        Case **end = search(link, folders.items[i]);
        if (end == link) {
            fail("'%s' holds no test case; expected a model and test_data_set_0, in it or in a "
                 "folder below it",
                 folders.items[i]);
        }
        link = end;
    }
    return first;
}

/* ---- Running -------------------------------------------------------------------------------- */

typedef struct Trial {
    Case *test;
    const Tolerance *tolerance;
    lichen_model *model;
    const lichen_signature *signature;
    lichen_session *session;
    const char *data_set;
    const char *extension; /* Of its files. */
    lichen_error error;
} Trial;

static bool give_up(Trial *trial, const char *reason) {
    trial->test->error = format_text("%s", reason);
    return false;
}

static const char *data_set_name(const Trial *trial) {
    return trial->data_set + strlen(join_path(trial->test->folder, ""));
}

static bool give_up_in_data_set(Trial *trial, const char *reason) {
    return give_up(trial, format_text("%s: %s", data_set_name(trial), reason));
}

/* Counting them all makes a gap in their numbers an error, and not the end. */
static size_t count_files(const Trial *trial, const char *prefix) {
    TextList names = list_folder(trial->data_set);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        count += has_prefix(name, prefix) && has_extension(name, trial->extension);
    }
    return count;
}

static lichen_tensor_file *open_file(Trial *trial, const char *prefix, size_t index,
                                     const lichen_value_info *declared) {
    const char *name = format_text("%s%" PRIu64 "%s", prefix, (uint64_t)index, trial->extension);
    lichen_tensor_file *file = lichen_tensor_file_open_as(join_path(trial->data_set, name),
                                                          kind_to_read(declared), &trial->error);
    if (file == NULL) {
        give_up(trial, trial->error.message);
    }
    return file;
}

static bool takes_input(const Trial *trial, const char *name) {
    const lichen_model *model = trial->model;
    for (size_t i = 0; i < lichen_model_default_input_count(model); i++) {
        if (strcmp(lichen_model_default_input(model, i)->name, name) == 0) {
            return true;
        }
    }
    return find_input(trial->signature, name) != NULL;
}

/* A file goes by its name if the model knows that, and otherwise by its number. */
static bool feed_input(Trial *trial, const lichen_value_info *declared,
                       const lichen_tensor_file *file) {
    const char *name = lichen_tensor_file_name(file, 0);
    if (name == NULL || !takes_input(trial, name)) {
        if (declared == NULL) {
            return give_up_in_data_set(trial, "it has more inputs than the model");
        }
        name = declared->name;
    }
    const lichen_value *value = lichen_tensor_file_value(file, 0);
    return lichen_session_set_input_value(trial->session, name, value, &trial->error) ==
               LICHEN_OK ||
           give_up_in_data_set(trial, trial->error.message);
}

static bool compare_output(Trial *trial, const lichen_value_info *declared,
                           const lichen_tensor_file *file) {
    const char *name = lichen_tensor_file_name(file, 0);
    const lichen_value_info *named = name != NULL ? find_output(trial->signature, name) : NULL;
    declared = named != NULL ? named : declared;
    size_t index = 0;
    while (trial->signature->outputs[index] != declared) {
        index++;
    }
    compare_values(&trial->test->comparison, trial->tolerance,
                   format_text("%s: %s", data_set_name(trial), declared->name),
                   lichen_session_output(trial->session, index), lichen_tensor_file_value(file, 0));
    return true;
}

static bool use_files(Trial *trial, const char *prefix, const lichen_value_info *const *values,
                      size_t value_count,
                      bool use(Trial *, const lichen_value_info *, const lichen_tensor_file *)) {
    size_t count = count_files(trial, prefix);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < count; i++) {
        const lichen_value_info *declared = i < value_count ? values[i] : NULL;
        lichen_tensor_file *file = open_file(trial, prefix, i, declared);
        succeeded = file != NULL && use(trial, declared, file);
        lichen_tensor_file_release(file);
    }
    return succeeded;
}

static bool run_data_set(Trial *trial) {
    const lichen_signature *signature = trial->signature;
    trial->extension = system_exists(join_path(trial->data_set, "output_0.npy")) ? ".npy" : ".pb";
    uint64_t found = count_files(trial, "output_");
    if (found != signature->output_count) {
        return give_up_in_data_set(
            trial, format_text("it has %" PRIu64 " output_*%s; expected %" PRIu64, found,
                               trial->extension, (uint64_t)signature->output_count));
    }
    lichen_session_clear_inputs(trial->session);
    if (!use_files(trial, "input_", signature->inputs, signature->input_count, feed_input)) {
        return false;
    }
    if (lichen_session_run(trial->session, &trial->error) != LICHEN_OK) {
        return give_up_in_data_set(trial, trial->error.message);
    }
    return use_files(trial, "output_", signature->outputs, signature->output_count, compare_output);
}

static TextList copy_warnings(const lichen_model *model) {
    size_t count = lichen_model_warning_count(model);
    TextList warnings = {ALLOCATE(const char *, count), count};
    for (size_t i = 0; i < count; i++) {
        warnings.items[i] = format_text("%s", lichen_model_warning(model, i));
    }
    return warnings;
}

static bool begin_trial(Trial *trial, const lichen_options *options, const char *signature) {
    lichen_error *error = &trial->error;
    trial->model = lichen_model_open(trial->test->model, options, error);
    trial->test->warnings = copy_warnings(trial->model);
    trial->session = trial->model != NULL ? lichen_session_create(trial->model, error) : NULL;
    if (trial->session == NULL ||
        lichen_session_select_signature(trial->session, signature, error) != LICHEN_OK) {
        return give_up(trial, error->message);
    }
    trial->signature = find_signature(trial->model, signature);
    return true;
}

void run_case(Case *test, const lichen_options *options, const char *signature,
              const Tolerance *tolerance) {
    Trial trial = {.test = test, .tolerance = tolerance};
    if (test->model == NULL || test->data_sets.count == 0) {
        give_up(&trial, test->model == NULL ? "it has no model.onnx, model.tflite or model.zip"
                                            : "it has no test_data_set_*");
        return;
    }
    bool goes_on = begin_trial(&trial, options, signature);
    for (size_t i = 0; goes_on && i < test->data_sets.count; i++) {
        trial.data_set = test->data_sets.items[i];
        goes_on = run_data_set(&trial);
    }
    test->fallback = describe_fallback(trial.session);
    lichen_session_release(trial.session);
    lichen_model_release(trial.model);
}
