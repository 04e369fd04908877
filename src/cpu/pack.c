#include "cpu/pack.h"

#include "graph/views.h"
#include "graph/window.h"

#include <string.h>

enum {
    SIZE = sizeof(float),
    MOST_PANEL_WIDTH = 4 * MOST_LANES,
    MOST_BAND_ROWS = 64,
    MOST_BAND_COLUMNS = 1024
};

typedef struct PackStep {
    Tasks tasks;
    Shape shape;
    int64_t strides[MAX_RANK];
    const CpuKernels *kernels;
    int64_t lanes;
    int64_t panel_width;
    int64_t panels; /* In each matrix. */
} PackStep;

/* The source may be unaligned. */
static void copy_floats(float *target, const char *source, int64_t stride, int64_t count) {
    enum { CHUNK = 8 };
    int64_t i = 0;
    for (; stride == 1 && i + CHUNK <= count; i += CHUNK) {
        memcpy(target + i, source + i * SIZE, CHUNK * sizeof(float));
    }
    for (; i < count; i++) {
        memcpy(target + i, source + i * stride * SIZE, sizeof(float));
    }
}

/* Some rows of one panel. */
typedef struct Band {
    const char *source; /* The panel's first element. */
    float *panel;
    int64_t columns;
    int64_t width;
    Span rows;
} Band;

static void pack_band(const PackStep *step, const Band *band) {
    const int64_t *dims = step->shape.dims + step->shape.rank - 3;
    const int64_t *strides = step->strides + step->shape.rank - 3;
    Span rows = band->rows;
    Transposition job = {band->source + rows.first * SIZE,
                         strides[2],
                         band->columns,
                         rows.count,
                         (char *)(band->panel + rows.first * band->width),
                         band->width};
    if (strides[1] == 1 && (dims[0] == 1 || strides[0] == dims[1])) {
        step->kernels->transpose(&job);
        return;
    }
    /* PyTorch keeps the taps innermost, so the rows of a transposition need dealing out. */
    float stage[MOST_BAND_ROWS * MOST_PANEL_WIDTH];
    bool has_inner_taps = strides[0] == 1 && strides[1] == dims[0];
    if (has_inner_taps) {
        job.target = (char *)stage;
        step->kernels->transpose(&job);
    }
    int64_t tap = rows.first % dims[0];
    int64_t k = rows.first / dims[0];
    for (int64_t row = 0; row < rows.count; row++) {
        float *target = band->panel + (tap * dims[1] + k) * band->width;
        if (has_inner_taps) {
            copy_floats(target, job.target + row * band->width * SIZE, 1, band->columns);
        } else {
            copy_floats(target, band->source + (tap * strides[0] + k * strides[1]) * SIZE,
                        strides[2], band->columns);
        }
        tap = tap + 1 < dims[0] ? tap + 1 : 0;
        k += tap == 0;
    }
}

/* A source with adjacent columns is read across several panels, and any other down each. */
static void pack_matrix(const PackStep *step, const char *source, Span columns, float *target) {
    int64_t rows = shape_span(&step->shape, step->shape.rank - 3, step->shape.rank - 1);
    int64_t stride = step->strides[step->shape.rank - 1];
    int64_t end = columns.first + columns.count;
    int64_t last = end - 1 - (end - 1) % step->panel_width;
    if (end % step->lanes != 0) {
        memset(target + last * rows, 0, (size_t)(rows * round_up(end - last, step->lanes)) * SIZE);
    }
    int64_t across = stride == 1 ? MOST_BAND_COLUMNS : step->panel_width;
    int64_t down = stride == 1 ? MOST_BAND_ROWS / 8 : MOST_BAND_ROWS;
    for (int64_t left = columns.first; left < end; left += across) {
        for (int64_t top = 0; top < rows; top += down) {
            for (int64_t column = left; column < min_i64(left + across, end);
                 column += step->panel_width) {
                int64_t count = min_i64(step->panel_width, end - column);
                pack_band(step, &(Band){source + column * stride * SIZE,
                                        target + column * rows,
                                        count,
                                        round_up(count, step->lanes),
                                        {top, min_i64(down, rows - top)}});
            }
        }
    }
}

