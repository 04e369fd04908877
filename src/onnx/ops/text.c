/* From rows of tokens to weighted counts of their n-grams. */
#include "graph/ngrams.h"
#include "onnx/operator.h"

typedef enum Weighting { WEIGHTING_TF, WEIGHTING_IDF, WEIGHTING_TFIDF } Weighting;

/* All the 1-grams, then all the 2-grams, and so on. */
typedef struct Pool {
    const char *items;
    int64_t count;
    int64_t item_size;
} Pool;

static Pool read_pool(const Op *op, Vocabulary *vocabulary) {
    const OnnxAttribute *words = lc_op_attribute(op, "pool_strings", ATTRIBUTE_STRINGS);
    Integers integers = lc_op_integers(op, "pool_int64s");
    vocabulary->has_words = words != NULL && words->strings.count > 0;
    if (vocabulary->has_words == (integers.count > 0)) {
        lc_reject(op->graph, "expected items in exactly one of pool_strings and pool_int64s");
    }
    if (vocabulary->has_words) {
        return (Pool){(const char *)words->strings.items, (int64_t)words->strings.count,
                      sizeof(lichen_string)};
    }
    return (Pool){(const char *)integers.items, integers.count, sizeof(int64_t)};
}

static int64_t count_columns(const Op *op, Integers columns) {
    int64_t count = 0;
    for (int64_t i = 0; i < columns.count; i++) {
        if (columns.items[i] < 0 || columns.items[i] >= MAX_ELEMENTS) {
            lc_reject(op->graph, "ngram_indexes holds %" PRId64 "; expected 0 to 2^48 - 1",
                      columns.items[i]);
        }
        count = max_i64(count, columns.items[i] + 1);
    }
    return count;
}

static void read_ngrams(const Op *op, Vocabulary *vocabulary, Reals weights) {
    Pool pool = read_pool(op, vocabulary);
    Integers starts = lc_op_integers(op, "ngram_counts");
    Integers columns = lc_op_integers(op, "ngram_indexes");
    int64_t shortest = lc_op_size(op, "min_gram_length");
    int64_t longest = lc_op_size(op, "max_gram_length");
    if (shortest > longest) {
        lc_reject(op->graph, "min_gram_length is above max_gram_length");
    }
    if (weights.count > 0) {
        lc_op_require_count(op, "weights", weights.count, columns.count);
    }
    vocabulary->column_count = count_columns(op, columns);
    int64_t ngram = 0;
    for (int64_t length = 1; length <= starts.count; length++) {
        int64_t start = starts.items[length - 1];
        int64_t end = length < starts.count ? starts.items[length] : pool.count;
        if (start < 0 || start > end || end > pool.count || (end - start) % length != 0) {
            lc_reject(op->graph,
                      "ngram_counts puts the %" PRId64 "-grams from %" PRId64 " to %" PRId64
                      "; expected whole n-grams within the pool's %" PRId64 " items",
                      length, start, end, pool.count);
        }
        for (; start < end; start += length, ngram++) {
            if (length < shortest || length > longest) {
                continue;
            }
            if (ngram >= columns.count) {
                lc_reject(op->graph, "ngram_indexes has no item for n-gram %" PRId64, ngram);
            }
            float weight = weights.count > 0 ? (float)weights.items[ngram] : 1;
            if (!lc_vocabulary_add(op->graph->attempt, vocabulary,
                                   pool.items + start * pool.item_size, length,
                                   columns.items[ngram], weight)) {
                lc_reject(op->graph, "n-gram %" PRId64 " of the pool repeats an earlier one",
                          ngram);
            }
        }
    }
}

static const void *prepare_vectorizer(const Op *op) {
    lc_op_require(op, "mode");
    lc_op_require(op, "ngram_counts");
    lc_op_require(op, "ngram_indexes");
    Vocabulary *vocabulary = ALLOCATE(op->graph->attempt, Vocabulary, 1);
    vocabulary->most_skipped = lc_op_integer(op, "max_skip_count", 0);
    if (vocabulary->most_skipped < 0) {
        lc_reject(op->graph, "max_skip_count is %" PRId64 "; expected 0 or more",
                  vocabulary->most_skipped);
    }
    Weighting weighting = (Weighting)lc_op_choice(op, "mode", "TF IDF TFIDF");
    vocabulary->ignores_repeats = weighting == WEIGHTING_IDF;
    read_ngrams(op, vocabulary,
                weighting == WEIGHTING_TF ? (Reals){0} : lc_op_reals(op, "weights"));
    return vocabulary;
}

static Tensor *lower_vectorizer(const Op *op) {
    Tensor *x = op_input(op, 0);
    lc_require_rank(op->graph, x, "the input", 0, 2);
    return lc_count_ngrams(op->graph, lc_extend_rank(op->graph, x, 1), op->prepared);
}

#define VECTORIZER_ATTRIBUTES                                                                      \
    "max_gram_length max_skip_count min_gram_length mode ngram_counts ngram_indexes pool_int64s "  \
    "pool_strings weights"

static const Operator rows[] = {
    {"TfIdfVectorizer",
     9,
     {1, 1},
     {1, 1},
     VECTORIZER_ATTRIBUTES,
     .lower = lower_vectorizer,
     .prepare = prepare_vectorizer},
};

const OperatorFamily lc_onnx_text = {rows, COUNT_OF(rows), .domain = "",
                                     .types = "strings and integers"};
