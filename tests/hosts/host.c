#define _GNU_SOURCE
#include "host.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name) ((__typeof__(lichen_##name) *)find("lichen_" #name))

static struct {
    const char *library_path;
    const char *model_path;
    const char *input_path;
    const char *device;
    int64_t threads;
    void *library;
} host;

void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static void *find(const char *name) {
    void *function = dlsym(host.library, name);
    require(function != NULL, name);
    return function;
}

void host_start(int argc, char **argv) {
    require(argc == 6, "expected LIBRARY MODEL INPUT.npy DEVICE THREADS");
    host.library_path = argv[1];
    host.model_path = argv[2];
    host.input_path = argv[3];
    host.device = argv[4];
    host.threads = strtol(argv[5], NULL, 10);
}

void host_load(void) {
    host.library = dlopen(host.library_path, RTLD_NOW);
    require(host.library != NULL, dlerror());
}

void host_unload(void) {
    require(dlclose(host.library) == 0, "dlclose failed");
    require(dlopen(host.library_path, RTLD_NOW | RTLD_NOLOAD) == NULL, "the library stayed loaded");
}

lichen_model *host_open(void) {
    lichen_error error;
    lichen_options *options = CALL(options_create)(&error);
    require(options != NULL, error.message);
    lichen_status status = CALL(options_set)(options, LICHEN_OPTION_THREADS, host.threads, &error);
    require(status == LICHEN_OK, error.message);
    status = CALL(options_set_text)(options, LICHEN_OPTION_DEVICE, host.device, &error);
    require(status == LICHEN_OK, error.message);
    lichen_model *model = CALL(model_open)(host.model_path, options, &error);
    require(model != NULL, error.message);
    CALL(options_release)(options);
    return model;
}

void host_close(lichen_model *model) {
    CALL(model_release)(model);
}

int count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    if (listing == NULL) {
        return -1;
    }
    int count = 0;
    for (struct dirent *entry = readdir(listing); entry != NULL; entry = readdir(listing)) {
        count += entry->d_name[0] != '.';
    }
    closedir(listing);
    return count;
}

static void print_run(const char *label, lichen_model *model, lichen_session *session) {
    printf("{\"label\": \"%s\", \"device\": \"%s\", \"allowed\": %d, \"threads\": %d, \"y\": [",
           label, CALL(session_device)(session),
           (int)CALL(model_measure)(model, LICHEN_MODEL_THREADS), count_entries("/proc/self/task"));
    const lichen_value *output = CALL(session_output)(session, 0);
    const float *elements = CALL(value_data)(output);
    size_t count = CALL(value_count)(output);
    for (size_t i = 0; i < count; i++) {
        printf("%s%.9g", i == 0 ? "" : ", ", elements[i]);
    }
    printf("]}\n");
    fflush(stdout);
}

void host_run(lichen_model *model, const char *label) {
    lichen_error error;
    lichen_tensor_file *file = CALL(tensor_file_open)(host.input_path, &error);
    require(file != NULL, error.message);
    lichen_session *session = CALL(session_create)(model, &error);
    require(session != NULL, error.message);
    const lichen_value *input = CALL(tensor_file_value)(file, 0);
    require(CALL(session_set_input_value)(session, NULL, input, &error) == LICHEN_OK,
            error.message);
    require(CALL(session_run)(session, &error) == LICHEN_OK, error.message);
    if (label != NULL) {
        print_run(label, model, session);
    }
    CALL(session_release)(session);
    CALL(tensor_file_release)(file);
}
