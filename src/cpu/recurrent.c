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
    CellStage stage;
    bool is_reversed;
    int64_t time;
    int64_t batch;
    int64_t units;
    int64_t width; /* Of all the gates. */
} RecurrentStep;

/* Where a GRU that takes two products has the second's weights. */
enum { CANDIDATE_WEIGHTS = RECURRENT_PEEPHOLES };

static float *output_rows(const RecurrentStep *step, const Call *call, int output, int64_t row) {
    return (float *)call->data[RECURRENT_INPUT_COUNT + output] + row * step->units;
}

/* Sets the columns of `sums` from `first` to `states` times the packed weights, plus the bias. */
static void project(const RecurrentStep *step, const Call *call, const float *states, int64_t rows,
                    int weights, Span columns, float *sums) {
    const float *table[MOST_TOGETHER];
    for (int64_t row = 0; row < rows; row++) {
        table[row] = states + row * step->units;
    }
    const float *bias = call->data[RECURRENT_BIAS];
    step->kernels->multiply(&(Product){.table = table,
                                       .taps = 1,
                                       .depth = step->units,
                                       .rows = rows,
                                       .columns = columns.count,
                                       .panels = call->data[weights],
                                       .panel_rows = step->units,
                                       .upcoming = call->data[weights],
                                       .finish = {.bias = bias + columns.first,
                                                  .output = sums + columns.first,
                                                  .output_pitch = step->width}});
}

static void open_gates(const RecurrentStep *step, const Call *call, CellStage stage, int64_t time,
                       Span items, const float *sums) {
    const float *projected = call->data[RECURRENT_PROJECTED];
    for (int64_t item = items.first; item < items.first + items.count;
         item++, sums += step->width) {
        step->kernels->advance_cell(
            stage,
            &(Gates){step->units, projected + (time * step->batch + item) * step->width, sums,
                     output_rows(step, call, 1, item), output_rows(step, call, 2, item)});
    }
}

static void advance(const RecurrentStep *step, const Call *call, int64_t time, Span items,
                    float *sums) {
    const float *hidden = output_rows(step, call, 1, items.first);
    bool takes_two = step->stage == STAGE_GRU_AFTER_RESET;
    int64_t first_columns = takes_two ? step->width - step->units : step->width;
    project(step, call, hidden, items.count, RECURRENT_WEIGHTS, (Span){0, first_columns}, sums);
    if (takes_two) {
        open_gates(step, call, STAGE_GRU_RESET, time, items, sums);
        project(step, call, output_rows(step, call, 2, items.first), items.count, CANDIDATE_WEIGHTS,
                (Span){first_columns, step->units}, sums);
    }
    open_gates(step, call, step->stage, time, items, sums);
    memcpy(output_rows(step, call, 0, time * step->batch + items.first), hidden,
           (size_t)(items.count * step->units) * sizeof(float));
}

/* The last states, which are outputs, hold the current ones meanwhile. */
static void run_together(const RecurrentStep *step, const Call *call, Span items, int64_t length,
                         float *sums) {
    size_t bytes = (size_t)(items.count * step->units) * sizeof(float);
    for (int i = 0; i < 2; i++) {
        float *state = output_rows(step, call, 1 + i, items.first);
        if (length == 0) {
            memset(state, 0, bytes);
        } else {
            memcpy(state,
                   (const float *)call->data[RECURRENT_HIDDEN + i] + items.first * step->units,
                   bytes);
        }
    }
    for (int64_t i = 0; i < length && !call_is_cancelled(call); i++) {
        advance(step, call, step->is_reversed ? length - 1 - i : i, items, sums);
    }
    for (int64_t time = length; time < step->time; time++) {
        memset(output_rows(step, call, 0, time * step->batch + items.first), 0, bytes);
    }
    if (step->stage == STAGE_GRU_AFTER_RESET && length > 0) {
        memcpy(output_rows(step, call, 2, items.first),
               (const float *)call->data[RECURRENT_MEMORY] + items.first * step->units, bytes);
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
        run_together(step, call, items, lengths[item], (float *)scratch);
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

static bool is_known_zeros(const Tensor *vector) {
    return vector->strides[0] == 0 && vector->buffer->data != NULL &&
           lc_load_real(vector->type, vector->buffer->data, vector->offset) == 0;
}

static Tensor *pack_gates(const Choice *choice, Tensor *weights, int64_t first, int64_t count) {
    Graph *graph = choice->graph;
    Tensor *gates = lc_move_axis(graph, lc_slice(graph, weights, 0, first, count, 1), 0, 1);
    return lc_pack_panels(choice, lc_unsqueeze(graph, gates, 0));
}

static CellStage stage_of(const Cell *cell) {
    if (cell->kind == CELL_GRU) {
        return cell->resets_product ? STAGE_GRU : STAGE_GRU_AFTER_RESET;
    }
    return cell->kind == CELL_LSTM ? STAGE_LSTM : STAGE_PLAIN;
}

void lc_choose_recurrent(const Choice *choice) {
    Node *node = choice->node;
    const Cell *cell = node->attributes;
    Tensor **operands = node->operands;
    if (!lc_cell_is_standard(cell) || !is_known_zeros(operands[RECURRENT_PEEPHOLES])) {
        return;
    }
    RecurrentStep *step = ALLOCATE_IN_PLAN(choice, RecurrentStep, 1);
    Tensor *weights = operands[RECURRENT_WEIGHTS];
    *step = (RecurrentStep){.kernels = choice->cpu->kernels,
                            .stage = stage_of(cell),
                            .is_reversed = cell->is_reversed,
                            .time = tensor_dim(operands[RECURRENT_PROJECTED], 0),
                            .batch = tensor_dim(operands[RECURRENT_PROJECTED], 1),
                            .units = tensor_dim(weights, 1),
                            .width = tensor_dim(weights, 0)};
    int64_t first_columns = step->width;
    if (step->stage == STAGE_GRU_AFTER_RESET) {
        first_columns -= step->units;
        operands[CANDIDATE_WEIGHTS] = pack_gates(choice, weights, first_columns, step->units);
    }
    operands[RECURRENT_WEIGHTS] = pack_gates(choice, weights, 0, first_columns);
    make_row_major(choice, RECURRENT_BIAS);
    make_row_major(choice, RECURRENT_HIDDEN);
    make_row_major(choice, RECURRENT_MEMORY);
    make_row_major(choice, RECURRENT_LENGTHS);

    int64_t wanted = lc_task_count(choice->cpu, node->flops / step->kernels->lanes);
    int64_t parts = min_i64(min_i64(wanted, choice->cpu->device.threads), step->batch);
    step->tasks = (Tasks){run_task, max_i64(parts, divide_up(step->batch, MOST_TOGETHER))};
    int64_t together = divide_up(step->batch, step->tasks.count);
    step->run_tasks = lc_tasks_kernel("recurrent_cell", &step->tasks,
                                      (size_t)(together * step->width) * sizeof(float));
    node->kernel = step->run_tasks;
    node->kernel.run = check_and_run;
}
