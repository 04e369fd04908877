/* Turning a segment's graph into steps. */
#include "runtime/plan.h"

#include "base/integers.h"
#include "graph/map.h"

static void *keep(Planner *planner, const void *bytes, size_t size) {
    return lc_duplicate_in(&planner->attempt, &planner->plan, bytes, size);
}

#define ALLOCATE_IN_PLAN(planner, Type, count)                                                     \
    ((Type *)lc_allocate_in(&(planner)->attempt, &(planner)->plan, count, sizeof(Type)))

/* A widened or spread weight is computed on each run instead, so that the model stays small. */
static bool is_kept_in_model(const Buffer *buffer) {
    return buffer->dependence == DEPENDS_ON_WEIGHTS && !buffer->is_widened && !buffer->is_spread;
}

static bool is_computed_once(const Node *node) {
    for (int i = 0; i < node->output_count; i++) {
        if (!is_kept_in_model(node_output(node, i)->buffer)) {
            return false;
        }
    }
    return true;
}

static void rewrite(Planner *planner) {
    lc_graph_prune(&planner->graph, planner->results.items, planner->results.count);
    if (planner->session->model->rewrites) {
        lc_graph_fuse(&planner->graph);
        lc_graph_prune(&planner->graph, planner->results.items, planner->results.count);
        lc_graph_concatenate_in_place(&planner->graph);
    }
}

/* For the profile. It comes before each pass that changes a node's operands, and the first stays.
 */
static void describe(Planner *planner, Node *node) {
    if (planner->session->profile.is_enabled && node->detail == NULL) {
        node->detail = lc_profile_describe(&planner->attempt, &planner->plan, node);
    }
}

static void choose_kernels(Planner *planner) {
    const Device *device = planner->session->device;
    Graph *graph = &planner->graph;
    NodeList nodes = graph->nodes;
    graph->nodes = (NodeList){0};
    graph->operator_has_only_weights = false;
    graph->operator_has_read = DEPENDS_ON_WEIGHTS;
    for (size_t i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        planner_heed_cancel(planner);
        describe(planner, node);
        if (!is_computed_once(node)) {
            graph->operator_name = node->name;
            device->choose_kernel(device, graph, &planner->plan, node);
        }
        LIST_APPEND(&planner->attempt, graph->nodes, node);
    }
}

/* Leaves in the graph's list the nodes that each run must compute. */
static void find_steps(Graph *graph) {
    NodeList *nodes = &graph->nodes;
    size_t first_step = nodes->count;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        bool is_read = false;
        for (int output = 0; output < node->output_count; output++) {
            const Buffer *buffer = node_output(node, output)->buffer;
            is_read |= buffer->base != 0 || buffer->last_use != 0;
        }
        if (!is_read || is_computed_once(node)) {
            continue;
        }
        for (int input = 0; input < node->input_count; input++) {
            node->operands[input]->buffer->last_use = i + 1;
        }
        nodes->items[--first_step] = node;
    }
    if (first_step > 0) {
        *nodes = (NodeList){nodes->items + first_step, nodes->count - first_step};
    }
}

static void arrange_steps(Planner *planner) {
    lichen_session *session = planner->session;
    const Device *device = session->device;
    if (session->model->rewrites && device->join_steps != NULL) {
        device->join_steps(device, &planner->graph, &planner->plan);
    }
    if (device->place_steps == NULL) {
        return;
    }
    /* Placing takes a queued step's operands away. */
    for (size_t i = 0; i < planner->graph.nodes.count; i++) {
        describe(planner, planner->graph.nodes.items[i]);
    }
    device->place_steps(device, &planner->graph, &planner->plan, &session->team);
}

/* A reference kernel reads its node, which must therefore outlive the graph. */
static const Node *keep_node(Planner *planner, const Node *node) {
    Node *kept = keep(planner, node, sizeof *node);
    size_t count = (size_t)node->input_count + (size_t)node->output_count;
    kept->attributes = keep(planner, node->attributes, node->attributes_size);
    kept->operands = ALLOCATE_IN_PLAN(planner, Tensor *, count);
    for (size_t i = 0; i < count; i++) {
        kept->operands[i] = keep(planner, node->operands[i], sizeof(Tensor));
        kept->operands[i]->buffer = NULL;
    }
    if (node->epilogue != NULL) {
        kept->epilogue = keep(planner, node->epilogue, map_program_size(node->epilogue));
    }
    return kept;
}

/* Gives a constant input a home that lasts as long as the plan. */
static void settle_constant(Planner *planner, const Tensor *tensor, const Kernel *kernel) {
    Buffer *buffer = tensor->buffer;
    lichen_session *session = planner->session;
    if (buffer->data != NULL && !buffer->is_lasting) {
        buffer->data = keep(planner, buffer->data, (size_t)buffer->bytes);
        buffer->is_lasting = true;
    }
    bool is_unusable = buffer->data == NULL || (!kernel->takes_any_alignment &&
                                                !lc_type_is_aligned(tensor->type, buffer->data));
    if (is_unusable && is_kept_in_model(buffer)) {
        lc_weights_keep(&session->model->weights, &planner->graph, buffer, &session->team);
    }
}

