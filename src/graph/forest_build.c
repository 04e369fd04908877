/* From a forest's description to the tables that are walked. */
#include "base/hash.h"
#include "base/integers.h"
#include "graph/forest_tables.h"

#include <math.h>
#include <stdlib.h>

/* Keeps every index within 32 bits. */
enum { MOST_ITEMS = 1 << 28 };

/* Dense weights may take this many times the room of those that are not zero. */
enum { MOST_DENSE_WASTE = 8 };

/* A comparison with one bound. Fork i is where split i begins. */
typedef struct Fork {
    TreeLink children[2]; /* For keys up to the bound, and above it. */
    uint64_t wide_bound;
    TreeNode node;  /* `pair` is 0 until a walk from a root reaches it. */
    uint32_t depth; /* 0 until all that is below it has been placed. */
} Fork;

typedef struct Builder {
    Graph *graph;
    Arena *lasting;
    const ForestDescription *description;
    Forest *forest;
    LIST(Fork) forks;
    LIST(KeyColumn) columns;
    Table column_numbers;
    uint32_t *leaf_bounds;
    TreeNode *nodes;
    uint64_t *wide_bounds;
    uint32_t node_count;
    LIST(Fork *) path;
} Builder;

#define KEEP(builder, Type, count)                                                                 \
    ((Type *)lc_allocate_in((builder)->graph->attempt, (builder)->lasting, (size_t)(count),        \
                            sizeof(Type)))

static void require_within_limit(const Builder *builder, const char *what, uint64_t count) {
    if (count >= MOST_ITEMS) {
        lc_abandon(builder->graph->attempt, LICHEN_ERROR_LIMIT,
                   "the trees have %" PRIu64 " %s; the limit is 2^28", count, what);
    }
}

/* ---- Splits to forks ------------------------------------------------------------------------ */

static uint32_t column_for(Builder *builder, int64_t feature, bool missing_is_highest) {
    Attempt *attempt = builder->graph->attempt;
    if (feature < 0 || feature >= MAX_ELEMENTS) {
        lc_reject(builder->graph, "a tree reads feature %" PRId64 ", which no input has", feature);
    }
    KeyColumn column = {feature, missing_is_highest ? UINT64_MAX : 0};
    size_t number = (uintptr_t)lc_table_find(&builder->column_numbers, &column, sizeof column);
    if (number == 0) {
        number = builder->columns.count;
        LIST_APPEND(attempt, builder->columns, column);
        lc_table_put(attempt, &builder->column_numbers, &builder->columns.items[number],
                     sizeof column, (void *)(uintptr_t)number);
        builder->forest->feature_count = max_i64(builder->forest->feature_count, feature + 1);
    }
    return (uint32_t)number * WALKS;
}

/* Numbers equal to the threshold go `low` unless `is_strict`. */
static Fork fork_at(uint32_t column, double threshold, bool is_strict, TreeLink low,
                    TreeLink high) {
    float nearest = (float)threshold;
    bool nearest_goes_high = is_strict ? nearest >= threshold : nearest > threshold;
    return (Fork){.children = {low, high},
                  .wide_bound = wide_key(threshold) - is_strict,
                  .node = {narrow_key(nearest) - nearest_goes_high, column, 0}};
}

static TreeLink append_fork(Builder *builder, Fork fork) {
    LIST_APPEND(builder->graph->attempt, builder->forks, fork);
    return (TreeLink)builder->forks.count - 1;
}

