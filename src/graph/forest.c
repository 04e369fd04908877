/* Walking a forest. A task takes a block of rows through one tree after another, so that each tree
 * is fetched once for the block. The rows left over, and so a single row, take several trees at
 * once instead. */
#include "base/integers.h"
#include "graph/forest_tables.h"
#include "graph/map.h"
#include "graph/views.h"

#include <math.h>

enum {
    BLOCK_BYTES = 128 << 10, /* Of keys and totals, which should stay in the second cache. */
    MOST_BLOCK_ROWS = 1024,
    LEAST_TASK_WALKS = 1024
};

/* Each has its own copy of the loops. */
typedef enum Method {
    ADD_VOTES, /* This and the next are for float32 sums. */
    ADD_DENSE,
    COMPARE_VOTES, /* Minima and maxima in float32. */
    WIDE           /* Anything in float64. */
} Method;

typedef struct Job {
    const Forest *forest;
    const Tensor *input;
    const Call *call;
    Method method;
    int64_t block_rows;
} Job;

typedef struct Block {
    int64_t first_row;
    int64_t rows;
    char *keys;
    char *totals; /* [rows][pitch]. A minimum or maximum is NaN until it gets a vote. */
} Block;

static int64_t row_bytes(const Forest *forest, lichen_type type) {
    return (forest->column_count + forest->pitch) * type_size(type);
}

static int64_t most_block_rows(const Forest *forest, const Tensor *input) {
    int64_t rows = min_i64(BLOCK_BYTES / row_bytes(forest, input->type), MOST_BLOCK_ROWS);
    return round_up(max_i64(min_i64(rows, tensor_dim(input, 0)), 1), WALKS);
}

ALWAYS_INLINE int64_t element_size(Method method) {
    return method == WIDE ? sizeof(double) : sizeof(float);
}

ALWAYS_INLINE char *keys_of_row(const Forest *forest, const Block *block, int64_t row,
                                Method method) {
    int64_t lane = row % WALKS;
    return block->keys + ((row - lane) * forest->column_count + lane) * element_size(method);
}

ALWAYS_INLINE void make_keys(const Job *job, const Block *block, Method method) {
    const Forest *forest = job->forest;
    int64_t row_step = job->input->strides[0] * element_size(method);
    int64_t feature_step = job->input->strides[1] * element_size(method);
    for (int64_t row = 0; row < block->rows; row++) {
        const char *features = (char *)job->call->data[0] + (block->first_row + row) * row_step;
        char *keys = keys_of_row(forest, block, row, method);
        memset(keys, 0, (size_t)element_size(method));
        for (int64_t i = 1; i < forest->column_count; i++) {
            KeyColumn column = forest->columns[i];
            if (method == WIDE) {
                double number;
                memcpy(&number, features + column.feature * feature_step, sizeof number);
                ((uint64_t *)keys)[i * WALKS] =
                    isnan(number) ? column.missing_key : wide_key(number);
            } else {
                float number;
                memcpy(&number, features + column.feature * feature_step, sizeof number);
                ((uint32_t *)keys)[i * WALKS] =
                    isnan(number) ? (uint32_t)column.missing_key : narrow_key(number);
            }
        }
    }
}

/* Takes every place down to a leaf. Walk i is of the row that is `i * row_step` after the first. */
ALWAYS_INLINE void walk(const Forest *forest, uint32_t places[WALKS], uint32_t depth,
                        const char *keys, int row_step, Method method) {
    const TreeNode *nodes = forest->nodes;
    for (uint32_t any_split = 1; depth > 0 && any_split != 0; depth--) {
        any_split = 0;
        UNROLL_8
        for (int i = 0; i < WALKS; i++) {
            const TreeNode *node = &nodes[places[i]];
            size_t key = (size_t)node->column + (size_t)(i * row_step);
            bool is_above = method == WIDE
                                ? ((const uint64_t *)keys)[key] > forest->wide_bounds[places[i]]
                                : ((const uint32_t *)keys)[key] > node->bound;
            any_split |= node->column;
            places[i] = node->pair + is_above;
        }
    }
}

