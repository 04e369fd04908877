/* SLICE and STRIDED_SLICE. Each is two instructions: one works out the cut, and the other takes it.
 *
 * Where the bounds are known, the first folds away and the second gives a view. Where the data
 * decides them, only the cut's sizes become part of a plan's key, so one plan serves every step of
 * a loop that slices by its counter. */
#include "graph/movement.h"
#include "tflite/compile.h"

enum { BEGIN_MASK, END_MASK, ELLIPSIS_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK, OFFSET };
enum { PLAIN, STRIDED };

/* A cut is these lists. All but the last have a number for each of the input's axes. */
enum { CUT_STARTS, CUT_COUNTS, CUT_STEPS, CUT_SHAPE, CUT_LISTS };

typedef struct Span {
    int64_t start;
    int64_t count;
    int64_t step;
} Span;

enum { WHOLE_AXIS = -1, NEW_AXIS = -2 };

/* What becomes of one axis. */
typedef struct AxisRule {
    int8_t place; /* In the lists of bounds, or WHOLE_AXIS or NEW_AXIS. */
    bool ignores_begin;
    bool ignores_end;
    bool is_dropped;
} AxisRule;

/* The attributes of the node that works out a cut. Its inputs are the lists of bounds. */
typedef struct Rules {
    int64_t sizes[MAX_RANK];
    AxisRule axes[2 * MAX_RANK]; /* The input's and the new ones, in order. */
    int16_t count;
    int16_t result_rank;
    int16_t variant;
    int16_t end_is_offset;
} Rules;

/* ---- Working out the cut -------------------------------------------------------------------- */

static int64_t bound(const Node *node, const Call *call, int list, AxisRule rule) {
    const Tensor *bounds = node->operands[list];
    return lc_load_integer(bounds->type, call->data[list], rule.place * bounds->strides[0]);
}

static bool plain_span(const Node *node, const Call *call, AxisRule rule, int64_t size,
                       Span *span) {
    int64_t start = bound(node, call, 0, rule);
    int64_t count = bound(node, call, 1, rule);
    if (start < 0 || start > size || count < -1 || count > size - start) {
        return lc_fail(call->error, LICHEN_ERROR_INPUT,
                       "%" PRId64 " elements from %" PRId64 " do not fit an axis of size %" PRId64,
                       count, start, size);
    }
    *span = (Span){start, count == -1 ? size - start : count, 1};
    return true;
}

/* As Python reads a slice's bound. */
static int64_t held_position(int64_t position, int64_t size, int64_t step) {
    int64_t before_first = step < 0 ? -1 : 0;
    return clamp_i64(position < 0 ? position + size : position, before_first, size + before_first);
}

static bool strided_span(const Node *node, const Call *call, AxisRule rule, int64_t size,
                         Span *span) {
    const Rules *rules = node->attributes;
    int64_t step = clamp_i64(bound(node, call, 2, rule), -MAX_ELEMENTS, MAX_ELEMENTS);
    if (step == 0) {
        return lc_fail(call->error, LICHEN_ERROR_INPUT, "stride %d is 0", rule.place);
    }
    int64_t first = step > 0 ? 0 : -1;
    int64_t begin = rule.ignores_begin ? first : bound(node, call, 0, rule);
    int64_t start = held_position(begin, size, step);
    if (rule.is_dropped) {
        *span = (Span){start, 1, 1};
        return (begin >= -size && begin < size) ||
               lc_fail(call->error, LICHEN_ERROR_INPUT,
                       "index %" PRId64 " is out of range for an axis of size %" PRId64, begin,
                       size);
    }
    int64_t end = clamp_i64(bound(node, call, 1, rule), -2 * MAX_ELEMENTS, 2 * MAX_ELEMENTS);
    if (rule.ignores_end) {
        end = step > 0 ? size : -1;
    } else if (rules->end_is_offset) {
        end = clamp_i64(start + end, -1, size + first);
    } else {
        end = held_position(end, size, step);
    }
    int64_t count = step > 0 ? divide_up(end - start, step) : divide_up(start - end, -step);
    *span = (Span){start, max_i64(count, 0), step};
    return true;
}

