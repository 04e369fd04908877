#include "base/json.h"

#include "base/numerals.h"
#include "base/unicode.h"

#include <string.h>

enum { END_OF_TEXT = -1, REPLACEMENT_CHARACTER = 0xFFFD };
enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, END_OF_SURROGATES = 0xE000 };

static const char *const non_finite_words[] = {"NaN", "Infinity", "-Infinity"};

typedef struct Parser {
    Attempt *attempt;
    Arena *arena;
    lichen_string source;
    size_t position;
    int depth;
} Parser;

static int peek(const Parser *parser) {
    return parser->position < parser->source.size ? (uint8_t)parser->source.bytes[parser->position]
                                                  : END_OF_TEXT;
}

static NORETURN void abandon_here(const Parser *parser) {
    size_t line = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < parser->position; i++) {
        if (parser->source.bytes[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    lc_error_locate(parser->attempt->error, "line %zu, column %zu", line,
                    parser->position - line_start + 1);
    lc_abandon_as_is(parser->attempt);
}

static NORETURN void reject(const Parser *parser, const char *expected) {
    lichen_error *error = parser->attempt->error;
    int found = peek(parser);
    lc_fail(error, LICHEN_ERROR_FORMAT, "the JSON text is damaged: expected %s, but ", expected);
    if (found == END_OF_TEXT) {
        lc_error_append(error, "it ends");
    } else if (found >= ' ' && found <= '~') {
        lc_error_append(error, "found '%c'", found);
    } else {
        lc_error_append(error, "found the byte 0x%02x", found);
    }
    abandon_here(parser);
}

/* Steps past the next byte if it is one of `choices`. */
static bool take(Parser *parser, const char *choices) {
    bool is_taken = peek(parser) > 0 && strchr(choices, peek(parser)) != NULL;
    parser->position += is_taken;
    return is_taken;
}

static bool take_word(Parser *parser, const char *word) {
    size_t size = strlen(word);
    bool is_taken = parser->source.size - parser->position >= size &&
                    memcmp(parser->source.bytes + parser->position, word, size) == 0;
    parser->position += is_taken ? size : 0;
    return is_taken;
}

static void skip_spaces(Parser *parser) {
    while (peek(parser) == ' ' || peek(parser) == '\n' || peek(parser) == '\r' ||
           peek(parser) == '\t') {
        parser->position++;
    }
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static void skip_digits(Parser *parser) {
    if (!is_ascii_digit(peek(parser))) {
        reject(parser, "a digit");
    }
    while (is_ascii_digit(peek(parser))) {
        parser->position++;
    }
}

static void skip_number(Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(non_finite_words); i++) {
        if (take_word(parser, non_finite_words[i])) {
            return;
        }
    }
    if (!take(parser, "-") && !is_ascii_digit(peek(parser))) {
        reject(parser, "a value");
    }
    if (!take(parser, "0")) {
        skip_digits(parser);
    }
    if (take(parser, ".")) {
        skip_digits(parser);
    }
    if (take(parser, "eE")) {
        take(parser, "+-");
        skip_digits(parser);
    }
}

/* ---- Strings -------------------------------------------------------------------------------- */

static int32_t read_code_unit(Parser *parser) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = peek(parser);
        if (!take(parser, "0123456789abcdefABCDEF")) {
            reject(parser, "a hexadecimal digit");
        }
        unit = 16 * unit + (is_ascii_digit(digit) ? digit - '0' : lc_lower_case(digit) - 'a' + 10);
    }
    return unit;
}

/* Half a surrogate pair is valid JSON, but has no UTF-8. */
static int32_t read_utf16(Parser *parser) {
    int32_t high = read_code_unit(parser);
    if (high < HIGH_SURROGATES || high >= END_OF_SURROGATES) {
        return high;
    }
    size_t after_high = parser->position;
    int32_t low = high < LOW_SURROGATES && take_word(parser, "\\u") ? read_code_unit(parser) : 0;
    if (low < LOW_SURROGATES || low >= END_OF_SURROGATES) {
        parser->position = after_high;
        return REPLACEMENT_CHARACTER;
    }
    return 0x10000 + (high - HIGH_SURROGATES) * 0x400 + (low - LOW_SURROGATES);
}

static int32_t read_escape(Parser *parser) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    int letter = peek(parser);
    if (take(parser, "u")) {
        return read_utf16(parser);
    }
    if (!take(parser, letters)) {
        reject(parser, "an escape");
    }
    return meanings[strchr(letters, letter) - letters];
}

static int32_t read_character(Parser *parser) {
    int byte = peek(parser);
    if (byte < ' ') {
        reject(parser, "the rest of a string");
    }
    if (byte == '\\') {
        parser->position++;
        return read_escape(parser);
    }
    int32_t character = lc_utf8_read(parser->source, &parser->position);
    return character != NO_CHARACTER ? character : byte;
}

