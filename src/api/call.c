/* What the functions of a custom operator can ask and say. */
#include "api/arguments.h"
#include "runtime/custom.h"

#include <string.h>

const char *lichen_call_node_name(const lichen_call *call) {
    return call != NULL ? call->node->name : NULL;
}

int64_t lichen_call_version(const lichen_call *call) {
    return call != NULL ? call->node->version : 0;
}

size_t lichen_call_attribute_count(const lichen_call *call) {
    return call != NULL ? call->node->attributes.count : 0;
}

const lichen_view *lichen_call_attribute(const lichen_call *call, size_t index) {
    return index < lichen_call_attribute_count(call) ? &call->node->attributes.items[index] : NULL;
}

const lichen_view *lichen_call_find_attribute(const lichen_call *call, const char *name) {
    for (size_t i = 0; name != NULL && i < lichen_call_attribute_count(call); i++) {
        if (strcmp(lichen_call_attribute(call, i)->name, name) == 0) {
            return lichen_call_attribute(call, i);
        }
    }
    return NULL;
}

static const lichen_view *view_if_present(const CustomOperand *operand) {
    return operand->view.type != LICHEN_TYPE_UNKNOWN ? &operand->view : NULL;
}

size_t lichen_call_input_count(const lichen_call *call) {
    return call != NULL ? call->input_count : 0;
}

const lichen_view *lichen_call_input(const lichen_call *call, size_t index) {
    return index < lichen_call_input_count(call) ? view_if_present(&call->inputs[index]) : NULL;
}

size_t lichen_call_output_count(const lichen_call *call) {
    return call != NULL ? call->output_count : 0;
}

const lichen_view *lichen_call_output(const lichen_call *call, size_t index) {
    return index < lichen_call_output_count(call) ? view_if_present(&call->outputs[index]) : NULL;
}

lichen_status lichen_call_declare_output(lichen_call *call, size_t index, lichen_type type,
                                         const int64_t *shape, int32_t rank, lichen_error *error) {
    lichen_error found;
    Shape checked;
    bool is_declared = check_given(call, "the call", &found) &&
                       check_tensor_arguments(type, shape, rank, NULL, &checked, &found) &&
                       (index >= call->output_count ||
                        lc_custom_declare_output(call, index, type, &checked, &found));
    return report(is_declared, &found, error);
}

void *lichen_call_output_data(lichen_call *call, size_t index) {
    const lichen_view *output = lichen_call_output(call, index);
    return output != NULL && output->type != LICHEN_STRING ? (void *)output->data : NULL;
}

static bool set_string(lichen_call *call, size_t index, size_t element, lichen_string string,
                       lichen_error *error) {
    const lichen_view *output = lichen_call_output(call, index);
    if (output == NULL || output->type != LICHEN_STRING || element >= output->count ||
        call->stage == CUSTOM_SHAPING) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "output %zu has no string %zu to set", index,
                       element);
    }
    char *copy = lc_arena_allocate(call->text, string.size, 1);
    if (copy == NULL) {
        return lc_fail_memory(error, string.size);
    }
    ((lichen_string *)output->data)[element] =
        (lichen_string){memcpy(copy, string.bytes, string.size), string.size};
    return true;
}

lichen_status lichen_call_set_string(lichen_call *call, size_t index, size_t element,
                                     const char *bytes, size_t size, lichen_error *error) {
    lichen_error found;
    lichen_string string = {size > 0 ? bytes : "", size};
    bool is_set = check_given(string.bytes, "the string", &found) &&
                  set_string(call, index, element, string, &found);
    return report(is_set, &found, error);
}

lichen_status lichen_call_reserve_scratch(lichen_call *call, size_t size, lichen_error *error) {
    if (call == NULL || call->stage != CUSTOM_SHAPING) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "only a shape function can reserve scratch memory");
        return LICHEN_ERROR_ARGUMENT;
    }
    if ((uint64_t)size > (uint64_t)MAX_ELEMENTS) {
        lc_fail_memory(error, size);
        return LICHEN_ERROR_MEMORY;
    }
    call->scratch_bytes = size;
    return LICHEN_OK;
}

void *lichen_call_scratch(lichen_call *call) {
    return call != NULL ? call->scratch : NULL;
}

lichen_status lichen_call_declare_parameter_count(lichen_call *call, int64_t count,
                                                  lichen_error *error) {
    if (call == NULL || call->stage != CUSTOM_COUNTING) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT,
                "only the function that counts parameters can declare their count");
        return LICHEN_ERROR_ARGUMENT;
    }
    if (count < 0 || count > MAX_ELEMENTS) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT,
                "the count of parameters is %" PRId64 "; expected 0 to 2^48", count);
        return LICHEN_ERROR_ARGUMENT;
    }
    call->parameter_count = count;
    return LICHEN_OK;
}

int32_t lichen_call_is_cancelled(const lichen_call *call) {
    return call != NULL && custom_is_cancelled(call);
}
