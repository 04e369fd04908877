#include "cpu/join.h"

#include "graph/matmul.h"

enum { MOST_STAGE_OPERANDS = 3 + MAX_WALKED };

void lc_stage_run(const Stage *stage, const Call *call, void *input, void *output, int64_t matrix,
                  Span rows, char *scratch) {
    void *data[MOST_STAGE_OPERANDS] = {input != NULL ? input : call->data[0]};
    for (int i = 1; i <= stage->input_count; i++) {
        data[i] = call->data[stage->first_operand + i - 1];
    }
    if (output != NULL) {
        data[stage->input_count] = output;
    }
    Call inner = *call;
    inner.data = data;
    stage->kernel.run_region(stage->kernel.parameters, &inner, stage->flat_rows != 0 ? 0 : matrix,
                             matrix * stage->flat_rows + rows.first, rows.count, scratch);
}

Node *lc_sole_feeder(const Node *reader) {
    const Tensor *read = reader->operands[0];
    Node *writer = read->buffer->producer;
    bool is_sole = writer != NULL && writer->kernel.run_region != NULL && writer->input_count > 0 &&
                   read->buffer->dependence == DEPENDS_ON_DATA && read->buffer->data == NULL &&
                   read->buffer->readers == 1 && read->buffer->base == 0 &&
                   lc_tensor_covers_buffer(node_output(writer, 0)) &&
                   lc_tensor_covers_buffer(read) && lc_tensor_is_row_major(read);
    return is_sole ? writer : NULL;
}

/* Its inputs are the first node's first, and then each node's others. */
size_t lc_join_nodes(Graph *graph, Node *const *nodes, int count, Stage *stages) {
    static const Primitive joined_primitive = {.name = "joined"};
    Node joined = {.primitive = &joined_primitive,
                   .operands =
                       ALLOCATE(graph->attempt, Tensor *, (size_t)count * MOST_STAGE_OPERANDS),
                   .output_count = 1,
                   .name = nodes[0]->name};
    size_t scratch_bytes = 0;
    joined.operands[joined.input_count++] = nodes[0]->operands[0];
    for (int i = 0; i < count; i++) {
        Node *node = nodes[i];
        stages[i] = (Stage){node->kernel, joined.input_count, node->input_count, 0};
        for (int input = 1; input < node->input_count; input++) {
            joined.operands[joined.input_count++] = node->operands[input];
        }
        joined.flops += node->flops;
        if (node->kernel.scratch_bytes > scratch_bytes) {
            scratch_bytes = node->kernel.scratch_bytes;
        }
        /* That marks it as swallowed. */
        node->output_count = 0;
    }
    joined.operands[joined.input_count] = node_output(nodes[count - 1], 0);
    *nodes[count - 1] = joined;
    return scratch_bytes;
}

void lc_join_steps(const Device *device, Graph *graph, Arena *plan) {
    NodeList *nodes = &graph->nodes;
    lc_graph_count_readers(graph);
    size_t first_kept = nodes->count;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        if (node->output_count == 0) {
            continue;
        }
        Choice choice = {(const CpuDevice *)device, graph, plan, node};
        if (node->kernel.run_region != NULL && node->primitive == &lc_matmul_primitive) {
            lc_try_attention(&choice);
        } else if (node->kernel.run_region != NULL) {
            lc_try_chain(&choice);
        }
        nodes->items[--first_kept] = node;
    }
    if (first_kept > 0) {
        *nodes = (NodeList){nodes->items + first_kept, nodes->count - first_kept};
    }
}
