#include "tflite_mutations.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "tflite/model.h"

enum { LARGEST_BUFFER = 4096, TYPE_NUMBERS = 23, OPERATOR_NUMBERS = 210 };

typedef struct Mutation {
    Attempt *attempt;
    Dice *dice;
    Part *model;
    Part *subgraph;
} Mutation;

/* ---- Numbers and vectors -------------------------------------------------------------------- */

static int64_t pick(const Mutation *mutation, int64_t count) {
    if (count == 0) {
        lc_abandon(mutation->attempt, LICHEN_ERROR_FORMAT, "there is nothing to pick from");
    }
    return roll(mutation->dice, (uint32_t)count);
}

static Part *pick_part(const Mutation *mutation, const Part *list) {
    return &list->parts[pick(mutation, list->count)];
}

static int64_t get(const Part *numbers, int64_t index) {
    return lc_load_integer(numbers->type, numbers->elements, index);
}

static void set(Part *numbers, int64_t index, int64_t number) {
    numbers->is_given = true;
    lc_store_integer(numbers->type, numbers->elements, index, number);
}

static int64_t draw_integer(const Mutation *mutation, int64_t old) {
    static const int64_t extremes[] = {
        -1,        -2,        -5,         12,         13,        16,        31,
        32,        33,        63,         64,         127,       -128,      255,
        1000,      32767,     65536,      1 << 24,    1 << 30,   INT32_MAX, INT32_MAX - 1,
        -65536,    INT32_MIN, -INT32_MAX, UINT32_MAX, 1LL << 48, 1LL << 62, INT64_MAX,
        INT64_MIN, -INT64_MAX};
    switch (pick(mutation, 5)) {
    case 0:
        return (int32_t)old + (pick(mutation, 2) == 0 ? 1LL : -1LL);
    case 1:
    case 2:
        return pick(mutation, 6);
    default:
        return extremes[pick(mutation, COUNT_OF(extremes))];
    }
}

static double draw_real(const Mutation *mutation) {
    static const double extremes[] = {0,     1,     -1,       0.5,       1.0 / 256, 1e-9,
                                      1e-20, 1e-38, 1e-45,    255,       4e9,       1e19,
                                      3e38,  -3e38, INFINITY, -INFINITY, NAN};
    return extremes[pick(mutation, COUNT_OF(extremes))];
}

static void change_element(const Mutation *mutation, Part *numbers) {
    int64_t index = pick(mutation, numbers->count);
    if (type_is_float(numbers->type)) {
        lc_store_real(numbers->type, numbers->elements, index, draw_real(mutation));
    } else {
        set(numbers, index, draw_integer(mutation, get(numbers, index)));
    }
}

/* What it has is repeated, to fill what it gains. */
static void resize(const Mutation *mutation, Part *vector, int64_t count) {
    int64_t old_size = vector->count * type_size(vector->type);
    int64_t size = count * type_size(vector->type);
    uint8_t *elements = ALLOCATE(mutation->attempt, uint8_t, (size_t)size);
    for (int64_t i = 0; i < size && old_size > 0; i++) {
        elements[i] = vector->elements[i % old_size];
    }
    *vector = (Part){PART_VECTOR, true, vector->type, count, .elements = elements};
}

static void change_length(const Mutation *mutation, Part *vector) {
    int64_t near = max_i64(vector->count + (pick(mutation, 2) == 0 ? 1 : -1), 0);
    resize(mutation, vector, pick(mutation, 3) != 0 ? near : pick(mutation, MAX_RANK + 2));
}

static Part *append(const Mutation *mutation, Part *list, const Part *table) {
    Part *parts = ALLOCATE(mutation->attempt, Part, (size_t)list->count + 1);
    memcpy(parts, list->parts, (size_t)list->count * sizeof *parts);
    parts[list->count] = copy_part(mutation->attempt, table);
    list->parts = parts;
    return &parts[list->count++];
}

/* Goes down at random to one number or vector. */
static void change_within(const Mutation *mutation, Part *part) {
    if (part->kind == PART_TABLES && pick(mutation, 10) == 0) {
        *pick_part(mutation, part) = copy_part(mutation->attempt, pick_part(mutation, part));
    } else if (part->kind == PART_TABLES || part->kind == PART_TABLE) {
        change_within(mutation, pick_part(mutation, part));
    } else if (part->kind == PART_VECTOR && (part->count == 0 || pick(mutation, 3) == 0)) {
        change_length(mutation, part);
    } else {
        change_element(mutation, part);
    }
}

/* ---- Tensors -------------------------------------------------------------------------------- */

static Part *tensors_of(const Mutation *mutation) {
    return &mutation->subgraph->parts[SUBGRAPH_TENSORS];
}

