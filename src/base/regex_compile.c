/* Thompson's construction, in one pass: each part of a pattern becomes a run of steps that is
 * entered at its start and left at its end. */
#include "base/integers.h"
#include "base/regex_parser.h"
#include "base/unicode.h"

enum { MOST_STEPS = 1 << 16, MOST_REPEATS = 1000, MOST_DEPTH = 100, UNBOUNDED = -1 };

void lc_regex_fail(const RegexParser *parser, lichen_status code, const char *what) {
    lc_abandon(parser->attempt, code, "the pattern has %s at byte %" PRIu64, what,
               (uint64_t)parser->position);
}

static int32_t next_place(const RegexParser *parser) {
    return (int32_t)parser->regex->steps.count;
}

static void append(RegexParser *parser, RegexStep step) {
    if (++parser->steps_made > MOST_STEPS) {
        lc_regex_fail(parser, LICHEN_ERROR_LIMIT, "passed the limit of 65536 steps");
    }
    LIST_APPEND(parser->attempt, parser->regex->steps, step);
}

/* Lets the steps from `start` on be skipped. */
static void make_optional(RegexParser *parser, int32_t start) {
    int32_t length = next_place(parser) - start;
    append(parser, (RegexStep){0});
    RegexStep *first = parser->regex->steps.items + start;
    memmove(first + 1, first, (size_t)length * sizeof *first);
    *first = (RegexStep){.op = REGEX_FORK, .distance = length + 1};
}

typedef struct Repeats {
    int32_t least;
    int32_t most;
} Repeats;

/* Repeats the steps from `start` on: x{2,4} is xxx?x?, and x{2,} is xx+. */
static void repeat(RegexParser *parser, int32_t start, Repeats repeats) {
    int32_t length = next_place(parser) - start;
    if (repeats.most == 0 || length == 0) {
        parser->regex->steps.count = (size_t)start;
        return;
    }
    int32_t copies = repeats.most == UNBOUNDED ? repeats.least : repeats.most;
    for (int32_t copy = 1; copy < copies; copy++) {
        if (copy >= repeats.least) {
            int32_t to_end = (copies - copy) * (length + 1);
            append(parser, (RegexStep){.op = REGEX_FORK, .distance = to_end});
        }
        for (int32_t i = 0; i < length; i++) {
            append(parser, parser->regex->steps.items[start + i]);
        }
    }
    if (repeats.most == UNBOUNDED) {
        append(parser, (RegexStep){.op = REGEX_FORK, .distance = -length});
    }
    if (repeats.least == 0) {
        make_optional(parser, start);
    }
}

/* UNBOUNDED if there is none. A count has no leading zero. */
static int32_t read_count(RegexParser *parser) {
    int64_t count = UNBOUNDED;
    for (; count != 0 && is_ascii_digit(parser_peek(parser, 0)); parser->position++) {
        count = min_i64(10 * max_i64(count, 0) + parser_peek(parser, 0) - '0', MOST_REPEATS + 1);
    }
    return (int32_t)count;
}

/* A brace that opens no valid count is a literal. */
static bool read_counted_repeats(RegexParser *parser, Repeats *repeats) {
    size_t brace = parser->position;
    if (!parser_takes(parser, "{")) {
        return false;
    }
    repeats->least = read_count(parser);
    repeats->most = parser_takes(parser, ",") ? read_count(parser) : repeats->least;
    if (repeats->least == UNBOUNDED || !parser_takes(parser, "}")) {
        parser->position = brace;
        return false;
    }
    if (repeats->least > MOST_REPEATS || repeats->most > MOST_REPEATS) {
        lc_regex_fail(parser, LICHEN_ERROR_LIMIT, "a count past the limit of 1000");
    }
    if (repeats->most != UNBOUNDED && repeats->most < repeats->least) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "counts that run backwards");
    }
    return true;
}

static bool read_repeats(RegexParser *parser, Repeats *repeats) {
    if (parser_takes(parser, "*")) {
        *repeats = (Repeats){0, UNBOUNDED};
    } else if (parser_takes(parser, "+")) {
        *repeats = (Repeats){1, UNBOUNDED};
    } else if (parser_takes(parser, "?")) {
        *repeats = (Repeats){0, 1};
    } else if (!read_counted_repeats(parser, repeats)) {
        return false;
    }
    /* Laziness changes what a group captures, but not what matches. */
    parser_takes(parser, "?");
    return true;
}

