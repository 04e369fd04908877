#include "packed_strings.h"

#include <string.h>

static size_t header_bytes(size_t count) {
    return (count + 2) * sizeof(int32_t);
}

static bool holds_strings(const TfLiteTensor *tensor, size_t count) {
    const int32_t *header = tensor->data.i32;
    if (header == NULL || tensor->bytes < header_bytes(count) || (size_t)header[0] != count) {
        return false;
    }
    size_t previous = header_bytes(count);
    for (size_t i = 0; i <= count; i++) {
        size_t bound = (size_t)header[1 + i];
        if (bound < previous || bound > tensor->bytes) {
            return false;
        }
        previous = bound;
    }
    return true;
}

TfLiteStatus lc_tfl_feed_strings(const Port *port, lichen_session *session, const int64_t *shape,
                                 size_t count, const Reporter *reporter) {
    const TfLiteTensor *tensor = &port->tensor;
    if (count > 0 && !holds_strings(tensor, count)) {
        return lc_tfl_fail(reporter, "'%s' does not hold as many packed strings as its shape has",
                           port->name);
    }
    lichen_string *strings = calloc(count + 1, sizeof *strings);
    if (strings == NULL) {
        return lc_tfl_fail_for_memory(reporter);
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t *bounds = &tensor->data.i32[1 + i];
        strings[i] = (lichen_string){tensor->data.raw + bounds[0], (size_t)(bounds[1] - bounds[0])};
    }
    lichen_error error;
    lichen_value *value =
        lichen_value_create(LICHEN_STRING, shape, tensor->dims->size, strings, &error);
    bool is_fed = value != NULL &&
                  lichen_session_set_input_value(session, port->name, value, &error) == LICHEN_OK;
    lichen_value_release(value);
    free(strings);
    return is_fed ? kTfLiteOk : lc_tfl_fail_with(reporter, &error);
}

TfLiteStatus lc_tfl_receive_strings(Port *port, const lichen_value *value,
                                    const Reporter *reporter) {
    const lichen_string *strings = lichen_value_data(value);
    size_t count = lichen_value_count(value);
    uint64_t bytes = header_bytes(count);
    for (size_t i = 0; i < count; i++) {
        bytes += strings[i].size;
    }
    if (bytes > INT32_MAX) {
        return lc_tfl_fail(reporter, "the strings of '%s' are past the limit of 2 GiB", port->name);
    }
    TfLiteTensor *tensor = &port->tensor;
    if (TfLiteTensorRealloc((size_t)bytes, tensor) != kTfLiteOk) {
        return lc_tfl_fail_for_memory(reporter);
    }
    tensor->data.i32[0] = (int32_t)count;
    int32_t *bounds = &tensor->data.i32[1];
    bounds[0] = (int32_t)header_bytes(count);
    for (size_t i = 0; i < count; i++) {
        if (strings[i].size > 0) {
            memcpy(tensor->data.raw + bounds[i], strings[i].bytes, strings[i].size);
        }
        bounds[i + 1] = bounds[i] + (int32_t)strings[i].size;
    }
    return kTfLiteOk;
}
