/* Steps that resize along one axis. */
#include "cpu/epilogue.h"

/* The epilogue should find a block in cache. */
enum { BLOCK_ELEMENTS = 8192 };

typedef struct ResampleStep {
    Tasks tasks;
    const CpuKernels *kernels;
    Epilogue epilogue;
    Resampling whole; /* Without its addresses. */
    int64_t matrices;
    int64_t matrix_stride;
} ResampleStep;

static void run_resample_task(const void *parameters, const Call *call, int64_t index,
                              char *scratch) {
    const ResampleStep *step = parameters;
    const Resampling *whole = &step->whole;
    Span rows = share_of(step->matrices * whole->rows, step->tasks.count, index);
    int64_t rows_at_once = divide_up(BLOCK_ELEMENTS, whole->input.columns);
    Resampling job = *whole;
    for (int64_t next = rows.first, end = next + rows.count; next < end; next += job.rows) {
        int64_t matrix = next / whole->rows;
        int64_t row = next % whole->rows;
        OutputBlock block;
        lc_epilogue_locate(&step->epilogue, call, matrix, row, 0, &block);
        job.input.data = input_at(call, matrix * step->matrix_stride);
        job.sources = (const int64_t *)call->data[1] + row * job.taps;
        job.weights = (const double *)call->data[2] + row * job.taps;
        job.rows = min_i64(min_i64(rows_at_once, whole->rows - row), end - next);
        job.output = block.finish.output;
        job.output_pitch = block.finish.output_pitch;
        step->kernels->resample(&job);
        lc_epilogue_complete(&step->epilogue, &block, job.rows, job.input.columns, scratch);
    }
}

void lc_choose_resample(const Choice *choice) {
    Node *node = choice->node;
    const Tensor *input = node->operands[0];
    ResampleStep *step = ALLOCATE_IN_PLAN(choice, ResampleStep, 1);
    step->kernels = choice->cpu->kernels;
    step->epilogue = lc_epilogue_plan(choice, 0);
    step->whole =
        (Resampling){.input = {NULL, input->strides[1], tensor_dim(input, 1), tensor_dim(input, 2)},
                     .taps = tensor_dim(node->operands[1], 1),
                     .rows = tensor_dim(node->operands[1], 0)};
    step->matrices = tensor_dim(input, 0);
    step->matrix_stride = input->strides[0];
    int64_t lanes = min_i64(step->kernels->lanes, tensor_dim(input, 2));
    step->tasks =
        (Tasks){run_resample_task, lc_task_count(choice->cpu, 2 * node->flops / (double)lanes)};
    node->kernel = lc_tasks_kernel("resize", &step->tasks, epilogue_scratch_bytes(&step->epilogue));
}