static bool read_assertion(RegexParser *parser) {
    bool has_lines = parser->flags.has_lines;
    const struct {
        const char *text;
        RegexOp op;
    } assertions[] = {{"^", has_lines ? REGEX_LINE_START : REGEX_TEXT_START},
                      {"$", has_lines ? REGEX_LINE_END : REGEX_TEXT_END},
                      {"\\A", REGEX_TEXT_START},
                      {"\\z", REGEX_TEXT_END},
                      {"\\b", REGEX_WORD_EDGE},
                      {"\\B", REGEX_NO_WORD_EDGE}};
    for (size_t i = 0; i < COUNT_OF(assertions); i++) {
        if (parser_takes(parser, assertions[i].text)) {
            append(parser, (RegexStep){.op = assertions[i].op});
            return true;
        }
    }
    return false;
}

/* Reads up to the colon or parenthesis that ends them. */
static void read_flags(RegexParser *parser) {
    bool is_set = true;
    while (parser_peek(parser, 0) != ':' && parser_peek(parser, 0) != ')') {
        if (parser_takes(parser, "i")) {
            parser->flags.ignores_case = is_set;
        } else if (parser_takes(parser, "m")) {
            parser->flags.has_lines = is_set;
        } else if (parser_takes(parser, "s")) {
            parser->flags.dot_takes_newline = is_set;
        } else if (is_set && parser_takes(parser, "-")) {
            is_set = false;
        } else if (!parser_takes(parser, "U")) {
            lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "look-around or an unknown flag");
        }
    }
}

static void skip_group_name(RegexParser *parser) {
    do {
        int byte = parser_peek(parser, 0);
        if (byte <= ' ' || strchr("=!>()", byte) != NULL) {
            lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "look-around or an invalid group name");
        }
        parser->position++;
    } while (!parser_takes(parser, ">"));
}

static void read_alternatives(RegexParser *parser);

/* Returns false if it only sets flags, for the rest of the enclosing group. */
static bool read_group(RegexParser *parser) {
    RegexFlags outer_flags = parser->flags;
    if (parser_takes(parser, "?P<") || parser_takes(parser, "?<")) {
        skip_group_name(parser);
    } else if (parser_takes(parser, "?")) {
        read_flags(parser);
        if (!parser_takes(parser, ":")) {
            parser_takes(parser, ")");
            return false;
        }
    }
    if (++parser->depth > MOST_DEPTH) {
        lc_regex_fail(parser, LICHEN_ERROR_LIMIT, "groups nested past the limit of 100");
    }
    read_alternatives(parser);
    if (!parser_takes(parser, ")")) {
        lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "an unclosed parenthesis");
    }
    parser->depth--;
    parser->flags = outer_flags;
    return true;
}

/* Returns whether it is something that can be repeated. */
static bool read_atom(RegexParser *parser) {
    if (!parser->is_quoting && parser_takes(parser, "(")) {
        return read_group(parser);
    }
    if (parser->is_quoting || !read_assertion(parser)) {
        const CharacterSet *set = lc_regex_read_set(parser);
        append(parser, (RegexStep){.op = REGEX_CHARACTER, .set = set});
    }
    return true;
}

static void read_sequence(RegexParser *parser) {
    int32_t atom_start = 0;
    bool has_atom = false;
    for (int next = parser_peek(parser, 0); next >= 0; next = parser_peek(parser, 0)) {
        Repeats repeats;
        if (parser_takes(parser, parser->is_quoting ? "\\E" : "\\Q")) {
            parser->is_quoting = !parser->is_quoting;
        } else if (!parser->is_quoting && (next == '|' || next == ')')) {
            return;
        } else if (!parser->is_quoting && read_repeats(parser, &repeats)) {
            if (!has_atom) {
                lc_regex_fail(parser, LICHEN_ERROR_FORMAT, "a repetition with nothing to repeat");
            }
            repeat(parser, atom_start, repeats);
            has_atom = false;
        } else {
            atom_start = next_place(parser);
            has_atom = read_atom(parser);
        }
    }
}

static void read_alternatives(RegexParser *parser) {
    LIST(int32_t) exits = {0};
    int32_t start = next_place(parser);
    read_sequence(parser);
    while (parser_takes(parser, "|")) {
        append(parser, (RegexStep){.op = REGEX_JUMP});
        make_optional(parser, start);
        start = next_place(parser);
        LIST_APPEND(parser->attempt, exits, start - 1);
        read_sequence(parser);
    }
    for (size_t i = 0; i < exits.count; i++) {
        parser->regex->steps.items[exits.items[i]].distance = next_place(parser) - exits.items[i];
    }
}

const Regex *lc_regex_compile(Attempt *attempt, lichen_string pattern) {
    RegexParser parser = {
        .attempt = attempt, .pattern = pattern, .regex = ALLOCATE(attempt, Regex, 1)};
    read_alternatives(&parser);
    if (parser.position < pattern.size) {
        lc_regex_fail(&parser, LICHEN_ERROR_FORMAT, "an unopened parenthesis");
    }
    return parser.regex;
}
