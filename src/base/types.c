#include "base/types.h"

#include "base/small_floats.h"

#include <math.h>
#include <string.h>

static const TypeInfo infos[] = {
    [LICHEN_TYPE_UNKNOWN] = {"unknown", CLASS_NONE, 0, 0},
    [LICHEN_F32] = {"float32", CLASS_FLOAT, 4, 32},
    [LICHEN_U8] = {"uint8", CLASS_UNSIGNED, 1, 8},
    [LICHEN_I8] = {"int8", CLASS_SIGNED, 1, 8},
    [LICHEN_U16] = {"uint16", CLASS_UNSIGNED, 2, 16},
    [LICHEN_I16] = {"int16", CLASS_SIGNED, 2, 16},
    [LICHEN_I32] = {"int32", CLASS_SIGNED, 4, 32},
    [LICHEN_I64] = {"int64", CLASS_SIGNED, 8, 64},
    [LICHEN_STRING] = {"string", CLASS_OPAQUE, sizeof(lichen_string), 8 * sizeof(lichen_string)},
    [LICHEN_BOOL] = {"bool", CLASS_BOOL, 1, 1},
    [LICHEN_F16] = {"float16", CLASS_FLOAT, 2, 16},
    [LICHEN_F64] = {"float64", CLASS_FLOAT, 8, 64},
    [LICHEN_U32] = {"uint32", CLASS_UNSIGNED, 4, 32},
    [LICHEN_U64] = {"uint64", CLASS_UNSIGNED, 8, 64},
    [LICHEN_COMPLEX64] = {"complex64", CLASS_OPAQUE, 8, 64},
    [LICHEN_COMPLEX128] = {"complex128", CLASS_OPAQUE, 16, 128},
    [LICHEN_BF16] = {"bfloat16", CLASS_FLOAT, 2, 16},
    [LICHEN_F8_E4M3FN] = {"float8_e4m3fn", CLASS_FLOAT, 1, 8},
    [LICHEN_F8_E4M3FNUZ] = {"float8_e4m3fnuz", CLASS_FLOAT, 1, 8},
    [LICHEN_F8_E5M2] = {"float8_e5m2", CLASS_FLOAT, 1, 8},
    [LICHEN_F8_E5M2FNUZ] = {"float8_e5m2fnuz", CLASS_FLOAT, 1, 8},
    [LICHEN_U4] = {"uint4", CLASS_UNSIGNED, 1, 4},
    [LICHEN_I4] = {"int4", CLASS_SIGNED, 1, 4},
    [LICHEN_F4_E2M1] = {"float4_e2m1fn", CLASS_FLOAT, 1, 4},
    [LICHEN_F8_E8M0] = {"float8_e8m0fnu", CLASS_FLOAT, 1, 8},
    [LICHEN_U2] = {"uint2", CLASS_UNSIGNED, 1, 2},
    [LICHEN_I2] = {"int2", CLASS_SIGNED, 1, 2},
    [LICHEN_F6_E2M3] = {"float6_e2m3fn", CLASS_FLOAT, 1, 6},
    [LICHEN_F6_E3M2] = {"float6_e3m2fn", CLASS_FLOAT, 1, 6},
};

const TypeInfo *lc_type_info(lichen_type type) {
    return &infos[(uint32_t)type < COUNT_OF(infos) ? type : LICHEN_TYPE_UNKNOWN];
}

bool lc_type_is_aligned(lichen_type type, const void *data) {
    const TypeInfo *info = lc_type_info(type);
    /* An opaque element is a pair. */
    int alignment = info->type_class == CLASS_OPAQUE ? info->size / 2 : info->size;
    return ((uintptr_t)data & (uintptr_t)(alignment - 1)) == 0;
}

static uint64_t low_bits_mask(const TypeInfo *info) {
    return UINT64_MAX >> (64 - info->bits);
}

static void wrap_integers(const TypeInfo *info, int64_t count, Number *numbers) {
    uint64_t mask = low_bits_mask(info);
    uint64_t sign = info->type_class == CLASS_SIGNED ? mask / 2 + 1 : 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)numbers[i].integer;
        if (info->type_class == CLASS_BOOL) {
            bits = bits != 0;
        }
        numbers[i].integer = (int64_t)(((bits & mask) ^ sign) - sign);
    }
}

#define LOAD_EACH(Element, member)                                                                 \
    for (int64_t i = 0; i < count; i++) {                                                          \
        Element element;                                                                           \
        memcpy(&element, (const char *)data + i * stride * (int64_t)sizeof element,                \
               sizeof element);                                                                    \
        numbers[i].member = element;                                                               \
    }

