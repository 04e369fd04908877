/* Recurrent layers with the usual activations: for each time step, a product and then the gates. */
#include "cpu/pack.h"
#include "graph/views.h"

#include <string.h>

/* Sequences of one length advance together, up to this many, and share each read of the weights. */
enum { MOST_TOGETHER = 4 * TILE_ROWS };

typedef struct RecurrentStep {
    Tasks tasks;
    Kernel run_tasks;
    const CpuKernels *kernels;
    RecurrentAttributes layer;
    CellStage stage;
    int64_t time;
    int64_t batch;
    int64_t units;
    int64_t width;      /* Of the hidden state. */
    int64_t gate_width; /* Of all the gates. */
} RecurrentStep;

/* Where a GRU that takes two products has the second's weights. */
enum { CANDIDATE_WEIGHTS = RECURRENT_PEEPHOLES };
enum { SEQUENCE, HIDDEN, MEMORY };

/* Sequences that advance together, with a row of each scratch array for each. */
typedef struct Group {
    const RecurrentStep *step;
    const Call *call;
    Span items;
    float *sums;
    float *gated;   /* An LSTM's hidden state before its projection. */
    float *rounded; /* A state as the weights see it. */
} Group;

static int64_t scratch_floats(const RecurrentStep *step) {
    return step->gate_width + step->units + max_i64(step->units, step->width);
}

static int64_t width_of(const RecurrentStep *step, int output) {
    return output == MEMORY ? step->units : step->width;
}

/* The group's first row of an output. Only the sequence has a time other than 0. */
static float *output_rows(const Group *group, int output, int64_t time) {
    int64_t row = time * group->step->batch + group->items.first;
    return (float *)group->call->data[RECURRENT_INPUT_COUNT + output] +
           row * width_of(group->step, output);
}

static size_t output_bytes(const Group *group, int output) {
    return (size_t)(group->items.count * width_of(group->step, output)) * sizeof(float);
}

/* Multiplies a row of `states` for each sequence by packed weights. */
static void multiply(const Group *group, const float *states, int64_t depth, int weights,
                     int64_t columns, Finish finish) {
    RowRounding rounding = (RowRounding)group->step->layer.cell.rounding;
    const float *table[MOST_TOGETHER];
    for (int64_t row = 0; row < group->items.count; row++) {
        table[row] = states + row * depth;
        if (rounding != ROUND_NOTHING) {
            float *rounded =
                memcpy(group->rounded + row * depth, table[row], (size_t)depth * sizeof(float));
            lc_round_row(rounding, rounded, depth);
            table[row] = rounded;
        }
    }
    group->step->kernels->multiply(&(Product){.table = table,
                                              .taps = 1,
                                              .depth = depth,
                                              .rows = group->items.count,
                                              .columns = columns,
                                              .panels = group->call->data[weights],
                                              .panel_rows = depth,
                                              .upcoming = group->call->data[weights],
                                              .finish = finish});
}

/* Sets some columns of the sums to a state's share of them, with the bias. */
static void sum_gates(const Group *group, int state, int weights, Span columns) {
    const float *bias = group->call->data[RECURRENT_BIAS];
    multiply(group, output_rows(group, state, 0), group->step->width, weights, columns.count,
             (Finish){.bias = bias + columns.first,
                      .output = group->sums + columns.first,
                      .output_pitch = group->step->gate_width});
}

static void open_gates(const Group *group, CellStage stage, int64_t time) {
    const RecurrentStep *step = group->step;
    const float *projected = group->call->data[RECURRENT_PROJECTED];
    Gates gates = {
        .units = step->units,
        .from_input = projected + (time * step->batch + group->items.first) * step->gate_width,
        .from_hidden = group->sums,
        .hidden = step->layer.has_projection ? group->gated : output_rows(group, HIDDEN, 0),
        .memory = output_rows(group, MEMORY, 0),
        .peepholes = step->layer.has_peepholes ? group->call->data[RECURRENT_PEEPHOLES] : NULL,
        .memory_clip = (float)step->layer.cell.memory_clip};
    for (int64_t row = 0; row < group->items.count; row++) {
        step->kernels->advance_cell(stage, &gates);
        gates.from_input += step->gate_width;
        gates.from_hidden += step->gate_width;
        gates.hidden += step->units;
        gates.memory += step->units;
    }
}

static void project(const Group *group) {
    const RecurrentStep *step = group->step;
    float clip = (float)step->layer.cell.projection_clip;
    multiply(group, group->gated, step->units, RECURRENT_PROJECTION, step->width,
             (Finish){.bias = group->call->data[RECURRENT_PROJECTION_BIAS],
                      .clamps = true,
                      .low = -clip,
                      .high = clip,
                      .output = output_rows(group, HIDDEN, 0),
                      .output_pitch = step->width});
}

static void advance(const Group *group, int64_t time) {
    const RecurrentStep *step = group->step;
    bool takes_two = step->stage == STAGE_GRU_AFTER_RESET;
    int64_t first_columns = takes_two ? step->gate_width - step->units : step->gate_width;
    sum_gates(group, HIDDEN, RECURRENT_WEIGHTS, (Span){0, first_columns});
    if (takes_two) {
        open_gates(group, STAGE_GRU_RESET, time);
        sum_gates(group, MEMORY, CANDIDATE_WEIGHTS, (Span){first_columns, step->units});
    }
    open_gates(group, step->stage, time);
    if (step->layer.has_projection) {
        project(group);
    }
    memcpy(output_rows(group, SEQUENCE, time), output_rows(group, HIDDEN, 0),
           output_bytes(group, HIDDEN));
}

