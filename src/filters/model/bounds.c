#include "filters/model/bounds.h"

#include "graph/map.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/resample.h"

#include <math.h>

/* Nodes may share their sources, so following them without end could take exponential time. */
enum { MOST_NODES_FOLLOWED = 256, MOST_ELEMENTS_READ = 1 << 16 };

static const Bounds unit = {0, 1};
static const Bounds endless = {-INFINITY, INFINITY};

static double as_real(lichen_type type, Number number) {
    lc_convert_numbers(type, LICHEN_F64, 1, &number);
    return number.real;
}

Bounds lc_type_bounds(lichen_type type) {
    if (!type_is_number(type)) {
        return endless;
    }
    return (Bounds){as_real(type, lc_lowest_number(type)), as_real(type, lc_highest_number(type))};
}

static Bounds either(Bounds a, Bounds b) {
    return (Bounds){fmin(a.lowest, b.lowest), fmax(a.highest, b.highest)};
}

static Bounds scaled(Bounds a, double factor) {
    double first = a.lowest * factor;
    double second = a.highest * factor;
    return isnan(first + second) ? endless : (Bounds){fmin(first, second), fmax(first, second)};
}

static Bounds apply(MapOp op, Bounds a, Bounds b, Bounds c) {
    switch (op) {
    case MAP_CAST:
        return a;
    case MAP_SIGMOID:
        return unit;
    case MAP_ROUND:
        return (Bounds){rint(a.lowest), rint(a.highest)};
    case MAP_ADD:
        return (Bounds){a.lowest + b.lowest, a.highest + b.highest};
    case MAP_SUBTRACT:
        return (Bounds){a.lowest - b.highest, a.highest - b.lowest};
    case MAP_MULTIPLY:
        return either(scaled(a, b.lowest), scaled(a, b.highest));
    case MAP_DIVIDE:
        return b.lowest > 0 ? either(scaled(a, 1 / b.lowest), scaled(a, 1 / b.highest)) : endless;
    case MAP_MIN:
        return (Bounds){fmin(a.lowest, b.lowest), fmin(a.highest, b.highest)};
    case MAP_MAX:
        return (Bounds){fmax(a.lowest, b.lowest), fmax(a.highest, b.highest)};
    case MAP_SELECT:
        return either(b, c);
    case MAP_SATURATE:
        return (Bounds){fmin(fmax(rint(a.lowest), b.lowest), c.lowest),
                        fmin(fmax(rint(a.highest), b.highest), c.highest)};
    default:
        return endless;
    }
}

/* What does not fit a type wraps round, to anywhere in it. */
static Bounds within_type(Bounds bounds, lichen_type type) {
    Bounds whole = lc_type_bounds(type);
    return bounds.lowest >= whole.lowest && bounds.highest <= whole.highest ? bounds : whole;
}

static Bounds follow(const Tensor *tensor, int *nodes_left);

static Bounds of_map(const Node *node, int *nodes_left) {
    const MapProgram *program = node->attributes;
    Bounds results[MAP_MAX_LENGTH] = {{0, 0}};
    for (int i = 0; i < program->length; i++) {
        const MapInstruction *step = &program->code[i];
        const uint8_t *arguments = step->arguments;
        if (step->op == MAP_LOAD) {
            results[i] = follow(node->operands[arguments[0]], nodes_left);
        } else if (step->op == MAP_CONSTANT) {
            double number = as_real(step->type, step->constant);
            results[i] = (Bounds){number, number};
        } else {
            Bounds bounds = apply((MapOp)step->op, results[arguments[0]], results[arguments[1]],
                                  results[arguments[2]]);
            results[i] = within_type(bounds, step->type);
        }
    }
    return results[program->length - 1];
}

static Bounds of_node(const Node *node, int *nodes_left) {
    const Primitive *primitive = node->primitive;
    if (primitive == &lc_map_primitive) {
        return of_map(node, nodes_left);
    }
    if (primitive == &lc_gather_primitive || primitive == &lc_resample_primitive) {
        return follow(node->operands[0], nodes_left);
    }
    if (primitive == &lc_row_primitive) {
        return ((const RowAttributes *)node->attributes)->op == ROW_SOFTMAX ? unit : endless;
    }
    if (primitive == &lc_reduce_primitive &&
        ((const ReduceAttributes *)node->attributes)->op > REDUCE_MAX) {
        int64_t choices = tensor_count(node->operands[0]) / tensor_count(node_output(node, 0));
        return (Bounds){0, (double)(choices - 1)};
    }
    return endless;
}

static Bounds follow(const Tensor *tensor, int *nodes_left) {
    const Buffer *buffer = tensor->buffer;
    Bounds bounds = endless;
    if (!type_is_number(tensor->type)) {
        return endless;
    }
    int64_t count = buffer->bytes / type_size(tensor->type);
    if (buffer->data != NULL && count <= MOST_ELEMENTS_READ) {
        bounds = (Bounds){INFINITY, -INFINITY};
        for (int64_t i = 0; i < count; i++) {
            double element = lc_load_real(tensor->type, buffer->data, i);
            bounds = either(bounds, (Bounds){element, element});
        }
    } else if (buffer->producer != NULL && (*nodes_left)-- > 0) {
        bounds = of_node(buffer->producer, nodes_left);
    }
    return within_type(bounds, tensor->type);
}

Bounds lc_tensor_bounds(const Tensor *tensor) {
    int nodes_left = MOST_NODES_FOLLOWED;
    return follow(tensor, &nodes_left);
}
