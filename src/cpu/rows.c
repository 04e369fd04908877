/* Steps for softmax and normalisation. */
#include "cpu/epilogue.h"
#include "graph/reduce.h"

typedef struct RowStep {
    Tasks tasks;
    const CpuKernels *kernels;
    Rows whole; /* Without its addresses. */
    int64_t rows_at_once;
    Epilogue epilogue;
} RowStep;

static void run_row_region(const void *parameters, const Call *call, int64_t matrix, int64_t first,
                           int64_t count, char *scratch) {
    const RowStep *step = parameters;
    for (int64_t row = first, end = first + count; row < end; row += step->rows_at_once) {
        OutputBlock block;
        lc_epilogue_locate(&step->epilogue, call, matrix, row, 0, &block);
        Rows job = step->whole;
        job.input.data = input_at(call, row * job.input.pitch);
        job.input.rows = min_i64(step->rows_at_once, end - row);
        job.finish = block.finish;
        step->kernels->rescale_rows(&job);
        lc_epilogue_complete(&step->epilogue, &block, job.input.rows, job.input.columns, scratch);
    }
}

static void run_row_task(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const RowStep *step = parameters;
    Span rows = share_of(step->whole.input.rows, step->tasks.count, index);
    run_row_region(step, call, 0, rows.first, rows.count, scratch);
}

void lc_choose_rows(const Choice *choice) {
    Node *node = choice->node;
    const RowAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    int64_t rows = tensor_dim(input, 0);
    int64_t columns = tensor_dim(input, 1);
    RowStep *step = ALLOCATE_IN_PLAN(choice, RowStep, 1);
    step->kernels = choice->cpu->kernels;
    step->epilogue = lc_epilogue_plan(
        choice, APPLIES_SCALING | (attributes->op == ROW_SOFTMAX ? APPLIES_NAN_GUARD : 0));
    step->whole = (Rows){.op = (RowOp)attributes->op,
                         .epsilon = (float)attributes->epsilon,
                         .zeroes_nan = step->epilogue.zeroes_nan,
                         .input = {NULL, input->strides[0], rows, columns}};
    /* The rest of an epilogue should find its rows in the first cache. */
    step->rows_at_once =
        step->epilogue.rest != NULL ? divide_up((int64_t)2 * STRIP_FLOATS, columns) : rows;
    int64_t tasks = lc_task_count(choice->cpu, 4 * node->flops / step->kernels->lanes);
    step->tasks = (Tasks){run_row_task, min_i64(tasks, rows)};
    node->kernel = lc_tasks_kernel(row_step_name(attributes), &step->tasks,
                                   epilogue_scratch_bytes(&step->epilogue));
    node->kernel.run_region = run_row_region;
}
