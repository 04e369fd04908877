/* Building map nodes. */
#include "graph/map.h"

#include "graph/views.h"

#include <math.h>

enum { MOST_ARGUMENTS = 3 };

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *tensors[MAX_WALKED] = {node_output(node, 0)};
    void *data[MAX_WALKED] = {call_output(node, call, 0)};
    for (int i = 0; i < node->input_count; i++) {
        tensors[1 + i] = node->operands[i];
        data[1 + i] = call->data[i];
    }
    lc_map_evaluate(node->attributes, tensors, data);
    return true;
}

const Primitive lc_map_primitive = {.name = "map", .reference = run_reference};

static int64_t distinct_count(const Tensor *tensor) {
    int64_t count = 1;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        count *= tensor->strides[axis] == 0 ? 1 : tensor->shape.dims[axis];
    }
    return count;
}

static bool is_known_number(const Tensor *tensor) {
    return tensor->buffer->data != NULL && tensor_count(tensor) > 0 && distinct_count(tensor) == 1;
}

/* Along an axis that every argument broadcasts, one element is computed and broadcast in turn. */
static Shape without_common_broadcasts(Tensor **views, int count) {
    Shape shape = views[0]->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        bool varies = shape.dims[axis] == 0;
        for (int i = 0; i < count; i++) {
            varies |= views[i]->strides[axis] != 0;
        }
        shape.dims[axis] = varies ? shape.dims[axis] : 1;
    }
    for (int i = 0; i < count; i++) {
        views[i]->shape = shape;
    }
    return shape;
}

/* Of two as large, the later. In x + f(x) that is f's own order, so the sum can be its epilogue. */
static bool sets_order_before(const Tensor *a, const Tensor *b) {
    int64_t excess = distinct_count(a) - distinct_count(b);
    return excess > 0 || (excess == 0 && a->buffer->serial > b->buffer->serial);
}

static Tensor *apply(Graph *graph, MapOp op, lichen_type type, Tensor *const *arguments) {
    int count = map_op_arity(op);
    Shape shape = arguments[0]->shape;
    for (int i = 1; i < count; i++) {
        shape = lc_broadcast_shapes(graph, &shape, &arguments[i]->shape);
    }
    Tensor *views[MOST_ARGUMENTS] = {lc_broadcast(graph, arguments[0], shape)};
    const Tensor *largest = views[0];
    for (int i = 1; i < count; i++) {
        views[i] = lc_broadcast(graph, arguments[i], shape);
        largest = sets_order_before(views[i], largest) ? views[i] : largest;
    }
    Shape computed = without_common_broadcasts(views, count);

    MapProgram program = {.length = count + 1};
    Tensor *operands[MOST_ARGUMENTS + 1];
    Node node = {.primitive = &lc_map_primitive, .attributes = &program, .operands = operands};
    for (int i = 0; i < count; i++) {
        const Tensor *view = views[i];
        MapInstruction *source = &program.code[i];
        source->type = (uint8_t)view->type;
        if (is_known_number(view)) {
            source->op = MAP_CONSTANT;
            source->constant = lc_load_number(view->type, view->buffer->data, view->offset);
            if (view->dependence != DEPENDS_ON_WEIGHTS) {
                node.dependence = DEPENDS_ON_SHAPES;
            }
        } else {
            source->op = MAP_LOAD;
            source->arguments[0] = (uint8_t)program.operand_count;
            operands[program.operand_count++] = views[i];
        }
        program.code[count].arguments[i] = (uint8_t)i;
    }
    program.code[count].op = (uint8_t)op;
    program.code[count].type = (uint8_t)type;

    AxisOrder order = lc_tensor_order(largest);
    Tensor *output = lc_new_tensor(graph, type, &computed, &order);
    operands[program.operand_count] = output;
    node.input_count = program.operand_count;
    node.output_count = 1;
    node.attributes_size = map_program_size(&program);
    node.flops = (double)tensor_count(output);
    lc_add_node(graph, &node);
    return lc_shape_equal(&computed, &shape) ? output : lc_broadcast(graph, output, shape);
}

static void require_type_for(Graph *graph, MapOp op, const Tensor *tensor) {
    bool needs_bits = op == MAP_NOT || (op >= MAP_AND && op <= MAP_SHIFT_RIGHT);
    lc_require_number(graph, tensor);
    if (op >= MAP_SQRT && op <= MAP_ATANH) {
        lc_require_float(graph, tensor);
    } else if (needs_bits && type_is_float(tensor->type)) {
        lc_reject(graph, "an operand is %s; expected an integer or bool type",
                  type_name(tensor->type));
    }
}

Tensor *lc_unary(Graph *graph, MapOp op, Tensor *a) {
    require_type_for(graph, op, a);
    return apply(graph, op, a->type, (Tensor *[MOST_ARGUMENTS]){a});
}

/* The common powers, without pow. */
static Tensor *simple_power(Graph *graph, Tensor *base, const Tensor *exponent) {
    if (!type_is_float(base->type) || !is_known_number(exponent) || tensor_count(exponent) != 1 ||
        exponent->shape.rank > base->shape.rank) {
        return NULL;
    }
    double power = lc_read_real(graph, exponent);
    if (fabs(power) == 0.5 || fabs(power) == 1) {
        Tensor *root = fabs(power) == 1 ? base : lc_unary(graph, MAP_SQRT, base);
        return power > 0 ? root
                         : lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, base->type, 1), root);
    }
    if (power != 2 && power != 3 && power != 4) {
        return NULL;
    }
    Tensor *square = lc_binary(graph, MAP_MULTIPLY, base, base);
    return power == 2 ? square : lc_binary(graph, MAP_MULTIPLY, square, power == 3 ? base : square);
}

