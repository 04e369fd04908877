/* How each primitive passes a line of places on. One without a rule here is an obstacle. */
#include "filters/model/trace.h"

#include "base/hash.h"
#include "base/integers.h"
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/resample.h"
#include "graph/window.h"

#include <math.h>
#include <string.h>

/* What is known of the results of one node. */
typedef struct Record {
    Line line;
    uint64_t content; /* Without a line: it changes if the image's size changes the elements. */
} Record;

typedef struct Tracer {
    Attempt *attempt;
    Line input;
    Record *records; /* By the buffers' serials. */
    const Node *node;
    Line *operands; /* Of that node. */
    Trace trace;
} Tracer;

static const Line no_line = {0};

static Line obstruct(Tracer *tracer, Obstacle obstacle) {
    if (tracer->trace.obstacle == OBSTACLE_NONE) {
        tracer->trace.obstacle = obstacle;
        tracer->trace.node_name = tracer->node != NULL ? tracer->node->name : "output";
    }
    return no_line;
}

static uint64_t content_of(const Tracer *tracer, const Buffer *buffer) {
    if (buffer->dependence == DEPENDS_ON_WEIGHTS) {
        return 0;
    }
    if (buffer->data != NULL) {
        return lc_hash_bytes(0, buffer->data, (size_t)buffer->bytes);
    }
    return buffer->producer != NULL ? tracer->records[buffer->serial].content : 0;
}

static Line line_of(Tracer *tracer, const Tensor *view) {
    const Buffer *buffer = view->buffer;
    const Line *whole =
        buffer->producer != NULL ? &tracer->records[buffer->serial].line : &tracer->input;
    if (buffer->data != NULL || whole->places == NULL) {
        return no_line;
    }
    Line line = lc_line_in_view(tracer->attempt, whole, view);
    return line.places != NULL ? line : obstruct(tracer, OBSTACLE_MIXING);
}

static bool lies_along(const Line *line, int axis) {
    return line->places != NULL && line->axis == axis;
}

/* Only padding may repeat one place of the image. */
static void drop_still_lines(Tracer *tracer) {
    for (int i = 0; i < tracer->node->input_count; i++) {
        if (lies_along(&tracer->operands[i], NO_AXIS)) {
            tracer->operands[i] = obstruct(tracer, OBSTACLE_MIXING);
        }
    }
}

/* With a place for each of `size` indices. */
static Line in_full(Tracer *tracer, const Line *line, int64_t size) {
    Line full = lc_line_refine(tracer->attempt, line, 1, size);
    return full.places != NULL ? full : obstruct(tracer, OBSTACLE_MIXING);
}

/* The line in the output's buffer, where `pitch` elements lie between the axis's indices. */
static Line stored(Line line, int64_t pitch) {
    line.step *= pitch;
    return line;
}

static Line stored_in_output(const Tracer *tracer, Line line) {
    return stored(line, node_output(tracer->node, 0)->strides[line.axis]);
}

/* ---- Place by place ------------------------------------------------------------------------- */

/* Brings two operands' lines to the same steps, and joins them. */
static Line join(Tracer *tracer, const Line *a, const Line *b) {
    if (a->places == NULL || b->places == NULL) {
        return a->places != NULL ? *a : *b;
    }
    int64_t turn = a->step * a->count;
    if (a->axis != b->axis || turn != b->step * b->count) {
        obstruct(tracer, OBSTACLE_MIXING);
        return *a;
    }
    int64_t step = greatest_common_divisor(a->step, b->step);
    Line joined = lc_line_refine(tracer->attempt, a, step, turn / step);
    Line other = lc_line_refine(tracer->attempt, b, step, turn / step);
    if (joined.places == NULL || other.places == NULL) {
        return obstruct(tracer, OBSTACLE_MIXING);
    }
    Place *places = lc_duplicate_in(tracer->attempt, tracer->attempt->arena, joined.places,
                                    (size_t)joined.count * sizeof(Place));
    for (int64_t i = 0; i < joined.count; i++) {
        lc_place_add(&places[i], &other.places[i]);
    }
    joined.places = places;
    return joined;
}

static bool has_axis(AxisSet axes, int axis) {
    return (axes >> axis & 1) != 0;
}

/* The first `count` inputs have the output's axes. The node works along some of those, `across`
 * for the first input and `others_across` for the rest, and keeps each index of any other apart. */