static bool run_cut(const Node *node, const Call *call) {
    const Rules *rules = node->attributes;
    int64_t *starts = call_output(node, call, CUT_STARTS);
    int64_t *counts = call_output(node, call, CUT_COUNTS);
    int64_t *steps = call_output(node, call, CUT_STEPS);
    int64_t *next_size = call_output(node, call, CUT_SHAPE);
    for (int i = 0, axis = 0; i < rules->count; i++) {
        AxisRule rule = rules->axes[i];
        if (rule.place == NEW_AXIS) {
            *next_size++ = 1;
            continue;
        }
        int64_t size = rules->sizes[axis];
        Span span = {0, size, 1};
        if (rule.place != WHOLE_AXIS &&
            !(rules->variant == PLAIN ? plain_span : strided_span)(node, call, rule, size, &span)) {
            return false;
        }
        starts[axis] = span.start;
        counts[axis] = span.count;
        steps[axis++] = span.step;
        if (!rule.is_dropped) {
            *next_size++ = span.count;
        }
    }
    return true;
}

static void add_rule(Rules *rules, AxisRule rule) {
    rules->axes[rules->count++] = rule;
    if (!rule.is_dropped) {
        rules->result_rank++;
    }
}

static bool has_bit(const LiteOp *op, int mask, int place) {
    return op->variant == STRIDED && ((uint64_t)lite_int(op, mask, 0) >> place & 1) != 0;
}

/* An ellipsis, which is implied after the last place, stands for the axes that no place names. */
static Rules read_rules(const LiteOp *op, const Shape *shape, int length) {
    Rules rules = {.variant = (int16_t)op->variant};
    rules.end_is_offset = (int16_t)(op->variant == STRIDED && lite_flag(op, OFFSET));
    int unnamed = shape->rank;
    for (int place = 0; place < length; place++) {
        unnamed -= !has_bit(op, ELLIPSIS_MASK, place) && !has_bit(op, NEW_AXIS_MASK, place);
    }
    if (unnamed < 0 || (op->variant == PLAIN && unnamed > 0)) {
        lc_reject(op->graph, "there are bounds for %d axes of the shape %s", shape->rank - unnamed,
                  lc_shape_text(shape).text);
    }
    for (int place = 0; place <= length; place++) {
        if (place == length || has_bit(op, ELLIPSIS_MASK, place)) {
            for (; unnamed > 0; unnamed--) {
                add_rule(&rules, (AxisRule){.place = WHOLE_AXIS});
            }
        } else if (has_bit(op, NEW_AXIS_MASK, place)) {
            add_rule(&rules, (AxisRule){.place = NEW_AXIS});
        } else {
            add_rule(&rules, (AxisRule){(int8_t)place, has_bit(op, BEGIN_MASK, place),
                                        has_bit(op, END_MASK, place),
                                        has_bit(op, SHRINK_AXIS_MASK, place)});
        }
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        rules.sizes[axis] = shape->dims[axis];
    }
    return rules;
}

static Tensor *bounds_input(const LiteOp *op, int index) {
    Tensor *bounds = lite_input(op, index);
    if (!type_is_integer(bounds->type) || bounds->shape.rank != 1 ||
        tensor_count(bounds) > MAX_RANK ||
        tensor_count(bounds) != tensor_count(lite_input(op, 1))) {
        lc_reject(op->graph,
                  "input %d is %s of shape %s; expected lists of up to %d integers, all as long",
                  index, type_name(bounds->type), lc_shape_text(&bounds->shape).text, MAX_RANK);
    }
    return bounds;
}

