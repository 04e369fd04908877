/* The product where there is no local memory. An item keeps a block of six rows by WIDTH columns in
 * registers, and takes BLOCKS of those side by side. */

#define Sums WITH_WIDTH(Sum, WIDTH)

#define BLOCK_ROWS 6
#define EACH_ROW(action) action(0) action(1) action(2) action(3) action(4) action(5)

#define BEGIN(row) Sums sums##row = (Sums)(0);

#define FIND_PIECE(row)                                                                            \
    int4 pixel##row = corners[row] + tap * window.dilation;                                        \
    __global const Element *piece##row =                                                           \
        is_on_input(window, pixel##row)                                                            \
            ? left + (corners[row].w + offset_of(window.input_pitch, pixel##row))                  \
            : zeros;

#define ACCUMULATE(row) sums##row += (Sum)piece##row[k] * weights;
#define STORE(row) WITH_WIDTH(vstore, WIDTH)(sums##row, row, block);

IN_GROUPS_OF(GROUP)
__kernel void run_0(PRODUCT_ARGUMENTS) {
    int index = ITEM_INDEX;
    if (index >= ITEMS) {
        return;
    }
    const Window window = make_window(window_shape, window_place);
    const int top = BLOCK_ROWS * take_coordinate(&index, DIVIDE_UP(ROWS, BLOCK_ROWS));
    const int first = WIDTH * BLOCKS * take_coordinate(&index, DIVIDE_UP(COLUMNS, WIDTH * BLOCKS));
    const Matrix matrix = find_matrix(index, shape, batch_sizes, left_layout, right_layout);
    /* Each panel ends in more zeros than a piece has elements. */
    __global const Element *zeros = right + (PANEL * PANEL_ROWS - DEPTH);
    int4 corners[BLOCK_ROWS];
    for (int row = 0; row < BLOCK_ROWS; row++) {
        corners[row] = corner_of_row(matrix, window, min(top + row, ROWS - 1));
    }
    for (int column = first; column < min(COLUMNS, first + WIDTH * BLOCKS); column += WIDTH) {
        __global const Element *panel =
            right + (matrix.right_offset + column / PANEL * PANEL * PANEL_ROWS + column % PANEL);
        EACH_ROW(BEGIN)
        for (int4 tap = (int4)(0); tap.z < window.size.z; tap = next_tap(window, tap)) {
            EACH_ROW(FIND_PIECE)
            for (size_t k = 0; k < (size_t)DEPTH; k++) {
                Sums weights = CONVERTED(Sums, WITH_WIDTH(vload, WIDTH)(0, panel + k * PANEL));
                EACH_ROW(ACCUMULATE)
            }
            panel += PADDED_DEPTH * PANEL;
        }
        Sum block[BLOCK_ROWS * WIDTH];
        EACH_ROW(STORE)
        for (int row = 0; row < min(BLOCK_ROWS, ROWS - top); row++) {
            int8 place = place_of_row(matrix, window, top + row);
            for (int i = 0; i < min(WIDTH, COLUMNS - column); i++) {
                emit(PASSED, place, column + i,
                     FINISH(block[row * WIDTH + i], place.s6 + column + i));
            }
        }
    }
}