/* A binary search among sorted members. */
static TreeLink search_members(Builder *builder, uint32_t column, const double *members,
                               int64_t count, TreeLink found, TreeLink absent) {
    if (count == 0) {
        return absent;
    }
    int64_t middle = count / 2;
    TreeLink below = search_members(builder, column, members, middle, found, absent);
    TreeLink above =
        search_members(builder, column, members + middle + 1, count - middle - 1, found, absent);
    TreeLink up_to = append_fork(builder, fork_at(column, members[middle], true, below, found));
    return append_fork(builder, fork_at(column, members[middle], false, up_to, above));
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Fork fork_for_set(Builder *builder, const Split *split) {
    double *members = ALLOCATE(builder->graph->attempt, double, (size_t)split->value_count);
    int64_t count = 0;
    for (int64_t i = 0; i < split->value_count; i++) {
        members[count] = split->values[i];
        count += !isnan(split->values[i]);
    }
    qsort(members, (size_t)count, sizeof *members, compare_reals);

    bool is_negated = split->test == SPLIT_IS_NO_MEMBER;
    TreeLink found = is_negated ? split->if_false : split->if_true;
    TreeLink absent = is_negated ? split->if_true : split->if_false;
    TreeLink missing = split->missing_is_true ? split->if_true : absent;
    uint32_t column = column_for(builder, split->feature, false);
    TreeLink search = search_members(builder, column, members, count, found, absent);
    if (count > 0 && missing == absent) {
        return builder->forks.items[search];
    }
    return fork_at(column, -INFINITY, true, missing, search);
}

static Fork fork_for(Builder *builder, const Split *split) {
    /* Nothing compares true with NaN, as nothing is in the empty set. */
    if (split->test >= SPLIT_IS_MEMBER || isnan(split->values[0])) {
        return fork_for_set(builder, split);
    }
    bool true_is_high = split->test == SPLIT_AT_LEAST || split->test == SPLIT_GREATER;
    bool is_strict = split->test == SPLIT_LESS || split->test == SPLIT_AT_LEAST;
    uint32_t column = column_for(builder, split->feature, true_is_high == split->missing_is_true);
    return fork_at(column, split->values[0], is_strict,
                   true_is_high ? split->if_false : split->if_true,
                   true_is_high ? split->if_true : split->if_false);
}

static void make_forks(Builder *builder) {
    size_t split_count = builder->description->splits.count;
    LIST_APPEND(builder->graph->attempt, builder->columns, (KeyColumn){0});
    for (size_t i = 0; i < split_count; i++) {
        append_fork(builder, (Fork){0});
    }
    for (size_t i = 0; i < split_count; i++) {
        Fork fork = fork_for(builder, &builder->description->splits.items[i]);
        builder->forks.items[i] = fork;
    }
    require_within_limit(builder, "comparisons", builder->forks.count);
    builder->forest->column_count = (int64_t)builder->columns.count;
    builder->forest->columns =
        lc_duplicate_in(builder->graph->attempt, builder->lasting, builder->columns.items,
                        builder->columns.count * sizeof(KeyColumn));
}

/* ---- Leaves --------------------------------------------------------------------------------- */

static bool adds_up(const Forest *forest) {
    return forest->aggregate == FOREST_SUM || forest->aggregate == FOREST_MEAN;
}

/* Without its zeros, a fully grown tree's leaf has one vote, however many classes there are. */
static bool counts(const Forest *forest, const LeafWeight *weight) {
    return weight->weight != 0 || !adds_up(forest);
}

/* Sorts the weights by leaf, and returns how many votes there are. */
static uint32_t make_votes(Builder *builder, uint32_t *first_votes) {
    const ForestDescription *description = builder->description;
    Forest *forest = builder->forest;
    uint32_t *filled = ALLOCATE(builder->graph->attempt, uint32_t, (size_t)description->leaf_count);
    for (size_t i = 0; i < description->weights.count; i++) {
        const LeafWeight *weight = &description->weights.items[i];
        if (weight->target < 0 || weight->target >= forest->target_count) {
            lc_reject(builder->graph, "a leaf names target %" PRId64 "; expected 0 to %" PRId64,
                      weight->target, forest->target_count - 1);
        }
        filled[weight->leaf] += counts(forest, weight);
    }
    uint32_t total = 0;
    for (int64_t leaf = 0; leaf < description->leaf_count; leaf++) {
        first_votes[leaf] = total;
        total += filled[leaf] > 0 ? filled[leaf] : 1;
        filled[leaf] = 0;
    }

    Vote *votes = KEEP(builder, Vote, total);
    double *wide_weights = KEEP(builder, double, total);
    for (int64_t leaf = 0; leaf < description->leaf_count; leaf++) {
        votes[first_votes[leaf]] = (Vote){0, (uint32_t)forest->target_count, true};
    }
    for (size_t i = 0; i < description->weights.count; i++) {
        const LeafWeight *weight = &description->weights.items[i];
        if (!counts(forest, weight)) {
            continue;
        }
        uint32_t place = first_votes[weight->leaf] + filled[weight->leaf]++;
        votes[place] = (Vote){(float)weight->weight, (uint32_t)weight->target, true};
        wide_weights[place] = weight->weight;
        if (filled[weight->leaf] > 1) {
            votes[place - 1].is_last = false;
        }
    }
    forest->votes = votes;
    forest->wide_weights = wide_weights;
    return total;
}

static void make_leaves(Builder *builder) {
    const ForestDescription *description = builder->description;
    Forest *forest = builder->forest;
    int64_t leaf_count = description->leaf_count;
    uint32_t *bounds = ALLOCATE(builder->graph->attempt, uint32_t, (size_t)leaf_count);
    int64_t vote_count = make_votes(builder, bounds);
    int64_t pitch = round_up(forest->target_count, DENSE_GROUP);
    builder->leaf_bounds = bounds;
    forest->pitch = round_up(forest->target_count + 1, DENSE_GROUP);
    if (!adds_up(forest) || vote_count == leaf_count ||
        leaf_count * pitch > MOST_DENSE_WASTE * vote_count) {
        return;
    }
    float *dense = KEEP(builder, float, leaf_count *pitch);
    for (size_t i = 0; i < description->weights.count; i++) {
        const LeafWeight *weight = &description->weights.items[i];
        dense[weight->leaf * pitch + weight->target] += (float)weight->weight;
    }
    forest->dense_weights = dense;
    forest->first_votes = lc_duplicate_in(builder->graph->attempt, builder->lasting, bounds,
                                          (size_t)leaf_count * sizeof *bounds);
    for (uint32_t leaf = 0; leaf < leaf_count; leaf++) {
        bounds[leaf] = leaf;
    }
}

/* ---- Forks to nodes ------------------------------------------------------------------------- */

/* Returns the depth below the node. A fork with several parents is copied for each, but its
 * children are not, so sharing costs nothing. */
static uint32_t write_node(Builder *builder, uint32_t place, TreeLink link) {
    if (link < 0) {
        builder->nodes[place] = (TreeNode){builder->leaf_bounds[~link], 0, place};
        return 0;
    }
    const Fork *fork = &builder->forks.items[link];
    builder->nodes[place] = fork->node;
    builder->wide_bounds[place] = fork->wide_bound;
    return fork->depth;
}

/* Goes down to the fork, unless it has been placed. */
static bool enter(Builder *builder, TreeLink link) {
    if (link < 0 || builder->forks.items[link].depth > 0) {
        return false;
    }
    Fork *fork = &builder->forks.items[link];
    if (fork->node.pair != 0) {
        lc_reject(builder->graph, "a tree has a cycle");
    }
    fork->node.pair = builder->node_count;
    builder->node_count += 2;
    LIST_APPEND(builder->graph->attempt, builder->path, fork);
    return true;
}

/* Depth first, so that a subtree is together in memory. */
static void place_below(Builder *builder, TreeLink root) {
    enter(builder, root);
    while (builder->path.count > 0) {
        Fork *fork = builder->path.items[builder->path.count - 1];
        if (enter(builder, fork->children[0]) || enter(builder, fork->children[1])) {
            continue;
        }
        uint32_t low = write_node(builder, fork->node.pair, fork->children[0]);
        uint32_t high = write_node(builder, fork->node.pair + 1, fork->children[1]);
        fork->depth = 1 + (low > high ? low : high);
        builder->path.count--;
    }
}

static void make_trees(Builder *builder) {
    size_t tree_count = builder->description->roots.count;
    size_t most_nodes = tree_count + 2 * builder->forks.count;
    Tree *trees = KEEP(builder, Tree, tree_count);
    builder->nodes = KEEP(builder, TreeNode, most_nodes);
    builder->wide_bounds = KEEP(builder, uint64_t, most_nodes);
    for (size_t i = 0; i < tree_count; i++) {
        TreeLink root = builder->description->roots.items[i];
        trees[i].root = builder->node_count++;
        place_below(builder, root);
        trees[i].depth = write_node(builder, trees[i].root, root);
    }
    builder->forest->trees = trees;
    builder->forest->tree_count = (int64_t)tree_count;
    builder->forest->nodes = builder->nodes;
    builder->forest->wide_bounds = builder->wide_bounds;
}

const Forest *lc_forest_build(Graph *graph, Arena *lasting, const ForestDescription *description) {
    Builder builder = {.graph = graph, .lasting = lasting, .description = description};
    require_within_limit(&builder, "roots", description->roots.count);
    require_within_limit(&builder, "leaves", (uint64_t)description->leaf_count);
    require_within_limit(&builder, "weights", description->weights.count);
    require_within_limit(&builder, "targets", (uint64_t)description->target_count);
    builder.forest = KEEP(&builder, Forest, 1);
    builder.forest->target_count = description->target_count;
    builder.forest->aggregate = description->aggregate;
    make_forks(&builder);
    make_leaves(&builder);
    make_trees(&builder);
    return builder.forest;
}