static void lower_cut(const Lowering *lowering) {
    static const Primitive primitive = {
        .name = "slice_bounds", .attributes_size = sizeof(Rules), .reference = run_cut};
    const LiteNode *node = lowering->source;
    LiteOp op = {lowering->graph, node, node->code->row->variant, lowering->inputs,
                 .input_count = lowering->input_count};
    const Shape *shape = &lite_input(&op, 0)->shape;
    Tensor *operands[3 + CUT_LISTS];
    int list_count = op.input_count - 1;
    for (int i = 0; i < list_count; i++) {
        operands[i] = bounds_input(&op, 1 + i);
    }
    Rules rules = read_rules(&op, shape, (int)tensor_count(lite_input(&op, 1)));
    for (int i = 0; i < CUT_LISTS; i++) {
        Shape length = SHAPE(i == CUT_SHAPE ? rules.result_rank : shape->rank);
        lowering->outputs[i] = lc_new_tensor(op.graph, LICHEN_I64, &length, NULL);
        operands[list_count + i] = lowering->outputs[i];
    }
    lc_add_node(op.graph, &(Node){.primitive = &primitive,
                                  .attributes = &rules,
                                  .operands = operands,
                                  .input_count = list_count,
                                  .output_count = CUT_LISTS});
}

/* ---- Taking it ------------------------------------------------------------------------------ */

static Tensor *gather_span(Graph *graph, Tensor *x, int axis, Tensor *starts, int64_t count,
                           int64_t step) {
    Tensor *indices = lc_slice(graph, starts, 0, axis, 1, 1);
    if (count > 1) {
        Tensor *offsets = lc_with_number(graph, MAP_MULTIPLY, lc_iota(graph, count), (double)step);
        indices = lc_binary(graph, MAP_ADD, indices, offsets);
    }
    return lc_gather(graph, x, indices, axis);
}

/* Its inputs are the tensor, and then the cut. */
static Tensor *lower_take(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    Shape shape = lc_lite_input_shape(op, 1 + CUT_SHAPE);
    const int64_t *counts = lc_lite_input_integers(op, 1 + CUT_COUNTS).items;
    const int64_t *steps = lc_lite_input_integers(op, 1 + CUT_STEPS).items;
    Tensor *starts = lite_input(op, 1 + CUT_STARTS);
    bool is_fixed = starts->buffer->data != NULL;
    const int64_t *fixed = is_fixed ? lc_lite_input_integers(op, 1 + CUT_STARTS).items : NULL;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t count = counts[axis];
        if (is_fixed) {
            x = lc_slice(graph, x, axis, fixed[axis], count, steps[axis]);
        } else if (count == 0 || count == tensor_dim(x, axis)) {
            x = lc_slice(graph, x, axis, steps[axis] > 0 ? 0 : count - 1, count, steps[axis]);
        } else {
            x = gather_span(graph, x, axis, starts, count, steps[axis]);
        }
    }
    return lc_reshape(graph, x, shape);
}

static void compile_slice(LiteScope *scope, const LiteNode *node) {
    Instruction cut = lc_lite_operands(scope, node);
    Instruction take = cut;
    SlotId *slots = ALLOCATE(scope->attempt, SlotId, 1 + CUT_LISTS);
    slots[0] = cut.inputs[0];
    for (int i = 1; i <= CUT_LISTS; i++) {
        slots[i] = lc_program_add_slot(scope->attempt, scope->program, node->name, NULL);
    }
    cut.lower = lower_cut;
    cut.outputs = slots + 1;
    cut.output_count = CUT_LISTS;
    lc_lite_emit(scope, node, cut);

    take.lower = lc_lite_lower;
    take.inputs = slots;
    take.input_count = 1 + CUT_LISTS;
    lc_lite_emit(scope, node, take);
}

static const LiteOperator rows[] = {
    {"SLICE", {3, 3}, {1, 1}, .lower = lower_take, PLAIN, .compile = compile_slice},
    {"STRIDED_SLICE", {4, 4}, {1, 1}, .lower = lower_take, STRIDED, .compile = compile_slice},
};

const LiteFamily lc_lite_slicing = {rows, COUNT_OF(rows), "all"};
