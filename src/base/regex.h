/* Regular expressions in a subset of RE2's syntax; see docs/regular-expressions.md.
 *
 * A pattern compiles to an automaton whose states are all followed at once, so the time to match
 * is at most the text's length times the automaton's. */
#ifndef LICHEN_BASE_REGEX_H
#define LICHEN_BASE_REGEX_H

#include "base/attempt.h"
#include "os/atomic.h"

typedef struct CharacterRange {
    int32_t first;
    int32_t last;
} CharacterRange;

typedef struct CharacterSet {
    LIST(CharacterRange) ranges;
    bool is_negated;
    bool ignores_case;
} CharacterSet;

typedef enum RegexOp {
    REGEX_CHARACTER, /* Consumes one that is in the set. */
    REGEX_JUMP,
    REGEX_FORK, /* Goes on both at the next step and at the target. */
    /* These go on only at such a place. */
    REGEX_TEXT_START,
    REGEX_TEXT_END,
    REGEX_LINE_START,
    REGEX_LINE_END,
    REGEX_WORD_EDGE,
    REGEX_NO_WORD_EDGE
} RegexOp;

typedef struct RegexStep {
    RegexOp op;
    int32_t distance; /* To the target. Being relative lets a run of steps be moved and copied. */
    const CharacterSet *set;
} RegexStep;

/* A text matches if it can lead from the first step to just past the last. */
typedef struct Regex {
    LIST(RegexStep) steps;
} Regex;

/* In the attempt's arena. */
const Regex *lc_regex_compile(Attempt *attempt, lichen_string pattern);

size_t lc_regex_scratch_bytes(const Regex *regex);

/* Whether all of the text matches. Invalid UTF-8 never does. Gives up once `cancelled` is not 0. */
bool lc_regex_matches(const Regex *regex, lichen_string text, void *scratch,
                      const Atomic *cancelled);

#endif
