/* A verb's command line. Whatever is wrong with it ends the command as a usage error. */
#ifndef LICHEN_CLI_ARGUMENTS_H
#define LICHEN_CLI_ARGUMENTS_H

#include "text.h"
#include "verb.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Setting {
    const Option *option;
    const char *value;
} Setting;

typedef struct Arguments {
    TextList operands;
    Setting *settings;
    size_t setting_count;
} Arguments;

/* `argv` begins with the verb's name. The operands may be missing if help was asked for. */
Arguments parse_arguments(const Verb *verb, int argc, char **argv);

/* The same for a command line within an option. Its words are split at spaces outside quotes. */
TextList split_words(const char *line);
Arguments parse_line(const Verb *verb, TextList words);

/* An option's last value: "" for a flag, and NULL if it was not given. */
const char *option_text(const Arguments *arguments, const char *name);

static inline bool has_option(const Arguments *arguments, const char *name) {
    return option_text(arguments, name) != NULL;
}

TextList option_list(const Arguments *arguments, const char *name);

/* A whole number from 1 to `highest`. */
int64_t option_count(const Arguments *arguments, const char *name, int64_t highest,
                     int64_t fallback);

/* The index of the value among `choices`, which may have NULL gaps. Case does not matter. */
int option_choice(const Arguments *arguments, const char *name, const char *const *choices,
                  size_t count, int fallback);

/* Numbers such as "0.5,1/255". Returns how many there were, and 0 if the option was not given. */
size_t option_numbers(const Arguments *arguments, const char *name, double *numbers,
                      size_t capacity);

/* A size such as "64M" or "1.5GiB", in powers of 1024. */
int64_t option_bytes(const Arguments *arguments, const char *name, int64_t fallback);

/* Moves past a number or a fraction. NaN if there is none. */
double take_number(const char **text);

/* Reads sizes such as "1x3x224x224" or "[1, 128]", and returns how many; -1 if it is not that. */
int parse_sizes(const char *text, int64_t *sizes, int capacity);

#endif
