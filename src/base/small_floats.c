#include "base/small_floats.h"

#include "base/types.h"

#include <math.h>
#include <string.h>

typedef enum Specials {
    SPECIALS_IEEE,         /* The top exponent holds infinity and NaN. */
    SPECIALS_NAN_AT_TOP,   /* All ones is NaN. */
    SPECIALS_NAN_AT_MINUS, /* What would be negative zero is NaN. */
    SPECIALS_NONE
} Specials;

typedef struct Format {
    int mantissa_bits;
    int bias;
    Specials specials;
} Format;

static const Format formats[] = {
    [LICHEN_F16] = {10, 15, SPECIALS_IEEE},
    [LICHEN_BF16] = {7, 127, SPECIALS_IEEE},
    [LICHEN_F8_E4M3FN] = {3, 7, SPECIALS_NAN_AT_TOP},
    [LICHEN_F8_E4M3FNUZ] = {3, 8, SPECIALS_NAN_AT_MINUS},
    [LICHEN_F8_E5M2] = {2, 15, SPECIALS_IEEE},
    [LICHEN_F8_E5M2FNUZ] = {2, 16, SPECIALS_NAN_AT_MINUS},
    [LICHEN_F4_E2M1] = {1, 1, SPECIALS_NONE},
    [LICHEN_F6_E2M3] = {3, 1, SPECIALS_NONE},
    [LICHEN_F6_E3M2] = {2, 3, SPECIALS_NONE},
};

/* float8_e8m0 is only an exponent: it has no sign and no zero. */
enum { E8M0_BIAS = 127, E8M0_NAN = 255 };

/* These two are ldexp and frexp for normal doubles, at a tenth of their cost. */
enum { DOUBLE_BIAS = 1023, DOUBLE_MANTISSA_BITS = 52 };

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_MANTISSA_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static int exponent_of(double magnitude) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return (int)(bits >> DOUBLE_MANTISSA_BITS) - DOUBLE_BIAS;
}

static uint32_t sign_bit(lichen_type type) {
    return 1U << (lc_type_info(type)->bits - 1);
}

/* The bits of the largest finite number. */
static uint32_t largest_finite(const Format *format, uint32_t sign) {
    uint32_t all_ones = sign - 1;
    if (format->specials == SPECIALS_IEEE) {
        return all_ones - (1U << format->mantissa_bits);
    }
    return format->specials == SPECIALS_NAN_AT_TOP ? all_ones - 1 : all_ones;
}

double lc_small_float_decode(lichen_type type, uint32_t bits) {
    if (type == LICHEN_F8_E8M0) {
        return bits == E8M0_NAN ? NAN : ldexp(1, (int)bits - E8M0_BIAS);
    }
    const Format *format = &formats[type];
    uint32_t sign = sign_bit(type);
    uint32_t magnitude = bits & (sign - 1);
    uint32_t largest = largest_finite(format, sign);
    if (format->specials == SPECIALS_NAN_AT_MINUS && bits == sign) {
        return NAN;
    }
    double value;
    if (magnitude > largest) {
        value = format->specials == SPECIALS_IEEE && magnitude == largest + 1 ? INFINITY : NAN;
    } else {
        uint32_t exponent = magnitude >> format->mantissa_bits;
        uint32_t scale = exponent == 0 ? 0 : exponent - 1;
        uint32_t significand = magnitude - (scale << format->mantissa_bits);
        value = significand * power_of_two((int)scale + 1 - format->bias - format->mantissa_bits);
    }
    return (bits & sign) != 0 ? -value : value;
}

static uint32_t encode_e8m0(double value) {
    if (!(value > 0) || isinf(value)) {
        return E8M0_NAN;
    }
    int exponent;
    double fraction = frexp(value, &exponent);
    int biased = exponent - (fraction < 0.75) + E8M0_BIAS;
    return (uint32_t)fmin(fmax(biased, 0), E8M0_NAN);
}

/* The bits of a finite magnitude as if the exponent had no upper bound. */
static double unbounded_bits(const Format *format, double magnitude) {
    const double rounder = 0x1p52;
    int exponent = exponent_of(magnitude);
    exponent = exponent < 1 - format->bias ? 1 - format->bias : exponent;
    double significand = magnitude * power_of_two(format->mantissa_bits - exponent);
    double scale = exponent + format->bias - 1;
    return scale * power_of_two(format->mantissa_bits) + ((significand + rounder) - rounder);
}

uint32_t lc_small_float_encode(lichen_type type, double value) {
    if (type == LICHEN_F8_E8M0) {
        return encode_e8m0(value);
    }
    const Format *format = &formats[type];
    uint32_t sign = sign_bit(type);
    uint32_t minus = signbit(value) ? sign : 0;
    uint32_t largest = largest_finite(format, sign);
    double bits = fabs(value) < 0x1p256 ? unbounded_bits(format, fabs(value)) : INFINITY;
    if (bits <= largest) {
        bool lacks_minus_zero = bits == 0 && format->specials == SPECIALS_NAN_AT_MINUS;
        return lacks_minus_zero ? 0 : minus | (uint32_t)bits;
    }
    switch (format->specials) {
    case SPECIALS_IEEE:
        return minus | (largest + 1) | (isnan(value) ? 1U << (format->mantissa_bits - 1) : 0);
    case SPECIALS_NAN_AT_TOP:
        return minus | (largest + 1);
    case SPECIALS_NAN_AT_MINUS:
        return sign;
    default:
        return isnan(value) ? sign : minus | largest;
    }
}
