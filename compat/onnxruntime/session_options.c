#include "session_options.h"

#include "environment.h"
#include "pairs.h"
#include "status.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum { ORT_DISABLE_ALL = 0, ORT_ENABLE_LAYOUT = 3, ORT_ENABLE_ALL = 99 };

/* External data that the caller lends until its sessions are made. */
typedef struct LentFile {
    struct LentFile *next;
    const void *bytes;
    size_t size;
    char name[];
} LentFile;

/* All zeros is the default. */
struct OrtSessionOptions {
    int threads;
    bool uses_global_threads;
    bool skips_rewrites;
    OrtKeyValuePairs config;
    LentFile *files;
};

OrtStatus *CreateSessionOptions(OrtSessionOptions **out) {
    REQUIRE(out != NULL);
    *out = calloc(1, sizeof **out);
    return *out != NULL ? NULL : lc_ort_out_of_memory();
}

void ReleaseSessionOptions(OrtSessionOptions *options) {
    if (options == NULL) {
        return;
    }
    while (options->files != NULL) {
        LentFile *file = options->files;
        options->files = file->next;
        free(file);
    }
    lc_ort_pairs_clear(&options->config);
    free(options);
}

static bool add_file(OrtSessionOptions *options, const char *name, const void *bytes, size_t size) {
    size_t name_size = strlen(name) + 1;
    LentFile *file = malloc(sizeof *file + name_size);
    if (file == NULL) {
        return false;
    }
    file->next = options->files;
    file->bytes = bytes;
    file->size = size;
    memcpy(file->name, name, name_size);
    options->files = file;
    return true;
}

OrtStatus *CloneSessionOptions(const OrtSessionOptions *options, OrtSessionOptions **out) {
    REQUIRE(options != NULL && out != NULL);
    OrtSessionOptions *clone = malloc(sizeof *clone);
    if (clone == NULL) {
        return lc_ort_out_of_memory();
    }
    *clone = *options;
    clone->config = (OrtKeyValuePairs){0};
    clone->files = NULL;
    bool is_whole = lc_ort_pairs_append_all(&clone->config, &options->config);
    for (const LentFile *file = options->files; file != NULL && is_whole; file = file->next) {
        is_whole = add_file(clone, file->name, file->bytes, file->size);
    }
    if (!is_whole) {
        ReleaseSessionOptions(clone);
        return lc_ort_out_of_memory();
    }
    *out = clone;
    return NULL;
}

OrtStatus *SetIntraOpNumThreads(OrtSessionOptions *options, int threads) {
    REQUIRE(options != NULL);
    options->threads = threads;
    return NULL;
}

OrtStatus *DisablePerSessionThreads(OrtSessionOptions *options) {
    REQUIRE(options != NULL);
    options->uses_global_threads = true;
    return NULL;
}

OrtStatus *SetSessionGraphOptimizationLevel(OrtSessionOptions *options, int level) {
    REQUIRE(options != NULL);
    REQUIRE((level >= ORT_DISABLE_ALL && level <= ORT_ENABLE_LAYOUT) || level == ORT_ENABLE_ALL);
    options->skips_rewrites = level == ORT_DISABLE_ALL;
    return NULL;
}

OrtStatus *AddSessionConfigEntry(OrtSessionOptions *options, const char *key, const char *value) {
    REQUIRE(options != NULL && key != NULL && key[0] != '\0' && value != NULL);
    return lc_ort_pairs_set(&options->config, key, value) ? NULL : lc_ort_out_of_memory();
}

OrtStatus *HasSessionConfigEntry(const OrtSessionOptions *options, const char *key, int *out) {
    REQUIRE(options != NULL && key != NULL && out != NULL);
    *out = GetKeyValue(&options->config, key) != NULL;
    return NULL;
}

OrtStatus *GetSessionConfigEntry(const OrtSessionOptions *options, const char *key, char *buffer,
                                 size_t *size) {
    REQUIRE(options != NULL && key != NULL && size != NULL);
    const char *value = GetKeyValue(&options->config, key);
    if (value == NULL) {
        return lc_ort_fail(ORT_INVALID_ARGUMENT, "the config entry '%s' was not found", key);
    }
    size_t capacity = *size;
    *size = strlen(value) + 1;
    if (buffer != NULL) {
        REQUIRE(capacity >= *size);
        memcpy(buffer, value, *size);
    }
    return NULL;
}

OrtStatus *AddExternalInitializersFromFilesInMemory(OrtSessionOptions *options,
                                                    const PathChar *const *names,
                                                    char *const *contents, const size_t *sizes,
                                                    size_t count) {
    REQUIRE(options != NULL && names != NULL && contents != NULL && sizes != NULL);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(names[i] != NULL);
        char *name = lc_ort_path_to_utf8(names[i]);
        bool is_added = name != NULL && add_file(options, name, contents[i], sizes[i]);
        free(name);
        if (!is_added) {
            return lc_ort_out_of_memory();
        }
    }
    return NULL;
}

static bool translate(const OrtSessionOptions *options, const OrtEnv *env, lichen_options *out,
                      lichen_error *error) {
    for (const LentFile *file = options->files; file != NULL; file = file->next) {
        if (lichen_options_add_external_data(out, file->name, file->bytes, file->size, LICHEN_COPY,
                                             error) != LICHEN_OK) {
            return false;
        }
    }
    int threads = options->uses_global_threads ? lc_ort_env_threads(env) : options->threads;
    const char *device = GetKeyValue(&options->config, "lichen.device");
    /* ONNX Runtime's users may overwrite a model that is loaded, so mapping is their choice. */
    const char *mapping = GetKeyValue(&options->config, "lichen.map_files");
    bool maps_files = mapping != NULL && strcmp(mapping, "1") == 0;
    return lichen_options_set(out, LICHEN_OPTION_THREADS, threads > 0 ? threads : 0, error) ==
               LICHEN_OK &&
           lichen_options_set(out, LICHEN_OPTION_REWRITES, !options->skips_rewrites, error) ==
               LICHEN_OK &&
           lichen_options_set(out, LICHEN_OPTION_MAP_FILES, maps_files, error) == LICHEN_OK &&
           lichen_options_set_text(out, LICHEN_OPTION_DEVICE, device, error) == LICHEN_OK;
}

OrtStatus *lc_ort_options_translate(const OrtSessionOptions *options, const OrtEnv *env,
                                    lichen_options **out) {
    static const OrtSessionOptions defaults = {0};
    lichen_error error;
    *out = lichen_options_create(&error);
    bool succeeded =
        *out != NULL && translate(options != NULL ? options : &defaults, env, *out, &error);
    return succeeded ? NULL : lc_ort_status_of(&error);
}
