/* Ensembles of decision trees. */
#ifndef LICHEN_GRAPH_FOREST_H
#define LICHEN_GRAPH_FOREST_H

#include "graph/graph.h"

/* ---- Describing a forest -------------------------------------------------------------------- */

/* A split's index or, if negative, the complement of a leaf's. */
typedef int64_t TreeLink;

typedef enum SplitTest {
    SPLIT_AT_MOST,
    SPLIT_LESS,
    SPLIT_AT_LEAST,
    SPLIT_GREATER,
    SPLIT_IS_MEMBER,
    SPLIT_IS_NO_MEMBER
} SplitTest;

typedef struct Split {
    SplitTest test;
    bool missing_is_true; /* Otherwise NaN compares as it does in C. */
    int64_t feature;
    const double *values; /* The threshold, or the members of the set. */
    int64_t value_count;
    TreeLink if_true;
    TreeLink if_false;
} Split;

/* A leaf may have any number of these. */
typedef struct LeafWeight {
    int64_t leaf;
    int64_t target;
    double weight;
} LeafWeight;

typedef enum ForestAggregate { FOREST_MEAN, FOREST_SUM, FOREST_MIN, FOREST_MAX } ForestAggregate;

/* Links and leaves must be in range. Trees may share their nodes. */
typedef struct ForestDescription {
    LIST(TreeLink) roots;
    LIST(Split) splits;
    LIST(LeafWeight) weights;
    int64_t leaf_count;
    int64_t target_count;
    ForestAggregate aggregate;
} ForestDescription;

typedef struct Forest Forest;

/* Rejects cycles, and features and targets out of range. The forest goes into `lasting`, and needs
 * nothing of the description or of the attempt's arena. */
const Forest *lc_forest_build(Graph *graph, Arena *lasting, const ForestDescription *description);

/* From [rows, features] to [rows, targets], in float64 for float64 and otherwise in float32. Trees
 * add up in their order. A target that no leaf names is 0. */
Tensor *lc_forest(Graph *graph, const Forest *forest, Tensor *input);

#endif
