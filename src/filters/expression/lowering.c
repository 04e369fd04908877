/* Each term is computed once, over the part of the window that its readers need. One that is read
 * at an offset is then padded, so that each reader is a view of it. The planner fuses the maps. */
#include "filters/expression/lowering.h"

#include "graph/movement.h"
#include "graph/views.h"

typedef struct Lowerer {
    const Expression *expression;
    const ImageStage *stage;
    Graph *graph;
    Tensor *window;
    Part *parts; /* By serial. */
} Lowerer;

/* ---- Reading terms -------------------------------------------------------------------------- */

/* `tensor` lies over `whole`. */
static Tensor *view_of(Graph *graph, Tensor *tensor, const Box *whole, const Box *box) {
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        Extent extent = box->axes[axis];
        if (extent.size != whole->axes[axis].size) {
            tensor = lc_slice(graph, tensor, axis - AXIS_Y, extent.start - whole->axes[axis].start,
                              extent.size, 1);
        }
    }
    return tensor;
}

/* Samples and truths keep their narrow types until they are read, where the cast fuses. */
static Tensor *read_reals(const Lowerer *lowerer, const Term *term, const Box *box) {
    Graph *graph = lowerer->graph;
    const Part *part = &lowerer->parts[term->serial];
    if (term->kind == TERM_NUMBER) {
        return lc_scalar(graph, LICHEN_F32, term->number);
    }
    return lc_cast(graph, view_of(graph, part->tensor, &part->computed, box), LICHEN_F32);
}

static Tensor *read_truths(const Lowerer *lowerer, const Term *term, const Box *box) {
    const Part *part = &lowerer->parts[term->serial];
    if (term->kind != TERM_NUMBER && part->tensor->type == LICHEN_BOOL) {
        return view_of(lowerer->graph, part->tensor, &part->computed, box);
    }
    return lc_cast(lowerer->graph, read_reals(lowerer, term, box), LICHEN_BOOL);
}

/* The box may pass the window's edges. */
static Tensor *read_padded(const Lowerer *lowerer, const Term *term, const Box *box) {
    /* With more readers than this, it pays to convert the samples once. */
    enum { FEW_READERS = 9 };
    Part *part = &lowerer->parts[term->serial];
    if (part->padded == NULL) {
        int64_t before[MAX_RANK] = {0};
        int64_t after[MAX_RANK] = {0};
        for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
            Extent read = part->read.axes[axis];
            before[axis - AXIS_Y] = part->computed.axes[axis].start - read.start;
            after[axis - AXIS_Y] = extent_end(read) - extent_end(part->computed.axes[axis]);
        }
        Tensor *inner = part->reader_count > FEW_READERS
                            ? lc_cast(lowerer->graph, part->tensor, LICHEN_F32)
                            : part->tensor;
        part->padded = lc_pad(lowerer->graph, inner, before, after, PAD_EDGE, NULL);
    }
    return view_of(lowerer->graph, part->padded, &part->read, box);
}

/* ---- Computing terms ------------------------------------------------------------------------ */

static Tensor *lower_operation(const Lowerer *lowerer, const Term *term, const Box *box) {
    MapOp op = term->op;
    bool is_logical = op == MAP_NOT || op == MAP_AND || op == MAP_OR;
    Tensor *operands[COUNT_OF(term->arguments)] = {0};
    for (int i = 0; i < map_op_arity(op); i++) {
        bool is_truth = is_logical || (op == MAP_SELECT && i == 0);
        operands[i] = (is_truth ? read_truths : read_reals)(lowerer, term->arguments[i], box);
    }
    if (op == MAP_SELECT) {
        return lc_select(lowerer->graph, operands[0], operands[1], operands[2]);
    }
    if (operands[1] == NULL) {
        return lc_unary(lowerer->graph, op, operands[0]);
    }
    /* Fusion tries the first operand first. In a long sum that should be the newest term, or the
     * additions would fill a map by themselves, and every term be stored. */
    const Term *second = term->arguments[1];
    bool swaps = (op == MAP_ADD || op == MAP_MIN || op == MAP_MAX) && second->kind != TERM_NUMBER &&
                 second->serial > term->arguments[0]->serial;
    return lc_binary(lowerer->graph, op, operands[swaps], operands[!swaps]);
}

/* Joins `count` neighbours that lie `step` apart, for each place that has them all. */
static Tensor *join_each(Graph *graph, MapOp op, Tensor *tensor, int axis, int64_t count,
                         int64_t step) {
    int64_t size = tensor_dim(tensor, axis) - (count - 1) * step;
    Tensor *joined = NULL;
    for (int64_t i = 0; i < count; i++) {
        Tensor *next = lc_cast(graph, lc_slice(graph, tensor, axis, i * step, size, 1), LICHEN_F32);
        joined = joined != NULL ? lc_binary(graph, op, joined, next) : next;
    }
    return joined;
}

/* The same in passes that grow with the logarithm of the count: first groups, and then a run of
 * those. Unlike a sliding sum, it confines NaN and rounds alike in every tile. */
static Tensor *join_run(Graph *graph, MapOp op, Tensor *tensor, int axis, int64_t count,
                        int64_t step) {
    enum { GROUP = 5 };
    if (count <= MAP_MAX_OPERANDS) {
        return join_each(graph, op, tensor, axis, count, step);
    }
    int64_t grouped = count - count % GROUP;
    int64_t size = tensor_dim(tensor, axis) - (count - 1) * step;
    Tensor *head = lc_slice(graph, tensor, axis, 0, size + (grouped - 1) * step, 1);
    Tensor *groups = join_each(graph, op, head, axis, GROUP, step);
    Tensor *joined = join_run(graph, op, groups, axis, grouped / GROUP, GROUP * step);
    if (grouped == count) {
        return joined;
    }
    Tensor *tail =
        lc_slice(graph, tensor, axis, grouped * step, tensor_dim(tensor, axis) - grouped * step, 1);
    return lc_binary(graph, op, joined, join_each(graph, op, tail, axis, count - grouped, step));
}

