/* Joining, matching, splitting and cleaning strings. */
#include "graph/strings.h"

#include "base/hash.h"
#include "base/unicode.h"
#include "onnx/ops/host_tensors.h"

#include <string.h>

static lichen_string string_attribute(const Op *op, const char *name) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_STRING);
    return attribute != NULL && attribute->string.size > 0 ? attribute->string
                                                           : (lichen_string){"", 0};
}

static Tensor *lower_string_concat(const Op *op) {
    return lc_strings_join(op->graph, op_input(op, 0), op_input(op, 1));
}

static const void *prepare_regex(const Op *op) {
    return lc_regex_compile(op->graph->attempt, string_attribute(op, "pattern"));
}

static Tensor *lower_regex_full_match(const Op *op) {
    return lc_strings_match(op->graph, op_input(op, 0), op->prepared);
}

/* ---- StringSplit ---------------------------------------------------------------------------- */

/* The size of the separator that starts there, or 0. With no delimiter, it is a run of spaces. */
static size_t separator_at(lichen_string text, size_t position, lichen_string delimiter) {
    const char *next = text.bytes + position;
    size_t left = text.size - position;
    if (delimiter.size > 0) {
        bool matches = delimiter.size <= left && next[0] == delimiter.bytes[0] &&
                       memcmp(next, delimiter.bytes, delimiter.size) == 0;
        return matches ? delimiter.size : 0;
    }
    size_t size = 0;
    while (size < left && is_ascii_space(next[size])) {
        size++;
    }
    return size;
}

/* Returns how many parts there are, and writes them unless `parts` is NULL. A negative
 * `most_splits` is no limit. */
static int64_t split(lichen_string text, lichen_string delimiter, int64_t most_splits,
                     lichen_string *parts) {
    text = delimiter.size == 0 ? lc_trim_spaces(text) : text;
    if (text.size == 0) {
        return delimiter.size > 0;
    }
    int64_t splits = 0;
    size_t start = 0;
    for (size_t position = 0; position < text.size && splits != most_splits;) {
        size_t separator = separator_at(text, position, delimiter);
        if (separator == 0) {
            position++;
            continue;
        }
        if (parts != NULL) {
            parts[splits] = (lichen_string){text.bytes + start, position - start};
        }
        splits++;
        position += separator;
        start = position;
    }
    if (parts != NULL) {
        parts[splits] = (lichen_string){text.bytes + start, text.size - start};
    }
    return splits + 1;
}

static void run_string_split(const Op *op, HostCall *call) {
    const lichen_value *x = host_typed_input(op, call, 0, LICHEN_STRING);
    const lichen_string *strings = x->data;
    lichen_string delimiter = string_attribute(op, "delimiter");
    int64_t most_splits = lc_op_integer(op, "maxsplit", -1);
    lichen_value *lengths = lc_host_tensor(call, LICHEN_I64, x->shape);
    int64_t *counts = lengths->data;
    int64_t width = 0;
    for (size_t i = 0; i < x->count; i++) {
        counts[i] = split(strings[i], delimiter, most_splits, NULL);
        width = max_i64(width, counts[i]);
    }
    int64_t dims[MAX_RANK + 1];
    memcpy(dims, x->shape.dims, sizeof x->shape.dims);
    dims[x->shape.rank] = width;
    Shape shape = lc_checked_shape(op->graph, dims, x->shape.rank + 1);
    lichen_string *parts = ALLOCATE(call->attempt, lichen_string, (size_t)shape_count(&shape));
    for (size_t i = 0; i < x->count; i++) {
        split(strings[i], delimiter, most_splits, parts + i * (size_t)width);
    }
    lc_host_set_output(call, 0, lc_host_copy(call, LICHEN_STRING, shape, parts));
    lc_host_set_output(call, 1, lengths);
}

/* ---- StringNormalizer ----------------------------------------------------------------------- */

typedef int32_t CaseMapping(int32_t character);

