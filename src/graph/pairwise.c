#include "graph/pairwise.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

/* A copy, because these kernels need aligned elements. */
static Tensor *aligned_matrix(Graph *graph, Tensor *matrix) {
    AxisOrder order = lc_row_major_order();
    lc_require_rank(graph, matrix, "an operand", 2, 2);
    return lc_copy(graph, lc_cast(graph, matrix, LICHEN_F32), &order);
}

/* ---- Distances ------------------------------------------------------------------------------ */

/* Points are taken in groups of vectors, whose sums stay in registers. */
enum { LANES = 4, VECTORS = 8, GROUP = LANES * VECTORS, TASK_ROWS = 32 };

typedef struct Job {
    const Node *node;
    const Call *call;
} Job;

static void measure_group(const float *row, const float *group, int64_t features, float *distances,
                          int64_t count) {
    float sums[VECTORS][LANES] = {{0}};
    for (int64_t feature = 0; feature < features; feature++, group += GROUP) {
        UNROLL_8
        for (int64_t vector = 0; vector < VECTORS; vector++) {
            for (int lane = 0; lane < LANES; lane++) {
                float difference = group[vector * LANES + lane] - row[feature];
                sums[vector][lane] += difference * difference;
            }
        }
    }
    memcpy(distances, sums, (size_t)count * sizeof(float));
}

/* The points are [groups, features, GROUP]. */
static void measure_rows(const void *context, int64_t index, int thread) {
    (void)thread;
    const Job *job = context;
    const float *rows = job->call->data[0];
    const float *groups = job->call->data[1];
    float *distances = job->call->data[2];
    int64_t features = tensor_dim(job->node->operands[0], 1);
    int64_t points = tensor_dim(node_output(job->node, 0), 1);
    int64_t end = min_i64((index + 1) * TASK_ROWS, tensor_dim(job->node->operands[0], 0));
    for (int64_t first = 0; first < points && !call_is_cancelled(job->call); first += GROUP) {
        for (int64_t row = index * TASK_ROWS; row < end; row++) {
            measure_group(rows + row * features, groups + first * features, features,
                          distances + row * points + first, min_i64(GROUP, points - first));
        }
    }
}

static bool run_distances(const Node *node, const Call *call) {
    int64_t tasks = divide_up(tensor_dim(node->operands[0], 0), TASK_ROWS);
    lc_pool_run(call->team, tasks, measure_rows, &(Job){node, call});
    return true;
}

static const Primitive distances_primitive = {.name = "distances", .reference = run_distances};

/* The last group is filled up with zeros. */
static bool run_grouping(const Node *node, const Call *call) {
    const Tensor *points = node->operands[0];
    int64_t features = tensor_dim(points, 1);
    float *groups = call->data[1];
    memset(groups, 0, (size_t)node_output(node, 0)->buffer->bytes);
    for (int64_t point = 0; point < tensor_dim(points, 0); point++) {
        float *lane = groups + (point - point % GROUP) * features + point % GROUP;
        for (int64_t feature = 0; feature < features; feature++) {
            int64_t place = point * points->strides[0] + feature * points->strides[1];
            lane[feature * GROUP] = (float)lc_load_real(points->type, call->data[0], place);
        }
    }
    return true;
}

static const Primitive grouping_primitive = {
    .name = "group_points", .reference = run_grouping, .is_worth_keeping = true};

Tensor *lc_squared_distances(Graph *graph, Tensor *rows, Tensor *points) {
    rows = aligned_matrix(graph, rows);
    int64_t count = tensor_dim(points, 0);
    points = lc_broadcast(graph, points, SHAPE(count, tensor_dim(rows, 1)));
    Shape grouped = SHAPE(divide_up(count, GROUP), tensor_dim(rows, 1), GROUP);
    Tensor *inputs[] = {rows, lc_add_simple_node(graph, &grouping_primitive, "", &points, 1,
                                                 lc_new_tensor(graph, LICHEN_F32, &grouped, NULL))};
    return lc_add_simple_node(
        graph, &distances_primitive, "", inputs, 2,
        lc_new_tensor(graph, LICHEN_F32, &SHAPE(tensor_dim(rows, 0), count), NULL));
}

/* ---- From pairs to classes ------------------------------------------------------------------ */

enum { MOST_SWEEPS = 100 };

typedef void RowRule(const float *pairs, int64_t classes, float *results, float *scratch);

