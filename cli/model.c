#include "model.h"

#include "console.h"

#include <strings.h>

enum { MAX_THREADS = 1024 };

const Option format_options[] = {
    {"signature", 0, "NAME", "TensorFlow Lite: use this signature (default: the first)"},
    {"normalize", 0, NULL, "Deeplearning4j: apply the normaliser that the file holds"},
    {"stream", 0, NULL, "Deeplearning4j: carry recurrent state on, as rnnTimeStep does"},
    DL4J_VERSION_OPTION,
    {0},
};

const Option limit_options[] = {
    {"memory-limit", 0, "SIZE", "the most that the model may allocate (default: 7/8 of memory)"},
    {"inflation-limit", 0, "SIZE", "the most that its compressed or sparse parts may inflate to"},
    {"expansion-limit", 0, "N", "the most nodes, names and attributes in its inlined functions"},
    {0},
};

static void set_option(lichen_options *options, lichen_option option, int64_t value) {
    lichen_error error;
    require(lichen_options_set(options, option, value, &error), &error);
}

static void set_device(lichen_options *options, const char *name) {
    lichen_error error;
    lichen_status status = lichen_options_set_text(options, LICHEN_OPTION_DEVICE, name, &error);
    if (status == LICHEN_ERROR_ARGUMENT) {
        fail_usage("%s", error.message);
    }
    require(status, &error);
}

lichen_options *read_device_options(const Arguments *arguments, const char *usual_device) {
    lichen_error error;
    int64_t threads = option_count(arguments, "threads", MAX_THREADS, 0);
    const char *device = option_text(arguments, "device");
    lichen_options *options = lichen_options_create(&error);
    if (options == NULL) {
        fail("%s", error.message);
    }
    set_option(options, LICHEN_OPTION_THREADS, threads);
    set_device(options, device != NULL ? device : usual_device);
    return options;
}

/* It is a flag, except where the verb has other methods too. */
static bool asks_for_stored_normalizer(const Arguments *arguments) {
    const char *method = option_text(arguments, "normalize");
    return method != NULL && (*method == '\0' || strcasecmp(method, STORED_NORMALIZER) == 0);
}

lichen_options *read_model_options(const Arguments *arguments) {
    lichen_error error;
    lichen_options *options = read_device_options(arguments, "cpu");
    set_option(options, LICHEN_OPTION_SEED, option_count(arguments, "seed", INT64_MAX, 0));
    set_option(options, LICHEN_OPTION_NORMALIZE, asks_for_stored_normalizer(arguments));
    set_option(options, LICHEN_OPTION_STREAM, has_option(arguments, "stream"));
    set_option(options, LICHEN_OPTION_MEMORY_LIMIT, option_bytes(arguments, "memory-limit", 0));
    set_option(options, LICHEN_OPTION_INFLATION_LIMIT,
               option_bytes(arguments, "inflation-limit", 0));
    set_option(options, LICHEN_OPTION_EXPANSION_LIMIT,
               option_count(arguments, "expansion-limit", INT64_MAX, 0));
    const char *release = option_text(arguments, "dl4j-version");
    require(lichen_options_set_text(options, LICHEN_OPTION_DL4J_VERSION, release, &error), &error);
    return options;
}

lichen_model *open_model(const Arguments *arguments, bool allows_unsupported) {
    lichen_error error;
    lichen_options *options = read_model_options(arguments);
    set_option(options, LICHEN_OPTION_ALLOW_UNSUPPORTED, allows_unsupported);
    lichen_model *model = lichen_model_open(arguments->operands.items[0], options, &error);
    lichen_options_release(options);
    if (model == NULL) {
        fail("%s", error.message);
    }
    return model;
}

void note_warnings(const lichen_model *model) {
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        add_note("%s", lichen_model_warning(model, i));
    }
}

lichen_session *create_session(lichen_model *model, const Arguments *arguments) {
    lichen_error error;
    lichen_session *session = lichen_session_create(model, &error);
    if (session == NULL) {
        fail("%s", error.message);
    }
    require(lichen_session_select_signature(session, option_text(arguments, "signature"), &error),
            &error);
    return session;
}

const char *describe_fallback(const lichen_session *session) {
    const char *note = lichen_session_device_note(session);
    return note != NULL ? format_text("the CPU ran the model: %s", note) : NULL;
}

void note_fallback(const lichen_session *session) {
    const char *fallback = describe_fallback(session);
    if (fallback != NULL) {
        add_note("%s", fallback);
    }
}

lichen_kind kind_to_read(const lichen_value_info *declared) {
    bool is_known = declared != NULL && declared->kind != LICHEN_KIND_UNKNOWN;
    return is_known ? declared->kind : LICHEN_TENSOR;
}

const char *kind_name(lichen_kind kind) {
    switch (kind) {
    case LICHEN_TENSOR:
        return "tensor";
    case LICHEN_SEQUENCE:
        return "sequence";
    case LICHEN_MAP:
        return "map";
    case LICHEN_OPTIONAL:
        return "optional";
    default:
        return "unknown";
    }
}

static const char *describe_dimension(const lichen_dimension *dimension) {
    if (dimension->size != LICHEN_UNKNOWN) {
        return format_text("%" PRId64, dimension->size);
    }
    return dimension->name != NULL ? dimension->name : "?";
}

const char *describe_type(const lichen_value_info *info) {
    if (info == NULL || info->kind == LICHEN_KIND_UNKNOWN) {
        return "unknown";
    }
    const char *type = lichen_type_name(info->type);
    if (info->kind == LICHEN_MAP) {
        return format_text("map from %s to %s", type, describe_type(info->item));
    }
    if (info->kind != LICHEN_TENSOR) {
        return format_text("%s of %s", kind_name(info->kind), describe_type(info->item));
    }
    const char *shape = info->rank == LICHEN_UNKNOWN ? "..." : "";
    for (int32_t axis = 0; axis < info->rank; axis++) {
        shape = join_text(shape, ", ", describe_dimension(&info->dimensions[axis]));
    }
    return format_text("%s [%s]", type, shape);
}

const char *describe_value(const lichen_value *value) {
    lichen_kind kind = lichen_value_kind(value);
    if (kind != LICHEN_TENSOR) {
        const lichen_value *counted = kind == LICHEN_MAP ? lichen_value_item(value, 0) : value;
        return format_text("%s of %" PRIu64, kind_name(kind),
                           (uint64_t)lichen_value_count(counted));
    }
    const char *shape = "";
    for (int32_t axis = 0; axis < lichen_value_rank(value); axis++) {
        shape = join_text(shape, ", ", format_text("%" PRId64, lichen_value_shape(value)[axis]));
    }
    return format_text("%s [%s]", lichen_type_name(lichen_value_type(value)), shape);
}

const char *describe_quantization(const lichen_value_info *info) {
    if (info->scale == 0) {
        return "";
    }
    return format_text("scale %.9g, zero point %" PRId64, info->scale, info->zero_point);
}

void write_quantization(Json *json, const lichen_value_info *info) {
    if (info->scale != 0) {
        json_real(json, "scale", info->scale);
        json_integer(json, "zero_point", info->zero_point);
    }
}

void write_type_and_shape(Json *json, const lichen_value *tensor) {
    json_text(json, "type", lichen_type_name(lichen_value_type(tensor)));
    json_begin_array(json, "shape");
    for (int32_t axis = 0; axis < lichen_value_rank(tensor); axis++) {
        json_integer(json, NULL, lichen_value_shape(tensor)[axis]);
    }
    json_end_array(json);
}
