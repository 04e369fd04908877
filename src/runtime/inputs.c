/* Setting a session's inputs, and checking them against what the model declares. */
#include "runtime/session.h"

#include <string.h>

static void append_input_names(const Signature *signature, lichen_error *error) {
    lc_error_append(error, signature->inputs.count > 0 ? "; expected" : "; it takes none");
    for (size_t i = 0; i < signature->inputs.count; i++) {
        lc_error_append(error, "%s '%s'", i > 0 ? "," : "", signature->inputs.items[i].info.name);
    }
}

static const Port *find_input(const Goal *goal, const char *name, lichen_error *error) {
    const Signature *signature = goal->signature;
    if (name == NULL && signature->inputs.count == 1) {
        return &signature->inputs.items[0];
    }
    if (name == NULL) {
        lc_fail(error, LICHEN_ERROR_INPUT, "an input needs a name unless the model has just one");
        append_input_names(signature, error);
        return NULL;
    }
    const Port *port = lc_find_input(goal, name);
    if (port == NULL) {
        lc_fail(error, LICHEN_ERROR_INPUT, "the model has no input named '%.200s'", name);
        append_input_names(signature, error);
    }
    return port;
}

static bool is_declared_shape(const lichen_value_info *info, const Shape *shape) {
    if (info->rank == LICHEN_UNKNOWN) {
        return true;
    }
    bool fits = info->rank == shape->rank;
    for (int axis = 0; axis < shape->rank && fits; axis++) {
        int64_t size = info->dimensions[axis].size;
        fits = size == LICHEN_UNKNOWN || size == shape->dims[axis];
    }
    return fits;
}

/* TensorFlow Lite saves an unknown rank as that of a scalar. */
static bool shape_fits(const lichen_value_info *info, const Shape *shape) {
    bool is_resizable = info->saved_shape != NULL;
    return is_resizable ? info->rank == shape->rank || info->rank == 0
                        : is_declared_shape(info, shape);
}

static void append_declared_shape(const lichen_value_info *info, lichen_error *error) {
    lc_error_append(error, "[");
    for (int axis = 0; axis < info->rank; axis++) {
        const lichen_dimension *dimension = &info->dimensions[axis];
        lc_error_append(error, "%s", axis > 0 ? ", " : "");
        if (dimension->size != LICHEN_UNKNOWN) {
            lc_error_append(error, "%" PRId64, dimension->size);
        } else {
            lc_error_append(error, "%s", dimension->name != NULL ? dimension->name : "?");
        }
    }
    lc_error_append(error, "]");
}

static bool check_kind(const char *name, const lichen_value_info *info, lichen_kind kind,
                       lichen_error *error) {
    static const char *const kinds[] = {"", "a tensor", "a sequence", "a map", "an optional"};
    return info->kind == LICHEN_KIND_UNKNOWN || info->kind == kind ||
           lc_fail(error, LICHEN_ERROR_INPUT, "input '%s' is %s; expected %s", name, kinds[kind],
                   kinds[info->kind]);
}

static bool check_type(const char *name, lichen_type expected, lichen_type type,
                       lichen_error *error) {
    bool is_too_wide = type == LICHEN_F64 && expected == LICHEN_F32;
    return expected == LICHEN_TYPE_UNKNOWN || expected == type ||
           lc_fail(error, LICHEN_ERROR_INPUT, "input '%s' has type %s; expected %s%s", name,
                   type_name(type), type_name(expected), is_too_wide ? ", so convert it" : "");
}

static bool check_tensor(const char *name, const lichen_value_info *info, lichen_type type,
                         const Shape *shape, lichen_error *error) {
    if (!check_kind(name, info, LICHEN_TENSOR, error) ||
        !check_type(name, info->type, type, error)) {
        return false;
    }
    if (!shape_fits(info, shape)) {
        lc_fail(error, LICHEN_ERROR_INPUT, "input '%s' has shape %s; expected ", name,
                lc_shape_text(shape).text);
        append_declared_shape(info, error);
        return false;
    }
    return true;
}

static bool check_value(const char *name, const lichen_value_info *info, const lichen_value *value,
                        lichen_error *error) {
    if (value->kind == LICHEN_TENSOR) {
        return check_tensor(name, info, value->type, &value->shape, error);
    }
    if (!check_kind(name, info, value->kind, error)) {
        return false;
    }
    if (value->kind == LICHEN_MAP) {
        lichen_type item_type = info->item != NULL ? info->item->type : LICHEN_TYPE_UNKNOWN;
        return check_type(name, info->type, value_item(value, 0)->type, error) &&
               check_type(name, item_type, value_item(value, 1)->type, error);
    }
    for (size_t i = 0; i < value->count && info->item != NULL; i++) {
        /* Files often declare one shape for items that differ. */
        lichen_value_info item = *info->item;
        item.rank = LICHEN_UNKNOWN;
        if (!check_value(name, &item, value_item(value, i), error)) {
            return false;
        }
    }
    return true;
}