static void count_wins(const float *decisions, int64_t classes, float *wins, float *scratch) {
    (void)scratch;
    memset(wins, 0, (size_t)classes * sizeof *wins);
    for (int64_t i = 0; i < classes; i++) {
        for (int64_t j = i + 1; j < classes; j++) {
            float first_wins = *decisions++ > 0 ? 1.0F : 0.0F;
            wins[i] += first_wins;
            wins[j] += 1 - first_wins;
        }
    }
}

/* The matrix Q, for which the probabilities p are to minimise p'Qp. */
static void write_disagreements(const float *pairs, int64_t classes, float *matrix) {
    const float least = 1e-7F;
    memset(matrix, 0, (size_t)(classes * classes) * sizeof *matrix);
    for (int64_t i = 0; i < classes; i++) {
        for (int64_t j = i + 1; j < classes; j++, pairs++) {
            float first = *pairs < least ? least : *pairs > 1 - least ? 1 - least : *pairs;
            float second = 1 - first;
            matrix[i * classes + i] += second * second;
            matrix[j * classes + j] += first * first;
            matrix[i * classes + j] = -first * second;
            matrix[j * classes + i] = -first * second;
        }
    }
}

/* Writes Qp, and returns p'Qp. */
static float evaluate(const float *matrix, const float *shares, int64_t classes, float *slopes) {
    float objective = 0;
    for (int64_t i = 0; i < classes; i++) {
        float slope = 0;
        for (int64_t j = 0; j < classes; j++) {
            slope += matrix[i * classes + j] * shares[j];
        }
        slopes[i] = slope;
        objective += shares[i] * slope;
    }
    return objective;
}

/* Improves one probability at a time, until all the slopes nearly agree. */
static void couple(const float *pairs, int64_t classes, float *shares, float *scratch) {
    float *slopes = scratch;
    float *matrix = scratch + classes;
    write_disagreements(pairs, classes, matrix);
    for (int64_t i = 0; i < classes; i++) {
        shares[i] = 1 / (float)classes;
    }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        float objective = evaluate(matrix, shares, classes, slopes);
        bool has_settled = true;
        for (int64_t i = 0; i < classes; i++) {
            has_settled &= fabsf(slopes[i] - objective) < 0.005F / (float)classes;
        }
        if (has_settled) {
            return;
        }
        for (int64_t i = 0; i < classes; i++) {
            const float *row = matrix + i * classes;
            float change = (objective - slopes[i]) / row[i];
            float scale = 1 / (1 + change);
            objective = (objective + change * (change * row[i] + 2 * slopes[i])) * scale * scale;
            shares[i] += change;
            for (int64_t j = 0; j < classes; j++) {
                slopes[j] = (slopes[j] + change * row[j]) * scale;
                shares[j] *= scale;
            }
        }
    }
}

static bool run_rule(const Node *node, const Call *call) {
    RowRule *rule = *(RowRule *const *)node->attributes;
    const Tensor *input = node->operands[0];
    int64_t classes = tensor_dim(node_output(node, 0), 1);
    for (int64_t row = 0; row < tensor_dim(input, 0) && !call_is_cancelled(call); row++) {
        rule((const float *)call->data[0] + row * input->strides[0], classes,
             (float *)call->data[1] + row * classes, (float *)call->scratch);
    }
    return true;
}

static const Primitive pairs_primitive = {
    .name = "pairs", .attributes_size = sizeof(RowRule *), .reference = run_rule};

static Tensor *apply_rule(Graph *graph, RowRule *rule, Tensor *pairs, int64_t classes) {
    pairs = aligned_matrix(graph, pairs);
    if (tensor_dim(pairs, 1) != classes * (classes - 1) / 2) {
        lc_reject(graph, "%" PRId64 " classes do not make %" PRId64 " pairs", classes,
                  tensor_dim(pairs, 1));
    }
    Shape shape = SHAPE(tensor_dim(pairs, 0), classes);
    Tensor *operands[] = {pairs, lc_new_tensor(graph, LICHEN_F32, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &pairs_primitive,
                               .attributes = &rule,
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .scratch_bytes = (size_t)(classes * (classes + 1)) * sizeof(float)});
    return operands[1];
}

Tensor *lc_count_wins(Graph *graph, Tensor *decisions, int64_t classes) {
    return apply_rule(graph, count_wins, decisions, classes);
}

Tensor *lc_couple_probabilities(Graph *graph, Tensor *probabilities, int64_t classes) {
    return apply_rule(graph, couple, probabilities, classes);
}
