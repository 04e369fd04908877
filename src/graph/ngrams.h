/* Counting the n-grams of a vocabulary in rows of words or integers. */
#ifndef LICHEN_GRAPH_NGRAMS_H
#define LICHEN_GRAPH_NGRAMS_H

#include "base/hash.h"
#include "graph/graph.h"

/* Start its tables as zeros. */
typedef struct Vocabulary {
    bool has_words;
    bool ignores_repeats; /* An n-gram that is found gives its weight only once. */
    int64_t column_count;
    int64_t most_skipped; /* Between the items of an n-gram, whose gaps are all the same. */
    Table words;          /* Gives each an address, which then stands for it as an integer. */
    Table prefixes;       /* A trie. */
} Vocabulary;

/* Adds the n-gram of `length` items, which are lichen_string or int64_t. It borrows the words, and
 * returns false if it already has the n-gram. */
bool lc_vocabulary_add(Attempt *attempt, Vocabulary *vocabulary, const void *items, int64_t length,
                       int64_t column, float weight);

/* Replaces the last axis by the weighted counts, in float32. The vocabulary must last as long as
 * the model. */
Tensor *lc_count_ngrams(Graph *graph, Tensor *rows, const Vocabulary *vocabulary);

#endif