static void load_state(const Group *group, int state, int64_t length) {
    const float *given = group->call->data[state == HIDDEN ? RECURRENT_HIDDEN : RECURRENT_MEMORY];
    if (length == 0) {
        memset(output_rows(group, state, 0), 0, output_bytes(group, state));
    } else {
        memcpy(output_rows(group, state, 0),
               given + group->items.first * width_of(group->step, state),
               output_bytes(group, state));
    }
}

/* The last states, which are outputs, hold the current ones meanwhile. */
static void run_together(const Group *group, int64_t length) {
    const RecurrentStep *step = group->step;
    load_state(group, HIDDEN, length);
    load_state(group, MEMORY, length);
    for (int64_t i = 0; i < length && !call_is_cancelled(group->call); i++) {
        advance(group, step->layer.cell.is_reversed ? length - 1 - i : i);
    }
    for (int64_t time = length; time < step->time; time++) {
        memset(output_rows(group, SEQUENCE, time), 0, output_bytes(group, SEQUENCE));
    }
    if (step->stage == STAGE_GRU_AFTER_RESET) {
        load_state(group, MEMORY, length);
    }
}

static void run_task(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const RecurrentStep *step = parameters;
    const int64_t *lengths = call->data[RECURRENT_LENGTHS];
    Span share = share_of(step->batch, step->tasks.count, index);
    for (int64_t item = share.first, end = share.first + share.count; item < end;) {
        Span items = {item, 1};
        while (item + items.count < end && lengths[item + items.count] == lengths[item]) {
            items.count++;
        }
        Group group = {step, call, items, .sums = (float *)scratch};
        group.gated = group.sums + items.count * step->gate_width;
        group.rounded = group.gated + items.count * step->units;
        run_together(&group, lengths[item]);
        item += items.count;
    }
}

static bool check_and_run(const void *parameters, const Call *call) {
    const RecurrentStep *step = parameters;
    const int64_t *lengths = call->data[RECURRENT_LENGTHS];
    for (int64_t item = 0; item < step->batch; item++) {
        if (!lc_recurrent_check_length(lengths[item], step->time, call->error)) {
            return false;
        }
    }
    return step->run_tasks.run(step, call);
}

static Tensor *pack_rows(const Choice *choice, Tensor *weights, int64_t first, int64_t count) {
    Graph *graph = choice->graph;
    Tensor *columns = lc_move_axis(graph, lc_slice(graph, weights, 0, first, count, 1), 0, 1);
    return lc_pack_panels(choice, lc_unsqueeze(graph, columns, 0));
}

static CellStage stage_of(const Cell *cell) {
    if (cell->kind == CELL_GRU) {
        return cell->resets_product ? STAGE_GRU : STAGE_GRU_AFTER_RESET;
    }
    return cell->kind == CELL_LSTM ? STAGE_LSTM : STAGE_PLAIN;
}

void lc_choose_recurrent(const Choice *choice) {
    Node *node = choice->node;
    const RecurrentAttributes *layer = node->attributes;
    Tensor **operands = node->operands;
    if (!lc_cell_is_standard(&layer->cell) || layer->is_normalized || layer->is_diagonal) {
        return;
    }
    RecurrentStep *step = ALLOCATE_IN_PLAN(choice, RecurrentStep, 1);
    Tensor *weights = operands[RECURRENT_WEIGHTS];
    *step = (RecurrentStep){.kernels = choice->cpu->kernels,
                            .layer = *layer,
                            .stage = stage_of(&layer->cell),
                            .time = tensor_dim(operands[RECURRENT_PROJECTED], 0),
                            .batch = tensor_dim(operands[RECURRENT_PROJECTED], 1),
                            .units = tensor_dim(operands[RECURRENT_MEMORY], 1),
                            .width = tensor_dim(weights, 1),
                            .gate_width = tensor_dim(weights, 0)};
    int64_t first_columns = step->gate_width;
    if (step->stage == STAGE_GRU_AFTER_RESET) {
        first_columns -= step->units;
        operands[CANDIDATE_WEIGHTS] = pack_rows(choice, weights, first_columns, step->units);
    }
    operands[RECURRENT_WEIGHTS] = pack_rows(choice, weights, 0, first_columns);
    if (layer->has_peepholes) {
        make_row_major(choice, RECURRENT_PEEPHOLES);
    }
    if (layer->has_projection) {
        operands[RECURRENT_PROJECTION] =
            pack_rows(choice, operands[RECURRENT_PROJECTION], 0, step->width);
        make_row_major(choice, RECURRENT_PROJECTION_BIAS);
    }
    make_row_major(choice, RECURRENT_BIAS);
    make_row_major(choice, RECURRENT_HIDDEN);
    make_row_major(choice, RECURRENT_MEMORY);
    make_row_major(choice, RECURRENT_LENGTHS);

    int64_t wanted = lc_task_count(choice->cpu, node->flops / step->kernels->lanes);
    int64_t parts = min_i64(min_i64(wanted, choice->cpu->device.threads), step->batch);
    step->tasks = (Tasks){run_task, max_i64(parts, divide_up(step->batch, MOST_TOGETHER))};
    int64_t together = divide_up(step->batch, step->tasks.count);
    step->run_tasks = lc_tasks_kernel("recurrent_cell", &step->tasks,
                                      (size_t)(together * scratch_floats(step)) * sizeof(float));
    node->kernel = step->run_tasks;
    node->kernel.run = check_and_run;
}