static Line pass_through(Tracer *tracer, int count, AxisSet across, AxisSet others_across,
                         Obstacle obstacle) {
    Line line = no_line;
    for (int i = 0; i < count; i++) {
        const Line *operand = &tracer->operands[i];
        if (operand->places != NULL && has_axis(i == 0 ? across : others_across, operand->axis)) {
            obstruct(tracer, obstacle);
        } else {
            line = join(tracer, &line, operand);
        }
    }
    if (line.places == NULL) {
        return no_line;
    }
    for (int i = 0; i < count; i++) {
        const Tensor *input = tracer->node->operands[i];
        if (tracer->operands[i].places == NULL && input->strides[line.axis] != 0 &&
            !has_axis(i == 0 ? across : others_across, line.axis)) {
            obstruct(tracer, OBSTACLE_POSITION);
        }
    }
    return stored_in_output(tracer, line);
}

static Line pass_first(Tracer *tracer, AxisSet across, Obstacle obstacle) {
    for (int i = 1; i < tracer->node->input_count; i++) {
        if (tracer->operands[i].places != NULL) {
            obstruct(tracer, OBSTACLE_MIXING);
        }
    }
    return pass_through(tracer, 1, across, 0, obstacle);
}

static AxisSet last_axis(const Node *node) {
    return 1U << node->operands[0]->shape.rank >> 1;
}

/* ---- Along the axis ------------------------------------------------------------------------- */

static Place *slide(Tracer *tracer, const Line *line, const WindowAxis *window, int64_t count) {
    Place *places = ALLOCATE(tracer->attempt, Place, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        TapRange taps = lc_window_taps(window, i, 0, line->count);
        int64_t start = i * window->stride - window->pad_before;
        places[i].signature = (uint64_t)taps.first;
        for (int64_t tap = taps.first; tap < taps.end; tap++) {
            lc_place_add(&places[i], &line->places[start + tap * window->dilation]);
        }
        places[i].padding |= start < 0 ? PADDED_BEFORE : 0;
        places[i].padding |=
            start + (window->size - 1) * window->dilation >= line->count ? PADDED_AFTER : 0;
    }
    return places;
}

static Line trace_window(Tracer *tracer) {
    const Node *node = tracer->node;
    const WindowAttributes *window = node->attributes;
    const Tensor *output = node_output(node, 0);
    bool pools = node->primitive == &lc_pool_primitive;
    Line line = tracer->operands[0];
    if (!pools && (tracer->operands[1].places != NULL || line.axis > window->rank)) {
        return obstruct(tracer, OBSTACLE_MIXING);
    }
    if (line.axis == 0 || line.axis > window->rank) {
        return stored(line, line.axis == 0 ? output->strides[0] : 1);
    }
    int along = line.axis - 1;
    line = in_full(tracer, &line, tensor_dim(node->operands[0], line.axis));
    if (line.places == NULL || window->positions[along] == 1) {
        return obstruct(tracer, pools ? OBSTACLE_POOLING : OBSTACLE_MIXING);
    }
    line.places = slide(tracer, &line, &window->axes[along], window->positions[along]);
    line.count = window->positions[along];
    int64_t pitch = tensor_dim(output, -1);
    for (int i = along + 1; i < window->rank; i++) {
        pitch *= window->positions[i];
    }
    return stored(line, pitch);
}

/* Along the image's axis, all but the longest part are padding. */
static Line trace_concat(Tracer *tracer) {
    const Node *node = tracer->node;
    int axis = (int)*(const int64_t *)node->attributes;
    int longest = 0;
    for (int i = 1; i < node->input_count; i++) {
        bool is_longer =
            tensor_dim(node->operands[i], axis) > tensor_dim(node->operands[longest], axis);
        if (lies_along(&tracer->operands[i], axis) &&
            (is_longer || !lies_along(&tracer->operands[longest], axis))) {
            longest = i;
        }
    }
    if (!lies_along(&tracer->operands[longest], axis)) {
        drop_still_lines(tracer);
        return pass_through(tracer, node->input_count, 1U << axis, 1U << axis, OBSTACLE_MIXING);
    }
    Line line = {axis, 1, tensor_dim(node_output(node, 0), axis), NULL};
    Place *next = ALLOCATE(tracer->attempt, Place, (size_t)line.count);
    line.places = next;
    for (int i = 0; i < node->input_count; i++) {
        const Line *operand = &tracer->operands[i];
        int64_t size = tensor_dim(node->operands[i], axis);
        if (operand->places != NULL && operand->axis != axis && operand->axis != NO_AXIS) {
            return obstruct(tracer, OBSTACLE_MIXING);
        }
        Line part = operand->places != NULL ? in_full(tracer, operand, size) : no_line;
        for (int64_t j = 0; j < size; j++, next++) {
            *next = part.places != NULL ? part.places[j] : (Place){0};
            next->padding |= i < longest ? PADDED_BEFORE : 0;
            next->padding |= i > longest ? PADDED_AFTER : 0;
        }
    }
    return stored_in_output(tracer, line);
}