typedef struct Normalizer {
    CaseMapping *for_comparing; /* NULL changes nothing. */
    CaseMapping *for_output;
    Table stop_words;
} Normalizer;

/* Bytes that are not UTF-8 stay as they are. */
static lichen_string change_case(Attempt *attempt, lichen_string text, CaseMapping *mapping) {
    if (mapping == NULL) {
        return text;
    }
    /* The most that a character grows is from two bytes to three. */
    char *bytes = ALLOCATE(attempt, char, text.size + text.size / 2 + 1);
    size_t size = 0;
    for (size_t position = 0; position < text.size;) {
        int32_t character = lc_utf8_read(text, &position);
        if (character == NO_CHARACTER) {
            bytes[size++] = text.bytes[position - 1];
        } else {
            size += lc_utf8_write(mapping(character), bytes + size);
        }
    }
    return (lichen_string){bytes, size};
}

static const void *prepare_normalizer(const Op *op) {
    static CaseMapping *const actions[] = {NULL, lc_lower_case, lc_upper_case};
    Attempt *attempt = op->graph->attempt;
    Normalizer *normalizer = ALLOCATE(attempt, Normalizer, 1);
    normalizer->for_output = actions[lc_op_choice(op, "case_change_action", "NONE LOWER UPPER")];
    const OnnxAttribute *words = lc_op_attribute(op, "stopwords", ATTRIBUTE_STRINGS);
    if (words != NULL && !lc_op_flag(op, "is_case_sensitive", false)) {
        normalizer->for_comparing = lc_lower_case;
    }
    for (size_t i = 0; words != NULL && i < words->strings.count; i++) {
        lichen_string word =
            change_case(attempt, words->strings.items[i], normalizer->for_comparing);
        lc_table_put(attempt, &normalizer->stop_words, word.bytes, word.size, normalizer);
    }
    return normalizer;
}

static void run_string_normalizer(const Op *op, HostCall *call) {
    const Normalizer *normalizer = op->prepared;
    const lichen_value *x = host_typed_input(op, call, 0, LICHEN_STRING);
    const lichen_string *strings = x->data;
    Shape shape = x->shape;
    if (shape.rank != 1 && (shape.rank != 2 || shape.dims[0] != 1)) {
        lc_reject(op->graph, "the input has shape %s; expected [C] or [1, C]",
                  lc_shape_text(&shape).text);
    }
    lichen_string *kept = ALLOCATE(call->attempt, lichen_string, x->count + 1);
    int64_t count = 0;
    for (size_t i = 0; i < x->count; i++) {
        lichen_string word = change_case(call->attempt, strings[i], normalizer->for_comparing);
        if (lc_table_find(&normalizer->stop_words, word.bytes, word.size) == NULL) {
            kept[count++] = change_case(call->attempt, strings[i], normalizer->for_output);
        }
    }
    /* If no word is left, the result is one empty string. */
    shape.dims[shape.rank - 1] = max_i64(count, 1);
    lc_host_set_output(call, 0, lc_host_copy(call, LICHEN_STRING, shape, kept));
}

#define NORMALIZER_ATTRIBUTES "case_change_action is_case_sensitive locale stopwords"

static const Operator rows[] = {
    {"RegexFullMatch",
     20,
     {1, 1},
     {1, 1},
     "pattern",
     .lower = lower_regex_full_match,
     .prepare = prepare_regex},
    {"StringConcat", 20, {2, 2}, {1, 1}, "", .lower = lower_string_concat},
    {"StringNormalizer",
     10,
     {1, 1},
     {1, 1},
     NORMALIZER_ATTRIBUTES,
     .run = run_string_normalizer,
     .prepare = prepare_normalizer},
    {"StringSplit", 20, {1, 1}, {2, 2}, "delimiter maxsplit", .run = run_string_split},
};

const OperatorFamily lc_onnx_strings = {rows, COUNT_OF(rows), .domain = "", .types = "strings"};