static Tensor *lower_coordinate(const Lowerer *lowerer, int axis, const Box *box) {
    Graph *graph = lowerer->graph;
    Tensor *origin = lc_slice(graph, lowerer->stage->origin, 0, AXIS_X - axis, 1, 1);
    Tensor *places = lc_cast(graph, origin, LICHEN_F32);
    /* Zeros are added along the other axis, so that maps fuse alike in a tile of one row. */
    for (int along = AXIS_Y; along <= AXIS_X; along++) {
        Extent extent = box->axes[along];
        float *steps = ALLOCATE(graph->attempt, float, (size_t)extent.size);
        for (int64_t i = 0; i < extent.size && along == axis; i++) {
            steps[i] = (float)(extent.start + i);
        }
        Shape shape = SHAPE(1, 1, 1);
        shape.dims[along - AXIS_Y] = extent.size;
        places = lc_binary(graph, MAP_ADD, places, lc_constant(graph, LICHEN_F32, shape, steps));
    }
    return places;
}

static Tensor *lower_index(const Lowerer *lowerer, const Term *term, const Box *box) {
    Graph *graph = lowerer->graph;
    double last = (double)(term->table->shape.dims[term->axis] - 1);
    Tensor *index = lc_unary(graph, MAP_FLOOR, read_reals(lowerer, term->arguments[0], box));
    return lc_saturate(graph, index, lc_scalar(graph, LICHEN_F32, 0),
                       lc_scalar(graph, LICHEN_F32, last));
}

static Tensor *lower_lookup(const Lowerer *lowerer, const Term *term, const Box *box) {
    Graph *graph = lowerer->graph;
    const LookupTable *table = term->table;
    Tensor *elements =
        lc_constant(graph, LICHEN_F32, SHAPE(shape_count(&table->shape)), table->elements);
    elements->buffer->is_lasting = true;
    Tensor *places = lc_cast(graph, read_reals(lowerer, term->arguments[0], box), LICHEN_I32);
    return lc_gather(graph, elements, places, 0);
}

static Tensor *lower_term(const Lowerer *lowerer, const Term *term, const Box *window) {
    Graph *graph = lowerer->graph;
    const Term *argument = term->arguments[0];
    Box box = lowerer->parts[term->serial].computed;
    switch (term->kind) {
    case TERM_IMAGE:
        return lc_crop(graph, lowerer->window, &box);
    case TERM_COORDINATE:
        return lower_coordinate(lowerer, term->axis, &box);
    case TERM_BAND: {
        const Part *part = &lowerer->parts[argument->serial];
        Tensor *bands = view_of(graph, part->tensor, &part->computed, &box);
        return lc_slice(graph, bands, 2, argument->is_per_band ? term->band : 0, 1, 1);
    }
    case TERM_OPERATION:
        return lower_operation(lowerer, term, &box);
    case TERM_INDEX:
        return lower_index(lowerer, term, &box);
    case TERM_LOOKUP:
        return lower_lookup(lowerer, term, &box);
    case TERM_SHIFT:
        box.axes[AXIS_Y].start += lc_term_offset(term, AXIS_Y, window);
        box.axes[AXIS_X].start += lc_term_offset(term, AXIS_X, window);
        return read_padded(lowerer, argument, &box);
    case TERM_RUN:
        box = lc_term_reach(term, box, window);
        return join_run(graph, term->op, read_padded(lowerer, argument, &box), term->axis - AXIS_Y,
                        2 * term->radius + 1, 1);
    default:
        return NULL; /* Numbers are made where they are read. */
    }
}

/* Each band gives all of the results in turn. */
static Tensor *join_results(const Lowerer *lowerer, const Box *crop) {
    Graph *graph = lowerer->graph;
    const TermList *results = &lowerer->expression->results;
    const StagePlan *plan = &lowerer->stage->plan;
    Shape shape = SHAPE(crop->axes[AXIS_Y].size, crop->axes[AXIS_X].size,
                        plan->bands / (int64_t)results->count);
    Tensor **columns = ALLOCATE(graph->attempt, Tensor *, results->count);
    for (size_t i = 0; i < results->count; i++) {
        Tensor *samples =
            lc_round_to_samples(graph, read_reals(lowerer, results->items[i], crop), plan->type);
        columns[i] = lc_unsqueeze(graph, lc_broadcast(graph, samples, shape), 3);
    }
    shape.dims[2] = plan->bands;
    return lc_reshape(graph, lc_concat(graph, columns, (int)results->count, 3), shape);
}

Tensor *lc_lower_expression(const Expression *expression, const ImageStage *stage, Graph *graph,
                            Tensor *window, const Box *crop) {
    Box whole = {{{0, 1}, {0, tensor_dim(window, 0)}, {0, tensor_dim(window, 1)}}};
    Lowerer lowerer = {expression, stage, graph, window,
                       lc_find_term_parts(graph->attempt, expression, &whole, crop)};
    for (size_t serial = 0; serial < expression->terms.count; serial++) {
        if (lowerer.parts[serial].is_needed) {
            lowerer.parts[serial].tensor =
                lower_term(&lowerer, expression->terms.items[serial], &whole);
        }
    }
    return join_results(&lowerer, crop);
}
