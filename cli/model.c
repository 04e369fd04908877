#include "model.h"

#include "console.h"

#include <string.h>

enum { MAX_THREADS = 1024, MAX_LISTED_INPUTS = 12 };

lichen_options *read_model_options(const Arguments *arguments) {
    lichen_error error;
    int64_t threads = option_count(arguments, "threads", MAX_THREADS, 0);
    int64_t seed = option_count(arguments, "seed", INT64_MAX, 0);
    lichen_options *options = lichen_options_create(&error);
    if (options == NULL) {
        fail("%s", error.message);
    }
    require(lichen_options_set(options, LICHEN_OPTION_THREADS, threads, &error), &error);
    require(lichen_options_set(options, LICHEN_OPTION_SEED, seed, &error), &error);
    return options;
}

lichen_model *open_model(const Arguments *arguments, bool allows_unsupported) {
    lichen_error error;
    lichen_options *options = read_model_options(arguments);
    require(
        lichen_options_set(options, LICHEN_OPTION_ALLOW_UNSUPPORTED, allows_unsupported, &error),
        &error);
    lichen_model *model = lichen_model_open(arguments->operands.items[0], options, &error);
    lichen_options_release(options);
    if (model == NULL) {
        fail("%s", error.message);
    }
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        add_note("%s", lichen_model_warning(model, i));
    }
    return model;
}

lichen_session *create_session(lichen_model *model) {
    lichen_error error;
    lichen_session *session = lichen_session_create(model, &error);
    if (session == NULL) {
        fail("%s", error.message);
    }
    return session;
}

const lichen_value_info *find_input(const lichen_model *model, const char *name) {
    for (size_t i = 0; i < lichen_model_input_count(model); i++) {
        if (strcmp(lichen_model_input(model, i)->name, name) == 0) {
            return lichen_model_input(model, i);
        }
    }
    return NULL;
}

const lichen_value_info *find_output(const lichen_model *model, const char *name) {
    for (size_t i = 0; i < lichen_model_output_count(model); i++) {
        if (strcmp(lichen_model_output(model, i)->name, name) == 0) {
            return lichen_model_output(model, i);
        }
    }
    return NULL;
}

const char *list_inputs(const lichen_model *model) {
    size_t count = lichen_model_input_count(model);
    const char *list = count == 0 ? "none" : "";
    for (size_t i = 0; i < count && i < MAX_LISTED_INPUTS; i++) {
        list = join_text(list, ", ", format_text("'%s'", lichen_model_input(model, i)->name));
    }
    return count > MAX_LISTED_INPUTS ? join_text(list, ", ", "...") : list;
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

void write_type_and_shape(Json *json, const lichen_value *tensor) {
    json_text(json, "type", lichen_type_name(lichen_value_type(tensor)));
    json_begin_array(json, "shape");
    for (int32_t axis = 0; axis < lichen_value_rank(tensor); axis++) {
        json_integer(json, NULL, lichen_value_shape(tensor)[axis]);
    }
    json_end_array(json);
}
