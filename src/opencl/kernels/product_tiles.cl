/* The product through local memory. The host includes this once for each size of tile, and defines:
 *
 *   NAME           the kernel's
 *   LINES          a group is that many lines of PANEL items
 *   OWN_ROWS       an item sums that many neighbouring rows
 *   OWN_COLUMNS    and that many columns, which are a panel apart so that a line stores side by
 * side STEP           how much of the sum is in local memory at a time
 *
 * Each step's elements are fetched into registers while the step before it is multiplied. */

#ifndef TILE_ROWS
#define TILE_ROWS (LINES * OWN_ROWS)
#define TILE_COLUMNS (PANEL * OWN_COLUMNS)
#define QUADS (STEP / 4)
#define FETCHED_ROWS (OWN_ROWS * QUADS / PANEL)
#define FETCHED_ROW(i) (item / QUADS + (i) * (LINES * PANEL / QUADS))
#define FETCHED_LINES (STEP / LINES)

/* An item finds up to four of its columns next to each other. */
#define TOGETHER (OWN_COLUMNS < 4 ? OWN_COLUMNS : 4)
#define COLUMN_PLACE(j) ((j) / TOGETHER * PANEL * TOGETHER + lane * TOGETHER + (j) % TOGETHER)

#define Quad WITH_WIDTH(Element, 4)

/* Four channels of one tap, or zeros where there are none. */
Quad fetch_quad(__global const Element *left, Window window, int8 shape, int4 corner, int4 tap,
                int channel) {
    int4 pixel = corner + tap * window.dilation;
    Quad quad = (Quad)(0);
    if (tap.z >= window.size.z || !is_on_input(window, pixel)) {
        return quad;
    }
    left += corner.w + offset_of(window.input_pitch, pixel) + channel;
    if (IS_ALIGNED) {
        return *(__global const Quad *)left;
    }
    quad.x = left[0];
    quad.y = channel + 1 < DEPTH ? left[1] : 0;
    quad.z = channel + 2 < DEPTH ? left[2] : 0;
    quad.w = channel + 3 < DEPTH ? left[3] : 0;
    return quad;
}
#endif

IN_GROUPS_OF(LINES *PANEL)
__kernel void NAME(PRODUCT_ARGUMENTS) {
    __local Sum left_tile[STEP][TILE_ROWS + 4] __attribute__((aligned(16)));
    __local Sum right_tile[STEP][TILE_COLUMNS] __attribute__((aligned(16)));
    const int item = get_local_id(0);
    const int lane = item % PANEL;
    const int line = item / PANEL;
    const Window window = make_window(window_shape, window_place);
    int index = GROUP_INDEX;
    const int first = TILE_COLUMNS * take_coordinate(&index, DIVIDE_UP(COLUMNS, TILE_COLUMNS));
    const int top = TILE_ROWS * take_coordinate(&index, DIVIDE_UP(ROWS, TILE_ROWS));
    const Matrix matrix = find_matrix(index, shape, batch_sizes, left_layout, right_layout);
    const int terms = window.size.x * window.size.y * window.size.z * PADDED_DEPTH;
    const int last_panel = (COLUMNS - 1 - first) / PANEL;
    right += matrix.right_offset + first * PANEL_ROWS + item;

    int4 corners[FETCHED_ROWS];
#pragma unroll
    for (int i = 0; i < FETCHED_ROWS; i++) {
        corners[i] = corner_of_row(matrix, window, min(top + FETCHED_ROW(i), ROWS - 1));
    }
    Sum sums[OWN_ROWS][OWN_COLUMNS] = {{0}};
    Quad quads[FETCHED_ROWS];
    Element weights[FETCHED_LINES][OWN_COLUMNS];
    int4 tap = (int4)(0);
    int channel = item % QUADS * 4;

    for (int done = 0;; done += STEP) {
        if (done < terms) {
            for (; channel >= PADDED_DEPTH; channel -= PADDED_DEPTH) {
                tap = next_tap(window, tap);
            }
#pragma unroll
            for (int i = 0; i < FETCHED_ROWS; i++) {
                quads[i] = fetch_quad(left, window, shape, corners[i], tap, channel);
            }
            channel += STEP;
#pragma unroll
            for (int i = 0; i < FETCHED_LINES; i++) {
#pragma unroll
                for (int j = 0; j < OWN_COLUMNS; j++) {
                    weights[i][j] =
                        right[(min(j, last_panel) * PANEL_ROWS + done + i * LINES) * PANEL];
                }
            }
        }
        if (done > 0) {
#pragma unroll
            for (int k = 0; k < STEP; k++) {
#pragma unroll
                for (int i = 0; i < OWN_ROWS; i++) {
#pragma unroll
                    for (int j = 0; j < OWN_COLUMNS; j++) {
                        sums[i][j] +=
                            left_tile[k][line * OWN_ROWS + i] * right_tile[k][COLUMN_PLACE(j)];
                    }
                }
            }
        }
        if (done >= terms) {
            break;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int i = 0; i < FETCHED_ROWS; i++) {
            left_tile[item % QUADS * 4][FETCHED_ROW(i)] = quads[i].x;
            left_tile[item % QUADS * 4 + 1][FETCHED_ROW(i)] = quads[i].y;
            left_tile[item % QUADS * 4 + 2][FETCHED_ROW(i)] = quads[i].z;
            left_tile[item % QUADS * 4 + 3][FETCHED_ROW(i)] = quads[i].w;
        }
#pragma unroll
        for (int i = 0; i < FETCHED_LINES; i++) {
#pragma unroll
            for (int j = 0; j < OWN_COLUMNS; j++) {
                right_tile[line + i * LINES][COLUMN_PLACE(j)] = weights[i][j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    int8 place = place_of_row(matrix, window, top + line * OWN_ROWS);
#pragma unroll
    for (int i = 0; i < OWN_ROWS; i++) {
#pragma unroll
        for (int j = 0; j < OWN_COLUMNS; j++) {
            int column = first + j * PANEL + lane;
            if (top + line * OWN_ROWS + i < ROWS && column < COLUMNS) {
                emit(PASSED, place, column, FINISH(sums[i][j], place.s6 + column));
            }
        }
        place.s5++;
        if (place.s5 == window.positions.w) {
            place.s5 = 0;
            place.s4++;
        }
    }
}

#undef NAME
#undef LINES
#undef OWN_ROWS
#undef OWN_COLUMNS
#undef STEP
