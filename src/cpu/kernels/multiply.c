/* The matrix product, in tiles of up to six rows by one panel that stay in registers.
 *
 * One inline function is compiled for each height and width. Its accumulators have names: in an
 * array, compilers leave them on the stack. */
#include "base/integers.h"
#include "cpu/kernels/finish.h"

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

#define BEGIN_SUM(row, vector)                                                                     \
    Vec sum##row##vector = vec_load(&panel->bias[(int64_t)(vector) * LANES]);

#define FIND_ROW(row) const float *left##row = table[(row) < rows ? (row) : 0] + end_offset;

#define LOAD_WEIGHTS(unused, vector)                                                               \
    Vec weights##vector = vec_load(&weights[((vector) < vectors ? (vector) : 0) * (int64_t)LANES]);

#define ACCUMULATE(row, vector)                                                                    \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector = vec_multiply_add(element, weights##vector, sum##row##vector);           \
    }

#define ACCUMULATE_ROW(row)                                                                        \
    if ((row) < rows) {                                                                            \
        Vec element = vec_splat(left##row[k + unrolled]);                                          \
        EACH_VECTOR(ACCUMULATE, row)                                                               \
    }

#define ADVANCE(step)                                                                              \
    {                                                                                              \
        const int unrolled = step;                                                                 \
        EACH_VECTOR(LOAD_WEIGHTS, 0)                                                               \
        EACH_ROW(ACCUMULATE_ROW)                                                                   \
        weights += (int64_t)vectors * LANES;                                                       \
    }

#define PREFETCH_ADDEND(row)                                                                       \
    if ((row) < rows) {                                                                            \
        prefetch((uintptr_t)&finish                                                                \
                     ->addend[(first_row + (row)) * finish->addend_pitch + panel->column]);        \
    }

#define ADD_ADDEND(row, vector)                                                                    \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector = vec_add(sum##row##vector,                                               \
                                   vec_load(&addend[(row) * pitch + (int64_t)(vector) * LANES]));  \
    }

#define LEAK(row, vector)                                                                          \
    if (IN_TILE(row, vector)) {                                                                    \
        sum##row##vector =                                                                         \
            vec_leak(sum##row##vector, vec_load(&slopes[(int64_t)(vector) * LANES]));              \
    }

#define CLAMP(row, vector) sum##row##vector = vec_clamp(sum##row##vector, low, high);

#define STORE(row, vector)                                                                         \
    if (IN_TILE(row, vector)) {                                                                    \
        vec_store(&output[(row) * pitch + (int64_t)(vector) * LANES], sum##row##vector);           \
    }

static NEVER_INLINE void finish_ragged_tile(const Panel *panel, const float *sums,
                                            int64_t first_row, int rows) {
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < panel->width; column += LANES) {
            finish_vector(&panel->product->finish, vec_load(&sums[row * PANEL_WIDTH + column]),
                          first_row + row, panel->column + column, panel->width - column);
        }
    }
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
    if (finish->addend != NULL) {
        EACH_ROW(PREFETCH_ADDEND)
    }
    EACH_SUM(BEGIN_SUM)
    for (int64_t tap = product->taps; tap > 0; tap--, table += product->rows) {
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

    if (panel->width < (int64_t)vectors * LANES) {
        float output[TILE_ROWS * PANEL_WIDTH];
        const int64_t pitch = PANEL_WIDTH;
        EACH_SUM(STORE)
        finish_ragged_tile(panel, output, first_row, rows);
        return;
    }
    if (finish->addend != NULL) {
        const int64_t pitch = finish->addend_pitch;
        const float *addend = finish->addend + first_row * pitch + panel->column;
        EACH_SUM(ADD_ADDEND)
    }
    if (finish->slopes != NULL) {
        const float *slopes = finish->slopes + panel->column;
        EACH_SUM(LEAK)
    }
    if (finish->clamps) {
        Vec low = vec_splat(finish->low);
        Vec high = vec_splat(finish->high);
        EACH_SUM(CLAMP)
    }
    const int64_t pitch = finish->output_pitch;
    float *output = finish->output + first_row * pitch + panel->column;
    EACH_SUM(STORE)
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

#define BEGIN_ROW_SUM(vector)                                                                      \
    Vec sum##vector = bias != NULL ? vec_load(bias + ROW_COLUMN(vector)) : vec_splat(0);

#define ACCUMULATE_ROW_SUM(vector)                                                                 \
    sum##vector = vec_multiply_add(element,                                                        \
                                   vec_load(weights + (vector) / TILE_VECTORS * panel_size +       \
                                            (int64_t)((vector) % TILE_VECTORS) * LANES),           \
                                   sum##vector);

#define FINISH_ROW_SUM(vector) finish_vector(&finish, sum##vector, 0, ROW_COLUMN(vector), LANES);

static void multiply_row(const Product *product, int64_t column) {
    const Finish finish = product->finish;
    const float *bias = finish.bias;
    const float *weights = find_panel(product, column);
    const int64_t panel_size = product->panel_rows * PANEL_WIDTH;
    EACH_ROW_SUM(BEGIN_ROW_SUM)
    for (int64_t tap = 0; tap < product->taps; tap++) {
        const float *left = product->table[tap] + product->table_offset;
        for (int64_t k = 0; k < product->depth; k++, weights += PANEL_WIDTH) {
            Vec element = vec_splat(left[k]);
            EACH_ROW_SUM(ACCUMULATE_ROW_SUM)
        }
    }
    EACH_ROW_SUM(FINISH_ROW_SUM)
}

void KERNEL(lc_multiply)(const Product *product) {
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
