/* What both forms of the product share. A matrix product is a convolution with one tap, along a
 * line of rows. The host defines Element and Sum: floats, or shorts and ints.
 *
 * A place is a matrix's four coordinates, the image, the position and the column. */

#define PANEL 16

#define PRODUCT_ARGUMENTS                                                                          \
    int first_group, int8 shape, int8 batch_sizes, WINDOW_ARGUMENTS, __global const Element *left, \
        int8 left_layout, __global const Element *right, int8 right_layout,                        \
        __global const int *biases, int biases_offset, EMITTED

#define ROWS shape.s0    /* Of all images together. */
#define COLUMNS shape.s1 /* Of one group. */
#define DEPTH shape.s2   /* Of one tap. */
#define PANEL_ROWS shape.s3
#define GROUPS shape.s4
#define IS_ALIGNED shape.s5 /* The left side may be read as vectors of four. */
#define ITEMS shape.s6

#define PADDED_DEPTH ((DEPTH + 3) & ~3)

/* One matrix and group of the batch. */
typedef struct {
    int8 place;
    int left_offset;
    int right_offset;
    int first_column;
} Matrix;

Matrix find_matrix(int index, int8 shape, int8 batch_sizes, int8 left_layout, int8 right_layout) {
    int group = take_coordinate(&index, GROUPS);
    Matrix matrix;
    matrix.place = place_of(index, batch_sizes);
    matrix.left_offset = locate(left_layout, matrix.place) + group * DEPTH;
    matrix.right_offset =
        locate(right_layout, matrix.place) + group * DIVIDE_UP(COLUMNS, PANEL) * PANEL * PANEL_ROWS;
    matrix.first_column = group * COLUMNS;
    return matrix;
}

int8 place_of_row(Matrix matrix, Window window, int row) {
    int8 place = matrix.place;
    place.s5 = take_coordinate(&row, window.positions.w);
    place.s4 = row;
    place.s6 = matrix.first_column;
    return place;
}

/* A row's first tap, with the offset of its image as w. */
int4 corner_of_row(Matrix matrix, Window window, int row) {
    int8 place = place_of_row(matrix, window, row);
    int4 corner = corner_of(window, place.s5);
    corner.w = matrix.left_offset + place.s4 * window.input_pitch.w;
    return corner;
}

#if HAS_BIASES
#define FINISH(sum, column) (Value)(int)((uint)(sum) + (uint)biases[biases_offset + (column)])
#else
#define FINISH(sum, column) (Value)(sum)
#endif