/* Returns the size of the characters up to the closing quote, and writes them if asked to. */
static size_t read_characters(Parser *parser, char *characters) {
    size_t size = 0;
    char unkept[MOST_UTF8_BYTES];
    while (peek(parser) != '"') {
        size +=
            lc_utf8_write(read_character(parser), characters != NULL ? characters + size : unkept);
    }
    parser->position++;
    return size;
}

static lichen_string read_string(Parser *parser) {
    Parser measuring = *parser;
    size_t size = read_characters(&measuring, NULL);
    char *characters = lc_allocate_in(parser->attempt, parser->arena, size + 1, 1);
    return (lichen_string){characters, read_characters(parser, characters)};
}

/* ---- Values --------------------------------------------------------------------------------- */

static Json *read_value(Parser *parser);

static Json *read_member(Parser *parser) {
    skip_spaces(parser);
    if (!take(parser, "\"")) {
        reject(parser, "a key in quotes");
    }
    const char *key = read_string(parser).bytes;
    skip_spaces(parser);
    if (!take(parser, ":")) {
        reject(parser, "':'");
    }
    Json *member = read_value(parser);
    member->key = key;
    return member;
}

static void read_contents(Parser *parser, Json *container) {
    bool is_object = container->kind == JSON_OBJECT;
    const char *closer = is_object ? "}" : "]";
    if (++parser->depth > MAX_JSON_DEPTH) {
        lc_fail(parser->attempt->error, LICHEN_ERROR_LIMIT,
                "the JSON text nests past the limit of %d levels", MAX_JSON_DEPTH);
        abandon_here(parser);
    }
    skip_spaces(parser);
    for (const Json **link = &container->first; !take(parser, closer); container->count++) {
        if (container->count > 0 && !take(parser, ",")) {
            reject(parser, is_object ? "',' or '}'" : "',' or ']'");
        }
        Json *item = is_object ? read_member(parser) : read_value(parser);
        *link = item;
        link = &item->next;
    }
    parser->depth--;
}

/* Skips the spaces on both sides. */
static Json *read_value(Parser *parser) {
    Json *json = lc_allocate_in(parser->attempt, parser->arena, 1, sizeof *json);
    skip_spaces(parser);
    size_t start = parser->position;
    int opener = peek(parser);
    if (take(parser, "\"")) {
        json->kind = JSON_STRING;
        json->text = read_string(parser);
    } else if (take(parser, "[{")) {
        json->kind = opener == '{' ? JSON_OBJECT : JSON_ARRAY;
        read_contents(parser, json);
    } else if (take_word(parser, "true")) {
        json->kind = JSON_TRUE;
    } else if (take_word(parser, "false")) {
        json->kind = JSON_FALSE;
    } else if (!take_word(parser, "null")) {
        json->kind = JSON_NUMBER;
        skip_number(parser);
    }
    if (json->kind != JSON_STRING) {
        json->text = (lichen_string){parser->source.bytes + start, parser->position - start};
    }
    skip_spaces(parser);
    return json;
}

const Json *lc_json_parse(Attempt *attempt, Arena *arena, lichen_string source) {
    Parser parser = {.attempt = attempt, .arena = arena, .source = source};
    take_word(&parser, "\xEF\xBB\xBF");
    const Json *json = read_value(&parser);
    if (peek(&parser) != END_OF_TEXT) {
        reject(&parser, "nothing more");
    }
    return json;
}

const Json *lc_json_member(const Json *object, const char *key) {
    if (object == NULL || object->kind != JSON_OBJECT) {
        return NULL;
    }
    const Json *found = NULL;
    for (const Json *member = object->first; member != NULL; member = member->next) {
        if (strcmp(member->key, key) == 0) {
            found = member;
        }
    }
    return found;
}

bool lc_json_real(const Json *json, double *real) {
    bool is_numeral = json->kind == JSON_NUMBER;
    for (size_t i = 0; json->kind == JSON_STRING && i < COUNT_OF(non_finite_words); i++) {
        is_numeral |= strcmp(json->text.bytes, non_finite_words[i]) == 0;
    }
    Number number;
    if (!is_numeral || !lc_read_numeral(LICHEN_F64, json->text, &number)) {
        return false;
    }
    *real = number.real;
    return true;
}

bool lc_json_integer(const Json *json, int64_t *integer) {
    bool is_whole = json->kind == JSON_NUMBER;
    for (size_t i = 0; is_whole && i < json->text.size; i++) {
        is_whole = is_ascii_digit(json->text.bytes[i]) || json->text.bytes[i] == '-';
    }
    Number number;
    if (!is_whole || !lc_read_numeral(LICHEN_I64, json->text, &number)) {
        return false;
    }
    *integer = number.integer;
    return true;
}

const char *lc_json_kind_name(JsonKind kind) {
    static const char *const names[] = {"null",     "false",  "true",     "a number",
                                        "a string", "a list", "an object"};
    return names[kind];
}
