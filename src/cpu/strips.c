#include "cpu/strips.h"

/* The part of a block that is being worked on. */
typedef struct Piece {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
    int64_t pitch; /* Of a temporary. */
} Piece;

static char *row_start(const Plane *plane, const Piece *piece, int64_t row, int64_t size) {
    int64_t position =
        (piece->row + row) * plane->row_stride + piece->column * plane->column_stride;
    return plane->data + position * size;
}

static void fill_vector(float *target, float value) {
    for (int i = 0; i < MOST_LANES; i++) {
        target[i] = value;
    }
}

static bool is_transposed(const Plane *plane, lichen_type type) {
    return type == LICHEN_F32 && plane->row_stride == 1 && plane->column_stride > 1;
}

/* Adjacent floats are used where they lie. Anything else is gathered into the temporary. */
static Lanes load(const CpuKernels *kernels, const Plane *plane, lichen_type type,
                  const Piece *piece, float *temporary) {
    if (type == LICHEN_F32 && plane->column_stride == 1) {
        return (Lanes){(const float *)row_start(plane, piece, 0, sizeof(float)), plane->row_stride,
                       1};
    }
    if (is_transposed(plane, type)) {
        kernels->transpose(&(Transposition){row_start(plane, piece, 0, sizeof(float)),
                                            plane->column_stride, piece->columns, piece->rows,
                                            (char *)temporary, piece->pitch});
        return (Lanes){temporary, piece->pitch, 1};
    }
    bool repeats = plane->column_stride == 0;
    int64_t rows = plane->row_stride == 0 ? 1 : piece->rows;
    int64_t size = type_size(type);
    for (int64_t row = 0; row < rows; row++) {
        float *target = temporary + row * piece->pitch;
        kernels->read_floats(type, row_start(plane, piece, row, size), plane->column_stride,
                             repeats ? 1 : piece->columns, target);
        if (repeats) {
            fill_vector(target, target[0]);
        }
    }
    return (Lanes){temporary, plane->row_stride == 0 ? 0 : piece->pitch, !repeats};
}

static void store(const StripProgram *program, const Plane *plane, const Piece *piece,
                  const float *results) {
    int64_t size = type_size(program->result_type);
    for (int64_t row = 0; row < piece->rows; row++, results += piece->pitch) {
        char *target = row_start(plane, piece, row, size);
        if (program->gives_codes && plane->column_stride == 1) {
            program->kernels->write_codes(size, target, piece->columns, results);
        } else {
            program->kernels->write_floats(program->result_type, target, plane->column_stride,
                                           piece->columns, results);
        }
    }
}

static void apply_by_element(MapOp op, const Strip *strip) {
    const Lanes *a = &strip->arguments[0];
    const Lanes *b = &strip->arguments[1];
    for (int64_t row = 0; row < strip->rows; row++) {
        for (int64_t column = 0; column < strip->columns; column++) {
            strip->output[row * strip->output_pitch + column] =
                (float)lc_map_apply_real(op, a->data[row * a->pitch + column * a->step],
                                         b->data[row * b->pitch + column * b->step]);
        }
    }
}

static void run_piece(const StripProgram *program, const Plane *planes, const Piece *piece,
                      float *temporaries) {
    Lanes results[MAP_MAX_LENGTH];
    Strip strip = {.rows = piece->rows, .columns = piece->columns};
    bool writes_directly = program->result_type == LICHEN_F32 && planes->column_stride == 1;
    for (int position = 0; position < program->length; position++) {
        const StripInstruction *instruction = &program->code[position];
        float *temporary = temporaries + (int64_t)instruction->temporary * TEMPORARY_PITCH;
        if (instruction->op == MAP_LOAD) {
            results[position] = load(program->kernels, &planes[1 + instruction->arguments[0]],
                                     instruction->type, piece, temporary);
            continue;
        }
        if (instruction->op == MAP_CONSTANT) {
            fill_vector(temporary, instruction->constant);
            results[position] = (Lanes){temporary, 0, 0};
            continue;
        }
        for (int i = 0; i < 3; i++) {
            strip.arguments[i] = results[instruction->arguments[i < instruction->arity ? i : 0]];
        }
        bool is_output = writes_directly && position == program->length - 1;
        strip.output = is_output ? (float *)row_start(planes, piece, 0, sizeof(float)) : temporary;
        strip.output_pitch = is_output ? planes->row_stride : piece->pitch;
        StripKernel *kernel = program->kernels->strip[instruction->op];
        if (kernel != NULL) {
            kernel(&strip);
        } else {
            apply_by_element(instruction->op, &strip);
        }
        results[position] = (Lanes){strip.output, strip.output_pitch, 1};
    }
    if (!writes_directly) {
        store(program, planes, piece, strip.output);
    }
}

static bool runs_on(const Plane *plane, int64_t columns) {
    return plane->row_stride == columns * plane->column_stride;
}

void lc_strips_run(const StripProgram *program, const Plane *planes, int64_t rows, int64_t columns,
                   char *scratch) {
    bool rows_join_up = rows > 1 && runs_on(planes, columns);
    int64_t width = STRIP_FLOATS;
    for (int position = 0; position < program->length && rows > 1; position++) {
        const StripInstruction *instruction = &program->code[position];
        if (instruction->op == MAP_LOAD) {
            const Plane *plane = &planes[1 + instruction->arguments[0]];
            rows_join_up &= runs_on(plane, columns);
            /* Pieces are then tall enough to use whole cache lines of that operand. */
            width = is_transposed(plane, instruction->type) ? STRIP_FLOATS / MOST_LANES : width;
        }
    }
    if (rows_join_up) {
        columns *= rows;
        rows = 1;
    }
    Piece piece;
    piece.pitch = round_up(min_i64(columns, width), MOST_LANES);
    int64_t rows_at_once = rows > 1 ? STRIP_FLOATS / piece.pitch : 1;
    for (piece.row = 0; piece.row < rows; piece.row += rows_at_once) {
        piece.rows = min_i64(rows_at_once, rows - piece.row);
        for (piece.column = 0; piece.column < columns; piece.column += width) {
            piece.columns = min_i64(width, columns - piece.column);
            run_piece(program, planes, &piece, (float *)scratch);
        }
    }
}
