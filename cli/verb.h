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

enum { MAX_OPERANDS = 4, MAX_OPTION_GROUPS = 6 };

struct Arguments;

typedef struct Verb {
    const char *name;
    const char *operands[MAX_OPERANDS + 1]; /* Up to a NULL. The last may end in "...". */
    const char *summary;
    OptionGroup groups[MAX_OPTION_GROUPS + 1]; /* Up to one without options. */
    const char *examples;
    /* Returns only on success. */
    void (*perform)(const struct Arguments *arguments);

    /* For a verb with options that the library declares: a copy that has them. */
    const struct Verb *(*complete)(void);
    /* For a verb whose next word decides what it takes: the verb that the two words make, and the
     * list of such words for the help. */
    const struct Verb *(*narrow)(const char *word);
    void (*print_choices)(void);
} Verb;

extern const Verb info_verb;
extern const Verb run_verb;
extern const Verb filter_verb;
extern const Verb apply_verb;
extern const Verb bench_verb;
extern const Verb check_verb;
extern const Verb devices_verb;
extern const Verb selftest_verb;

#define JSON_OPTION {"json", 0, NULL, "print the results as JSON"}
#define HELP_OPTION {"help", 'h', NULL, "print this help"}

#endif
