/* What the two halves of the pattern compiler share: regex_compile.c reads a pattern's structure,
 * and regex_sets.c what stands for one character. */
#ifndef LICHEN_BASE_REGEX_PARSER_H
#define LICHEN_BASE_REGEX_PARSER_H

#include "base/regex.h"

#include <string.h>

typedef struct RegexFlags {
    bool ignores_case;
    bool has_lines;
    bool dot_takes_newline;
} RegexFlags;

typedef struct RegexParser {
    Attempt *attempt;
    lichen_string pattern;
    size_t position;
    RegexFlags flags;
    bool is_quoting; /* Between \Q and \E. */
    int depth;
    int64_t steps_made; /* Those that were taken back too. */
    Regex *regex;
} RegexParser;

/* The byte that is `ahead` of the next one, or -1 past the end. */
static inline int parser_peek(const RegexParser *parser, size_t ahead) {
    size_t position = parser->position + ahead;
    return position < parser->pattern.size ? (uint8_t)parser->pattern.bytes[position] : -1;
}

/* Steps past `text` if it comes next. */
static inline bool parser_takes(RegexParser *parser, const char *text) {
    size_t size = strlen(text);
    bool is_next = size <= parser->pattern.size - parser->position &&
                   memcmp(parser->pattern.bytes + parser->position, text, size) == 0;
    parser->position += is_next ? size : 0;
    return is_next;
}

/* Abandons with "the pattern has `what`", and the place. */
NORETURN void lc_regex_fail(const RegexParser *parser, lichen_status code, const char *what);

/* Reads a literal, a dot, an escape or a bracketed class. */
const CharacterSet *lc_regex_read_set(RegexParser *parser);

#endif
