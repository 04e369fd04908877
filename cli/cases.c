#include "cases.h"

#include "allocate.h"
#include "console.h"
#include "files.h"
#include "model.h"
#include "system.h"

#include <string.h>

/* ---- Finding -------------------------------------------------------------------------------- */

static bool has_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcmp(dot, extension) == 0;
}

/* Model zoos name the file after the network. */
static const char *find_model(const char *folder, TextList names) {
    const char *model = NULL;
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], "model.onnx") == 0) {
            return join_path(folder, names.items[i]);
        }
        if (has_extension(names.items[i], ".onnx")) {
            model = names.items[i];
            count++;
        }
    }
    return count == 1 ? join_path(folder, model) : NULL;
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
    if (data_sets.count == 0 && !system_exists(join_path(folder, "model.onnx"))) {
        return link;
    }
    *link = ALLOCATE(Case, 1);
    **link = (Case){.folder = folder, .model = find_model(folder, names), .data_sets = data_sets};
    return &(*link)->next;
}

Case *find_cases(TextList folders) {
    Case *first = NULL;
    Case **link = &first;
    for (size_t i = 0; i < folders.count; i++) {
        Case **end = search(link, folders.items[i]);
        if (end == link) {
            fail("'%s' holds no test case; expected model.onnx and test_data_set_0, in it or in a "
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
    lichen_session *session;
    const char *data_set;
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
        count += has_prefix(names.items[i], prefix) && has_extension(names.items[i], ".pb");
    }
    return count;
}

static lichen_tensor_file *open_file(Trial *trial, const char *prefix, size_t index,
                                     const lichen_value_info *declared) {
    const char *name = format_text("%s%" PRIu64 ".pb", prefix, (uint64_t)index);
    lichen_tensor_file *file = lichen_tensor_file_open_as(join_path(trial->data_set, name),
                                                          kind_to_read(declared), &trial->error);
    if (file == NULL) {
        give_up(trial, trial->error.message);
    }
    return file;
}

static bool takes_input(const lichen_model *model, const char *name) {
    for (size_t i = 0; i < lichen_model_default_input_count(model); i++) {
        if (strcmp(lichen_model_default_input(model, i)->name, name) == 0) {
            return true;
        }
    }
    return find_input(model, name) != NULL;
}

/* A file goes by its name if the model knows that, and otherwise by its number. */
static bool feed_input(Trial *trial, size_t index, const lichen_tensor_file *file) {
    const char *name = lichen_tensor_file_name(file, 0);
    const lichen_value_info *declared = lichen_model_input(trial->model, index);
    if (name == NULL || !takes_input(trial->model, name)) {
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

static bool compare_output(Trial *trial, size_t index, const lichen_tensor_file *file) {
    const char *name = lichen_tensor_file_name(file, 0);
    for (size_t i = 0; name != NULL && i < lichen_model_output_count(trial->model); i++) {
        if (strcmp(lichen_model_output(trial->model, i)->name, name) == 0) {
            index = i;
        }
    }
    const lichen_value_info *declared = lichen_model_output(trial->model, index);
    compare_values(&trial->test->comparison, trial->tolerance,
                   format_text("%s: %s", data_set_name(trial), declared->name),
                   lichen_session_output(trial->session, index), lichen_tensor_file_value(file, 0));
    return true;
}

static bool use_files(Trial *trial, const char *prefix,
                      const lichen_value_info *declaration(const lichen_model *, size_t),
                      bool use(Trial *, size_t, const lichen_tensor_file *)) {
    size_t count = count_files(trial, prefix);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < count; i++) {
        lichen_tensor_file *file = open_file(trial, prefix, i, declaration(trial->model, i));
        succeeded = file != NULL && use(trial, i, file);
        lichen_tensor_file_release(file);
    }
    return succeeded;
}

static bool run_data_set(Trial *trial) {
    uint64_t found = count_files(trial, "output_");
    uint64_t expected = lichen_model_output_count(trial->model);
    if (found != expected) {
        return give_up_in_data_set(
            trial,
            format_text("it has %" PRIu64 " output_*.pb; expected %" PRIu64, found, expected));
    }
    lichen_session_clear_inputs(trial->session);
    if (!use_files(trial, "input_", lichen_model_input, feed_input)) {
        return false;
    }
    if (lichen_session_run(trial->session, &trial->error) != LICHEN_OK) {
        return give_up_in_data_set(trial, trial->error.message);
    }
    return use_files(trial, "output_", lichen_model_output, compare_output);
}

void run_case(Case *test, const lichen_options *options, const Tolerance *tolerance) {
    Trial trial = {.test = test, .tolerance = tolerance};
    if (test->model == NULL || test->data_sets.count == 0) {
        give_up(&trial, test->model == NULL ? "it has no model.onnx" : "it has no test_data_set_*");
        return;
    }
    trial.model = lichen_model_open(test->model, options, &trial.error);
    trial.session = trial.model != NULL ? lichen_session_create(trial.model, &trial.error) : NULL;
    bool goes_on = trial.session != NULL || give_up(&trial, trial.error.message);
    for (size_t i = 0; goes_on && i < test->data_sets.count; i++) {
        trial.data_set = test->data_sets.items[i];
        goes_on = run_data_set(&trial);
    }
    lichen_session_release(trial.session);
    lichen_model_release(trial.model);
}
