/* The parts of a pattern that stand for one character. */
#include "base/regex_parser.h"
#include "base/unicode.h"

typedef struct NamedClass {
    const char *name;
    const char *negated_name;
    const char *bounds; /* The first and last of each range, in ascending order. */
    size_t size;
} NamedClass;

#define PERL_CLASS(name, negated_name, bounds) {name, negated_name, bounds, sizeof(bounds) - 1}
#define POSIX_CLASS(name, bounds) PERL_CLASS("[:" name ":]", "[:^" name ":]", bounds)

static const NamedClass classes[] = {
    PERL_CLASS("\\d", "\\D", "09"),       PERL_CLASS("\\s", "\\S", "\t\n\f\r  "),
    PERL_CLASS("\\w", "\\W", "09AZ__az"), POSIX_CLASS("alnum", "09AZaz"),
    POSIX_CLASS("alpha", "AZaz"),         POSIX_CLASS("ascii", "\0\x7F"),
    POSIX_CLASS("blank", "\t\t  "),       POSIX_CLASS("cntrl", "\0\x1F\x7F\x7F"),
    POSIX_CLASS("digit", "09"),           POSIX_CLASS("graph", "!~"),
    POSIX_CLASS("lower", "az"),           POSIX_CLASS("print", " ~"),
    POSIX_CLASS("punct", "!/:@[`{~"),     POSIX_CLASS("space", "\t\r  "),
    POSIX_CLASS("upper", "AZ"),           POSIX_CLASS("word", "09AZ__az"),
    POSIX_CLASS("xdigit", "09AFaf"),
};

static void add_range(RegexParser *parser, CharacterSet *set, int32_t first, int32_t last) {
    LIST_APPEND(parser->attempt, set->ranges, ((CharacterRange){first, last}));
}

static bool class_holds(const NamedClass *named, int32_t character) {
    for (size_t i = 0; i < named->size; i += 2) {
        if (character >= named->bounds[i] && character <= named->bounds[i + 1]) {
            return true;
        }
    }
    return false;
}

/* Where case is ignored, both cases of a letter are taken out. */
static void add_complement(RegexParser *parser, CharacterSet *set, const NamedClass *named) {
    int32_t first = 0;
    for (int32_t character = 0; character < 0x80; character++) {
        bool holds_either_case = class_holds(named, lc_lower_case(character)) ||
                                 class_holds(named, lc_upper_case(character));
        if (set->ignores_case ? holds_either_case : class_holds(named, character)) {
            if (first < character) {
                add_range(parser, set, first, character - 1);
            }
            first = character + 1;
        }
    }
    add_range(parser, set, first, LAST_CHARACTER);
}

static bool read_named_class(RegexParser *parser, CharacterSet *set) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        const NamedClass *named = &classes[i];
        if (parser_takes(parser, named->negated_name)) {
            add_complement(parser, set, named);
            return true;
        }
        if (parser_takes(parser, named->name)) {
            for (size_t bound = 0; bound < named->size; bound += 2) {
                add_range(parser, set, named->bounds[bound], named->bounds[bound + 1]);
            }
            return true;
        }
    }
    return false;
}

static int32_t read_plain(RegexParser *parser) {
    if (parser_peek(parser, 0) < 0) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "an unfinished class or escape");
    }
    int32_t character = lc_utf8_read(parser->pattern, &parser->position);
    if (character == NO_CHARACTER) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "invalid UTF-8");
    }
    return character;
}

/* 36 for what is not an ASCII letter or digit. */
static int digit_value(int32_t character) {
    if (is_ascii_digit(character)) {
        return character - '0';
    }
    int32_t letter = character | 0x20;
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : 36;
}

static int32_t read_code(RegexParser *parser, int base, int fewest_digits, int most_digits) {
    int32_t code = 0;
    int count = 0;
    for (; count < most_digits && digit_value(parser_peek(parser, 0)) < base; count++) {
        code = code * base + digit_value(read_plain(parser));
    }
    if (count < fewest_digits || code > LAST_CHARACTER) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "an invalid character code");
    }
    return code;
}

static int32_t read_hexadecimal(RegexParser *parser) {
    if (!parser_takes(parser, "{")) {
        return read_code(parser, 16, 2, 2);
    }
    int32_t code = read_code(parser, 16, 1, 7);
    if (!parser_takes(parser, "}")) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "an invalid character code");
    }
    return code;
}

static int32_t read_character(RegexParser *parser) {
    if (!parser_takes(parser, "\\")) {
        return read_plain(parser);
    }
    int next = parser_peek(parser, 0);
    if (next == '0' || (digit_value(next) < 8 && digit_value(parser_peek(parser, 1)) < 8)) {
        return read_code(parser, 8, 1, 3);
    }
    if (parser_takes(parser, "x")) {
        return read_hexadecimal(parser);
    }
    if (next == 'p' || next == 'P' || next == 'C') {
        lc_regex_fail(parser, LICHEN_ERROR_UNSUPPORTED, "\\p, \\P or \\C, which is not supported,");
    }
    static const char controls[] = "abtnvfr";
    int32_t character = read_plain(parser);
    if (character < 0x80 && digit_value(character) == 36) {
        return character;
    }
    const char *control = character < 0x80 && character != 'b' ? strchr(controls, character) : NULL;
    if (control == NULL) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "a back reference or an unknown escape");
    }
    return '\a' + (int32_t)(control - controls);
}

static void add_character(RegexParser *parser, CharacterSet *set, int32_t character) {
    character = set->ignores_case ? lc_fold_case(character) : character;
    add_range(parser, set, character, character);
}

static void reject_unknown_class(const RegexParser *parser) {
    if (parser_peek(parser, 0) != '[' || parser_peek(parser, 1) != ':') {
        return;
    }
    size_t end = parser_peek(parser, 2) == '^' ? 3 : 2;
    while (digit_value(parser_peek(parser, end)) < 36) {
        end++;
    }
    if (parser_peek(parser, end) == ':' && parser_peek(parser, end + 1) == ']') {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "an unknown class name");
    }
}

static void read_class_item(RegexParser *parser, CharacterSet *set) {
    if (read_named_class(parser, set)) {
        return;
    }
    reject_unknown_class(parser);
    int32_t first = read_character(parser);
    if (parser_peek(parser, 1) == ']' || !parser_takes(parser, "-")) {
        add_character(parser, set, first);
        return;
    }
    int32_t last = read_character(parser);
    if (last < first) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "a range that runs backwards");
    }
    add_range(parser, set, first, last);
}

const CharacterSet *lc_regex_read_set(RegexParser *parser) {
    CharacterSet *set = ALLOCATE(parser->attempt, CharacterSet, 1);
    set->ignores_case = parser->flags.ignores_case;
    if (parser->is_quoting) {
        add_character(parser, set, read_plain(parser));
    } else if (parser_takes(parser, ".")) {
        set->is_negated = true;
        if (!parser->flags.dot_takes_newline) {
            add_character(parser, set, '\n');
        }
    } else if (parser_takes(parser, "[")) {
        set->is_negated = parser_takes(parser, "^");
        do {
            read_class_item(parser, set);
        } while (!parser_takes(parser, "]"));
    } else if (!read_named_class(parser, set)) {
        add_character(parser, set, read_character(parser));
    }
    return set;
}
