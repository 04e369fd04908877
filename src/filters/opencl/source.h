/* What the host must know of a user's OpenCL source. Drivers before OpenCL 1.2 do not describe a
 * kernel's arguments, nor do later ones from a cached binary, so they are read from the text. */
#ifndef LICHEN_FILTERS_OPENCL_SOURCE_H
#define LICHEN_FILTERS_OPENCL_SOURCE_H

#include "base/attempt.h"
#include "graph/user_kernel.h"

#include <string.h>

/* A name, a number, or one other character. Comments and strings give none. */
typedef struct Word {
    const char *start;
    size_t length;
    int directive; /* The number of the preprocessor's line that it is in, from 1; or 0. */
} Word;

typedef struct KernelSource {
    Attempt *attempt;
    LIST(Word) words; /* The last is empty. */
    const char *text; /* For the compiler: lichen's definitions, and then the user's lines. */
    bool narrows_doubles;
} KernelSource;

KernelSource lc_read_kernel_source(Attempt *attempt, const char *text, bool device_has_double);

typedef struct Declaration {
    const char *name;
    lichen_type type;
    bool is_pointer;
} Declaration;

typedef struct KernelSignature {
    const char *name;
    int count;
    Declaration arguments[MOST_USER_ARGUMENTS];
} KernelSignature;

/* `name` may be NULL, if the source has one kernel. */
KernelSignature lc_read_kernel_signature(const KernelSource *source, const char *name);

static inline bool word_is(const Word *word, const char *text) {
    return strncmp(word->start, text, word->length) == 0 && text[word->length] == '\0';
}

#endif
