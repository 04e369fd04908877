/* Which side holds each buffer when, and the transfers between host and device. */
#include "opencl/placement.h"

typedef struct Placement {
    ClDevice *device;
    Graph *graph;
    Arena *plan;
    Team *team;
    NodeList steps;
    Slots slots;
} Placement;

static void add_transfer(Placement *placement, const Node *cause, Buffer *buffer, bool uploads) {
    static const Primitive primitive = {.name = "transfer"};
    Attempt *attempt = placement->graph->attempt;
    Transfer *transfer = lc_allocate_in(attempt, placement->plan, 1, sizeof *transfer);
    *transfer = (Transfer){lc_cl_slot_for(&placement->slots, buffer), buffer->bytes};
    Tensor **whole = ALLOCATE(attempt, Tensor *, 1);
    *whole = ALLOCATE(attempt, Tensor, 1);
    **whole = (Tensor){
        .type = LICHEN_U8, .shape = SHAPE(buffer->bytes), .strides = {1}, .buffer = buffer};
    Node *step = ALLOCATE(attempt, Node, 1);
    *step =
        (Node){.primitive = &primitive,
               .operands = whole,
               .input_count = uploads,
               .output_count = !uploads,
               .name = cause->name,
               .kernel = uploads ? lc_cl_upload_kernel(transfer) : lc_cl_download_kernel(transfer)};
    LIST_APPEND(attempt, placement->steps, step);
    buffer->residence->is_on_host = true;
    buffer->residence->is_on_device = true;
}

static void bring(Placement *placement, const Node *node, Buffer *buffer, bool to_device) {
    const Residence *residence = buffer->residence;
    bool is_here =
        to_device ? residence->is_on_device || stays_on_device(buffer) : residence->is_on_host;
    if (!is_here && (residence->is_on_host || residence->is_on_device)) {
        add_transfer(placement, node, buffer, to_device);
    }
}

/* Outputs too, since a concatenation may have writers on both sides. */
static void bring_operands(Placement *placement, const Node *node, bool to_device) {
    for (int i = 0; i < node->input_count + node->output_count; i++) {
        Buffer *buffer = node->operands[i]->buffer;
        bring(placement, node, buffer, to_device);
        if (i >= node->input_count) {
            buffer->residence->is_on_host = !to_device;
            buffer->residence->is_on_device = to_device;
        }
    }
}

static void settle_arguments(Placement *placement, const Task *task) {
    for (const Launch *launch = task->launches; launch != NULL; launch = launch->next) {
        for (int i = 0; i < launch->argument_count; i++) {
            Argument *argument = &launch->arguments[i];
            if (argument->buffer != NULL && stays_on_device(argument->buffer)) {
                argument->weight = lc_cl_find_weight(placement->device, placement->graph,
                                                     argument->buffer, placement->team);
            } else if (argument->buffer != NULL) {
                argument->slot = lc_cl_slot_for(&placement->slots, argument->buffer);
            }
            argument->buffer = NULL;
        }
    }
}

static void add_step(Placement *placement, Node *node) {
    Task *task = lc_cl_task_of(node);
    for (int i = 0; task != NULL && i < task->check_count; i++) {
        Buffer *indices = node->operands[1 + i]->buffer;
        bring(placement, node, indices, false);
        task->waits |= indices->residence->follows_device;
    }
    bring_operands(placement, node, task != NULL);
    if (task == NULL) {
        LIST_APPEND(placement->graph->attempt, placement->steps, node);
        return;
    }
    settle_arguments(placement, task);
    /* The host has no part in its other operands. The node itself may yet compute a weight. */
    Node *step = lc_duplicate_in(placement->graph->attempt, placement->graph->attempt->arena, node,
                                 sizeof *node);
    step->operands += task->check_count > 0;
    step->input_count = task->check_count;
    step->output_count = 0;
    LIST_APPEND(placement->graph->attempt, placement->steps, step);
}

static bool is_result(const Buffer *buffer) {
    return buffer->base != 0 && buffer->producer != NULL;
}

void lc_cl_place_steps(const Device *device, Graph *graph, Arena *plan, Team *team) {
    Placement placement = {.device = (ClDevice *)device,
                           .graph = graph,
                           .plan = plan,
                           .team = team,
                           .slots = {.attempt = graph->attempt, .plan = plan}};
    NodeList nodes = lc_cl_order_steps(graph);
    for (size_t i = 0; i < nodes.count; i++) {
        for (int operand = 0; operand < nodes.items[i]->input_count + nodes.items[i]->output_count;
             operand++) {
            Buffer *buffer = nodes.items[i]->operands[operand]->buffer;
            buffer->residence->last_use = is_result(buffer) ? nodes.count : i;
        }
    }
    for (size_t i = 0; i < nodes.count; i++) {
        add_step(&placement, nodes.items[i]);
        lc_cl_free_slots(&placement.slots, nodes.items[i], i);
    }
    for (size_t i = 0; i < nodes.count; i++) {
        for (int output = 0; output < nodes.items[i]->output_count; output++) {
            Buffer *buffer = node_output(nodes.items[i], output)->buffer;
            if (is_result(buffer) && !buffer->residence->is_on_host) {
                add_transfer(&placement, nodes.items[i], buffer, false);
            }
        }
    }
    graph->nodes = placement.steps;
}
