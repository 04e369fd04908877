/* A verb declares its options once, for both the parser and the help. */
#ifndef LICHEN_CLI_VERB_H
#define LICHEN_CLI_VERB_H

#include <stdbool.h>

typedef struct Option {
    const char *name;
    char letter;       /* Or 0. */
    const char *value; /* As the help shows it; NULL for a flag. If it ends in "...", a list. */
    const char *help;
} Option;

typedef struct OptionGroup {
    const char *title;
    const Option *options; /* Up to one without a name. */
} OptionGroup;

enum { MAX_OPERANDS = 4, MAX_OPTION_GROUPS = 4 };

struct Arguments;

typedef struct Verb {
    const char *name;
    const char *operands[MAX_OPERANDS + 1]; /* Up to a NULL. The last may end in "...". */
    const char *summary;
    OptionGroup groups[MAX_OPTION_GROUPS + 1]; /* Up to one without options. */
    const char *examples;
    /* Returns only on success. */
    void (*perform)(const struct Arguments *arguments);
} Verb;

extern const Verb info_verb;
extern const Verb run_verb;
extern const Verb bench_verb;
extern const Verb check_verb;
extern const Verb devices_verb;
extern const Verb selftest_verb;

#define JSON_OPTION {"json", 0, NULL, "print the results as JSON"}
#define HELP_OPTION {"help", 'h', NULL, "print this help"}

#endif
