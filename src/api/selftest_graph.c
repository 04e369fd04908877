/* One stage for each family of kernels, and no more: a driver may take a second to compile each.
 * The sizes fill no tile exactly, so that edges are tested too. */
#include "api/selftest_graph.h"

#include "graph/indexing.h"
#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"
#include "graph/window.h"

enum { SIDE = 21, INPUT_CHANNELS = 8, CHANNELS = 20, FEATURES = 37 };

typedef struct Stage {
    const char *name;
    Tensor *(*build)(Graph *graph, Tensor *x, Tensor *weights);
    Shape weights; /* A scalar, where the stage needs none. */
} Stage;

static Window square_window(int64_t stride) {
    WindowAxis axis = {.size = 3, .stride = stride, .dilation = 1, .pad_before = 1, .pad_after = 1};
    return (Window){.rank = 2, .axes = {axis, axis}};
}

static Tensor *convolve(Graph *graph, Tensor *x, Tensor *weights) {
    Window window = square_window(1);
    return lc_with_number(graph, MAP_MAX, lc_convolve(graph, x, weights, &window, 1), 0);
}

static Tensor *convolve_depthwise(Graph *graph, Tensor *x, Tensor *weights) {
    Window window = square_window(2);
    return lc_convolve(graph, x, weights, &window, CHANNELS);
}

static Tensor *pool(Graph *graph, Tensor *x, Tensor *weights) {
    (void)weights;
    Window window = square_window(2);
    return lc_pool(graph, POOL_MAX, x, &window);
}

static Tensor *multiply(Graph *graph, Tensor *x, Tensor *weights) {
    Tensor *pixels = lc_move_axis(graph, x, 1, 3);
    Tensor *rows = lc_reshape(graph, pixels, SHAPE(tensor_count(x) / CHANNELS, CHANNELS));
    return lc_matmul(graph, rows, weights);
}

static Tensor *normalize(Graph *graph, Tensor *x, Tensor *weights) {
    (void)weights;
    return lc_normalize(graph, x, 1, 1e-5);
}

static Tensor *activate(Graph *graph, Tensor *x, Tensor *weights) {
    Tensor *silu = lc_binary(graph, MAP_MULTIPLY, x, lc_unary(graph, MAP_SIGMOID, x));
    Tensor *shifted = lc_binary(graph, MAP_ADD, x, weights);
    return lc_binary(graph, MAP_ADD, silu, lc_unary(graph, MAP_TANH, shifted));
}

static Tensor *gather(Graph *graph, Tensor *x, Tensor *weights) {
    (void)weights;
    static const int64_t rows[] = {5, 0, -1, 17, 5, 30, 11};
    Tensor *indices = lc_integers(graph, rows, COUNT_OF(rows));
    Addresses addresses = {.shape = indices->shape, .axis_count = 1, .indices = {indices}};
    return lc_gather_at(graph, x, &addresses);
}

static Tensor *softmax(Graph *graph, Tensor *x, Tensor *weights) {
    (void)weights;
    return lc_softmax(graph, x, 1);
}

static Tensor *sum_columns(Graph *graph, Tensor *x, Tensor *weights) {
    (void)weights;
    return lc_reduce(graph, REDUCE_SUM, x, 1);
}

static const Stage stages[] = {
    {"convolution", convolve, {4, {CHANNELS, INPUT_CHANNELS, 3, 3}}},
    {"depthwise convolution", convolve_depthwise, {4, {CHANNELS, 1, 3, 3}}},
    {"pooling", pool, {0}},
    {"matrix product", multiply, {2, {CHANNELS, FEATURES}}},
    {"normalisation", normalize, {0}},
    {"map", activate, {1, {FEATURES}}},
    {"gather", gather, {0}},
    {"softmax", softmax, {0}},
    {"reduction", sum_columns, {0}},
};

static void lower_stage(const Lowering *lowering) {
    const Stage *stage = lowering->source;
    lowering->outputs[0] = stage->build(lowering->graph, lowering->inputs[0], lowering->inputs[1]);
}

typedef struct Building {
    Attempt attempt;
    Program *program;
} Building;

/* Numbers from -1 to 1, which are the same on every machine. */
static void fill_with_noise(float *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = hash_word(hash_word(0, (uint64_t)count), (uint64_t)i) >> 48;
        numbers[i] = (float)bits / 32768 - 1;
    }
}

static SlotId add_weights(Building *building, Shape shape) {
    float *numbers = ALLOCATE(&building->attempt, float, (size_t)shape_count(&shape));
    fill_with_noise(numbers, shape_count(&shape));
    StoredTensor *stored = ALLOCATE(&building->attempt, StoredTensor, 1);
    *stored = (StoredTensor){.type = LICHEN_F32, .shape = shape, .data = numbers};
    return lc_program_add_slot(&building->attempt, building->program, "weights", stored);
}

static Port port_of(const char *name, SlotId slot) {
    return (Port){{.name = name, .kind = LICHEN_TENSOR, .type = LICHEN_F32, .rank = LICHEN_UNKNOWN},
                  slot};
}

static SlotId add_stage(Building *building, const Stage *stage, SlotId input) {
    Attempt *attempt = &building->attempt;
    SlotId *slots = ALLOCATE(attempt, SlotId, 3);
    slots[0] = input;
    slots[1] = add_weights(building, stage->weights);
    slots[2] = lc_program_add_slot(attempt, building->program, stage->name, NULL);
    Instruction instruction = {.kind = INSTRUCTION_LOWER,
                               .name = stage->name,
                               .operator_name = "self-test",
                               .inputs = slots,
                               .outputs = slots + 2,
                               .input_count = 2,
                               .output_count = 1,
                               .lower = lower_stage,
                               .source = stage};
    lc_program_add_instruction(attempt, building->program, &instruction);
    Port output = port_of(stage->name, slots[2]);
    lc_program_add_output(attempt, building->program, &output);
    return slots[2];
}

static void build_program(void *context) {
    Building *building = context;
    lc_program_add_signature(&building->attempt, building->program, NULL);
    SlotId slot = lc_program_add_slot(&building->attempt, building->program, "input", NULL);
    Port input = port_of("input", slot);
    lc_program_add_input(&building->attempt, building->program, &input);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        slot = add_stage(building, &stages[i], slot);
    }
}

lichen_model *lc_selftest_model(lichen_error *error) {
    lichen_model *model = lc_model_create(error);
    if (model == NULL) {
        return NULL;
    }
    Building building = {{.arena = &model->arena, .error = error}, &model->program};
    if (!lc_attempt(&building.attempt, build_program, &building)) {
        lc_model_release(model);
        return NULL;
    }
    return model;
}

lichen_value *lc_selftest_input(lichen_error *error) {
    Shape shape = SHAPE(1, INPUT_CHANNELS, SIDE, SIDE);
    lichen_value *input = lichen_value_create(LICHEN_F32, shape.dims, shape.rank, NULL, error);
    if (input != NULL) {
        fill_with_noise(lichen_value_writable_data(input), shape_count(&shape));
    }
    return input;
}
