#include "arguments.h"

#include "allocate.h"
#include "console.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- Parsing -------------------------------------------------------------------------------- */

enum { MAX_OPTIONS = 64, OPERAND_CODE = 1, FIRST_LONG_CODE = 256 };

typedef struct Parser {
    const Verb *verb;
    const char *advice;
    const Option *options[MAX_OPTIONS];
    struct option long_options[MAX_OPTIONS + 1];
    const char *letters;
    size_t operand_count;
    const Option *open_list; /* The last option, if further operands may join its list. */
    Arguments arguments;
} Parser;

static void declare_options(Parser *parser) {
    /* Return operands in their place, and tell a missing value from an unknown option. */
    parser->letters = "-:";
    int count = 0;
    for (const OptionGroup *group = parser->verb->groups; group->options != NULL; group++) {
        for (const Option *option = group->options; option->name != NULL; option++, count++) {
            bool has_value = option->value != NULL;
            parser->options[count] = option;
            parser->long_options[count] =
                (struct option){option->name, has_value ? required_argument : no_argument, NULL,
                                option->letter != 0 ? option->letter : FIRST_LONG_CODE + count};
            if (option->letter != 0) {
                parser->letters =
                    format_text("%s%c%s", parser->letters, option->letter, has_value ? ":" : "");
            }
        }
    }
}

static bool is_list(const char *placeholder) {
    return placeholder != NULL && strstr(placeholder, "...") != NULL;
}

static void add_setting(Parser *parser, const Option *option, const char *value) {
    Arguments *arguments = &parser->arguments;
    arguments->settings[arguments->setting_count++] = (Setting){option, value};
    parser->open_list = is_list(option->value) ? option : NULL;
}

static void add_operand(Parser *parser, const char *text) {
    const char *const *names = parser->verb->operands;
    TextList *operands = &parser->arguments.operands;
    if (names[parser->operand_count] != NULL) {
        parser->operand_count++;
        parser->open_list = NULL;
        operands->items[operands->count++] = text;
    } else if (parser->open_list != NULL) {
        add_setting(parser, parser->open_list, text);
    } else if (parser->operand_count > 0 && is_list(names[parser->operand_count - 1])) {
        operands->items[operands->count++] = text;
    } else {
        fail_usage("unexpected argument '%s'; %s", text, parser->advice);
    }
}

/* Abbreviations are refused: a script that used one would break when an option is added. */
static const Option *find_option(const Parser *parser, int code, const char *word) {
    for (int i = 0; parser->long_options[i].name != NULL; i++) {
        const Option *option = parser->options[i];
        bool is_abbreviated = word[1] == '-' && strcspn(word + 2, "=") != strlen(option->name);
        if (parser->long_options[i].val == code && !is_abbreviated) {
            return option;
        }
    }
    fail_usage("unknown option '%s'; %s", word, parser->advice);
}

Arguments parse_arguments(const Verb *verb, int argc, char **argv) {
    Parser parser = {.verb = verb, .advice = format_text("try 'lichen %s --help'", verb->name)};
    declare_options(&parser);
    /* Each character could be an option, as in "-hh". */
    size_t characters = 0;
    for (int i = 0; i < argc; i++) {
        characters += strlen(argv[i]) + 1;
    }
    parser.arguments.settings = ALLOCATE(Setting, characters);
    parser.arguments.operands.items = ALLOCATE(const char *, (size_t)argc);

    opterr = 0;
    /* 0 makes getopt forget an earlier command line. */
    optind = 0;
    for (;;) {
        const char *word = argv[optind > 0 ? optind : 1];
        int code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL);
        if (code == -1) {
            break;
        }
        if (code == ':') {
            fail_usage("'%s' needs a value; %s", word, parser.advice);
        }
        if (code == OPERAND_CODE) {
            add_operand(&parser, optarg);
        } else {
            const Option *option = find_option(&parser, code, word);
            add_setting(&parser, option, option->value == NULL ? "" : optarg);
        }
    }
    for (int i = optind; i < argc; i++) {
        add_operand(&parser, argv[i]);
    }
    const char *missing = verb->operands[parser.operand_count];
    if (missing != NULL && !has_option(&parser.arguments, "help")) {
        fail_usage("%s is missing; %s", missing, parser.advice);
    }
    return parser.arguments;
}

Arguments parse_line(const Verb *verb, TextList words) {
    return parse_arguments(verb, (int)words.count, (char **)words.items);
}

