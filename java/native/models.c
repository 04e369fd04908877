/* Opening and describing models. */
#include "operations.h"

/* The request has a path or, if that is absent, bytes that Java keeps for as long as the model. */
static lichen_status open_model(const Call *call) {
    const char *path = next_text(call->request);
    const void *bytes = next_pointer(call->request);
    size_t size = (size_t)next_integer(call->request);
    lichen_options *options;
    lichen_model *model = NULL;
    if (next_options(call, &options) == LICHEN_OK) {
        model = path != NULL
                    ? lichen_model_open(path, options, call->error)
                    : lichen_model_open_memory(bytes, size, LICHEN_BORROW, options, call->error);
    }
    lichen_options_release(options);
    return put_handle(call->reply, model, call->error);
}

static lichen_status release_model(const Call *call) {
    lichen_model_release(next_pointer(call->request));
    return LICHEN_OK;
}

/* What a container holds follows it. */
static void put_value_info(Reply *reply, const lichen_value_info *info) {
    for (; info != NULL; info = info->item) {
        put_text(reply, info->name);
        put_integer(reply, info->kind);
        put_integer(reply, info->type);
        put_integer(reply, info->rank);
        for (int32_t axis = 0; axis < info->rank; axis++) {
            put_integer(reply, info->dimensions[axis].size);
            put_text(reply, info->dimensions[axis].name);
        }
        put_real(reply, info->scale);
        put_integer(reply, info->zero_point);
        put_integer(reply, info->item != NULL);
    }
}

typedef const lichen_value_info *(*ValueGetter)(const lichen_model *model, size_t index);

static void put_values(Reply *reply, const lichen_model *model, size_t count, ValueGetter get) {
    put_integer(reply, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        put_value_info(reply, get(model, i));
    }
}

static void put_value_list(Reply *reply, const lichen_value_info *const *infos, size_t count) {
    put_integer(reply, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        put_value_info(reply, infos[i]);
    }
}

static void put_signatures(Reply *reply, const lichen_model *model) {
    put_integer(reply, (int64_t)lichen_model_signature_count(model));
    for (size_t i = 0; i < lichen_model_signature_count(model); i++) {
        const lichen_signature *signature = lichen_model_signature(model, i);
        put_text(reply, signature->name);
        put_value_list(reply, signature->inputs, signature->input_count);
        put_value_list(reply, signature->outputs, signature->output_count);
    }
}

static void put_metadata(Reply *reply, const lichen_model *model) {
    put_integer(reply, (int64_t)lichen_model_metadata_count(model));
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        put_integer(reply, entry->custom);
        put_text(reply, entry->key);
        put_text(reply, entry->value);
    }
}

static void put_operators(Reply *reply, const lichen_model *model) {
    put_integer(reply, (int64_t)lichen_model_operator_count(model));
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        const lichen_operator_use *use = lichen_model_operator(model, i);
        put_text(reply, use->domain);
        put_text(reply, use->name);
        put_integer(reply, (int64_t)use->count);
        put_integer(reply, use->supported);
    }
}

static lichen_status describe_model(const Call *call) {
    const lichen_model *model = next_pointer(call->request);
    Reply *reply = call->reply;
    put_text(reply, lichen_model_format(model));
    put_integer(reply, (int64_t)lichen_model_measure(model, LICHEN_MODEL_THREADS));
    put_integer(reply, (int64_t)lichen_model_measure(model, LICHEN_MODEL_VARIABLES));
    put_values(reply, model, lichen_model_input_count(model), lichen_model_input);
    put_values(reply, model, lichen_model_default_input_count(model), lichen_model_default_input);
    put_values(reply, model, lichen_model_output_count(model), lichen_model_output);
    put_signatures(reply, model);
    put_metadata(reply, model);
    put_operators(reply, model);
    put_integer(reply, (int64_t)lichen_model_warning_count(model));
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        put_text(reply, lichen_model_warning(model, i));
    }
    return LICHEN_OK;
}

static lichen_status measure_model(const Call *call) {
    const lichen_model *model = next_pointer(call->request);
    put_integer(call->reply, (int64_t)lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES));
    put_integer(call->reply, (int64_t)lichen_model_measure(model, LICHEN_MODEL_MAPPED_BYTES));
    return LICHEN_OK;
}

const Operation model_operations[] = {
    {"open model", open_model},
    {"release model", release_model},
    {"describe model", describe_model},
    {"measure model", measure_model},
    {NULL, NULL},
};
