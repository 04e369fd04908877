#include "compare.h"

#include "elements.h"
#include "model.h"

#include <math.h>
#include <string.h>

typedef struct Pair {
    const lichen_value *found;
    const lichen_value *expected;
} Pair;

/* The element that is furthest outside its tolerance, and how many are outside. */
typedef struct Outlier {
    size_t index;
    double excess;
    size_t count;
} Outlier;

static void record_failure(Comparison *comparison, double excess, const char *failure) {
    if (comparison->failure == NULL || excess > comparison->excess) {
        comparison->excess = excess;
        comparison->failure = failure;
    }
}

static void record_element(Outlier *outlier, size_t index, double excess) {
    if (outlier->count++ == 0 || excess > outlier->excess) {
        outlier->index = index;
        outlier->excess = excess;
    }
}

static double distance(double found, double expected) {
    if (found == expected || (isnan(found) && isnan(expected))) {
        return 0;
    }
    return isfinite(found) && isfinite(expected) ? fabs(found - expected) : INFINITY;
}

static double relative_tolerance(const Tolerance *tolerance, lichen_type type) {
    if (!isnan(tolerance->relative)) {
        return tolerance->relative;
    }
    return type == LICHEN_BF16 ? 1.0 / 64 : 1e-3;
}

/* Doubles cannot tell all 64-bit integers apart. */
static bool have_other_bits(Pair pair, size_t index) {
    lichen_type type = lichen_value_type(pair.found);
    return (type == LICHEN_I64 || type == LICHEN_U64) &&
           ((const uint64_t *)lichen_value_data(pair.found))[index] !=
               ((const uint64_t *)lichen_value_data(pair.expected))[index];
}

static Outlier compare_numbers(Comparison *comparison, const Tolerance *tolerance, Pair pair) {
    lichen_type type = lichen_value_type(pair.found);
    double relative = is_real(type) ? relative_tolerance(tolerance, type) : 0;
    double absolute = is_real(type) ? tolerance->absolute : 0;
    Numbers found = {.tensor = pair.found};
    Numbers expected = {.tensor = pair.expected};
    Outlier outlier = {0};
    for (size_t i = 0; i < lichen_value_count(pair.found); i++) {
        double wanted = number_at(&expected, i);
        double difference = fmax(distance(number_at(&found, i), wanted), have_other_bits(pair, i));
        double allowed = isfinite(wanted) ? absolute + relative * fabs(wanted) : 0;
        comparison->difference = fmax(comparison->difference, difference);
        if (difference > allowed) {
            record_element(&outlier, i, allowed > 0 ? difference / allowed : INFINITY);
        }
    }
    return outlier;
}

static Outlier compare_strings(Comparison *comparison, Pair pair) {
    const lichen_string *found = lichen_value_data(pair.found);
    const lichen_string *expected = lichen_value_data(pair.expected);
    Outlier outlier = {0};
    for (size_t i = 0; i < lichen_value_count(pair.found); i++) {
        size_t size = found[i].size;
        if (size != expected[i].size ||
            (size > 0 && memcmp(found[i].bytes, expected[i].bytes, size) != 0)) {
            comparison->difference = INFINITY;
            record_element(&outlier, i, INFINITY);
        }
    }
    return outlier;
}

static const char *describe_position(const lichen_value *tensor, size_t index) {
    const char *position = "";
    for (int32_t axis = lichen_value_rank(tensor) - 1; axis >= 0; axis--) {
        size_t size = (size_t)lichen_value_shape(tensor)[axis];
        position = format_text("%" PRIu64 "%s%s", (uint64_t)(index % size),
                               *position != '\0' ? ", " : "", position);
        index /= size;
    }
    return *position != '\0' ? format_text("[%s]", position) : "";
}

/* Numbers that differ must not look the same. */
static const char *precise_text(const lichen_value *tensor, size_t index) {
    lichen_type type = lichen_value_type(tensor);
    if (!is_real(type)) {
        return element_text(tensor, index);
    }
    double number = number_at(&(Numbers){.tensor = tensor}, index);
    return isnan(number) ? "nan" : format_text("%.*g", type == LICHEN_F64 ? 17 : 9, number);
}

static void compare_elements(Comparison *comparison, const Tolerance *tolerance, const char *place,
                             Pair pair) {
    Outlier outlier = lichen_value_type(pair.found) == LICHEN_STRING
                          ? compare_strings(comparison, pair)
                          : compare_numbers(comparison, tolerance, pair);
    if (outlier.count == 0) {
        return;
    }
    record_failure(comparison, outlier.excess,
                   format_text("%s%s is %s; expected %s (%" PRIu64 " of %" PRIu64 " differ)", place,
                               describe_position(pair.found, outlier.index),
                               precise_text(pair.found, outlier.index),
                               precise_text(pair.expected, outlier.index), (uint64_t)outlier.count,
                               (uint64_t)lichen_value_count(pair.found)));
}

static bool is_complex(const lichen_value *tensor) {
    lichen_type type = lichen_value_type(tensor);
    return type == LICHEN_COMPLEX64 || type == LICHEN_COMPLEX128;
}

/* A row for each element, with its real and its imaginary part. */
static lichen_value *view_parts(const lichen_value *tensor) {
    lichen_type type = lichen_value_type(tensor) == LICHEN_COMPLEX64 ? LICHEN_F32 : LICHEN_F64;
    int64_t shape[] = {(int64_t)lichen_value_count(tensor), 2};
    return wrap_elements(type, shape, 2, lichen_value_data(tensor));
}

static bool have_one_form(const lichen_value *a, const lichen_value *b) {
    if (lichen_value_kind(a) != lichen_value_kind(b) ||
        lichen_value_count(a) != lichen_value_count(b)) {
        return false;
    }
    if (lichen_value_kind(a) != LICHEN_TENSOR) {
        return true;
    }
    size_t rank = (size_t)lichen_value_rank(a);
    return lichen_value_type(a) == lichen_value_type(b) &&
           lichen_value_rank(a) == lichen_value_rank(b) &&
           memcmp(lichen_value_shape(a), lichen_value_shape(b), rank * sizeof(int64_t)) == 0;
}

/* ONNX lets a value stand for the optional that holds it. */
static const lichen_value *unwrap(const lichen_value *value) {
    bool is_filled = lichen_value_kind(value) == LICHEN_OPTIONAL && lichen_value_count(value) > 0;
    return is_filled ? lichen_value_item(value, 0) : value;
}

void compare_values(Comparison *comparison, const Tolerance *tolerance, const char *place,
                    const lichen_value *found, const lichen_value *expected) {
    found = unwrap(found);
    expected = unwrap(expected);
    if (!have_one_form(found, expected)) {
        comparison->difference = INFINITY;
        record_failure(comparison, INFINITY,
                       format_text("%s is %s; expected %s", place, describe_value(found),
                                   describe_value(expected)));
    } else if (lichen_value_kind(found) != LICHEN_TENSOR) {
        for (size_t i = 0; i < lichen_value_count(found); i++) {
            compare_values(comparison, tolerance, format_text("%s@%" PRIu64, place, (uint64_t)i),
                           lichen_value_item(found, i), lichen_value_item(expected, i));
        }
    } else if (is_complex(found)) {
        lichen_value *found_parts = view_parts(found);
        lichen_value *expected_parts = view_parts(expected);
        compare_elements(comparison, tolerance, place, (Pair){found_parts, expected_parts});
        lichen_value_release(found_parts);
        lichen_value_release(expected_parts);
    } else {
        compare_elements(comparison, tolerance, place, (Pair){found, expected});
    }
}