Tensor *lc_binary(Graph *graph, MapOp op, Tensor *a, Tensor *b) {
    require_type_for(graph, op, a);
    lc_require_same_type(graph, a, b);
    Tensor *simpler =
        op == MAP_POWER ? simple_power(graph, a, b) : lc_try_normalization(graph, op, a, b);
    if (simpler != NULL) {
        return simpler;
    }
    lichen_type type = op >= MAP_EQUAL ? LICHEN_BOOL : a->type;
    return apply(graph, op, type, (Tensor *[MOST_ARGUMENTS]){a, b});
}

Tensor *lc_with_number(Graph *graph, MapOp op, Tensor *a, double number) {
    return lc_binary(graph, op, a, lc_scalar(graph, a->type, number));
}

Tensor *lc_is_nan(Graph *graph, Tensor *x) {
    return lc_unary(graph, MAP_NOT, lc_binary(graph, MAP_EQUAL, x, x));
}

Tensor *lc_select(Graph *graph, Tensor *condition, Tensor *if_true, Tensor *if_false) {
    if (condition->type != LICHEN_BOOL) {
        lc_reject(graph, "the condition is %s; expected bool", type_name(condition->type));
    }
    lc_require_number(graph, if_true);
    lc_require_same_type(graph, if_true, if_false);
    return apply(graph, MAP_SELECT, if_true->type, (Tensor *[]){condition, if_true, if_false});
}

Tensor *lc_saturate(Graph *graph, Tensor *a, Tensor *low, Tensor *high) {
    lc_require_float(graph, a);
    lc_require_same_type(graph, a, low);
    lc_require_same_type(graph, a, high);
    return apply(graph, MAP_SATURATE, a->type, (Tensor *[]){a, low, high});
}

bool lc_is_known_number(const Tensor *tensor, double *number) {
    if (!type_is_number(tensor->type) || !is_known_number(tensor)) {
        return false;
    }
    *number = lc_load_real(tensor->type, tensor->buffer->data, tensor->offset);
    return true;
}

Tensor *lc_twin(Graph *graph, const Tensor *tensor, Buffer *twin, lichen_type type) {
    Tensor *view = lc_new_view(graph, tensor);
    view->type = type;
    view->buffer = twin;
    return view;
}

Tensor *lc_cast(Graph *graph, Tensor *a, lichen_type type) {
    if (a->type == type) {
        return a;
    }
    if (type == LICHEN_F32 && a->buffer->reals != NULL && a->buffer->data == NULL) {
        return lc_twin(graph, a, a->buffer->reals, LICHEN_F32);
    }
    if (!type_is_number(a->type) || !type_is_number(type)) {
        lc_abandon(graph->attempt, LICHEN_ERROR_UNSUPPORTED, "cannot cast %s to %s",
                   type_name(a->type), type_name(type));
    }
    return apply(graph, MAP_CAST, type, (Tensor *[MOST_ARGUMENTS]){a});
}

Tensor *lc_widen(Graph *graph, Tensor *a) {
    if (a->buffer->wide == NULL || type_size(a->type) != 2 || !type_is_float(a->type)) {
        return lc_cast(graph, a, LICHEN_F32);
    }
    return lc_twin(graph, a, a->buffer->wide, LICHEN_F32);
}

Tensor *lc_narrow(Graph *graph, Tensor *a, lichen_type type) {
    Tensor *narrow = lc_cast(graph, a, type);
    /* A cast keeps the order of a whole buffer, so each view of the one is a view of the other. */
    if (lc_tensor_covers_buffer(a) && narrow != a) {
        narrow->buffer->wide = a->buffer;
    }
    return narrow;
}

Tensor *lc_copy(Graph *graph, Tensor *a, const AxisOrder *order) {
    MapProgram program = {1, 1, {{.op = MAP_LOAD, .type = (uint8_t)a->type}}};
    Tensor *operands[] = {a, lc_new_tensor(graph, a->type, &a->shape, order)};
    lc_add_node(graph, &(Node){.primitive = &lc_map_primitive,
                               .attributes = &program,
                               .attributes_size = map_program_size(&program),
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1});
    return operands[1];
}

static bool fits_float_lane(lichen_type type) {
    return type == LICHEN_F32 || type == LICHEN_BOOL;
}

static bool runs_in_float_lanes(const MapProgram *program, int position) {
    const MapInstruction *instruction = &program->code[position];
    bool is_last = position == program->length - 1;
    if (instruction->op == MAP_LOAD) {
        /* Its readers are checked in turn. */
        return !is_last || fits_float_lane(instruction->type);
    }
    if (instruction->op == MAP_CAST) {
        const MapInstruction *source = &program->code[instruction->arguments[0]];
        if (fits_float_lane(source->type)) {
            return is_last || fits_float_lane(instruction->type);
        }
        return source->op == MAP_LOAD && instruction->type == LICHEN_F32;
    }
    for (int i = 0; i < map_op_arity(instruction->op); i++) {
        if (!fits_float_lane(program->code[instruction->arguments[i]].type)) {
            return false;
        }
    }
    if (instruction->type != LICHEN_BOOL) {
        return instruction->type == LICHEN_F32;
    }
    /* Arithmetic on bools could leave a lane at something other than 0 or 1. */
    MapOp op = instruction->op;
    return op == MAP_CONSTANT || op == MAP_NOT || (op >= MAP_AND && op <= MAP_XOR) ||
           op >= MAP_EQUAL;
}

bool lc_map_is_single_precision(const MapProgram *program) {
    for (int position = 0; position < program->length; position++) {
        if (!runs_in_float_lanes(program, position)) {
            return false;
        }
    }
    return true;
}