static void replace_value(lichen_value **place, lichen_value *value) {
    lc_value_release(*place);
    *place = value;
}

static lichen_value_info demands_of(const lichen_session *session, const Port *port) {
    lichen_value_info info = port->info;
    if (session->model->program.slots.items[port->slot].takes_any_shape) {
        info.rank = LICHEN_UNKNOWN;
    }
    return info;
}

bool lc_session_set_tensor(lichen_session *session, const char *name, lichen_type type,
                           const Shape *shape, const void *data, lichen_error *error) {
    const Port *port = find_input(session->goal, name, error);
    if (port == NULL) {
        return false;
    }
    lichen_value_info demands = demands_of(session, port);
    if (!check_tensor(demands.name, &demands, type, shape, error)) {
        return false;
    }
    SlotState *state = &session->slots[port->slot];
    if (!lc_value_rewrap(&state->value, type, shape, data, error)) {
        return false;
    }
    /* Holding that output keeps the next run from writing over its own input. */
    replace_value(&state->spare, lc_value_retain(lc_find_output_holding(session, data)));
    return true;
}

bool lc_session_set_value(lichen_session *session, const char *name, const lichen_value *value,
                          lichen_error *error) {
    const Port *port = find_input(session->goal, name, error);
    if (port == NULL) {
        return false;
    }
    lichen_value_info demands = demands_of(session, port);
    if (!check_value(demands.name, &demands, value, error)) {
        return false;
    }
    SlotState *state = &session->slots[port->slot];
    replace_value(&state->value, lc_value_retain(value));
    replace_value(&state->spare, lc_value_retain(lc_find_output_holding(session, value->data)));
    return true;
}

static void clear_ports(lichen_session *session, const Port *ports, size_t count) {
    for (size_t i = 0; i < count; i++) {
        replace_value(&session->slots[ports[i].slot].value, NULL);
        replace_value(&session->slots[ports[i].slot].spare, NULL);
    }
}

void lc_session_clear_inputs(lichen_session *session) {
    const Signature *signature = session->goal->signature;
    clear_ports(session, signature->inputs.items, signature->inputs.count);
    clear_ports(session, signature->default_inputs.items, signature->default_inputs.count);
}

static bool check_have_data(const lichen_session *session, const Port *ports, size_t count,
                            lichen_error *error) {
    for (size_t i = 0; i < count && !session->is_preparing; i++) {
        const lichen_value *value = session->slots[ports[i].slot].value;
        if (value != NULL && value->data == NULL && value->count > 0) {
            return lc_fail(error, LICHEN_ERROR_INPUT, "input '%s' has a shape but no data",
                           ports[i].info.name);
        }
    }
    return true;
}

bool lc_session_check_inputs(const lichen_session *session, lichen_error *error) {
    const Signature *signature = session->goal->signature;
    for (size_t i = 0; i < signature->inputs.count; i++) {
        const Port *port = &signature->inputs.items[i];
        if (session->slots[port->slot].value == NULL &&
            selection_needs_slot(&session->goal->selection, port->slot)) {
            lc_fail(error, LICHEN_ERROR_INPUT, "input '%s' is missing", port->info.name);
            if (signature->inputs.count > 1) {
                append_input_names(signature, error);
            }
            return false;
        }
    }
    return check_have_data(session, signature->inputs.items, signature->inputs.count, error) &&
           check_have_data(session, signature->default_inputs.items,
                           signature->default_inputs.count, error);
}

void lc_session_mention_inputs(const lichen_session *session, lichen_error *error) {
    enum { MOST_MENTIONED = 6 };
    const Signature *signature = session->goal->signature;
    int mentioned = 0;
    for (size_t i = 0; i < signature->inputs.count && mentioned < MOST_MENTIONED; i++) {
        const Port *port = &signature->inputs.items[i];
        const lichen_value *value = session->slots[port->slot].value;
        if (value == NULL || value->kind != LICHEN_TENSOR) {
            continue;
        }
        lc_error_append(error, "%s '%s' %s", mentioned++ > 0 ? "," : " (given", port->info.name,
                        lc_shape_text(&value->shape).text);
        if (!is_declared_shape(&port->info, &value->shape)) {
            lc_error_append(error, " where the model declares ");
            append_declared_shape(&port->info, error);
        }
    }
    lc_error_append(error, "%s", mentioned > 0 ? ")" : "");
}
