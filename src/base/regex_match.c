/* Following all of an automaton's states at once. */
#include "base/regex.h"
#include "base/unicode.h"

#include <string.h>

/* The steps that the text so far can lead to. */
typedef struct States {
    int32_t *steps;
    int32_t count;
    bool *is_reached;
} States;

static bool is_in_ranges(const CharacterSet *set, int32_t character) {
    for (size_t i = 0; i < set->ranges.count; i++) {
        if (character >= set->ranges.items[i].first && character <= set->ranges.items[i].last) {
            return true;
        }
    }
    return false;
}

static bool set_holds(const CharacterSet *set, int32_t character) {
    bool is_listed = is_in_ranges(set, character);
    if (!is_listed && set->ignores_case) {
        int32_t folded = lc_fold_case(character);
        int32_t capital = lc_upper_case(folded);
        is_listed = is_in_ranges(set, folded) ||
                    (lc_fold_case(capital) == folded && is_in_ranges(set, capital));
    }
    return is_listed != set->is_negated;
}

static bool is_in_word(lichen_string text, size_t position) {
    int byte = position < text.size ? (uint8_t)text.bytes[position] : 0;
    return is_ascii_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Whether a step leads to the one after it without consuming anything. */
static bool falls_through(RegexOp op, lichen_string text, size_t position) {
    switch (op) {
    case REGEX_TEXT_START:
        return position == 0;
    case REGEX_TEXT_END:
        return position == text.size;
    case REGEX_LINE_START:
        return position == 0 || text.bytes[position - 1] == '\n';
    case REGEX_LINE_END:
        return position == text.size || text.bytes[position] == '\n';
    case REGEX_WORD_EDGE:
    case REGEX_NO_WORD_EDGE: {
        bool follows_word = position > 0 && is_in_word(text, position - 1);
        return (follows_word != is_in_word(text, position)) == (op == REGEX_WORD_EDGE);
    }
    default:
        return op == REGEX_FORK;
    }
}

static void reach(States *states, int32_t step) {
    if (!states->is_reached[step]) {
        states->is_reached[step] = true;
        states->steps[states->count++] = step;
    }
}

/* Adds what can be reached without consuming anything. The list is its own queue. */
static void spread(const Regex *regex, States *states, lichen_string text, size_t position) {
    for (int32_t i = 0; i < states->count; i++) {
        int32_t at = states->steps[i];
        if ((size_t)at == regex->steps.count) {
            continue;
        }
        const RegexStep *step = &regex->steps.items[at];
        if (step->op == REGEX_JUMP || step->op == REGEX_FORK) {
            reach(states, at + step->distance);
        }
        if (falls_through(step->op, text, position)) {
            reach(states, at + 1);
        }
    }
}

/* Each state leads to at most one other, so the list is rewritten in place. */
static void consume(const Regex *regex, States *states, int32_t character) {
    int32_t count = states->count;
    for (int32_t i = 0; i < count; i++) {
        states->is_reached[states->steps[i]] = false;
    }
    states->count = 0;
    for (int32_t i = 0; i < count && character != NO_CHARACTER; i++) {
        int32_t at = states->steps[i];
        if ((size_t)at < regex->steps.count && regex->steps.items[at].op == REGEX_CHARACTER &&
            set_holds(regex->steps.items[at].set, character)) {
            reach(states, at + 1);
        }
    }
}

size_t lc_regex_scratch_bytes(const Regex *regex) {
    return (regex->steps.count + 1) * (sizeof(int32_t) + sizeof(bool));
}

bool lc_regex_matches(const Regex *regex, lichen_string text, void *scratch,
                      const Atomic *cancelled) {
    size_t end = regex->steps.count;
    States states = {.steps = scratch, .is_reached = (bool *)((int32_t *)scratch + end + 1)};
    memset(states.is_reached, 0, (end + 1) * sizeof(bool));
    reach(&states, 0);
    for (size_t position = 0; states.count > 0 && atomic_get(cancelled) == 0;) {
        spread(regex, &states, text, position);
        if (position == text.size) {
            return states.is_reached[end];
        }
        consume(regex, &states, lc_utf8_read(text, &position));
    }
    return false;
}
