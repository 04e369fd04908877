#include "graph/ngrams.h"

#include "graph/views.h"

#include <string.h>

enum { NO_COLUMN = -1 };

/* The way to a prefix from the one that is an item shorter, which is 0 for the empty one. */
typedef struct Edge {
    uint64_t parent;
    int64_t item;
} Edge;

typedef struct Prefix {
    Edge edge;
    int64_t column; /* If it is an n-gram itself. */
    float weight;
    bool has_children;
} Prefix;

static Prefix *find_child(const Vocabulary *vocabulary, const Prefix *parent, int64_t item) {
    return lc_table_find(&vocabulary->prefixes, &(Edge){(uintptr_t)parent, item}, sizeof(Edge));
}

/* 0 for a word that is in no n-gram. */
static int64_t word_number(const Vocabulary *vocabulary, lichen_string word) {
    return (intptr_t)lc_table_find(&vocabulary->words, word.bytes, word.size);
}

static int64_t add_word(Attempt *attempt, Vocabulary *vocabulary, const lichen_string *word) {
    if (word_number(vocabulary, *word) == 0) {
        lc_table_put(attempt, &vocabulary->words, word->bytes, word->size, (void *)word);
    }
    return word_number(vocabulary, *word);
}

bool lc_vocabulary_add(Attempt *attempt, Vocabulary *vocabulary, const void *items, int64_t length,
                       int64_t column, float weight) {
    Prefix *prefix = NULL;
    for (int64_t i = 0; i < length; i++) {
        int64_t item = vocabulary->has_words
                           ? add_word(attempt, vocabulary, (const lichen_string *)items + i)
                           : ((const int64_t *)items)[i];
        Prefix *child = find_child(vocabulary, prefix, item);
        if (child == NULL) {
            child = ALLOCATE(attempt, Prefix, 1);
            *child = (Prefix){.edge = {(uintptr_t)prefix, item}, .column = NO_COLUMN};
            lc_table_put(attempt, &vocabulary->prefixes, &child->edge, sizeof(Edge), child);
        }
        child->has_children |= i + 1 < length;
        prefix = child;
    }
    bool is_new = prefix->column == NO_COLUMN;
    prefix->column = column;
    prefix->weight = weight;
    return is_new;
}

static void tally(const Vocabulary *vocabulary, const Prefix *prefix, float *counts) {
    if (prefix != NULL && prefix->column != NO_COLUMN) {
        float *count = &counts[prefix->column];
        *count = prefix->weight + (vocabulary->ignores_repeats ? 0 : *count);
    }
}

/* Counts the n-grams that start with the first of `length` items. */
static void count_from(const Vocabulary *vocabulary, const Number *items, int64_t length,
                       float *counts) {
    const Prefix *first = find_child(vocabulary, NULL, items[0].integer);
    tally(vocabulary, first, counts);
    if (first == NULL || !first->has_children) {
        return;
    }
    for (int64_t step = 1; step < length && step - 1 <= vocabulary->most_skipped; step++) {
        const Prefix *prefix = first;
        for (int64_t i = step; i < length && prefix != NULL && prefix->has_children; i += step) {
            prefix = find_child(vocabulary, prefix, items[i].integer);
            tally(vocabulary, prefix, counts);
        }
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Vocabulary *vocabulary = *(const Vocabulary *const *)node->attributes;
    const Tensor *rows = node->operands[0];
    int64_t length = tensor_dim(rows, -1);
    int64_t row_count = shape_span(&rows->shape, 0, rows->shape.rank - 1);
    Number *items = (Number *)call->scratch;
    float *counts = call_output(node, call, 0);
    memset(counts, 0, (size_t)tensor_count(node_output(node, 0)) * sizeof *counts);
    for (int64_t row = 0; row < row_count; row++, counts += vocabulary->column_count) {
        const void *source = (char *)call->data[0] + row * length * type_size(rows->type);
        if (vocabulary->has_words) {
            for (int64_t i = 0; i < length; i++) {
                items[i].integer = word_number(vocabulary, ((const lichen_string *)source)[i]);
            }
        } else {
            lc_load_numbers(rows->type, source, 1, length, items);
        }
        for (int64_t first = 0; first < length && !call_is_cancelled(call); first++) {
            count_from(vocabulary, items + first, length - first, counts);
        }
    }
    return true;
}

static const Primitive ngrams_primitive = {
    .name = "n-grams", .attributes_size = sizeof(const Vocabulary *), .reference = run_reference};

Tensor *lc_count_ngrams(Graph *graph, Tensor *rows, const Vocabulary *vocabulary) {
    if (vocabulary->has_words ? rows->type != LICHEN_STRING : !type_is_integer(rows->type)) {
        lc_reject(graph, "the input is %s; expected %s, as in the vocabulary",
                  type_name(rows->type), vocabulary->has_words ? "strings" : "integers");
    }
    Shape shape = rows->shape;
    shape.dims[shape.rank - 1] = vocabulary->column_count;
    Tensor *operands[] = {lc_row_major(graph, rows),
                          lc_new_tensor(graph, LICHEN_F32, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &ngrams_primitive,
                               .attributes = &vocabulary,
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .scratch_bytes = (size_t)tensor_dim(rows, -1) * sizeof(Number)});
    return operands[1];
}
