/* Where each buffer is when: the transfers between host and device, and the slots on the device.
 *
 * The host waits for the queue before each step of its own. So its steps go first where they can,
 * and a usual run waits only at its end. */
#include "opencl/queue.h"

typedef struct Residence {
    bool is_wanted_on_host;
    bool follows_device; /* Something on the device goes into it. */
    bool is_on_host;     /* With all that has been written to it so far. */
    bool is_on_device;
    Slot *slot;
    size_t last_use; /* Among the steps. */
} Residence;

typedef struct Placement {
    ClDevice *device;
    Graph *graph;
    Arena *plan;
    Team *team;
    NodeList steps;
    LIST(Slot *) free_slots;
    int slot_count;
} Placement;

#define ALLOCATE_IN_PLAN(placement, Type)                                                          \
    ((Type *)lc_allocate_in((placement)->graph->attempt, (placement)->plan, 1, sizeof(Type)))

static Residence *residence_of(const Placement *placement, Buffer *buffer) {
    if (buffer->residence == NULL) {
        buffer->residence = ALLOCATE(placement->graph->attempt, Residence, 1);
        buffer->residence->is_on_host = buffer->producer == NULL || buffer->data != NULL;
    }
    return buffer->residence;
}

static bool stays_on_device(const Buffer *buffer) {
    return buffer->dependence == DEPENDS_ON_WEIGHTS && !buffer->is_spread;
}

/* Which of a node's inputs the host reads. */
static bool host_reads(const Node *node, int input) {
    const Task *task = lc_cl_task_of(node);
    return task == NULL || (input >= 1 && input <= task->check_count);
}

/* ---- Order ---------------------------------------------------------------------------------- */

/* The host computes a widened weight on each run, unless only the device reads it. */
static void drop_unwanted_weights(const Placement *placement) {
    NodeList *nodes = &placement->graph->nodes;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        bool is_wanted = false;
        for (int output = 0; output < node->output_count; output++) {
            Buffer *buffer = node_output(node, output)->buffer;
            is_wanted |=
                !stays_on_device(buffer) || residence_of(placement, buffer)->is_wanted_on_host;
        }
        for (int input = 0; input < node->input_count && is_wanted; input++) {
            residence_of(placement, node->operands[input]->buffer)->is_wanted_on_host |=
                host_reads(node, input);
        }
        nodes->items[i] = is_wanted ? node : NULL;
    }
}

static void deal_out(const Placement *placement, Node *node, NodeList *early, NodeList *late) {
    /* Random numbers must be drawn in the same order as on the CPU. */
    bool is_late = node->kernel.is_queued || node->dependence == DEPENDS_ON_DATA;
    for (int i = 0; i < node->input_count; i++) {
        is_late |= residence_of(placement, node->operands[i]->buffer)->follows_device;
    }
    for (int i = 0; i < node->output_count; i++) {
        residence_of(placement, node_output(node, i)->buffer)->follows_device |= is_late;
    }
    NodeList *list = is_late ? late : early;
    LIST_APPEND(placement->graph->attempt, *list, node);
}

static NodeList put_host_first(const Placement *placement) {
    const NodeList *nodes = &placement->graph->nodes;
    NodeList early = {0};
    NodeList late = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        if (nodes->items[i] != NULL) {
            deal_out(placement, nodes->items[i], &early, &late);
        }
    }
    for (size_t i = 0; i < late.count; i++) {
        LIST_APPEND(placement->graph->attempt, early, late.items[i]);
    }
    return early;
}

/* ---- Slots ---------------------------------------------------------------------------------- */

/* The smallest that is large enough, or else the largest. */
static bool fits_better(const Slot *slot, const Slot *other, int64_t bytes) {
    return other->bytes >= bytes ? slot->bytes >= bytes && slot->bytes < other->bytes
                                 : slot->bytes > other->bytes;
}

static const Slot *slot_for(Placement *placement, Buffer *buffer) {
    Residence *residence = buffer->residence;
    if (residence->slot != NULL) {
        return residence->slot;
    }
    if (placement->free_slots.count == 0) {
        residence->slot = ALLOCATE_IN_PLAN(placement, Slot);
        residence->slot->number = placement->slot_count++;
    } else {
        Slot **slots = placement->free_slots.items;
        size_t best = 0;
        for (size_t i = 1; i < placement->free_slots.count; i++) {
            best = fits_better(slots[i], slots[best], buffer->bytes) ? i : best;
        }
        residence->slot = slots[best];
        slots[best] = slots[--placement->free_slots.count];
    }
    residence->slot->bytes =
        residence->slot->bytes > buffer->bytes ? residence->slot->bytes : buffer->bytes;
    return residence->slot;
}

static void free_slots(Placement *placement, const Node *node, size_t now) {
    for (int i = 0; i < node->input_count + node->output_count; i++) {
        Residence *residence = node->operands[i]->buffer->residence;
        if (residence->slot != NULL && residence->last_use == now) {
            LIST_APPEND(placement->graph->attempt, placement->free_slots, residence->slot);
            residence->slot = NULL;
        }
    }
}

/* ---- Transfers ------------------------------------------------------------------------------ */

static void add_transfer(Placement *placement, const Node *cause, Buffer *buffer, bool uploads) {
    static const Primitive primitive = {.name = "transfer"};
    Attempt *attempt = placement->graph->attempt;
    Transfer *transfer = ALLOCATE_IN_PLAN(placement, Transfer);
    *transfer = (Transfer){slot_for(placement, buffer), buffer->bytes};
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
                argument->slot = slot_for(placement, argument->buffer);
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
    Placement placement = {
        .device = (ClDevice *)device, .graph = graph, .plan = plan, .team = team};
    drop_unwanted_weights(&placement);
    NodeList nodes = put_host_first(&placement);
    for (size_t i = 0; i < nodes.count; i++) {
        for (int operand = 0; operand < nodes.items[i]->input_count + nodes.items[i]->output_count;
             operand++) {
            Buffer *buffer = nodes.items[i]->operands[operand]->buffer;
            buffer->residence->last_use = is_result(buffer) ? nodes.count : i;
        }
    }
    for (size_t i = 0; i < nodes.count; i++) {
        add_step(&placement, nodes.items[i]);
        free_slots(&placement, nodes.items[i], i);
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
