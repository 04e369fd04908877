#include "image/samples.h"

#include <float.h>
#include <math.h>

bool is_supported(const Coding *coding) {
    int bits = coding->bits;
    if (bits == 16 || bits == 32 || bits == 64) {
        return true;
    }
    return coding->kind == UNSIGNED_INTEGERS ? bits >= 1 && bits < 16
                                             : coding->kind == SIGNED_INTEGERS && bits == 8;
}

lichen_type usual_type(const Coding *coding) {
    if (coding->kind != UNSIGNED_INTEGERS || coding->bits > 16) {
        return LICHEN_F32;
    }
    return coding->bits > 8 ? LICHEN_U16 : LICHEN_U8;
}

bool may_lose_digits(const Coding *coding) {
    return coding->bits > (coding->kind == REALS ? 32 : 16);
}

bool is_verbatim(const Coding *coding) {
    return coding->table == NULL && coding->bits == 8 * (int)lichen_type_size(coding->type) &&
           coding->kind == (coding->type == LICHEN_F32 ? REALS : UNSIGNED_INTEGERS);
}

float narrow_real(double value) {
    bool is_too_large = fabs(value) > FLT_MAX && !isinf(value);
    return (float)(is_too_large ? copysign(FLT_MAX, value) : value);
}

static float widen_half(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    float size = exponent == 0 ? ldexpf((float)fraction, -24)
                               : ldexpf((float)(fraction + 1024), exponent - 25);
    if (exponent == 31) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return half >> 15 != 0 ? -size : size;
}

#define CONVERT(Stored, conversion)                                                                \
    for (int64_t i = 0; i < count; i++) {                                                          \
        reals[i] = (float)conversion(((const Stored *)stored)[first + i]);                         \
    }

static void decode_reals(const Coding *coding, const void *stored, int64_t first, int64_t count,
                         float *reals) {
    bool is_signed = coding->kind == SIGNED_INTEGERS;
    if (coding->kind == REALS && coding->bits == 16) {
        CONVERT(uint16_t, widen_half)
    } else if (coding->kind == REALS) {
        CONVERT(double, narrow_real)
    } else if (coding->bits == 8) {
        CONVERT(int8_t, )
    } else if (coding->bits == 16) {
        CONVERT(int16_t, )
    } else if (coding->bits == 32 && is_signed) {
        CONVERT(int32_t, )
    } else if (coding->bits == 32) {
        CONVERT(uint32_t, )
    } else if (is_signed) {
        CONVERT(int64_t, )
    } else {
        CONVERT(uint64_t, )
    }
}

static uint32_t unpack(const void *stored, int bits, int64_t index) {
    if (bits == 16) {
        return ((const uint16_t *)stored)[index];
    }
    int64_t end = (index + 1) * bits;
    int64_t byte = index * bits / 8;
    uint32_t gathered = 0;
    for (; byte * 8 < end; byte++) {
        gathered = gathered << 8 | ((const uint8_t *)stored)[byte];
    }
    return gathered >> (byte * 8 - end) & ((1U << bits) - 1);
}

void decode_samples(const Coding *coding, const void *stored, int64_t first, int64_t count,
                    void *samples) {
    if (coding->type == LICHEN_F32) {
        decode_reals(coding, stored, first, count, samples);
        return;
    }
    int64_t bands = coding->table != NULL ? coding->table_bands : 1;
    for (int64_t i = 0; i < count; i++) {
        uint32_t number = unpack(stored, coding->bits, first + i);
        for (int64_t band = 0; band < bands; band++) {
            uint32_t value = coding->table != NULL ? coding->table[number * bands + band] : number;
            if (coding->type == LICHEN_U8) {
                ((uint8_t *)samples)[i * bands + band] = (uint8_t)value;
            } else {
                ((uint16_t *)samples)[i * bands + band] = (uint16_t)value;
            }
        }
    }
}

double load_sample(lichen_type type, const void *samples, int64_t index) {
    if (type == LICHEN_F32) {
        return ((const float *)samples)[index];
    }
    return type == LICHEN_U8 ? ((const uint8_t *)samples)[index]
                             : ((const uint16_t *)samples)[index];
}

void store_sample(lichen_type type, void *samples, int64_t index, double value) {
    if (type == LICHEN_F32) {
        ((float *)samples)[index] = (float)value;
    } else if (type == LICHEN_U8) {
        ((uint8_t *)samples)[index] = (uint8_t)value;
    } else {
        ((uint16_t *)samples)[index] = (uint16_t)value;
    }
}

bool can_hold(lichen_type type, double value) {
    double highest = type == LICHEN_U8 ? UINT8_MAX : UINT16_MAX;
    return type == LICHEN_F32 || (value >= 0 && value <= highest && value == floor(value));
}

#define COPY(Sample)                                                                               \
    for (int64_t i = 0; i < count; i++) {                                                          \
        ((Sample *)to)[i * to_step] = ((const Sample *)from)[i * from_step];                       \
    }

void copy_band(lichen_type type, const void *from, int64_t from_step, void *to, int64_t to_step,
               int64_t count) {
    if (type == LICHEN_U8) {
        COPY(uint8_t)
    } else if (type == LICHEN_U16) {
        COPY(uint16_t)
    } else {
        COPY(uint32_t)
    }
}
