#include "cpu/product.h"

#include "cpu/quads.h"

enum {
    /* A longer sum is cut, so that a panel's part of it stays in the second cache. */
    MOST_PANEL_BYTES = 160 << 10,
    /* Narrow panels are cut sooner, which also rounds less. */
    MOST_TERMS = 1280,
    /* More rows would pay no better for reading the weights once. */
    MOST_BLOCK_ROWS = 24 * TILE_ROWS,
    FEWEST_BLOCK_ROWS = 4 * TILE_ROWS
};

static int64_t table_bytes(const ProductStep *step, int64_t rows) {
    return round_up(step->taps * rows * (int64_t)sizeof(float *), CACHE_LINE);
}

/* Where a panel's rows from `first_row` are, taking the panel to be a whole one. */
static const float *panel_part(const ProductStep *step, const Product *product, int64_t first_row) {
    int64_t width = min_i64(step->kernels->panel_width, product->columns);
    return product->panels + first_row * width;
}

static bool is_cut(const ProductStep *step) {
    return step->taps_at_once < step->taps || step->depth_at_once < step->depth;
}

/* Adds up the parts of a long sum in the output. Only the last part is activated. */
static void multiply_in_parts(const ProductStep *step, Product *product) {
    const Product whole = *product;
    for (int64_t tap = 0; tap < step->taps; tap += step->taps_at_once) {
        for (int64_t k = 0; k < step->depth; k += step->depth_at_once) {
            product->table = whole.table + tap * whole.rows;
            product->table_offset = whole.table_offset + k;
            product->taps = min_i64(step->taps_at_once, step->taps - tap);
            product->depth = min_i64(step->depth_at_once, step->depth - k);
            product->first_panel_row = tap * step->depth + k;
            int64_t next_row = product->first_panel_row + product->taps * product->depth;
            bool is_last = next_row == whole.panel_rows;
            product->upcoming = is_last ? whole.upcoming : panel_part(step, product, next_row);
            product->finish.slopes = is_last ? whole.finish.slopes : NULL;
            product->finish.clamps = is_last && whole.finish.clamps;
            step->multiply(product);
            product->finish.bias = NULL;
            product->finish.addend = whole.finish.output;
            product->finish.addend_pitch = whole.finish.output_pitch;
        }
    }
}

/* A block's scratch is its epilogue's, the stage, its rows as bytes, the table, and what finding
 * the rows needs. */
static void multiply_block(const ProductStep *step, const Call *call, int64_t matrix, int64_t group,
                           Span rows, Span columns, char *scratch) {
    const Epilogue *epilogue = &step->epilogue;
    const float **table = (const float **)(scratch + step->table_offset);
    char *finding = (char *)table + table_bytes(step, rows.count);
    const float *packed = call->data[1];
    packed += locate_flat(matrix, epilogue->rank - 2, epilogue->dims, step->packed_strides) +
              group * step->matrix_floats;
    Product whole = {.table = table,
                     .table_offset = group * step->depth,
                     .zeros = step->find_rows(step, call, matrix, rows, table, finding),
                     .taps = step->taps,
                     .depth = step->depth,
                     .rows = rows.count,
                     .panels = packed,
                     .panel_rows = step->panel_rows};
    if (step->takes_quads) {
        lc_quads_narrow(step, &whole, columns, scratch + step->quads_offset);
    }
    int64_t end = columns.first + columns.count;
    for (int64_t column = columns.first; column < end; column += step->columns_at_once) {
        int64_t count = min_i64(step->columns_at_once, end - column);
        OutputBlock block;
        lc_epilogue_locate(epilogue, call, matrix, rows.first, group * step->columns + column,
                           &block);
        if (epilogue->requantizing != NULL) {
            epilogue_stage(&block, scratch + epilogue_scratch_bytes(epilogue), count);
        }
        Product product = whole;
        product.columns = count;
        product.panels = packed + column * step->panel_rows;
        product.upcoming =
            packed + (column + count < step->columns ? column + count : 0) * step->panel_rows;
        product.finish = block.finish;
        if (step->takes_quads) {
            product.finish.bias = whole.finish.bias + (column - columns.first);
        }
        if (is_cut(step)) {
            multiply_in_parts(step, &product);
        } else {
            step->multiply(&product);
        }
        lc_epilogue_complete(epilogue, &block, rows.count, count, scratch);
    }
}

static void run_product_task(const void *parameters, const Call *call, int64_t index,
                             char *scratch) {
    const ProductStep *step = parameters;
    Span columns = share_in_units(step->columns, step->kernels->panel_width, step->column_parts,
                                  index % step->column_parts);
    index /= step->column_parts;
    int64_t group = index % step->groups;
    index /= step->groups;
    Span rows =
        share_in_units(step->rows, step->row_unit, step->row_parts, index % step->row_parts);
    multiply_block(step, call, index / step->row_parts, group, rows, columns, scratch);
}

static void run_product_region(const void *parameters, const Call *call, int64_t image,
                               int64_t first, int64_t count, char *scratch) {
    const ProductStep *step = parameters;
    int64_t parts = divide_up(count, step->block_rows);
    for (int64_t part = 0; part < parts; part++) {
        Span rows = share_of(count, parts, part);
        rows.first += first;
        for (int64_t group = 0; group < step->groups; group++) {
            multiply_block(step, call, image, group, rows, (Span){0, step->columns}, scratch);
        }
    }
}

