/* The C library does the rounding. The locale's decimal point is replaced in what it writes, and
 * what it reads has none. */
#include "base/numerals.h"

#include "base/integers.h"
#include "base/unicode.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t write_finite(double real, char *text) {
    char local[2 * NUMERAL_CAPACITY];
    snprintf(local, sizeof local, "%.8g", real);
    size_t whole = strspn(local, "+-0123456789e");
    const char *fraction = local + whole + strcspn(local + whole, "0123456789");
    memcpy(text, local, whole);
    size_t size = whole;
    if (*fraction != '\0') {
        text[size++] = '.';
    }
    while (*fraction != '\0') {
        text[size++] = *fraction++;
    }
    return size;
}

size_t lc_write_numeral(lichen_type type, Number number, char text[NUMERAL_CAPACITY]) {
    if (type == LICHEN_U64) {
        return (size_t)snprintf(text, NUMERAL_CAPACITY, "%" PRIu64, (uint64_t)number.integer);
    }
    if (!type_is_float(type)) {
        return (size_t)snprintf(text, NUMERAL_CAPACITY, "%" PRId64, number.integer);
    }
    if (isfinite(number.real)) {
        return write_finite(number.real, text);
    }
    const char *infinity = number.real < 0 ? "-INF" : "INF";
    return (size_t)snprintf(text, NUMERAL_CAPACITY, "%s", isnan(number.real) ? "NaN" : infinity);
}

/* Past this many digits, rounding to a double depends only on whether any is not zero. */
enum { MOST_DIGITS = 770 };

/* digits * 10^exponent, with no leading zeros. */
typedef struct Decimal {
    char digits[MOST_DIGITS + NUMERAL_CAPACITY];
    int64_t count;
    int64_t exponent;
} Decimal;

/* Takes the first byte off the text if it is one of `choices`. */
static char take(lichen_string *text, const char *choices) {
    if (text->size == 0 || text->bytes[0] == '\0' || strchr(choices, text->bytes[0]) == NULL) {
        return '\0';
    }
    text->size--;
    return *text->bytes++;
}

static char take_digit(lichen_string *text) {
    return take(text, "0123456789");
}

/* Returns how many there were. */
static int64_t read_digits(lichen_string *text, Decimal *decimal) {
    int64_t count = 0;
    for (char digit = take_digit(text); digit != '\0'; digit = take_digit(text), count++) {
        if (decimal->count == MOST_DIGITS) {
            decimal->exponent++;
            decimal->digits[MOST_DIGITS - 1] |= digit != '0' ? 1 : 0;
        } else if (decimal->count > 0 || digit != '0') {
            decimal->digits[decimal->count++] = digit;
        }
    }
    return count;
}

static bool read_decimal(lichen_string text, Decimal *decimal) {
    decimal->count = 0;
    decimal->exponent = 0;
    int64_t whole_count = read_digits(&text, decimal);
    int64_t fraction_count = take(&text, ".") ? read_digits(&text, decimal) : 0;
    decimal->exponent -= fraction_count;
    if (take(&text, "eE")) {
        bool is_negative = take(&text, "+-") == '-';
        if (text.size == 0) {
            return false;
        }
        int64_t power = 0;
        for (char digit = take_digit(&text); digit != '\0'; digit = take_digit(&text)) {
            power = min_i64(10 * power + (digit - '0'), INT64_MAX / 100);
        }
        decimal->exponent += is_negative ? -power : power;
    }
    return whole_count + fraction_count > 0 && text.size == 0;
}

static bool spells(lichen_string text, const char *word) {
    bool matches = text.size == strlen(word);
    for (size_t i = 0; matches && i < text.size; i++) {
        matches = lc_lower_case((uint8_t)text.bytes[i]) == word[i];
    }
    return matches;
}

static bool read_real(lichen_string text, double *real) {
    Decimal decimal;
    if (!read_decimal(text, &decimal)) {
        *real = spells(text, "nan") ? NAN : INFINITY;
        return isnan(*real) || spells(text, "inf") || spells(text, "infinity");
    }
    snprintf(decimal.digits + decimal.count, NUMERAL_CAPACITY, "0e%" PRId64,
             clamp_i64(decimal.exponent - 1, -9999, 9999));
    *real = strtod(decimal.digits, NULL);
    return true;
}

static bool read_whole(lichen_string text, uint64_t *whole) {
    Decimal decimal;
    if (!read_decimal(text, &decimal)) {
        return false;
    }
    *whole = 0;
    for (int64_t i = 0; decimal.count > 0 && i < decimal.count + decimal.exponent; i++) {
        uint64_t digit = i < decimal.count ? (uint64_t)(decimal.digits[i] - '0') : 0;
        if (*whole > (UINT64_MAX - digit) / 10) {
            return false;
        }
        *whole = 10 * *whole + digit;
    }
    return true;
}

bool lc_read_numeral(lichen_type type, lichen_string text, Number *number) {
    text = lc_trim_spaces(text);
    bool is_negative = take(&text, "+-") == '-';
    if (type == LICHEN_F64) {
        bool is_number = read_real(text, &number->real);
        number->real = is_negative ? -number->real : number->real;
        return is_number;
    }
    uint64_t whole;
    if (!read_whole(text, &whole)) {
        return false;
    }
    number->integer = (int64_t)(is_negative ? 0 - whole : whole);
    if (type == LICHEN_U64) {
        return !is_negative || whole == 0;
    }
    return whole <= (uint64_t)INT64_MAX + is_negative;
}