TextList split_words(const char *line) {
    size_t length = strlen(line);
    TextList words = {ALLOCATE(const char *, length + 2), 0};
    char *word = NULL;
    char *end = ALLOCATE(char, length + 1);
    char quote = '\0';
    for (const char *next = line; *next != '\0'; next++) {
        if (quote == '\0' && isspace((unsigned char)*next)) {
            end += word != NULL;
            word = NULL;
            continue;
        }
        if (word == NULL) {
            word = end;
            words.items[words.count++] = word;
        }
        if (*next == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else {
            *end++ = *next;
        }
    }
    if (quote != '\0') {
        fail_usage("a quote is not closed in: %s", line);
    }
    return words;
}

/* ---- Values --------------------------------------------------------------------------------- */

TextList option_list(const Arguments *arguments, const char *name) {
    TextList list = {ALLOCATE(const char *, arguments->setting_count), 0};
    for (size_t i = 0; i < arguments->setting_count; i++) {
        if (strcmp(arguments->settings[i].option->name, name) == 0) {
            list.items[list.count++] = arguments->settings[i].value;
        }
    }
    return list;
}

const char *option_text(const Arguments *arguments, const char *name) {
    TextList list = option_list(arguments, name);
    return list.count == 0 ? NULL : list.items[list.count - 1];
}

int64_t option_count(const Arguments *arguments, const char *name, int64_t highest,
                     int64_t fallback) {
    const char *text = option_text(arguments, name);
    if (text == NULL) {
        return fallback;
    }
    char *end;
    errno = 0;
    long long count = strtoll(text, &end, 10);
    if (*end != '\0' || errno != 0 || count < 1 || count > highest) {
        fail_usage("--%s is '%s'; expected a whole number from 1 to %" PRId64, name, text, highest);
    }
    return count;
}

int option_choice(const Arguments *arguments, const char *name, const char *const *choices,
                  size_t count, int fallback) {
    const char *text = option_text(arguments, name);
    if (text == NULL) {
        return fallback;
    }
    const char *expected = "";
    for (size_t i = 0; i < count; i++) {
        if (choices[i] == NULL) {
            continue;
        }
        if (strcasecmp(text, choices[i]) == 0) {
            return (int)i;
        }
        expected = join_text(expected, i + 1 < count ? ", " : " or ", choices[i]);
    }
    fail_usage("--%s is '%s'; expected %s", name, text, expected);
}

static double take_decimal(const char **text) {
    char *end;
    double number = strtod(*text, &end);
    bool is_there = end != *text;
    *text = end;
    return is_there ? number : NAN;
}

double take_number(const char **text) {
    double number = take_decimal(text);
    if (**text == '/') {
        ++*text;
        number /= take_decimal(text);
    }
    return number;
}

size_t option_numbers(const Arguments *arguments, const char *name, double *numbers,
                      size_t capacity) {
    const char *text = option_text(arguments, name);
    if (text == NULL) {
        return 0;
    }
    const char *next = text;
    for (size_t count = 0; count < capacity; count++, next++) {
        numbers[count] = take_number(&next);
        if (!isfinite(numbers[count]) || (*next != ',' && *next != '\0')) {
            break;
        }
        if (*next == '\0') {
            return count + 1;
        }
    }
    if (capacity == 1) {
        fail_usage("--%s is '%s'; expected a number, such as 0.5 or 1/255", name, text);
    }
    fail_usage("--%s is '%s'; expected up to %d numbers, such as 0.5,0.4,0.3", name, text,
               (int)capacity);
}

int64_t option_bytes(const Arguments *arguments, const char *name, int64_t fallback) {
    static const char units[] = "KMGT";
    const char *text = option_text(arguments, name);
    if (text == NULL) {
        return fallback;
    }
    const char *next = text;
    double amount = take_decimal(&next);
    next += strspn(next, " ");
    const char *unit = *next != '\0' ? strchr(units, toupper((unsigned char)*next)) : NULL;
    if (unit != NULL) {
        amount = ldexp(amount, 10 * (int)(unit - units + 1));
        next += next[1] == 'i' ? 2 : 1;
    }
    if (!(amount >= 1 && amount <= 0x1p60) || (*next != '\0' && strcasecmp(next, "B") != 0)) {
        fail_usage("--%s is '%s'; expected a size such as 64M or 2G", name, text);
    }
    return (int64_t)amount;
}

int parse_sizes(const char *text, int64_t *sizes, int capacity) {
    text += strspn(text, "[( ");
    int count = 0;
    while (text[strspn(text, "]) ")] != '\0') {
        if (count == capacity || !isdigit((unsigned char)*text)) {
            return -1;
        }
        char *end;
        errno = 0;
        sizes[count++] = strtoll(text, &end, 10);
        if (errno != 0) {
            return -1;
        }
        text = end + strspn(end, " ");
        if (*text == ',' || (tolower((unsigned char)*text) == 'x' && text[1] != '\0')) {
            text += 1 + strspn(text + 1, " ");
        }
    }
    return count;
}
