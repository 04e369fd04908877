#include "elements.h"

#include "text.h"

#include <math.h>
#include <string.h>

enum { LONGEST_STRING = 40 };

static bool is_real(lichen_type type) {
    return type == LICHEN_F16 || type == LICHEN_BF16 || type == LICHEN_F32 || type == LICHEN_F64;
}

static bool is_signed(lichen_type type) {
    return type == LICHEN_I8 || type == LICHEN_I16 || type == LICHEN_I32 || type == LICHEN_I64;
}

static bool is_unsigned(lichen_type type) {
    return type == LICHEN_U8 || type == LICHEN_U16 || type == LICHEN_U32 || type == LICHEN_U64;
}

bool is_numeric(const lichen_value *value) {
    lichen_type type = lichen_value_type(value);
    return lichen_value_kind(value) == LICHEN_TENSOR &&
           (is_real(type) || is_signed(type) || is_unsigned(type) || type == LICHEN_BOOL);
}

static uint64_t bits_at(const lichen_value *tensor, size_t index) {
    size_t size = lichen_type_size(lichen_value_type(tensor));
    uint64_t bits = 0;
    memcpy(&bits, (const char *)lichen_value_data(tensor) + index * size, size);
    return bits;
}

static int64_t signed_at(const lichen_value *tensor, size_t index) {
    uint64_t sign = (uint64_t)1 << (8 * lichen_type_size(lichen_value_type(tensor)) - 1);
    return (int64_t)((bits_at(tensor, index) ^ sign) - sign);
}

/* For the two floats of 16 bits. */
static double decode_half(uint64_t bits, int fraction_bits) {
    int top_exponent = (1 << (15 - fraction_bits)) - 1;
    int exponent = (int)(bits >> fraction_bits) & top_exponent;
    double fraction = ldexp((double)(bits % (1U << fraction_bits)), -fraction_bits);
    double magnitude =
        ldexp(exponent == 0 ? 2 * fraction : 1 + fraction, exponent - top_exponent / 2);
    if (exponent == top_exponent) {
        magnitude = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

double number_at(const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    switch (type) {
    case LICHEN_F32:
        return ((const float *)lichen_value_data(tensor))[index];
    case LICHEN_F64:
        return ((const double *)lichen_value_data(tensor))[index];
    case LICHEN_F16:
        return decode_half(bits_at(tensor, index), 10);
    case LICHEN_BF16:
        return decode_half(bits_at(tensor, index), 7);
    default:
        return is_signed(type) ? (double)signed_at(tensor, index) : (double)bits_at(tensor, index);
    }
}

const char *element_text(const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    if (type == LICHEN_STRING) {
        const lichen_string *string = (const lichen_string *)lichen_value_data(tensor) + index;
        return format_text("\"%s\"", shorten_text(string->bytes, string->size, LONGEST_STRING));
    }
    if (type == LICHEN_BOOL) {
        return bits_at(tensor, index) != 0 ? "true" : "false";
    }
    if (is_real(type)) {
        double number = number_at(tensor, index);
        return isnan(number) ? "nan" : format_text("%g", number);
    }
    return is_signed(type) ? format_text("%" PRId64, signed_at(tensor, index))
                           : format_text("%" PRIu64, bits_at(tensor, index));
}

void write_element(Json *json, const char *key, const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    if (type == LICHEN_STRING) {
        const lichen_string *string = (const lichen_string *)lichen_value_data(tensor) + index;
        json_bytes(json, key, string->bytes, string->size);
    } else if (type == LICHEN_BOOL) {
        json_bool(json, key, bits_at(tensor, index) != 0);
    } else if (is_real(type)) {
        json_real(json, key, number_at(tensor, index));
    } else if (is_signed(type)) {
        json_integer(json, key, signed_at(tensor, index));
    } else {
        json_unsigned(json, key, bits_at(tensor, index));
    }
}