static Line check_resizing(Tracer *tracer, const Line *source, Line line) {
    enum { FEW = 8 };
    Rhythm before = lc_find_rhythm(source->places, source->count);
    Rhythm after = lc_find_rhythm(line.places, line.count);
    /* Only as many places as would show a rhythm can show that there is none. */
    if (before.period > 0 && after.period == 0 &&
        before.end - before.first >= FEW * before.period) {
        obstruct(tracer, OBSTACLE_RESIZING);
    }
    return stored_in_output(tracer, line);
}

static Line trace_resample(Tracer *tracer) {
    /* Weights come from float32 coordinates, so those a period apart are only nearly the same. */
    const double weight_steps = 64;
    const Node *node = tracer->node;
    if (!lies_along(&tracer->operands[0], 1)) {
        return pass_first(tracer, 0, OBSTACLE_MIXING);
    }
    Line source = in_full(tracer, &tracer->operands[0], tensor_dim(node->operands[0], 1));
    const int64_t *sources = node->operands[1]->buffer->data;
    const double *weights = node->operands[2]->buffer->data;
    int64_t count = tensor_dim(node->operands[1], 0);
    int64_t taps = tensor_dim(node->operands[1], 1);
    if (source.places == NULL || count == 1) {
        return obstruct(tracer, OBSTACLE_POOLING);
    }
    Place *places = ALLOCATE(tracer->attempt, Place, (size_t)count);
    for (int64_t i = 0; i < count * taps; i++) {
        Place *place = &places[i / taps];
        if (i % taps > 0 && sources[i] == sources[i - 1]) {
            place->padding |= sources[i] == 0 ? PADDED_BEFORE : PADDED_AFTER;
        }
        if (weights[i] != 0) {
            lc_place_add(place, &source.places[sources[i]]);
            place->signature =
                hash_word(place->signature, (uint64_t)llround(weights[i] * weight_steps));
        }
    }
    return check_resizing(tracer, &source, (Line){1, 1, count, places});
}

static Line trace_gather(Tracer *tracer) {
    const Node *node = tracer->node;
    int axis = (int)*(const int64_t *)node->attributes;
    const Tensor *indices = node->operands[1];
    if (tracer->operands[0].places == NULL) {
        Line looked_up = tracer->operands[1];
        looked_up.axis = axis;
        return stored_in_output(tracer, looked_up);
    }
    if (!lies_along(&tracer->operands[0], axis)) {
        return pass_first(tracer, 0, OBSTACLE_MIXING);
    }
    Line source = in_full(tracer, &tracer->operands[0], tensor_dim(node->operands[0], axis));
    if (source.places == NULL || indices->buffer->data == NULL) {
        return obstruct(tracer, OBSTACLE_OPAQUE);
    }
    int64_t count = tensor_dim(indices, 0);
    Place *places = ALLOCATE(tracer->attempt, Place, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        int64_t index = lc_load_integer(indices->type, indices->buffer->data,
                                        indices->offset + i * indices->strides[0]);
        index = (index % source.count + source.count) % source.count;
        places[i] = source.places[index];
        /* Such an index may have been held within the axis. */
        places[i].padding |= index == 0 ? PADDED_BEFORE : 0;
        places[i].padding |= index == source.count - 1 ? PADDED_AFTER : 0;
    }
    return check_resizing(tracer, &source, (Line){axis, 1, count, places});
}

/* ---- The graph ------------------------------------------------------------------------------ */

static bool is_among(const Primitive *primitive, const char *const *names) {
    while (*names != NULL && strcmp(*names, primitive->name) != 0) {
        names++;
    }
    return *names != NULL;
}

