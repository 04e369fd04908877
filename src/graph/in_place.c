/* Concatenation in place: a part's producer writes straight into the result, and the part's other
 * readers find it there. A buffer may then have several writers, each of its own elements. */
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/reduce.h"

/* Kernels pay for each run of adjacent elements that they begin. With shorter runs, they are better
 * off dense and followed by the copy. */
enum { SHORTEST_RUN = 16 };

/* Each try at moving a buffer visits all its readers, and any of them may be the next to try. */
enum { MOST_READERS = 128 };

typedef struct Use {
    Node *node;
    int operand;
    struct Use *next;
} Use;

static void list_uses(Graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        for (int operand = 0; operand < node->input_count + node->output_count; operand++) {
            Buffer *buffer = node->operands[operand]->buffer;
            Use *use = ALLOCATE(graph->attempt, Use, 1);
            *use = (Use){node, operand, buffer->uses};
            buffer->uses = use;
        }
    }
}

static bool takes_any_pitch(const Use *use) {
    const Node *node = use->node;
    if (node->primitive == &lc_map_primitive || node->primitive == &lc_concat_primitive ||
        node->primitive == &lc_reduce_primitive) {
        return node->primitive != &lc_reduce_primitive || use->operand == 0;
    }
    /* Integer products read pairs, which an odd pitch would split. */
    return node->primitive->takes_epilogue &&
           (use->operand >= lc_node_own_input_count(node) ||
            (use->operand == 0 && type_is_float(node->operands[0]->type)));
}

static bool has_long_runs(const Tensor *place, const Tensor *dense) {
    Loops loops;
    lc_loops_over(&loops, (const Tensor *[]){dense, place}, 2, 1);
    int last = loops.shape.rank - 1;
    return loops.strides[1][last] == 1 && (last == 0 || loops.shape.dims[last] >= SHORTEST_RUN);
}

static bool can_move(const Tensor *dense, const Tensor *place) {
    const Buffer *buffer = dense->buffer;
    if (buffer->producer == NULL || buffer->data != NULL || buffer->readers > MOST_READERS ||
        buffer->dependence == DEPENDS_ON_WEIGHTS || !lc_tensor_covers_buffer(dense) ||
        !has_long_runs(place, dense)) {
        return false;
    }
    int reads = 0;
    for (const Use *use = buffer->uses; use != NULL; use = use->next) {
        const Tensor *view = use->node->operands[use->operand];
        Tensor moved;
        if (!takes_any_pitch(use) || view->type != dense->type || !lc_tensor_covers_buffer(view) ||
            !lc_tensor_follow(place, dense, view, &moved)) {
            return false;
        }
        reads += use->operand < use->node->input_count;
    }
    /* Any other reader is outside the graph. */
    return reads == buffer->readers;
}

/* Makes all that use the one's buffer use the other's. */
static void try_moving(Graph *graph, const Tensor *dense, const Tensor *place) {
    if (!can_move(dense, place)) {
        return;
    }
    for (const Use *use = dense->buffer->uses; use != NULL; use = use->next) {
        Tensor **view = &use->node->operands[use->operand];
        Tensor *moved = ALLOCATE(graph->attempt, Tensor, 1);
        lc_tensor_follow(place, dense, *view, moved);
        *view = moved;
    }
}

/* Whether the parts lie side by side as in `whole`. */
static bool are_all_in(const Node *concat, const Tensor *whole) {
    int64_t start = 0;
    for (int i = 0; i < concat->input_count; i++) {
        Tensor place = lc_concat_place(concat, whole, i, &start);
        if (!lc_tensor_same(concat->operands[i], &place)) {
            return false;
        }
    }
    return true;
}

/* Returns whether the node has nothing left to do. */
static bool settle(Graph *graph, Node *concat) {
    /* A later concatenation may have put these parts side by side already, as in a dense block. */
    Tensor joined = *concat->operands[0];
    joined.shape = node_output(concat, 0)->shape;
    if (joined.buffer->dependence == DEPENDS_ON_DATA && are_all_in(concat, &joined)) {
        try_moving(graph, node_output(concat, 0), &joined);
    }
    int64_t start = 0;
    for (int i = 0; i < concat->input_count; i++) {
        Tensor place = lc_concat_place(concat, node_output(concat, 0), i, &start);
        if (place.buffer != concat->operands[i]->buffer) {
            try_moving(graph, concat->operands[i], &place);
        }
    }
    return are_all_in(concat, node_output(concat, 0));
}

/* From the last node back, so that nothing moves into a buffer that is still to move. */
void lc_graph_concatenate_in_place(Graph *graph) {
    NodeList *nodes = &graph->nodes;
    bool has_listed = false;
    size_t first_kept = nodes->count;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        bool is_concat = node->primitive == &lc_concat_primitive &&
                         node_output(node, 0)->dependence == DEPENDS_ON_DATA;
        if (is_concat && !has_listed) {
            list_uses(graph);
            has_listed = true;
        }
        if (!is_concat || !settle(graph, node)) {
            nodes->items[--first_kept] = node;
        }
    }
    if (first_kept > 0) {
        *nodes = (NodeList){nodes->items + first_kept, nodes->count - first_kept};
    }
}
