#include "elements.h"

#include "allocate.h"
#include "console.h"

#include <math.h>
#include <string.h>

enum { LONGEST_STRING = 40 };

/* The names are NumPy's, so they tell the class of a type that is newer than the command. */
bool is_real(lichen_type type) {
    return strstr(lichen_type_name(type), "float") != NULL;
}

bool is_numeric(const lichen_value *value) {
    lichen_type type = lichen_value_type(value);
    return lichen_value_kind(value) == LICHEN_TENSOR &&
           (is_real(type) || strstr(lichen_type_name(type), "int") != NULL || type == LICHEN_BOOL);
}

lichen_value *wrap_elements(lichen_type type, const int64_t *shape, int32_t rank,
                            const void *data) {
    lichen_error error;
    lichen_value *value = lichen_value_wrap(type, shape, rank, data, &error);
    if (value == NULL) {
        fail("%s", error.message);
    }
    return value;
}

static void read_as(lichen_type type, const lichen_value *tensor, size_t start, size_t count,
                    void *elements) {
    lichen_type stored = lichen_value_type(tensor);
    const char *data = (const char *)lichen_value_data(tensor) + start * lichen_type_size(stored);
    lichen_value *part = wrap_elements(stored, &(int64_t){(int64_t)count}, 1, data);
    lichen_error error;
    lichen_value *converted = lichen_value_convert(part, type, &error);
    if (converted == NULL) {
        fail("%s", error.message);
    }
    memcpy(elements, lichen_value_data(converted), count * lichen_type_size(type));
    lichen_value_release(converted);
    lichen_value_release(part);
}

double number_at(Numbers *numbers, size_t index) {
    if (index < numbers->start || index >= numbers->start + numbers->count) {
        size_t left = lichen_value_count(numbers->tensor) - index;
        numbers->start = index;
        numbers->count = left < COUNT_OF(numbers->strip) ? left : COUNT_OF(numbers->strip);
        read_as(LICHEN_F64, numbers->tensor, index, numbers->count, numbers->strip);
    }
    return numbers->strip[index - numbers->start];
}

static double real_at(const lichen_value *tensor, size_t index) {
    double real;
    read_as(LICHEN_F64, tensor, index, 1, &real);
    return real;
}

/* A uint64 keeps its bits. */
static int64_t integer_at(const lichen_value *tensor, size_t index) {
    int64_t integer;
    read_as(LICHEN_I64, tensor, index, 1, &integer);
    return integer;
}

const char *element_text(const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    if (type == LICHEN_STRING) {
        const lichen_string *string = (const lichen_string *)lichen_value_data(tensor) + index;
        return format_text("\"%s\"", shorten_text(string->bytes, string->size, LONGEST_STRING));
    }
    if (type == LICHEN_BOOL) {
        return integer_at(tensor, index) != 0 ? "true" : "false";
    }
    if (is_real(type)) {
        double real = real_at(tensor, index);
        return isnan(real) ? "nan" : format_text("%g", real);
    }
    return type == LICHEN_U64 ? format_text("%" PRIu64, (uint64_t)integer_at(tensor, index))
                              : format_text("%" PRId64, integer_at(tensor, index));
}

void write_element(Json *json, const char *key, const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    if (type == LICHEN_STRING) {
        const lichen_string *string = (const lichen_string *)lichen_value_data(tensor) + index;
        json_bytes(json, key, string->bytes, string->size);
    } else if (type == LICHEN_BOOL) {
        json_bool(json, key, integer_at(tensor, index) != 0);
    } else if (is_real(type)) {
        json_real(json, key, real_at(tensor, index));
    } else if (type == LICHEN_U64) {
        json_unsigned(json, key, (uint64_t)integer_at(tensor, index));
    } else {
        json_integer(json, key, integer_at(tensor, index));
    }
}
