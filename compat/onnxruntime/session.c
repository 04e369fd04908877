#include "session.h"

#include "allocator.h"
#include "session_options.h"
#include "status.h"
#include "type_info.h"

#include <stdlib.h>
#include <string.h>

void ReleaseSession(OrtSession *session) {
    if (session != NULL) {
        lc_ort_pool_destroy(&session->pool);
        free(session);
    }
}

/* Takes over the model, which is NULL if opening it gave the error. */
static OrtStatus *wrap_model(lichen_model *model, const lichen_error *error, OrtSession **out) {
    if (model == NULL) {
        return lc_ort_status_of(error);
    }
    OrtSession *session = malloc(sizeof *session);
    if (session == NULL) {
        lichen_model_release(model);
        return lc_ort_out_of_memory();
    }
    OrtStatus *status = lc_ort_pool_init(&session->pool, model);
    /* Other formats may keep state between runs, which a pool would scatter. */
    if (status == NULL && strcmp(lichen_model_format(model), "onnx") != 0) {
        status = lc_ort_fail(ORT_INVALID_PROTOBUF, "the model's format is %s; expected onnx",
                             lichen_model_format(model));
    }
    if (status != NULL) {
        ReleaseSession(session);
        return status;
    }
    *out = session;
    return NULL;
}

OrtStatus *CreateSession(const OrtEnv *env, const PathChar *path, const OrtSessionOptions *options,
                         OrtSession **out) {
    REQUIRE(path != NULL && out != NULL);
    *out = NULL;
    char *utf8_path = lc_ort_path_to_utf8(path);
    if (utf8_path == NULL) {
        return lc_ort_out_of_memory();
    }
    lichen_options *translated;
    OrtStatus *status = lc_ort_options_translate(options, env, &translated);
    if (status == NULL) {
        lichen_error error;
        status = wrap_model(lichen_model_open(utf8_path, translated, &error), &error, out);
    }
    lichen_options_release(translated);
    free(utf8_path);
    return status;
}

OrtStatus *CreateSessionFromArray(const OrtEnv *env, const void *bytes, size_t size,
                                  const OrtSessionOptions *options, OrtSession **out) {
    REQUIRE(out != NULL);
    *out = NULL;
    lichen_options *translated;
    OrtStatus *status = lc_ort_options_translate(options, env, &translated);
    if (status == NULL) {
        lichen_error error;
        lichen_model *model =
            lichen_model_open_memory(bytes, size, LICHEN_COPY, translated, &error);
        status = wrap_model(model, &error, out);
    }
    lichen_options_release(translated);
    return status;
}

static OrtStatus *no_such_index(void) {
    return CreateStatus(ORT_FAIL, "the index is past the model's last input or output");
}

static OrtStatus *give_name(const lichen_value_info *info, OrtAllocator *allocator, char **out) {
    return info != NULL ? lc_ort_give_text(info->name, allocator, out) : no_such_index();
}

static OrtStatus *give_type(const lichen_value_info *info, OrtTypeInfo **out) {
    return info != NULL ? lc_ort_describe(info, out) : no_such_index();
}

OrtStatus *SessionGetInputCount(const OrtSession *session, size_t *out) {
    REQUIRE(session != NULL && out != NULL);
    *out = lichen_model_input_count(session->pool.model);
    return NULL;
}

OrtStatus *SessionGetInputName(const OrtSession *session, size_t index, OrtAllocator *allocator,
                               char **out) {
    REQUIRE(session != NULL);
    return give_name(lichen_model_input(session->pool.model, index), allocator, out);
}

OrtStatus *SessionGetInputTypeInfo(const OrtSession *session, size_t index, OrtTypeInfo **out) {
    REQUIRE(session != NULL && out != NULL);
    return give_type(lichen_model_input(session->pool.model, index), out);
}

OrtStatus *SessionGetOutputCount(const OrtSession *session, size_t *out) {
    REQUIRE(session != NULL && out != NULL);
    *out = lichen_model_output_count(session->pool.model);
    return NULL;
}

OrtStatus *SessionGetOutputName(const OrtSession *session, size_t index, OrtAllocator *allocator,
                                char **out) {
    REQUIRE(session != NULL);
    return give_name(lichen_model_output(session->pool.model, index), allocator, out);
}

OrtStatus *SessionGetOutputTypeInfo(const OrtSession *session, size_t index, OrtTypeInfo **out) {
    REQUIRE(session != NULL && out != NULL);
    return give_type(lichen_model_output(session->pool.model, index), out);
}

OrtStatus *SessionGetOverridableInitializerCount(const OrtSession *session, size_t *out) {
    REQUIRE(session != NULL && out != NULL);
    *out = lichen_model_default_input_count(session->pool.model);
    return NULL;
}

OrtStatus *SessionGetOverridableInitializerName(const OrtSession *session, size_t index,
                                                OrtAllocator *allocator, char **out) {
    REQUIRE(session != NULL);
    return give_name(lichen_model_default_input(session->pool.model, index), allocator, out);
}

OrtStatus *SessionGetOverridableInitializerTypeInfo(const OrtSession *session, size_t index,
                                                    OrtTypeInfo **out) {
    REQUIRE(session != NULL && out != NULL);
    return give_type(lichen_model_default_input(session->pool.model, index), out);
}

static OrtStatus *give_cpu_memory(const OrtMemoryInfo **infos, size_t count) {
    OrtStatus *status = NULL;
    for (size_t i = 0; i < count && status == NULL; i++) {
        status = AllocatorGetInfo(lc_ort_default_allocator(), &infos[i]);
    }
    return status;
}

OrtStatus *SessionGetMemoryInfoForInputs(const OrtSession *session, const OrtMemoryInfo **infos,
                                         size_t count) {
    REQUIRE(session != NULL && (infos != NULL || count == 0));
    REQUIRE(count == lichen_model_input_count(session->pool.model));
    return give_cpu_memory(infos, count);
}

OrtStatus *SessionGetMemoryInfoForOutputs(const OrtSession *session, const OrtMemoryInfo **infos,
                                          size_t count) {
    REQUIRE(session != NULL && (infos != NULL || count == 0));
    REQUIRE(count == lichen_model_output_count(session->pool.model));
    return give_cpu_memory(infos, count);
}
