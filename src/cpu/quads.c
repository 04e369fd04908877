#include "cpu/quads.h"

#include "cpu/pack.h"

#include <string.h>

/* A matrix of bytes is its panels, and then the int32 sum of each column. */
typedef struct RepackStep {
    Tasks tasks; /* One for each panel. */
    int64_t panel_width;
    int64_t pair_rows;
    int64_t columns; /* In whole vectors. */
} RepackStep;

static int64_t quad_rows(int64_t pair_rows) {
    return divide_up(pair_rows, 2);
}

static void repack_panel(const void *parameters, const Call *call, int64_t index, char *scratch) {
    (void)scratch;
    const RepackStep *step = parameters;
    int64_t panels = divide_up(step->columns, step->panel_width);
    int64_t column = index % panels * step->panel_width;
    int64_t width = min_i64(step->panel_width, step->columns - column);
    int64_t rows = quad_rows(step->pair_rows);
    const int32_t *pairs = (const int32_t *)call->data[0] +
                           (index / panels * step->columns + column) * step->pair_rows;
    int32_t *matrix = (int32_t *)call->data[1] + index / panels * step->columns * (rows + 1);
    int32_t *sums = matrix + rows * step->columns + column;
    memset(sums, 0, (size_t)width * sizeof *sums);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t i = 0; i < width; i++) {
            int16_t words[4] = {0};
            memcpy(words, &pairs[2 * row * width + i], sizeof *pairs);
            if (2 * row + 1 < step->pair_rows) {
                memcpy(words + 2, &pairs[(2 * row + 1) * width + i], sizeof *pairs);
            }
            int8_t bytes[4] = {(int8_t)words[0], (int8_t)words[1], (int8_t)words[2],
                               (int8_t)words[3]};
            memcpy(&matrix[column * rows + row * width + i], bytes, sizeof bytes);
            sums[i] += words[0] + words[1] + words[2] + words[3];
        }
    }
}

bool lc_quads_suit(const Choice *choice, const ProductStep *step) {
    enum { FEWEST_COLUMNS = 16, MOST_PAIRS = 1 << 22 };
    const Tensor *packed = choice->node->operands[1];
    return choice->node->spans_bytes && step->kernels->dot != NULL &&
           2 * step->depth >= FEWEST_NARROWED && step->taps * step->depth <= MOST_PAIRS &&
           step->columns >= FEWEST_COLUMNS && packed->shape.rank <= 2 &&
           lc_tensor_is_row_major(packed);
}

void lc_quads_plan(const Choice *choice, ProductStep *step) {
    /* Its attribute is the panel's width. */
    static const Primitive repack_primitive = {
        .name = "pack_bytes", .attributes_size = sizeof(int64_t), .is_worth_keeping = true};
    Tensor **packed = &choice->node->operands[1];
    RepackStep *repack = ALLOCATE_IN_PLAN(choice, RepackStep, 1);
    repack->panel_width = step->kernels->panel_width;
    repack->pair_rows = step->taps * step->depth;
    repack->columns = round_up(step->columns, step->kernels->lanes);
    int64_t matrices = tensor_count(*packed) / tensor_dim(*packed, -1);
    repack->tasks =
        (Tasks){repack_panel, matrices * divide_up(repack->columns, repack->panel_width)};
    step->panel_rows = quad_rows(repack->pair_rows);
    step->matrix_floats = repack->columns * (step->panel_rows + 1);
    step->packed_strides[0] = step->packed_strides[0] != 0 ? step->matrix_floats : 0;
    *packed = lc_add_packing(choice, &repack_primitive, &repack->panel_width, *packed,
                             SHAPE(matrices, step->matrix_floats), &repack->tasks);
}

/* An odd number of lines keeps the rows out of each other's cache sets. */
static int64_t row_bytes(const ProductStep *step) {
    return round_up(step->panel_rows * (int64_t)sizeof(int32_t), CACHE_LINE) | CACHE_LINE;
}

/* The rows, the sums' beginnings, and a table. */
int64_t lc_quads_scratch_bytes(const ProductStep *step) {
    int64_t bytes = step->block_rows * (row_bytes(step) + (int64_t)sizeof(float *)) +
                    round_up(step->columns, MOST_LANES) * (int64_t)sizeof(int32_t);
    return round_up(bytes, CACHE_LINE);
}

void lc_quads_narrow(const ProductStep *step, Product *product, Span columns, char *scratch) {
    int64_t pitch = row_bytes(step);
    uint32_t *beginnings = (uint32_t *)(scratch + product->rows * pitch);
    const float **table = (const float **)(beginnings + round_up(step->columns, MOST_LANES));
    uint32_t taken = (uint32_t)step->kernels->dot->narrow(product, scratch, pitch);
    const uint32_t *sums = (const uint32_t *)product->panels +
                           step->panel_rows * round_up(step->columns, step->kernels->lanes);
    for (int64_t i = 0; i < columns.count; i++) {
        beginnings[i] = taken * sums[columns.first + i];
    }
    for (int64_t row = 0; row < product->rows; row++) {
        table[row] = (const float *)(scratch + row * pitch);
    }
    product->table = table;
    product->table_offset = 0;
    product->zeros = NULL;
    product->taps = 1;
    product->depth = step->panel_rows;
    product->finish.bias = (const float *)beginnings;
}