static Step make_step(Planner *planner, const Node *node) {
    Step step = {.kernel = node->kernel,
                 .operand_count = node->input_count + node->output_count,
                 .name = node->name,
                 .detail = node->detail,
                 .flops = node->flops};
    if (step.kernel.run == NULL) {
        step.kernel = lc_reference_kernel(keep_node(planner, node));
        step.kernel.reason = node->kernel.reason;
    }
    Operand *operands = ALLOCATE_IN_PLAN(planner, Operand, (size_t)step.operand_count);
    for (int i = 0; i < step.operand_count; i++) {
        const Tensor *tensor = node->operands[i];
        const Buffer *buffer = tensor->buffer;
        int64_t offset = buffer->bytes > 0 ? tensor->offset * type_size(tensor->type) : 0;
        if (i < node->input_count) {
            settle_constant(planner, tensor, &step.kernel);
        }
        if (i < node->input_count && buffer->data != NULL) {
            operands[i].constant = (const char *)buffer->data + offset;
        } else {
            operands[i] = (Operand){NULL, buffer->arena_offset + offset, buffer->base};
        }
    }
    step.operands = operands;
    return step;
}

static void make_steps(Planner *planner, Segment *segment) {
    const NodeList *nodes = &planner->graph.nodes;
    int64_t most_operands = 0;
    int64_t scratch_bytes = 0;
    segment->step_count = nodes->count;
    segment->steps = ALLOCATE_IN_PLAN(planner, Step, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        planner_heed_cancel(planner);
        describe(planner, nodes->items[i]);
        segment->steps[i] = make_step(planner, nodes->items[i]);
        most_operands = max_i64(most_operands, segment->steps[i].operand_count);
        scratch_bytes = max_i64(scratch_bytes, (int64_t)segment->steps[i].kernel.scratch_bytes);
    }
    segment->scratch_bytes = (size_t)round_up(scratch_bytes, CACHE_LINE);
    segment->data = ALLOCATE_IN_PLAN(planner, void *, (size_t)most_operands);
}

static void set_ending(const Planner *planner, Segment *segment) {
    const Instruction *ending = planner->ending;
    segment->is_last = planner_reaches_end(planner);
    segment->end = planner->position;
    if (ending != NULL && ending->kind == INSTRUCTION_HOST) {
        segment->host = ending;
        segment->end++;
    } else if (ending != NULL) {
        segment->iterates = true;
        segment->end = ending->target;
    }
}

typedef struct Job {
    Planner planner;
    Segment *segment;
} Job;

static void plan(void *context) {
    Job *job = context;
    Planner *planner = &job->planner;
    lc_lower_segment(planner);
    lc_settle_results(planner);
    rewrite(planner);
    choose_kernels(planner);
    find_steps(&planner->graph);
    arrange_steps(planner);

    Segment *segment = ALLOCATE_IN_PLAN(planner, Segment, 1);
    segment->arena_bytes = (size_t)lc_place_buffers(&planner->attempt, &planner->graph.nodes);
    make_steps(planner, segment);
    set_ending(planner, segment);
    segment->input_count = planner->inputs.count;
    segment->inputs =
        keep(planner, planner->inputs.items, segment->input_count * sizeof(SegmentInput));
    segment->output_count = planner->outputs.count;
    segment->outputs =
        keep(planner, planner->outputs.items, segment->output_count * sizeof(SegmentOutput));
    segment->bases = ALLOCATE_IN_PLAN(
        planner, char *, FIRST_INPUT_BASE + segment->input_count + segment->output_count);
    if (segment->iterates) {
        segment->held = ALLOCATE_IN_PLAN(planner, lichen_value *, segment->input_count);
    }
    segment->arena = planner->plan;
    job->segment = segment;
}

bool lc_plan_segment(lichen_session *session, size_t start, Segment **segment,
                     lichen_error *error) {
    Job job = {.planner = {.session = session,
                           .attempt = {.arena = &session->planning, .error = error},
                           .plan = {.heap = &session->heap},
                           .position = start}};
    Planner *planner = &job.planner;
    planner->graph.attempt = &planner->attempt;
    planner->graph.rewrites = session->model->rewrites;
    planner->graph.text = &planner->plan;
    session->plan_count++;
    bool is_planned = lc_attempt(&planner->attempt, plan, &job);
    lc_arena_reset(&session->planning);
    *segment = job.segment;
    if (is_planned) {
        return true;
    }
    lc_arena_release(&planner->plan);
    if (planner->lacks_data) {
        return true;
    }
    if (planner->lowering != NULL) {
        lc_error_locate(error, "%s node '%s'", planner->lowering->operator_name,
                        planner->lowering->name);
    }
    if (error->code == LICHEN_ERROR_INPUT) {
        lc_session_mention_inputs(session, error);
    }
    return false;
}

void lc_segments_release(Segment *segment) {
    while (segment != NULL) {
        Arena arena = segment->arena;
        segment = segment->next;
        lc_arena_release(&arena);
    }
}
