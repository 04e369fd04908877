/* A forest as it is walked.
 *
 * A row's features are first turned into keys: unsigned integers that are ordered as the numbers
 * are. A feature has one column of keys in which NaN is the lowest, or one in which it is the
 * highest, or both. Every kind of split then comes down to the same step, which has no branch:
 *
 *     node = node.pair + (keys[node.column] > node.bound)
 *
 * A leaf steps to itself, since it reads column 0, which holds zeros. So several walks can advance
 * together, and hide each other's waits for memory. */
#ifndef LICHEN_GRAPH_FOREST_TABLES_H
#define LICHEN_GRAPH_FOREST_TABLES_H

#include "graph/forest.h"

#include <string.h>

/* The walks that advance together. Keys are stored as [rows / WALKS][columns][WALKS]. */
enum { WALKS = 8 };

/* Dense weights come in whole groups, each of which is one vector addition. */
enum { DENSE_GROUP = 4 };

typedef struct TreeNode {
    uint32_t bound;  /* In a leaf, its first vote, or its row of dense weights. */
    uint32_t column; /* Times WALKS. */
    uint32_t pair;   /* The first of its two children. */
} TreeNode;

typedef struct Tree {
    uint32_t root;
    uint32_t depth;
} Tree;

typedef struct KeyColumn {
    int64_t feature;
    uint64_t missing_key;
} KeyColumn;

typedef struct Vote {
    float weight;
    uint32_t target : 31; /* A leaf with no weights votes for a spare target, after the others. */
    uint32_t is_last : 1;
} Vote;

struct Forest {
    const Tree *trees;
    const TreeNode *nodes;
    const KeyColumn *columns;
    const Vote *votes;
    /* For float64, beside `nodes` and `votes`. */
    const uint64_t *wide_bounds;
    const double *wide_weights;
    /* Where leaves name most targets, float32 sums take whole rows of `pitch` weights. */
    const float *dense_weights;
    const uint32_t *first_votes; /* For each of those rows. */
    int64_t tree_count;
    int64_t column_count;
    int64_t feature_count; /* The least that a row must have. */
    int64_t target_count;
    int64_t pitch; /* Of a row's totals. */
    ForestAggregate aggregate;
};

/* Not for NaN. Adding zero makes -0 the same as 0. */
static inline uint32_t narrow_key(float number) {
    uint32_t bits;
    number += 0.0F;
    memcpy(&bits, &number, sizeof bits);
    return bits ^ ((0U - (bits >> 31)) | 1U << 31);
}

static inline uint64_t wide_key(double number) {
    uint64_t bits;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits ^ ((0U - (bits >> 63)) | (uint64_t)1 << 63);
}

#endif