static void run_pack_task(const void *parameters, const Call *call, int64_t index, char *scratch) {
    (void)scratch;
    const PackStep *step = parameters;
    int batch_rank = step->shape.rank - 3;
    int64_t rows = shape_span(&step->shape, batch_rank, batch_rank + 2);
    int64_t columns = step->shape.dims[batch_rank + 2];
    int64_t all_panels = shape_span(&step->shape, 0, batch_rank) * step->panels;
    Span panels = share_of(all_panels, step->tasks.count, index);
    for (int64_t panel = panels.first, end = panel + panels.count; panel < end;) {
        int64_t matrix = panel / step->panels;
        int64_t count = min_i64(end - panel, step->panels - panel % step->panels);
        int64_t column = panel % step->panels * step->panel_width;
        int64_t source = locate_flat(matrix, batch_rank, step->shape.dims, step->strides);
        pack_matrix(step, (const char *)call->data[0] + source * SIZE,
                    (Span){column, min_i64(count * step->panel_width, columns - column)},
                    (float *)call->data[1] + matrix * round_up(columns, step->lanes) * rows);
        panel += count;
    }
}

Tensor *lc_add_packing(const Choice *choice, const Primitive *primitive, const void *attributes,
                       Tensor *source, Shape shape, const Tasks *tasks) {
    Tensor *operands[] = {source, lc_new_tensor(choice->graph, LICHEN_F32, &shape, NULL)};
    Node node = {.primitive = primitive,
                 .attributes = attributes,
                 .operands = operands,
                 .input_count = 1,
                 .output_count = 1,
                 .kernel = lc_tasks_kernel(primitive->name, tasks, 0)};
    node.kernel.takes_any_alignment = true;
    lc_add_node(choice->graph, &node);
    return operands[1];
}

/* Its attribute is the panel's width. It has no reference, since its kernel takes anything. */
static const Primitive pack_primitive = {
    .name = "pack", .attributes_size = sizeof(int64_t), .is_worth_keeping = true};

Tensor *lc_pack_panels(const Choice *choice, Tensor *matrices) {
    Graph *graph = choice->graph;
    const CpuKernels *kernels = choice->cpu->kernels;
    int batch_rank = matrices->shape.rank - 3;
    /* A matrix that is broadcast is packed once. */
    Tensor *distinct = lc_new_view(graph, matrices);
    for (int axis = 0; axis < batch_rank; axis++) {
        distinct->shape.dims[axis] = matrices->strides[axis] == 0 ? 1 : matrices->shape.dims[axis];
    }
    /* What is packed just once needs its parameters only now. */
    Arena *home = matrices->dependence == DEPENDS_ON_WEIGHTS ? graph->attempt->arena : choice->plan;
    PackStep *step = lc_allocate_in(graph->attempt, home, 1, sizeof *step);
    step->shape = distinct->shape;
    memcpy(step->strides, distinct->strides, sizeof step->strides);
    step->kernels = kernels;
    step->lanes = kernels->lanes;
    step->panel_width = kernels->panel_width;
    step->panels = divide_up(tensor_dim(matrices, -1), step->panel_width);
    int64_t tasks = lc_task_count(choice->cpu, (double)tensor_count(distinct));
    step->tasks = (Tasks){run_pack_task, tasks};

    Shape shape = distinct->shape;
    shape.rank = batch_rank + 1;
    shape.dims[batch_rank] = tensor_dim(matrices, -3) * tensor_dim(matrices, -2) *
                             round_up(tensor_dim(matrices, -1), step->lanes);
    Tensor *packed =
        lc_add_packing(choice, &pack_primitive, &step->panel_width, distinct, shape, &step->tasks);
    memcpy(shape.dims, matrices->shape.dims, (size_t)batch_rank * sizeof *shape.dims);
    return lc_broadcast(graph, packed, shape);
}

Tensor *lc_pack_convolution(const Choice *choice, Tensor *weights) {
    int64_t groups = ((const WindowAttributes *)choice->node->attributes)->groups;
    Shape shape = SHAPE(shape_span(&weights->shape, 0, weights->shape.rank - 2),
                        tensor_dim(weights, -2), groups, tensor_dim(weights, -1) / groups);
    weights = lc_move_axis(choice->graph, lc_reshape(choice->graph, weights, shape), 2, 0);
    Tensor *packed = lc_pack_panels(choice, weights);
    /* Groups with the same weights were packed once, but the step expects each in its place. */
    return lc_row_major(choice->graph, packed);
}
