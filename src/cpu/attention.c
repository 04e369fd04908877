/* Attention: a product, a softmax and a product, run a few queries at a time.
 *
 * The scores then stay in cache, and never take memory in the square of the length. Scales, masks
 * and guards are by now those steps' epilogues, so it does not matter how an exporter wrote them.
 */
#include "cpu/join.h"
#include "graph/matmul.h"

enum { SCORING, SOFTMAX, BLENDING, STAGE_COUNT };

/* With fewer queries at a time, reading the keys and values again costs more than is saved. */
enum { FEWEST_QUERIES = 4 * TILE_ROWS, MOST_QUERIES = 8 * TILE_ROWS };

typedef struct AttentionStep {
    Tasks tasks;
    Stage stages[STAGE_COUNT];
    int64_t queries; /* Of each head. */
    int64_t row_bytes;
    int64_t parts; /* Of each head. */
    int64_t queries_at_once;
    int64_t scratch_offset;
} AttentionStep;

static void run_queries(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const AttentionStep *step = parameters;
    int64_t head = index / step->parts;
    Span share = share_in_units(step->queries, TILE_ROWS, step->parts, index % step->parts);
    int64_t blocks = divide_up(share.count, step->queries_at_once);
    for (int64_t block = 0; block < blocks && !call_is_cancelled(call); block++) {
        Span rows = share_in_units(share.count, TILE_ROWS, blocks, block);
        rows.first += share.first;
        void *scores =
            origin_before(scratch, (head * step->queries + rows.first) * step->row_bytes);
        char *spare = scratch + step->scratch_offset;
        lc_stage_run(&step->stages[SCORING], call, NULL, scores, head, rows, spare);
        lc_stage_run(&step->stages[SOFTMAX], call, scores, scores, head, rows, spare);
        lc_stage_run(&step->stages[BLENDING], call, scores, NULL, head, rows, spare);
    }
}

static bool has_rows_of(const Node *writer, const Tensor *weights) {
    const Tensor *written = node_output(writer, 0);
    return written->type == LICHEN_F32 && lc_tensor_is_row_major(written) &&
           tensor_dim(written, -1) == tensor_dim(weights, -1);
}

static bool find_nodes(Node *nodes[STAGE_COUNT]) {
    const Tensor *weights = nodes[BLENDING]->operands[0];
    Node *softmax = nodes[SOFTMAX] = lc_sole_feeder(nodes[BLENDING]);
    if (softmax == NULL || softmax->primitive != &lc_row_primitive ||
        ((const RowAttributes *)softmax->attributes)->op != ROW_SOFTMAX ||
        !has_rows_of(softmax, weights)) {
        return false;
    }
    Node *scoring = nodes[SCORING] = lc_sole_feeder(softmax);
    return scoring != NULL && scoring->primitive == &lc_matmul_primitive &&
           has_rows_of(scoring, weights) &&
           tensor_dim(node_output(scoring, 0), -2) == tensor_dim(weights, -2);
}

void lc_try_attention(const Choice *choice) {
    Node *nodes[STAGE_COUNT] = {[BLENDING] = choice->node};
    if (!find_nodes(nodes)) {
        return;
    }
    const Tensor *weights = choice->node->operands[0];
    int64_t heads = shape_span(&weights->shape, 0, weights->shape.rank - 2);
    int64_t queries = tensor_dim(weights, -2);
    double flops = nodes[SCORING]->flops + nodes[BLENDING]->flops;
    int64_t wanted = lc_task_count(choice->cpu, flops / choice->cpu->kernels->lanes);
    int64_t parts = min_i64(divide_up(wanted, heads), divide_up(queries, FEWEST_QUERIES));
    if (heads * parts < min_i64(wanted, choice->cpu->device.threads)) {
        /* Apart, the products can share out their columns too. */
        return;
    }
    AttentionStep *step = ALLOCATE_IN_PLAN(choice, AttentionStep, 1);
    step->tasks = (Tasks){run_queries, heads * parts};
    step->queries = queries;
    step->row_bytes = tensor_dim(weights, -1) * (int64_t)sizeof(float);
    step->parts = parts;
    bool has_room = MOST_QUERIES * step->row_bytes <= choice->cpu->l2_bytes / 4;
    step->queries_at_once = has_room ? MOST_QUERIES : FEWEST_QUERIES;
    step->scratch_offset =
        round_up(min_i64(step->queries_at_once, queries) * step->row_bytes, CACHE_LINE);
    size_t scratch_bytes = lc_join_nodes(choice->graph, nodes, STAGE_COUNT, step->stages);
    step->stages[SOFTMAX].flat_rows = queries;
    choice->node->kernel =
        lc_tasks_kernel("attention", &step->tasks, (size_t)step->scratch_offset + scratch_bytes);
}
