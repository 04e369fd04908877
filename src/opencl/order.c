/* The order of the steps. The host waits for the queue before each step of its own. So its steps go
 * first where they can, and a usual run waits only at its end. */
#include "opencl/placement.h"

static Residence *residence_of(Graph *graph, Buffer *buffer) {
    if (buffer->residence == NULL) {
        buffer->residence = ALLOCATE(graph->attempt, Residence, 1);
        buffer->residence->is_on_host = buffer->producer == NULL || buffer->data != NULL;
    }
    return buffer->residence;
}

/* Which of a node's inputs the host reads. */
static bool host_reads(const Node *node, int input) {
    const Task *task = lc_cl_task_of(node);
    return task == NULL || (input >= 1 && input <= task->check_count);
}

/* The host computes a widened weight on each run, unless only the device reads it. */
static void drop_unwanted_weights(Graph *graph) {
    NodeList *nodes = &graph->nodes;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        bool is_wanted = false;
        for (int output = 0; output < node->output_count; output++) {
            Buffer *buffer = node_output(node, output)->buffer;
            is_wanted |= !stays_on_device(buffer) || residence_of(graph, buffer)->is_wanted_on_host;
        }
        for (int input = 0; input < node->input_count && is_wanted; input++) {
            residence_of(graph, node->operands[input]->buffer)->is_wanted_on_host |=
                host_reads(node, input);
        }
        nodes->items[i] = is_wanted ? node : NULL;
    }
}

static void deal_out(Graph *graph, Node *node, NodeList *early, NodeList *late) {
    /* Random numbers must be drawn in the same order as on the CPU. */
    bool is_late = node->kernel.is_queued || node->dependence == DEPENDS_ON_DATA;
    for (int i = 0; i < node->input_count; i++) {
        is_late |= residence_of(graph, node->operands[i]->buffer)->follows_device;
    }
    for (int i = 0; i < node->output_count; i++) {
        residence_of(graph, node_output(node, i)->buffer)->follows_device |= is_late;
    }
    NodeList *list = is_late ? late : early;
    LIST_APPEND(graph->attempt, *list, node);
}

static NodeList put_host_first(Graph *graph) {
    const NodeList *nodes = &graph->nodes;
    NodeList early = {0};
    NodeList late = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        if (nodes->items[i] != NULL) {
            deal_out(graph, nodes->items[i], &early, &late);
        }
    }
    for (size_t i = 0; i < late.count; i++) {
        LIST_APPEND(graph->attempt, early, late.items[i]);
    }
    return early;
}

NodeList lc_cl_order_steps(Graph *graph) {
    drop_unwanted_weights(graph);
    return put_host_first(graph);
}