static Part *pick_tensor(const Mutation *mutation) {
    return pick_part(mutation, tensors_of(mutation));
}

/* A constant's bytes as a vector of its own type, or else one of no type. */
static Part elements_of(const Mutation *mutation, const Part *tensor, Part **bytes) {
    const Part *buffers = &mutation->model->parts[MODEL_BUFFERS];
    int64_t index = get(&tensor->parts[TENSOR_BUFFER], 0);
    lichen_type type = lc_lite_type(get(&tensor->parts[TENSOR_TYPE], 0));
    if (index < 1 || index >= buffers->count || !type_is_number(type)) {
        return (Part){PART_VECTOR, .type = LICHEN_TYPE_UNKNOWN};
    }
    *bytes = &buffers->parts[index].parts[BUFFER_DATA];
    return (Part){PART_VECTOR, true, (*bytes)->count > 0 ? type : LICHEN_TYPE_UNKNOWN,
                  (*bytes)->count / type_size(type), .elements = (*bytes)->elements};
}

/* Gives a constant as many elements as its shape now needs. */
static void refit(const Mutation *mutation, const Part *tensor) {
    Part *bytes = NULL;
    int64_t size = type_size(elements_of(mutation, tensor, &bytes).type);
    const Part *shape = &tensor->parts[TENSOR_SHAPE];
    bool is_constant = size > 0;
    for (int64_t axis = 0; axis < shape->count; axis++) {
        size = multiply_saturating(size, max_i64(get(shape, axis), 0));
    }
    if (is_constant && size <= LARGEST_BUFFER) {
        resize(mutation, bytes, size);
    }
}

static void change_shape(const Mutation *mutation) {
    Part *tensor = pick_tensor(mutation);
    change_within(mutation, &tensor->parts[TENSOR_SHAPE]);
    refit(mutation, tensor);
}

static void replace_numbers(Part *numbers, int64_t old, int64_t size) {
    for (int64_t i = 0; i < numbers->count; i++) {
        if (get(numbers, i) == old) {
            set(numbers, i, size);
        }
    }
}

/* Sizes that had to agree still do. */
static void change_size_throughout(const Mutation *mutation) {
    const Part *shape = &pick_tensor(mutation)->parts[TENSOR_SHAPE];
    int64_t old = get(shape, pick(mutation, shape->count));
    int64_t size = pick(mutation, 3) == 0 ? 0 : draw_integer(mutation, old) & INT32_MAX;
    for (int64_t i = 0; i < tensors_of(mutation)->count; i++) {
        Part *tensor = &tensors_of(mutation)->parts[i];
        Part *scales = &tensor->parts[TENSOR_SCALES];
        replace_numbers(&tensor->parts[TENSOR_SHAPE], old, size);
        refit(mutation, tensor);
        if (old > 1 && scales->parts[SCALES_VALUES].count == old && size < LARGEST_BUFFER) {
            resize(mutation, &scales->parts[SCALES_VALUES], size);
            resize(mutation, &scales->parts[SCALES_ZERO_POINTS], size);
        }
    }
}

/* The runs then choose its sizes. */
static void open_axes(const Mutation *mutation) {
    Part *tensor = pick_tensor(mutation);
    Part *signature = &tensor->parts[TENSOR_SHAPE_SIGNATURE];
    resize(mutation, signature, tensor->parts[TENSOR_SHAPE].count);
    set(signature, pick(mutation, signature->count), -1);
}

static void retype(const Mutation *mutation, Part *tensor, int64_t type_number) {
    Part *bytes = NULL;
    Part old = elements_of(mutation, tensor, &bytes);
    lichen_type type = lc_lite_type(type_number);
    set(&tensor->parts[TENSOR_TYPE], 0, type_number);
    if (old.type == LICHEN_TYPE_UNKNOWN) {
        return;
    }
    resize(mutation, bytes, old.count * type_size(type));
    for (int64_t i = 0; i < old.count && type_is_number(type); i++) {
        Number number = lc_load_number(old.type, old.elements, i);
        lc_convert_numbers(old.type, type, 1, &number);
        lc_store_number(type, bytes->elements, i, number);
    }
}

static void change_type(const Mutation *mutation) {
    retype(mutation, pick_tensor(mutation), pick(mutation, TYPE_NUMBERS));
}

static void change_type_throughout(const Mutation *mutation) {
    int64_t old = get(&pick_tensor(mutation)->parts[TENSOR_TYPE], 0);
    int64_t type_number = pick(mutation, TYPE_NUMBERS);
    for (int64_t i = 0; i < tensors_of(mutation)->count; i++) {
        Part *tensor = &tensors_of(mutation)->parts[i];
        if (get(&tensor->parts[TENSOR_TYPE], 0) == old) {
            retype(mutation, tensor, type_number);
        }
    }
}