void lc_load_numbers(lichen_type type, const void *data, int64_t stride, int64_t count,
                     Number *numbers) {
    const TypeInfo *info = lc_type_info(type);
    if (info->size == 8) {
        LOAD_EACH(int64_t, integer)
        return;
    }
    if (type == LICHEN_F32) {
        LOAD_EACH(float, real)
        return;
    }
    if (type == LICHEN_I32) {
        LOAD_EACH(int32_t, integer)
        return;
    }
    if (info->size == 4) {
        LOAD_EACH(uint32_t, integer)
    } else if (info->size == 2) {
        LOAD_EACH(uint16_t, integer)
    } else {
        LOAD_EACH(uint8_t, integer)
    }
    if (info->type_class != CLASS_FLOAT) {
        wrap_integers(info, count, numbers);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        numbers[i].real = lc_small_float_decode(type, (uint32_t)numbers[i].integer);
    }
}

#define STORE_EACH(Element, value)                                                                 \
    for (int64_t i = 0; i < count; i++) {                                                          \
        Element element = (Element)(value);                                                        \
        memcpy((char *)data + i * stride * (int64_t)sizeof element, &element, sizeof element);     \
    }

static uint64_t narrow_bits(lichen_type type, const TypeInfo *info, Number number) {
    if (info->type_class == CLASS_FLOAT) {
        return lc_small_float_encode(type, number.real);
    }
    if (info->type_class == CLASS_BOOL) {
        return number.integer != 0;
    }
    return (uint64_t)number.integer & low_bits_mask(info);
}

void lc_store_numbers(lichen_type type, void *data, int64_t stride, int64_t count,
                      const Number *numbers) {
    const TypeInfo *info = lc_type_info(type);
    if (info->size == 8) {
        STORE_EACH(int64_t, numbers[i].integer)
    } else if (type == LICHEN_F32) {
        STORE_EACH(float, numbers[i].real)
    } else if (info->size == 4) {
        STORE_EACH(uint32_t, numbers[i].integer)
    } else if (info->size == 2) {
        STORE_EACH(uint16_t, narrow_bits(type, info, numbers[i]))
    } else {
        STORE_EACH(uint8_t, narrow_bits(type, info, numbers[i]))
    }
}

static int64_t truncate_real(double real, lichen_type to) {
    const double two_to_63 = 9223372036854775808.0;
    if (to == LICHEN_BOOL) {
        return real != 0;
    }
    if (real >= two_to_63 && to == LICHEN_U64) {
        return (int64_t)(real >= 2 * two_to_63 ? UINT64_MAX : (uint64_t)real);
    }
    if (real >= two_to_63) {
        return INT64_MAX;
    }
    if (real < -two_to_63) {
        return INT64_MIN;
    }
    return isnan(real) ? 0 : (int64_t)real;
}

static void round_reals(lichen_type type, int64_t count, Number *numbers) {
    if (type == LICHEN_F32) {
        for (int64_t i = 0; i < count; i++) {
            numbers[i].real = (float)numbers[i].real;
        }
    } else if (type != LICHEN_F64) {
        for (int64_t i = 0; i < count; i++) {
            uint32_t bits = lc_small_float_encode(type, numbers[i].real);
            numbers[i].real = lc_small_float_decode(type, bits);
        }
    }
}

void lc_convert_numbers(lichen_type from, lichen_type to, int64_t count, Number *numbers) {
    if (type_is_float(to)) {
        if (!type_is_float(from)) {
            for (int64_t i = 0; i < count; i++) {
                int64_t integer = numbers[i].integer;
                numbers[i].real = from == LICHEN_U64 ? (double)(uint64_t)integer : (double)integer;
            }
        }
        round_reals(to, count, numbers);
        return;
    }
    if (type_is_float(from)) {
        for (int64_t i = 0; i < count; i++) {
            numbers[i].integer = truncate_real(numbers[i].real, to);
        }
    }
    wrap_integers(lc_type_info(to), count, numbers);
}

Number lc_load_number(lichen_type type, const void *data, int64_t index) {
    Number number;
    lc_load_numbers(type, (const char *)data + index * type_size(type), 0, 1, &number);
    return number;
}

void lc_store_number(lichen_type type, void *data, int64_t index, Number number) {
    lc_store_numbers(type, (char *)data + index * type_size(type), 0, 1, &number);
}

double lc_load_real(lichen_type type, const void *data, int64_t index) {
    Number number = lc_load_number(type, data, index);
    if (!type_is_float(type)) {
        lc_convert_numbers(type, LICHEN_F64, 1, &number);
    }
    return number.real;
}

int64_t lc_load_integer(lichen_type type, const void *data, int64_t index) {
    Number number = lc_load_number(type, data, index);
    return type_is_float(type) ? truncate_real(number.real, LICHEN_I64) : number.integer;
}

void lc_store_real(lichen_type type, void *data, int64_t index, double real) {
    Number number = {.real = real};
    if (!type_is_float(type)) {
        number.integer = truncate_real(real, type);
    }
    lc_store_number(type, data, index, number);
}

void lc_store_integer(lichen_type type, void *data, int64_t index, int64_t integer) {
    Number number = {.integer = integer};
    if (type_is_float(type)) {
        number.real = (double)integer;
    }
    lc_store_number(type, data, index, number);
}