static double combine(ForestAggregate aggregate, double total, double weight) {
    if (aggregate == FOREST_MIN) {
        return total < weight ? total : weight;
    }
    if (aggregate == FOREST_MAX) {
        return total > weight ? total : weight;
    }
    return total + weight;
}

ALWAYS_INLINE void collect(const Forest *forest, uint32_t place, char *totals, Method method) {
    uint32_t leaf = forest->nodes[place].bound;
    float *sums = (float *)totals;
    if (method == ADD_DENSE) {
        int64_t width = (forest->target_count + DENSE_GROUP - 1) & -DENSE_GROUP;
        const float *weights = forest->dense_weights + leaf * width;
        for (int64_t first = 0; first < width; first += DENSE_GROUP) {
            float group[DENSE_GROUP];
            UNROLL_8
            for (int i = 0; i < DENSE_GROUP; i++) {
                group[i] = sums[first + i] + weights[first + i];
            }
            memcpy(sums + first, group, sizeof group);
        }
        return;
    }
    uint32_t next =
        method == WIDE && forest->first_votes != NULL ? forest->first_votes[leaf] : leaf;
    for (bool is_last = false; !is_last; next++) {
        Vote vote = forest->votes[next];
        is_last = vote.is_last;
        if (method == ADD_VOTES) {
            sums[vote.target] += vote.weight;
        } else if (method == COMPARE_VOTES) {
            sums[vote.target] = (float)combine(forest->aggregate, sums[vote.target], vote.weight);
        } else {
            double *total = (double *)totals + vote.target;
            *total = combine(forest->aggregate, *total, forest->wide_weights[next]);
        }
    }
}

ALWAYS_INLINE void walk_rows_together(const Forest *forest, Tree tree, const Block *block,
                                      Method method) {
    int64_t pitch = forest->pitch * element_size(method);
    for (int64_t row = 0; row + WALKS <= block->rows; row += WALKS) {
        uint32_t places[WALKS];
        for (int i = 0; i < WALKS; i++) {
            places[i] = tree.root;
        }
        walk(forest, places, tree.depth, keys_of_row(forest, block, row, method), 1, method);
        UNROLL_8
        for (int i = 0; i < WALKS; i++) {
            collect(forest, places[i], block->totals + (row + i) * pitch, method);
        }
    }
}

ALWAYS_INLINE void walk_trees_together(const Forest *forest, const Block *block, int64_t row,
                                       Method method) {
    char *totals = block->totals + row * forest->pitch * element_size(method);
    for (int64_t first = 0; first < forest->tree_count; first += WALKS) {
        int64_t count = min_i64(WALKS, forest->tree_count - first);
        uint32_t places[WALKS];
        uint32_t depth = 0;
        for (int i = 0; i < WALKS; i++) {
            Tree tree = forest->trees[first + min_i64(i, count - 1)];
            places[i] = tree.root;
            depth = tree.depth > depth ? tree.depth : depth;
        }
        walk(forest, places, depth, keys_of_row(forest, block, row, method), 0, method);
        UNROLL_8
        for (int i = 0; i < WALKS; i++) {
            if (i < count) {
                collect(forest, places[i], totals, method);
            }
        }
    }
}

ALWAYS_INLINE void write_results(const Job *job, const Block *block, Method method) {
    const Forest *forest = job->forest;
    bool compares = forest->aggregate >= FOREST_MIN;
    bool divides = forest->aggregate == FOREST_MEAN && forest->tree_count > 0;
    for (int64_t row = 0; row < block->rows; row++) {
        for (int64_t target = 0; target < forest->target_count; target++) {
            int64_t from = row * forest->pitch + target;
            int64_t to = (block->first_row + row) * forest->target_count + target;
            double total =
                method == WIDE ? ((double *)block->totals)[from] : ((float *)block->totals)[from];
            if (divides) {
                total /= (double)forest->tree_count;
            } else if (compares && isnan(total)) {
                total = 0;
            }
            if (method == WIDE) {
                ((double *)job->call->data[1])[to] = total;
            } else {
                ((float *)job->call->data[1])[to] = (float)total;
            }
        }
    }
}

