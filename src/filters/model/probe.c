/* Trying a model on sizes of input, without running it if that can be helped. */
#include "filters/model/network.h"

#include "base/integers.h"
#include "runtime/memory_limit.h"
#include "runtime/plan.h"

#include <string.h>

static Shape input_shape(const Terminal *input, const int64_t *sizes) {
    Shape shape = {.rank = input->rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = axis == input->band_axis ? input->bands : 1;
    }
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        if (input->axes[axis] != NO_AXIS) {
            shape.dims[input->axes[axis]] = sizes[axis];
        }
    }
    return shape;
}

/* This goes round the declared shape, since the graph itself says which sizes it takes. */
bool lc_network_feed(const Network *network, const int64_t *sizes, const void *data,
                     lichen_error *error) {
    SlotState *state = &network->stage->session->slots[network->port->slot];
    Shape wanted = input_shape(&network->input, sizes);
    Shape shape;
    return lc_shape_make(&shape, wanted.dims, wanted.rank, LICHEN_ERROR_INPUT, error) &&
           lc_value_rewrap(&state->value, network->input.type, &shape, data, error);
}

typedef struct Lowered {
    Planner planner;
    Probe *probe;
} Lowered;

static void lower(void *context) {
    Lowered *lowered = context;
    Planner *planner = &lowered->planner;
    Probe *probe = lowered->probe;
    lc_lower_segment(planner);
    probe->is_one_graph = planner_reaches_end(planner);
    if (!probe->is_one_graph) {
        return;
    }
    lichen_session *session = planner->session;
    Tensor *result = session->slots[session->goal->selection.results[0]].tensor;
    probe->type = result->type;
    probe->shape = result->shape;
    if (probe->inspect != NULL) {
        probe->inspect(&planner->graph, result, probe->context);
    }
}

static bool try_lowering(lichen_session *session, Probe *probe) {
    Lowered lowered = {{.session = session,
                        .attempt = {.arena = &session->planning, .error = &probe->error},
                        .plan = {.heap = &session->heap}},
                       probe};
    Planner *planner = &lowered.planner;
    planner->graph.attempt = &planner->attempt;
    planner->graph.text = &planner->plan;
    session->plan_count++;
    session->is_preparing = true;
    probe->is_one_graph = false;
    bool is_lowered = lc_attempt(&planner->attempt, lower, &lowered) || planner->lacks_data;
    if (!is_lowered && planner->lowering != NULL) {
        lc_error_locate(&probe->error, "%s node '%s'", planner->lowering->operator_name,
                        planner->lowering->name);
    }
    lc_arena_release(&planner->plan);
    lc_arena_reset(&session->planning);
    return is_lowered;
}

static bool try_running(const Network *network, const int64_t *sizes, Probe *probe) {
    ImageStage *stage = network->stage;
    Shape shape = input_shape(&network->input, sizes);
    int64_t bytes = shape_count(&shape) * type_size(network->input.type);
    void *zeros = lc_stage_reserve(stage, bytes, &probe->error);
    if (zeros == NULL) {
        return false;
    }
    memset(zeros, 0, (size_t)bytes);
    if (!lc_network_feed(network, sizes, zeros, &probe->error) ||
        !lc_session_run(stage->session, false, &probe->error)) {
        return false;
    }
    const lichen_value *result = stage->session->goal->outputs[0].state.value;
    probe->type = result->kind == LICHEN_TENSOR ? result->type : LICHEN_TYPE_UNKNOWN;
    probe->shape = result->shape;
    return true;
}

bool lc_network_probe(const Network *network, const int64_t *sizes, Probe *probe) {
    Attempt *attempt = network->stage->attempt;
    if (lc_network_feed(network, sizes, NULL, &probe->error) &&
        try_lowering(network->stage->session, probe) &&
        (probe->is_one_graph || try_running(network, sizes, probe))) {
        return true;
    }
    lc_explain_refusal(&network->stage->session->heap, &probe->error);
    lichen_status code = probe->error.code;
    if (code == LICHEN_ERROR_MEMORY || code == LICHEN_ERROR_LIMIT || code == LICHEN_ERROR_DEVICE ||
        code == LICHEN_ERROR_CANCELLED) {
        *attempt->error = probe->error;
        lc_abandon_as_is(attempt);
    }
    return false;
}

typedef struct Tracing {
    Line input;
    Arena *lasting;
    Trace *trace;
} Tracing;

static void trace_graph(Graph *graph, Tensor *result, void *context) {
    const Tracing *tracing = context;
    *tracing->trace = lc_trace(graph, tracing->input, result);
    Line *line = &tracing->trace->line;
    if (line->places != NULL) {
        line->places = lc_duplicate_in(graph->attempt, tracing->lasting, line->places,
                                       (size_t)line->count * sizeof(Place));
    }
}

bool lc_network_trace(const Network *network, const int64_t *sizes, int axis, Probe *probe,
                      Trace *trace) {
    Shape shape = input_shape(&network->input, sizes);
    Tracing tracing = {{.step = 1, .count = sizes[axis]}, network->stage->attempt->arena, trace};
    for (int inner = network->input.axes[axis] + 1; inner < shape.rank; inner++) {
        tracing.input.step = multiply_saturating(tracing.input.step, shape.dims[inner]);
    }
    *trace = (Trace){.obstacle = OBSTACLE_OPAQUE};
    *probe = (Probe){.inspect = trace_graph, .context = &tracing};
    bool fits = lc_network_probe(network, sizes, probe);
    probe->inspect = NULL;
    probe->context = NULL;
    return fits;
}
