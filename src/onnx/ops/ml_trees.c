/* Tree ensembles. Their attributes become a forest once, when the model is opened. */
#include "base/hash.h"
#include "graph/forest.h"
#include "graph/movement.h"
#include "onnx/ops/ml_common.h"

#include <math.h>
#include <stdio.h>

typedef struct Ensemble {
    const Forest *forest;
    PostTransform transform;
    Items base_values;
    Items labels;
    /* Two classes may be told apart by the score of only one. */
    bool has_one_score;
    bool scores_second_class;
    ScoreKind score_kind;
} Ensemble;

enum { REGRESSOR, CLASSIFIER, BY_INDEX };

/* ---- Attributes ----------------------------------------------------------------------------- */

static const int64_t *integers_of(const Op *op, const char *name, int64_t count) {
    Integers integers = lc_op_integers(op, name);
    lc_op_require_count(op, name, integers.count, count);
    return integers.items;
}

/* The attribute of that name, or its twin whose name ends in "_as_tensor". */
static Items numbers_of(const Op *op, const char *name) {
    char twin[64];
    snprintf(twin, sizeof twin, "%s_as_tensor", name);
    Items plain = lc_ml_items(op, name);
    Items tensor = lc_ml_items(op, twin);
    if (plain.count > 0 && tensor.count > 0) {
        lc_reject(op->graph, "\"%s\" and \"%s\" are both given", name, twin);
    }
    Items items = tensor.count > 0 ? tensor : plain;
    if (!type_is_number(items.type)) {
        lc_reject(op->graph, "\"%s\" holds %s; expected numbers", name, type_name(items.type));
    }
    return items;
}

static const double *reals_of(const Op *op, const char *name, int64_t count) {
    Items items = numbers_of(op, name);
    lc_op_require_count(op, name, items.count, count);
    double *reals = ALLOCATE(op->graph->attempt, double, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        reals[i] = lc_load_real(items.type, items.data, i);
    }
    return reals;
}

/* Splits that have only their features and values, and where NaN goes. */
static Split *begin_splits(const Op *op, const char *values_name, int64_t count) {
    const char *missing_name = "nodes_missing_value_tracks_true";
    const int64_t *features = integers_of(op, "nodes_featureids", count);
    const double *values = reals_of(op, values_name, count);
    const int64_t *missing =
        lc_op_integers(op, missing_name).count > 0 ? integers_of(op, missing_name, count) : NULL;
    Split *splits = ALLOCATE(op->graph->attempt, Split, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        splits[i] = (Split){.missing_is_true = missing != NULL && missing[i] != 0,
                            .feature = features[i],
                            .values = &values[i],
                            .value_count = 1};
    }
    return splits;
}

/* ---- Nodes with names: TreeEnsembleRegressor and TreeEnsembleClassifier --------------------- */

typedef struct NodeName {
    int64_t tree;
    int64_t node;
} NodeName;

typedef struct NamedNode {
    NodeName name;
    TreeLink link;
    bool has_parent;
} NamedNode;

static NamedNode *find_node(const Op *op, const Table *nodes, int64_t tree, int64_t node) {
    NamedNode *found = lc_table_find(nodes, &(NodeName){tree, node}, sizeof(NodeName));
    if (found == NULL) {
        lc_reject(op->graph, "tree %" PRId64 " has no node %" PRId64, tree, node);
    }
    return found;
}

static TreeLink adopt_child(const Op *op, const Table *nodes, int64_t tree, int64_t node) {
    NamedNode *child = find_node(op, nodes, tree, node);
    child->has_parent = true;
    return child->link;
}