ALWAYS_INLINE void run_block_by(const Job *job, const Block *block, Method method) {
    /* A copy, which the compiler knows that no store can change. */
    const Forest forest = *job->forest;
    make_keys(job, block, method);
    /* All bits set are NaN. */
    memset(block->totals, forest.aggregate >= FOREST_MIN ? 0xFF : 0,
           (size_t)(block->rows * forest.pitch * element_size(method)));
    int64_t grouped_rows = block->rows - block->rows % WALKS;
    for (int64_t i = 0; grouped_rows > 0 && i < forest.tree_count; i++) {
        if (call_is_cancelled(job->call)) {
            return;
        }
        walk_rows_together(&forest, forest.trees[i], block, method);
    }
    for (int64_t row = grouped_rows; row < block->rows; row++) {
        walk_trees_together(&forest, block, row, method);
    }
    write_results(job, block, method);
}

static void run_block(const void *context, int64_t index, int thread) {
    const Job *job = context;
    Block block = {.first_row = index * job->block_rows,
                   .keys = job->call->scratch + thread * job->call->scratch_pitch};
    block.rows = min_i64(job->block_rows, tensor_dim(job->input, 0) - block.first_row);
    block.totals =
        block.keys + job->block_rows * job->forest->column_count * element_size(job->method);
    switch (job->method) {
    case ADD_VOTES:
        run_block_by(job, &block, ADD_VOTES);
        break;
    case ADD_DENSE:
        run_block_by(job, &block, ADD_DENSE);
        break;
    case COMPARE_VOTES:
        run_block_by(job, &block, COMPARE_VOTES);
        break;
    case WIDE:
        run_block_by(job, &block, WIDE);
        break;
    }
}

static Method method_for(const Forest *forest, lichen_type type) {
    if (type == LICHEN_F64) {
        return WIDE;
    }
    if (forest->aggregate >= FOREST_MIN) {
        return COMPARE_VOTES;
    }
    return forest->dense_weights != NULL ? ADD_DENSE : ADD_VOTES;
}

static bool run_forest(const Node *node, const Call *call) {
    const Forest *forest = *(const Forest *const *)node->attributes;
    const Tensor *input = node->operands[0];
    int64_t rows = tensor_dim(input, 0);
    int64_t share = max_i64(divide_up(rows, call->team->threads),
                            LEAST_TASK_WALKS / max_i64(forest->tree_count, 1));
    Job job = {forest, input, call, method_for(forest, input->type),
               min_i64(round_up(share, WALKS), most_block_rows(forest, input))};
    lc_pool_run(call->team, divide_up(rows, job.block_rows), run_block, &job);
    return true;
}

static const Primitive forest_primitive = {
    .name = "forest", .attributes_size = sizeof(Forest *), .reference = run_forest};

Tensor *lc_forest(Graph *graph, const Forest *forest, Tensor *input) {
    lc_require_number(graph, input);
    lc_require_rank(graph, input, "the input", 2, 2);
    if (tensor_dim(input, 1) < forest->feature_count) {
        lc_reject(graph, "the input has %" PRId64 " features; the trees read %" PRId64,
                  tensor_dim(input, 1), forest->feature_count);
    }
    lichen_type type = input->type == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
    Shape shape = SHAPE(tensor_dim(input, 0), forest->target_count);
    Tensor *operands[] = {lc_cast(graph, input, type), lc_new_tensor(graph, type, &shape, NULL)};
    int64_t scratch_bytes = most_block_rows(forest, operands[0]) * row_bytes(forest, type);
    lc_add_node(graph, &(Node){.primitive = &forest_primitive,
                               .attributes = &forest,
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .scratch_bytes = (size_t)scratch_bytes});
    return operands[1];
}
