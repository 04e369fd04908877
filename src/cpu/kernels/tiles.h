/* The matrix product, in tiles of up to six rows by one panel that stay in registers.
 *
 * One inline function is compiled for each height and width. Its accumulators have names: in an
 * array, compilers leave them on the stack.
 *
 * An element is any 32 bits, and is only ever pointed to as a float. The file that includes this
 * one says what they are, by defining beforehand:
 *
 *   Sums, load_sums, add_sums, spread_element, add_products   the arithmetic
 *   PREPARE_TILE, FINISH_TILE                                 statements round a tile's loop
 *   finish_sums                                               stores a vector of a single row
 *
 * The bias is added last. A sum that began at a large one would round each term to its scale. */
#ifndef LICHEN_CPU_KERNELS_TILES_H
#define LICHEN_CPU_KERNELS_TILES_H

#include "base/integers.h"
#include "cpu/kernels/set.h"

/* One panel of a product. */
typedef struct Panel {
    const Product *product;
    const float *weights;
    int64_t column;
    int64_t width;
    uintptr_t ahead; /* What to prefetch next. Each tile fetches its share of the next panel. */
    uintptr_t ahead_step;
    float bias[PANEL_WIDTH];
} Panel;

#if TILE_VECTORS == 2
#define EACH_VECTOR(action, row) action(row, 0) action(row, 1)
#else
#define EACH_VECTOR(action, row) action(row, 0) action(row, 1) action(row, 2) action(row, 3)
#endif

#define EACH_ROW(action) action(0) action(1) action(2) action(3) action(4) action(5)

#define EACH_SUM(action)                                                                           \
    EACH_VECTOR(action, 0)                                                                         \
    EACH_VECTOR(action, 1)                                                                         \
    EACH_VECTOR(action, 2)                                                                         \
    EACH_VECTOR(action, 3)                                                                         \
    EACH_VECTOR(action, 4)                                                                         \
    EACH_VECTOR(action, 5)

/* `rows` and `vectors` are constants, so the compiler drops all that they rule out. */
#define IN_TILE(row, vector) ((row) < rows && (vector) < vectors)

static const float no_sums[LANES] = {0};

#define BEGIN_SUM(row, vector) Sums sum##row##vector = load_sums(no_sums);

#define ADD_BIAS(row, vector)                                                                      \
    sum##row##vector =                                                                             \
        add_sums(sum##row##vector, load_sums(&panel->bias[(int64_t)(vector) * LANES]));

#define FIND_ROW(row) const float *left##row = table[(row) < rows ? (row) : 0] + end_offset;

#define LOAD_WEIGHTS(unused, vector)                                                               \
    Sums weights##vector =                                                                         \
        load_sums(&weights[((vector) < vectors ? (vector) : 0) * (int64_t)LANES]);

#define ACCUMULATE(row, vector)                                                                    \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector = add_products(element, weights##vector, sum##row##vector);               \
    }

#define ACCUMULATE_ROW(row)                                                                        \
    if ((row) < rows) {                                                                            \
        Sums element = spread_element(&left##row[k + unrolled]);                                   \
        EACH_VECTOR(ACCUMULATE, row)                                                               \
    }

#define ADVANCE(step)                                                                              \
    {                                                                                              \
        const int unrolled = step;                                                                 \
        EACH_VECTOR(LOAD_WEIGHTS, 0)                                                               \
        EACH_ROW(ACCUMULATE_ROW)                                                                   \
        weights += (int64_t)vectors * LANES;                                                       \
    }

ALWAYS_INLINE bool is_all_padding(const Product *product, const float *const *table, int rows) {
    for (int row = 0; row < rows; row++) {
        if (table[row] != product->zeros) {
            return false;
        }
    }
    return true;
}

ALWAYS_INLINE void multiply_tile(Panel *panel, int64_t first_row, const int rows,
                                 const int vectors) {
    const Product *product = panel->product;
    const float *weights = panel->weights;
    const float *const *table = product->table + first_row;
    const int64_t end_offset = product->table_offset + product->depth;
    const uintptr_t ahead_step = panel->ahead_step;
    uintptr_t ahead = panel->ahead;
    const Finish *finish = &product->finish;
    PREPARE_TILE
    EACH_SUM(BEGIN_SUM)
    for (int64_t tap = product->taps; tap > 0; tap--, table += product->rows) {
        if (is_all_padding(product, table, rows)) {
            weights += product->depth * vectors * LANES;
            continue;
        }
        EACH_ROW(FIND_ROW)
        /* Counting up to zero spares a register. Unrolled any further, gcc runs out of them. */
        int64_t k = -product->depth;
        for (; k <= -2; k += 2) {
            prefetch(ahead);
            ahead += ahead_step;
            ADVANCE(0)
            ADVANCE(1)
        }
        if (k < 0) {
            ADVANCE(0)
        }
    }
    panel->ahead = ahead;
    EACH_SUM(ADD_BIAS)
    FINISH_TILE
}

/* Multiplies `count` tiles, one below the other. */
typedef void TileColumn(Panel *panel, int64_t first_row, int64_t count);

#define DEFINE_TILES(row, vector)                                                                  \
    static void multiply_tiles_##row##_##vector(Panel *panel, int64_t first_row, int64_t count) {  \
        for (; count > 0; count--, first_row += (row) + 1) {                                       \
            multiply_tile(panel, first_row, (row) + 1, (vector) + 1);                              \
        }                                                                                          \
    }