/* This decides the order of additions, so it must depend on the shapes alone. */
static void cut_sum(ProductStep *step) {
    int64_t most = MOST_PANEL_BYTES / (int64_t)sizeof(float) / step->kernels->panel_width;
    most = min_i64(most, MOST_TERMS);
    /* Only the float kernel can add to an earlier part. */
    most = step->multiply == step->kernels->multiply ? most : step->taps * step->depth;
    step->depth_at_once =
        round_up(divide_up(step->depth, divide_up(step->depth, most)), MOST_LANES);
    int64_t most_taps = max_i64(most / step->depth, 1);
    step->taps_at_once = divide_up(step->taps, divide_up(step->taps, most_taps));
}

static void cut_output(const CpuDevice *cpu, ProductStep *step, double flops) {
    /* A block's rows are read once for each panel, so they should stay in the second cache. */
    int64_t read_depth = min_i64(step->fresh_depth, step->taps_at_once * step->depth_at_once);
    int64_t row_bytes = read_depth * (int64_t)sizeof(float) + step->scratch_bytes_per_row +
                        step->taps * (int64_t)sizeof(float *);
    row_bytes += step->takes_quads ? 2 * step->panel_rows * (int64_t)sizeof(float) : 0;
    int64_t most_rows = clamp_i64(cpu->l2_bytes / row_bytes, TILE_ROWS, MOST_BLOCK_ROWS);
    step->row_parts = divide_up(step->rows, most_rows);

    int64_t panels = divide_up(step->columns, step->kernels->panel_width);
    int64_t block_bytes = min_i64(step->rows, most_rows) * step->columns * (int64_t)sizeof(float);
    step->column_parts = step->epilogue.rest != NULL && step->epilogue.requantizing == NULL
                             ? divide_up(block_bytes, cpu->l2_bytes / 4)
                             : 1;

    /* More tasks come from cutting the rows if the weights are small, else from the columns. */
    int64_t wanted = lc_task_count(cpu, flops / step->kernels->lanes);
    wanted = divide_up(wanted, step->matrices * step->groups);
    int64_t weight_bytes = step->taps * step->depth * step->columns * (int64_t)sizeof(float);
    int64_t most_row_parts = max_i64(step->rows / FEWEST_BLOCK_ROWS, step->row_parts);
    if (weight_bytes <= cpu->l2_bytes / 2) {
        step->row_parts = clamp_i64(wanted, step->row_parts, most_row_parts);
    }
    if (step->row_parts > 1 && wanted > 1) {
        step->row_parts = min_i64(round_up(step->row_parts, cpu->device.threads), most_row_parts);
    }
    step->column_parts = max_i64(step->column_parts, divide_up(wanted, step->row_parts));
    step->column_parts = min_i64(step->column_parts, panels);
    step->row_unit = step->rows / step->row_parts >= MOST_BLOCK_ROWS / 2 ? TILE_ROWS : 1;
}

void lc_product_plan(const Choice *choice, ProductStep *step, const char *name) {
    step->kernels = choice->cpu->kernels;
    bool takes_pairs = choice->node->operands[0]->type != LICHEN_F32;
    step->multiply = takes_pairs ? step->kernels->multiply_pairs : step->kernels->multiply;
    step->panel_rows = step->taps * step->depth;
    step->matrix_floats = round_up(step->columns, step->kernels->lanes) * step->panel_rows;
    step->takes_quads = lc_quads_suit(choice, step);
    if (step->takes_quads) {
        step->multiply = step->kernels->dot->multiply;
        lc_quads_plan(choice, step);
    }
    cut_sum(step);
    /* The first part of a long sum takes the addend, which scales would have to come before. */
    step->epilogue =
        lc_epilogue_plan(choice, APPLIES_FINISH & ~(is_cut(step) ? APPLIES_SCALING : 0));
    cut_output(choice->cpu, step, choice->node->flops);
    step->tasks = (Tasks){run_product_task,
                          step->matrices * step->row_parts * step->groups * step->column_parts};
    int64_t rows = share_in_units(step->rows, step->row_unit, step->row_parts, 0).count;
    step->block_rows = rows;
    step->columns_at_once = step->columns;
    step->table_offset = (int64_t)epilogue_scratch_bytes(&step->epilogue);
    if (step->epilogue.requantizing != NULL) {
        /* Strips pay for each row that they begin. */
        int64_t least = (step->epilogue.rest != NULL ? 8 : 2) * (int64_t)MOST_LANES;
        int64_t unit = max_i64(step->kernels->panel_width, least);
        step->columns_at_once = max_i64(STAGED_SUMS / rows / unit, 1) * unit;
        step->table_offset += stage_bytes(rows, min_i64(step->columns_at_once, step->columns));
    }
    step->quads_offset = step->table_offset;
    step->table_offset += step->takes_quads ? lc_quads_scratch_bytes(step) : 0;
    int64_t scratch_bytes = step->table_offset + table_bytes(step, rows) + step->scratch_bytes +
                            rows * step->scratch_bytes_per_row;
    choice->node->kernel = lc_tasks_kernel(name, &step->tasks, (size_t)scratch_bytes);
    choice->node->kernel.run_region = run_product_region;
}

void lc_view_pairs(const Choice *choice, int input, int axis) {
    Tensor **operand = &choice->node->operands[input];
    if ((*operand)->type != LICHEN_I16) {
        return;
    }
    Tensor *pairs = lc_new_view(choice->graph, *operand);
    pairs->type = LICHEN_I32;
    pairs->offset /= 2;
    for (int i = 0; i < pairs->shape.rank; i++) {
        pairs->strides[i] /= 2;
    }
    pairs->shape.dims[pairs->shape.rank + axis] /= 2;
    pairs->strides[pairs->shape.rank + axis] = 1;
    *operand = pairs;
}