/* A tree's root is the first of its nodes that has no parent. */
static void find_roots(const Op *op, NamedNode *nodes, int64_t count, ForestDescription *forest) {
    Attempt *attempt = op->graph->attempt;
    Table roots = {0};
    for (int64_t i = 0; i < count; i++) {
        const int64_t *tree = &nodes[i].name.tree;
        if (!nodes[i].has_parent && lc_table_find(&roots, tree, sizeof *tree) == NULL) {
            lc_table_put(attempt, &roots, tree, sizeof *tree, &nodes[i]);
            LIST_APPEND(attempt, forest->roots, nodes[i].link);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        if (lc_table_find(&roots, &nodes[i].name.tree, sizeof(int64_t)) == NULL) {
            lc_reject(op->graph, "tree %" PRId64 " has a cycle, and no root", nodes[i].name.tree);
        }
    }
}

/* The test, or LEAF_MODE. */
enum { LEAF_MODE = SPLIT_IS_NO_MEMBER + 1 };

static int named_mode(const Op *op, lichen_string word) {
    static const char modes[] =
        "BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ LEAF";
    int mode = lc_find_word(modes, word);
    if (mode < 0) {
        lc_reject(op->graph, "\"nodes_modes\" has \"%.80s\"; expected one of: %s",
                  lc_spell(op->graph->attempt, word), modes);
    }
    return mode;
}

static Table describe_named_nodes(const Op *op, ForestDescription *forest) {
    Attempt *attempt = op->graph->attempt;
    lc_op_require(op, "nodes_modes");
    StringList modes = lc_op_attribute(op, "nodes_modes", ATTRIBUTE_STRINGS)->strings;
    int64_t count = (int64_t)modes.count;
    const int64_t *trees = integers_of(op, "nodes_treeids", count);
    const int64_t *numbers = integers_of(op, "nodes_nodeids", count);
    const int64_t *if_true = integers_of(op, "nodes_truenodeids", count);
    const int64_t *if_false = integers_of(op, "nodes_falsenodeids", count);
    Split *splits = begin_splits(op, "nodes_values", count);
    NamedNode *nodes = ALLOCATE(attempt, NamedNode, modes.count);
    Table table = {0};
    for (int64_t i = 0; i < count; i++) {
        int mode = named_mode(op, modes.items[i]);
        nodes[i].name = (NodeName){trees[i], numbers[i]};
        nodes[i].link =
            mode == LEAF_MODE ? ~forest->leaf_count++ : (TreeLink)forest->splits.count++;
        if (mode != LEAF_MODE) {
            splits[nodes[i].link] = splits[i];
            splits[nodes[i].link].test = (SplitTest)mode;
        }
        lc_table_put(attempt, &table, &nodes[i].name, sizeof(NodeName), &nodes[i]);
        if (table.count <= (size_t)i) {
            lc_reject(op->graph, "tree %" PRId64 " has node %" PRId64 " twice", trees[i],
                      numbers[i]);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        if (nodes[i].link >= 0) {
            splits[nodes[i].link].if_true = adopt_child(op, &table, trees[i], if_true[i]);
            splits[nodes[i].link].if_false = adopt_child(op, &table, trees[i], if_false[i]);
        }
    }
    forest->splits.items = splits;
    find_roots(op, nodes, count, forest);
    return table;
}

static void describe_by_name(const Op *op, ForestDescription *forest) {
    static const char *const names[][4] = {
        [REGRESSOR] = {"target_treeids", "target_nodeids", "target_ids", "target_weights"},
        [CLASSIFIER] = {"class_treeids", "class_nodeids", "class_ids", "class_weights"}};
    const char *const *name = names[op->variant];
    Table nodes = describe_named_nodes(op, forest);
    Integers trees = lc_op_integers(op, name[0]);
    const int64_t *numbers = integers_of(op, name[1], trees.count);
    const int64_t *targets = integers_of(op, name[2], trees.count);
    const double *weights = reals_of(op, name[3], trees.count);
    for (int64_t i = 0; i < trees.count; i++) {
        TreeLink link = find_node(op, &nodes, trees.items[i], numbers[i])->link;
        /* Old converters also gave weights to splits. */
        if (link < 0) {
            LeafWeight weight = {~link, targets[i], weights[i]};
            LIST_APPEND(op->graph->attempt, forest->weights, weight);
        }
    }
}

/* Converters write a binary model as weights for one class, and say no more. These are the rules by
 * which ONNX Runtime reads that. */
static void recognise_one_score(Ensemble *ensemble, ForestDescription *forest) {
    LeafWeight *weights = forest->weights.items;
    if (ensemble->labels.count != 2 || forest->weights.count == 0) {
        return;
    }
    ensemble->score_kind = SCORE_IS_PROBABILITY;
    for (size_t i = 0; i < forest->weights.count; i++) {
        if (weights[i].target != weights[0].target) {
            return;
        }
        if (weights[i].weight < 0) {
            ensemble->score_kind = SCORE_IS_MARGIN;
        }
    }
    ensemble->has_one_score = true;
    ensemble->scores_second_class = weights[0].target == 1;
    if (weights[0].target == 0) {
        forest->target_count = 1;
    } else if (ensemble->base_values.count == 1) {
        ensemble->base_values.count = 0;
    }
}

static void describe_classifier(const Op *op, Ensemble *ensemble, ForestDescription *forest) {
    ensemble->labels = lc_ml_either(op, "classlabels_int64s", "classlabels_strings");
    ensemble->transform = lc_ml_post_transform(op);
    ensemble->base_values = numbers_of(op, "base_values");
    int64_t base_count = ensemble->base_values.count;
    if (base_count > 0 && (base_count != 1 || ensemble->labels.count != 2)) {
        lc_op_require_count(op, "base_values", base_count, ensemble->labels.count);
    }
    forest->aggregate = FOREST_SUM;
    forest->target_count = ensemble->labels.count;
    describe_by_name(op, forest);
    recognise_one_score(ensemble, forest);
}

static void describe_regressor(const Op *op, Ensemble *ensemble, ForestDescription *forest) {
    static const ForestAggregate aggregates[] = {FOREST_SUM, FOREST_MEAN, FOREST_MIN, FOREST_MAX};
    forest->aggregate = aggregates[lc_op_choice(op, "aggregate_function", "SUM AVERAGE MIN MAX")];
    forest->target_count = lc_op_size(op, "n_targets");
    ensemble->transform = lc_ml_post_transform(op);
    ensemble->base_values = numbers_of(op, "base_values");
    if (ensemble->base_values.count > 0) {
        lc_op_require_count(op, "base_values", ensemble->base_values.count, forest->target_count);
    }
    describe_by_name(op, forest);
}

/* ---- Nodes with indices: TreeEnsemble ------------------------------------------------------- */

static int64_t checked_index(const Op *op, const char *name, int64_t index, int64_t count) {
    if (index < 0 || index >= count) {
        lc_reject(op->graph, "\"%s\" has %" PRId64 "; expected 0 to %" PRId64, name, index,
                  count - 1);
    }
    return index;
}

static TreeLink *links_of(const Op *op, const char *name, const char *leaf_flags_name,
                          const ForestDescription *forest) {
    int64_t count = (int64_t)forest->splits.count;
    const int64_t *indices = integers_of(op, name, count);
    const int64_t *is_leaf = integers_of(op, leaf_flags_name, count);
    TreeLink *links = ALLOCATE(op->graph->attempt, TreeLink, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        links[i] = is_leaf[i] ? ~checked_index(op, name, indices[i], forest->leaf_count)
                              : checked_index(op, name, indices[i], count);
    }
    return links;
}

/* Takes the next set, which a NaN ends. */
static void take_members(const Op *op, Reals *sets, Split *split) {
    if (sets->count == 0) {
        lc_reject(op->graph, "\"membership_values\" has too few sets");
    }
    int64_t count = 0;
    while (count < sets->count && !isnan(sets->items[count])) {
        count++;
    }
    split->values = sets->items;
    split->value_count = count;
    int64_t taken = min_i64(count + 1, sets->count);
    *sets = (Reals){sets->items + taken, sets->count - taken};
}

static void describe_indexed_splits(const Op *op, ForestDescription *forest) {
    enum { MEMBER_MODE = SPLIT_IS_NO_MEMBER + 1 };
    Items modes = numbers_of(op, "nodes_modes");
    forest->splits.items = begin_splits(op, "nodes_splits", modes.count);
    forest->splits.count = (size_t)modes.count;
    const TreeLink *if_true = links_of(op, "nodes_truenodeids", "nodes_trueleafs", forest);
    const TreeLink *if_false = links_of(op, "nodes_falsenodeids", "nodes_falseleafs", forest);
    Reals sets = {.count = numbers_of(op, "membership_values").count};
    sets.items = reals_of(op, "membership_values", sets.count);
    for (int64_t i = 0; i < modes.count; i++) {
        Split *split = &forest->splits.items[i];
        int64_t mode = checked_index(op, "nodes_modes", lc_load_integer(modes.type, modes.data, i),
                                     MEMBER_MODE + 1);
        split->test = mode == MEMBER_MODE ? SPLIT_IS_MEMBER : (SplitTest)mode;
        split->if_true = if_true[i];
        split->if_false = if_false[i];
        if (mode == MEMBER_MODE) {
            take_members(op, &sets, split);
        }
    }
}

static int numbered_choice(const Op *op, const char *name, int otherwise, int last) {
    return (int)checked_index(op, name, lc_op_integer(op, name, otherwise), last + 1);
}

static void describe_by_index(const Op *op, Ensemble *ensemble, ForestDescription *forest) {
    Attempt *attempt = op->graph->attempt;
    ensemble->transform = numbered_choice(op, "post_transform", POST_NONE, POST_PROBIT);
    forest->aggregate = numbered_choice(op, "aggregate_function", FOREST_SUM, FOREST_MAX);
    forest->target_count = lc_op_size(op, "n_targets");
    Integers targets = lc_op_integers(op, "leaf_targetids");
    const double *weights = reals_of(op, "leaf_weights", targets.count);
    forest->leaf_count = targets.count;
    for (int64_t i = 0; i < targets.count; i++) {
        LIST_APPEND(attempt, forest->weights, ((LeafWeight){i, targets.items[i], weights[i]}));
    }
    describe_indexed_splits(op, forest);
    lc_op_require(op, "tree_roots");
    Integers roots = lc_op_integers(op, "tree_roots");
    for (int64_t i = 0; i < roots.count; i++) {
        LIST_APPEND(attempt, forest->roots,
                    checked_index(op, "tree_roots", roots.items[i], (int64_t)forest->splits.count));
    }
}

/* ---- The operators -------------------------------------------------------------------------- */

typedef struct Preparation {
    const Op *op;
    Ensemble *ensemble;
    Arena *lasting;
} Preparation;

static void build_ensemble(void *context) {
    static void (*const describers[])(const Op *, Ensemble *, ForestDescription *) = {
        describe_regressor, describe_classifier, describe_by_index};
    Preparation *preparation = context;
    const Op *op = preparation->op;
    ForestDescription description = {0};
    describers[op->variant](op, preparation->ensemble, &description);
    preparation->ensemble->forest = lc_forest_build(op->graph, preparation->lasting, &description);
}

/* What the forest is built from is several times its size, so it gets an arena of its own. */
static const void *prepare_ensemble(const Op *op) {
    Attempt *attempt = op->graph->attempt;
    Preparation preparation = {op, ALLOCATE(attempt, Ensemble, 1), attempt->arena};
    Arena scaffolding = {.heap = attempt->arena->heap};
    attempt->arena = &scaffolding;
    bool succeeded = lc_attempt(attempt, build_ensemble, &preparation);
    attempt->arena = preparation.lasting;
    lc_arena_release(&scaffolding);
    if (!succeeded) {
        lc_abandon_as_is(attempt);
    }
    return preparation.ensemble;
}

/* Before the transform. A lone base value is the first class's. */
static Tensor *raw_scores(const Op *op) {
    Graph *graph = op->graph;
    const Ensemble *ensemble = op->prepared;
    Tensor *scores = lc_forest(graph, ensemble->forest, lc_ml_rows(op));
    if (ensemble->base_values.count == 0) {
        return scores;
    }
    Tensor *base = lc_cast(graph, lc_ml_vector(graph, ensemble->base_values), scores->type);
    int64_t shortfall = tensor_dim(scores, 1) - tensor_count(base);
    base = lc_pad(graph, base, &(int64_t){0}, &shortfall, PAD_CONSTANT, NULL);
    return lc_binary(graph, MAP_ADD, scores, base);
}

static Tensor *lower_ensemble(const Op *op) {
    const Ensemble *ensemble = op->prepared;
    Tensor *scores = lc_ml_transform(op->graph, ensemble->transform, raw_scores(op));
    return lc_cast(op->graph, scores, op->variant == BY_INDEX ? op_input(op, 0)->type : LICHEN_F32);
}

static Tensor *lower_classifier(const Op *op) {
    Graph *graph = op->graph;
    const Ensemble *ensemble = op->prepared;
    Tensor *scores = raw_scores(op);
    Tensor *label;
    if (ensemble->has_one_score) {
        Tensor *score = lc_slice(graph, scores, 1, ensemble->scores_second_class, 1, 1);
        double threshold = ensemble->score_kind == SCORE_IS_PROBABILITY ? 0.5 : 0;
        label = lc_ml_binary_label(graph, ensemble->labels, score, threshold);
    } else {
        label = lc_ml_best_label(graph, ensemble->labels, scores);
    }
    if (tensor_dim(scores, 1) < ensemble->base_values.count) {
        scores = lc_pad(graph, scores, (int64_t[]){0, 0}, (int64_t[]){0, 1}, PAD_CONSTANT, NULL);
    }
    scores = tensor_dim(scores, 1) < ensemble->labels.count
                 ? lc_ml_binary_scores(graph, ensemble->transform, scores, ensemble->score_kind)
                 : lc_ml_transform(graph, ensemble->transform, scores);
    op_set_output(op, 1, lc_cast(graph, scores, LICHEN_F32));
    return label;
}

#define NODE_ATTRIBUTES                                                                            \
    "nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true "          \
    "nodes_modes nodes_truenodeids post_transform "

#define NAMED_NODE_ATTRIBUTES                                                                      \
    NODE_ATTRIBUTES "base_values base_values_as_tensor nodes_hitrates_as_tensor nodes_nodeids "    \
                    "nodes_treeids nodes_values nodes_values_as_tensor "

static const char ensemble_attributes[] =
    NODE_ATTRIBUTES "aggregate_function leaf_targetids leaf_weights membership_values n_targets "
                    "nodes_falseleafs nodes_splits nodes_trueleafs tree_roots";

static const char classifier_attributes[] =
    NAMED_NODE_ATTRIBUTES "class_ids class_nodeids class_treeids class_weights "
                          "class_weights_as_tensor classlabels_int64s classlabels_strings";

static const char regressor_attributes[] =
    NAMED_NODE_ATTRIBUTES "aggregate_function n_targets target_ids target_nodeids target_treeids "
                          "target_weights target_weights_as_tensor";

static const Operator rows[] = {
    {"TreeEnsemble",
     5,
     {1, 1},
     {1, 1},
     ensemble_attributes,
     .lower = lower_ensemble,
     BY_INDEX,
     .prepare = prepare_ensemble,
     .types = "floats"},
    {"TreeEnsembleClassifier",
     1,
     {1, 1},
     {1, 2},
     classifier_attributes,
     .lower = lower_classifier,
     CLASSIFIER,
     .prepare = prepare_ensemble},
    {"TreeEnsembleRegressor",
     1,
     {1, 1},
     {1, 1},
     regressor_attributes,
     .lower = lower_ensemble,
     REGRESSOR,
     .prepare = prepare_ensemble},
};

const OperatorFamily lc_onnx_ml_trees = {rows, COUNT_OF(rows), .domain = "ai.onnx.ml",
                                         .types = "numbers"};