#define LIST_TILES(row, vector) [row][vector] = multiply_tiles_##row##_##vector,

EACH_SUM(DEFINE_TILES)

/* By height and width, each less one. */
static TileColumn *const tile_columns[TILE_ROWS][TILE_VECTORS] = {EACH_SUM(LIST_TILES)};

static int64_t panel_vectors(const Product *product, int64_t column) {
    return min_i64(TILE_VECTORS, (product->columns - column + LANES - 1) / LANES);
}

static const float *find_panel(const Product *product, int64_t column) {
    if (column >= product->columns) {
        return product->upcoming;
    }
    return product->panels + column * product->panel_rows +
           product->first_panel_row * panel_vectors(product, column) * LANES;
}

/* ---- One row -------------------------------------------------------------------------------- */

/* One panel gives a single row too few sums to keep the multipliers busy, so it takes several. */
enum { ROW_VECTORS = 8, ROW_WIDTH = ROW_VECTORS * LANES };

#define EACH_ROW_SUM(action)                                                                       \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)

#define ROW_COLUMN(vector) (column + (int64_t)(vector) * LANES)

#define BEGIN_ROW_SUM(vector) Sums sum##vector = load_sums(no_sums);

#define ADD_ROW_BIAS(vector)                                                                       \
    sum##vector = add_sums(sum##vector, load_sums(finish.bias + ROW_COLUMN(vector)));

#define ACCUMULATE_ROW_SUM(vector)                                                                 \
    sum##vector = add_products(element,                                                            \
                               load_sums(weights + (vector) / TILE_VECTORS * panel_size +          \
                                         (int64_t)((vector) % TILE_VECTORS) * LANES),              \
                               sum##vector);

#define FINISH_ROW_SUM(vector) finish_sums(&finish, sum##vector, ROW_COLUMN(vector));

static void multiply_row(const Product *product, int64_t column) {
    const Finish finish = product->finish;
    const float *weights = find_panel(product, column);
    const int64_t panel_size = product->panel_rows * PANEL_WIDTH;
    EACH_ROW_SUM(BEGIN_ROW_SUM)
    for (int64_t tap = 0; tap < product->taps; tap++) {
        const float *left = product->table[tap] + product->table_offset;
        for (int64_t k = 0; k < product->depth; k++, weights += PANEL_WIDTH) {
            Sums element = spread_element(&left[k]);
            EACH_ROW_SUM(ACCUMULATE_ROW_SUM)
        }
    }
    if (finish.bias != NULL) {
        EACH_ROW_SUM(ADD_ROW_BIAS)
    }
    EACH_ROW_SUM(FINISH_ROW_SUM)
}

static void multiply_panels(const Product *product) {
    int64_t column = 0;
    for (; product->rows == 1 && column + ROW_WIDTH <= product->columns; column += ROW_WIDTH) {
        multiply_row(product, column);
    }
    /* A low tile waits for its own sums, so the rows are shared out evenly: 16 is 6 + 5 + 5. */
    int64_t tiles = (product->rows + TILE_ROWS - 1) / TILE_ROWS;
    int64_t height = product->rows / tiles;
    int64_t taller_tiles = product->rows % tiles;
    const float *bias = product->finish.bias;
    Panel panel;
    panel.product = product;
    panel.ahead_step = (uintptr_t)divide_up(2 * sizeof(float) * PANEL_WIDTH, tiles);
    for (; column < product->columns; column += PANEL_WIDTH) {
        panel.weights = find_panel(product, column);
        panel.column = column;
        panel.width = min_i64(PANEL_WIDTH, product->columns - column);
        panel.ahead = (uintptr_t)find_panel(product, column + PANEL_WIDTH);
        for (int64_t i = 0; i < PANEL_WIDTH; i += LANES) {
            bool has_bias = bias != NULL && i < panel.width;
            vec_store(&panel.bias[i],
                      has_bias ? vec_load_up_to(bias + column + i, panel.width - i) : vec_splat(0));
        }
        int64_t vectors = panel_vectors(product, column);
        if (taller_tiles > 0) {
            tile_columns[height][vectors - 1](&panel, 0, taller_tiles);
        }
        tile_columns[height - 1][vectors - 1](&panel, taller_tiles * (height + 1),
                                              tiles - taller_tiles);
    }
}

#endif