static void change_constant(const Mutation *mutation) {
    Part *bytes = NULL;
    Part elements = elements_of(mutation, pick_tensor(mutation), &bytes);
    change_element(mutation, &elements);
}

static void change_scales(const Mutation *mutation) {
    Part *scales = &pick_tensor(mutation)->parts[TENSOR_SCALES];
    Part *numbers = &scales->parts[pick(mutation, 2) == 0 ? SCALES_VALUES : SCALES_ZERO_POINTS];
    resize(mutation, numbers, max_i64(numbers->count, 1));
    change_element(mutation, numbers);
}

static void change_tensor(const Mutation *mutation) {
    change_within(mutation, pick_tensor(mutation));
}

/* An input becomes a constant, or the reverse. */
static void change_source(const Mutation *mutation) {
    Part *inputs = &mutation->subgraph->parts[SUBGRAPH_INPUTS];
    int64_t index = pick(mutation, tensors_of(mutation)->count);
    Part *tensor = &tensors_of(mutation)->parts[index];
    if (inputs->count == 0 || get(inputs, inputs->count - 1) != index) {
        resize(mutation, inputs, inputs->count + 1);
        set(inputs, inputs->count - 1, index);
        return;
    }
    inputs->count--;
    Part *buffers = &mutation->model->parts[MODEL_BUFFERS];
    Part *buffer = append(mutation, buffers, pick_part(mutation, buffers));
    resize(mutation, &buffer->parts[BUFFER_DATA], sizeof(double));
    set(&tensor->parts[TENSOR_BUFFER], 0, buffers->count - 1);
    refit(mutation, tensor);
}

/* ---- Operators ------------------------------------------------------------------------------ */

static Part *pick_node(const Mutation *mutation) {
    return pick_part(mutation, &mutation->subgraph->parts[SUBGRAPH_NODES]);
}

static void change_operand(const Mutation *mutation) {
    Part *operands = &pick_node(mutation)->parts[pick(mutation, 4) ? NODE_INPUTS : NODE_OUTPUTS];
    if (pick(mutation, 4) == 0) {
        change_length(mutation, operands);
    }
    int64_t index = pick(mutation, tensors_of(mutation)->count + 1) - 1;
    set(operands, pick(mutation, operands->count), index);
}

static void change_option(const Mutation *mutation) {
    Part *node = pick_node(mutation);
    Part *more = &node->parts[NODE_MORE_OPTIONS];
    Part *option = pick_part(mutation, more->is_given ? more : &node->parts[NODE_OPTIONS]);
    if (option->kind == PART_NUMBER && pick(mutation, 5) == 0) {
        option->is_given = true;
        lc_store_real(LICHEN_F32, option->elements, 0, draw_real(mutation));
    } else {
        change_within(mutation, option);
    }
}

static void change_operator(const Mutation *mutation) {
    Part *code = pick_part(mutation, &mutation->model->parts[MODEL_CODES]);
    set(&code->parts[CODE_OLD_NUMBER], 0, 0);
    set(&code->parts[CODE_NUMBER], 0, pick(mutation, OPERATOR_NUMBERS));
}

/* A copy of a node, with a kind of its own, reads what the original gave. */
static void repeat_node(const Mutation *mutation) {
    Part *codes = &mutation->model->parts[MODEL_CODES];
    Part *node = append(mutation, &mutation->subgraph->parts[SUBGRAPH_NODES], pick_node(mutation));
    Part *inputs = &node->parts[NODE_INPUTS];
    Part *outputs = &node->parts[NODE_OUTPUTS];
    set(inputs, pick(mutation, inputs->count), get(outputs, pick(mutation, outputs->count)));
    append(mutation, codes, pick_part(mutation, codes));
    set(&node->parts[NODE_CODE], 0, codes->count - 1);
}

static void change_node(const Mutation *mutation) {
    change_within(mutation, pick_node(mutation));
}

static void change_anything(const Mutation *mutation) {
    change_within(mutation, pick(mutation, 2) == 0 ? mutation->model : mutation->subgraph);
}

void mutate_tflite_tree(Attempt *attempt, Dice *dice, Part *model) {
    /* Those that are listed twice are chosen twice as often. */
    static void (*const changes[])(const Mutation *) = {
        change_shape,    change_shape,  change_size_throughout, change_size_throughout,
        open_axes,       change_type,   change_type_throughout, change_constant,
        change_constant, change_scales, change_tensor,          change_source,
        change_operand,  change_option, change_option,          change_operator,
        repeat_node,     change_node,   change_anything};
    Mutation mutation = {attempt, dice, .model = model};
    mutation.subgraph = pick_part(&mutation, &model->parts[MODEL_SUBGRAPHS]);
    changes[pick(&mutation, COUNT_OF(changes))](&mutation);
}