static Line trace_node(Tracer *tracer) {
    static const char *const elementwise[] = {"map",       "rescale",       "fixed_squash",
                                              "find_keys", "check_indices", NULL};
    static const char *const row_by_row[] = {"forest", "distances", "pairs", "sort", "scan", NULL};
    const Node *node = tracer->node;
    const Primitive *primitive = node->primitive;
    if (primitive == &lc_concat_primitive) {
        return trace_concat(tracer);
    }
    drop_still_lines(tracer);
    if (is_among(primitive, elementwise)) {
        return pass_through(tracer, node->input_count, 0, 0, OBSTACLE_MIXING);
    }
    if (is_among(primitive, row_by_row)) {
        return pass_first(tracer, last_axis(node), OBSTACLE_MIXING);
    }
    if (primitive == &lc_row_primitive) {
        return pass_first(tracer, last_axis(node), OBSTACLE_NORMALIZING);
    }
    if (primitive == &lc_reduce_primitive) {
        const ReduceAttributes *attributes = node->attributes;
        return pass_first(tracer, attributes->axes, OBSTACLE_POOLING);
    }
    if (primitive == &lc_matmul_primitive) {
        return pass_through(tracer, 2, last_axis(node), last_axis(node) >> 1, OBSTACLE_MIXING);
    }
    if (primitive == &lc_convolve_primitive || primitive == &lc_pool_primitive) {
        return trace_window(tracer);
    }
    if (primitive == &lc_resample_primitive) {
        return trace_resample(tracer);
    }
    return primitive == &lc_gather_primitive ? trace_gather(tracer)
                                             : obstruct(tracer, OBSTACLE_OPAQUE);
}

/* A number that the image's size decides, such as a divisor, must show in the signatures. Tables
 * and windows along the axis show there by what they do. */
static uint64_t hash_constants(const Tracer *tracer, bool is_traced) {
    const Node *node = tracer->node;
    bool is_map = node->primitive == &lc_map_primitive;
    if (is_traced && node->primitive == &lc_resample_primitive) {
        return 0;
    }
    uint64_t hash =
        is_map || !is_traced ? lc_hash_bytes(0, node->attributes, node->attributes_size) : 0;
    bool has_indices =
        node->primitive == &lc_gather_primitive && tracer->operands[0].places != NULL;
    for (int i = 0; i < node->input_count - has_indices; i++) {
        if (tracer->operands[i].places == NULL) {
            hash = hash_word(hash, content_of(tracer, node->operands[i]->buffer));
        }
    }
    return is_traced ? hash : hash_word(hash, (uint64_t)node_output(node, 0)->buffer->bytes);
}

static Record record_node(Tracer *tracer) {
    const Node *node = tracer->node;
    bool is_traced = false;
    tracer->operands = ALLOCATE(tracer->attempt, Line, (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        tracer->operands[i] = line_of(tracer, node->operands[i]);
        is_traced |= tracer->operands[i].places != NULL;
    }
    if (node->dependence == DEPENDS_ON_DATA) {
        return (Record){obstruct(tracer, OBSTACLE_OPAQUE), 0};
    }
    Record record = {is_traced ? trace_node(tracer) : no_line, hash_constants(tracer, is_traced)};
    /* These places were made for this node. */
    Place *places = (Place *)record.line.places;
    for (int64_t i = 0; places != NULL && i < record.line.count; i++) {
        places[i].signature = hash_word(places[i].signature, record.content);
    }
    return record;
}

Trace lc_trace(Graph *graph, Line input, Tensor *result) {
    Attempt *attempt = graph->attempt;
    Place *places = ALLOCATE(attempt, Place, (size_t)input.count);
    for (int32_t i = 0; i < input.count; i++) {
        places[i] = (Place){.first = i, .end = i + 1};
    }
    input.places = places;
    Tracer tracer = {attempt, input, .records = ALLOCATE(attempt, Record, graph->nodes.count)};
    lc_graph_prune(graph, &result, 1);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        tracer.node = graph->nodes.items[i];
        const Buffer *buffer = node_output(tracer.node, 0)->buffer;
        if (buffer->dependence != DEPENDS_ON_WEIGHTS) {
            tracer.records[buffer->serial] = record_node(&tracer);
        }
    }
    tracer.node = NULL;
    Line line = line_of(&tracer, result);
    if (line.places != NULL && line.axis != NO_AXIS) {
        tracer.trace.line = in_full(&tracer, &line, tensor_dim(result, line.axis));
    }
    return tracer.trace;
}
