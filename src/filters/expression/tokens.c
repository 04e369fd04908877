#include "filters/expression/tokens.h"

#include "base/numerals.h"
#include "base/unicode.h"

#include <string.h>

typedef struct Scanner {
    Attempt *attempt;
    const char *next;
    Place place;
    int open_brackets;
} Scanner;

void lc_refuse_at(Attempt *attempt, Place place, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(attempt->error, LICHEN_ERROR_ARGUMENT, format, list);
    va_end(list);
    lc_error_locate(attempt->error, "line %d, column %d", place.line, place.column);
    lc_abandon_as_is(attempt);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_letter(char character) {
    return character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
}

size_t lc_name_length(const char *text) {
    size_t length = 0;
    while (is_letter(text[length]) || (length > 0 && is_ascii_digit(text[length]))) {
        length++;
    }
    return length;
}

static void advance(Scanner *scanner, size_t bytes) {
    for (const char *end = scanner->next + bytes; scanner->next < end; scanner->next++) {
        const char *next = scanner->next;
        if (next[0] == '\n' || (next[0] == '\r' && next[1] != '\n')) {
            scanner->place = (Place){scanner->place.line + 1, 1};
        } else if ((next[0] & 0xC0) != 0x80) {
            scanner->place.column++;
        }
    }
}

/* The length of the space or comment that comes next; perhaps 0. */
static size_t measure_blank(const Scanner *scanner) {
    static const char no_break_space[] = "\xC2\xA0";
    const char *next = scanner->next;
    if (next[0] == '#') {
        return strcspn(next, "\r\n");
    }
    if (starts_with(next, "/*")) {
        const char *end = strstr(next + 2, "*/");
        if (end == NULL) {
            lc_refuse_at(scanner->attempt, scanner->place, "this comment is never closed");
        }
        return (size_t)(end - next) + 2;
    }
    if (starts_with(next, no_break_space)) {
        return strlen(no_break_space);
    }
    return strspn(next, scanner->open_brackets > 0 ? " \t\r\n" : " \t");
}

/* It takes in any letters that follow, so that "2a" is one bad number. */
static size_t measure_number(const char *text) {
    size_t length = 1;
    for (;; length++) {
        char next = text[length];
        bool is_exponents_sign =
            (next == '+' || next == '-') && (text[length - 1] == 'e' || text[length - 1] == 'E');
        if (!is_ascii_digit(next) && !is_letter(next) && next != '.' && !is_exponents_sign) {
            return length;
        }
    }
}

static NORETURN void refuse_character(const Scanner *scanner) {
    size_t length = 0;
    int32_t character =
        lc_utf8_read((lichen_string){scanner->next, strlen(scanner->next)}, &length);
    if (character == NO_CHARACTER) {
        lc_refuse_at(scanner->attempt, scanner->place, "the text is not UTF-8");
    }
    lc_refuse_at(scanner->attempt, scanner->place, "unexpected character '%.*s' (U+%04X)",
                 (int)length, scanner->next, (unsigned)character);
}

static size_t measure_symbol(const Scanner *scanner) {
    /* Of two that begin alike, the longer comes first. Advice is for those on which C, NumPy and
     * mathematics disagree. */
    static const struct {
        const char *text;
        const char *advice;
    } symbols[] = {
        {"**", NULL},
        {"<=", NULL},
        {">=", NULL},
        {"==", NULL},
        {"!=", NULL},
        {"&&", NULL},
        {"||", NULL},
        {"//", "# for a comment, or floor(p / q)"},
        {"^", "** for a power"},
        {"&", "&& for 'and'"},
        {"|", "|| for 'or'"},
        {"~", "! for 'not'"},
    };
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (!starts_with(scanner->next, symbols[i].text)) {
            continue;
        }
        if (symbols[i].advice != NULL) {
            lc_refuse_at(scanner->attempt, scanner->place, "there is no operator %s; write %s",
                         symbols[i].text, symbols[i].advice);
        }
        return strlen(symbols[i].text);
    }
    if (strchr("+-*/%<>!?:=,;()[]", scanner->next[0]) == NULL) {
        refuse_character(scanner);
    }
    return 1;
}

static Token scan(Scanner *scanner) {
    Token token = {.kind = TOKEN_END};
    for (size_t blank = measure_blank(scanner); blank > 0; blank = measure_blank(scanner)) {
        advance(scanner, blank);
        token.follows_space = true;
    }
    const char *next = scanner->next;
    size_t length = 0;
    if (next[0] == '\r' || next[0] == '\n') {
        token.kind = TOKEN_LINE_END;
        length = strspn(next, "\r\n");
    } else if (is_letter(next[0])) {
        token.kind = TOKEN_NAME;
        length = lc_name_length(next);
    } else if (is_ascii_digit(next[next[0] == '.'])) {
        token.kind = TOKEN_NUMBER;
        length = measure_number(next);
    } else if (next[0] != '\0') {
        token.kind = TOKEN_SYMBOL;
        length = measure_symbol(scanner);
        scanner->open_brackets += (strchr("([", next[0]) != NULL) - (strchr(")]", next[0]) != NULL);
    }
    token.text = lc_duplicate_text(scanner->attempt, next, length);
    token.place = scanner->place;
    if (token.kind == TOKEN_NUMBER) {
        Number number;
        if (!lc_read_numeral(LICHEN_F64, (lichen_string){next, length}, &number)) {
            lc_refuse_at(scanner->attempt, token.place, "'%.100s' is not a number", token.text);
        }
        token.number = number.real;
    }
    advance(scanner, length);
    return token;
}

const Token *lc_split_expression(Attempt *attempt, const char *source) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    source += starts_with(source, byte_order_mark) ? strlen(byte_order_mark) : 0;
    Scanner scanner = {attempt, source, {1, 1}, 0};
    LIST(Token) tokens = {0};
    Token token;
    do {
        token = scan(&scanner);
        LIST_APPEND(attempt, tokens, token);
    } while (token.kind != TOKEN_END);
    return tokens.items;
}
