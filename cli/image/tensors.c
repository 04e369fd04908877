#include "image/tensors.h"

#include "allocate.h"
#include "arguments.h"
#include "console.h"
#include "image/formats.h"
#include "system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 16 << 20, MAX_IMAGE_SAMPLES = 1 << 28, MAX_PIECE_BYTES = 1 << 30 };

static lichen_value *create_tensor(lichen_type type, const int64_t *shape, int32_t rank,
                                   const void *data) {
    lichen_error error;
    lichen_value *tensor = lichen_value_create(type, shape, rank, data, &error);
    if (tensor == NULL) {
        fail("%s", error.message);
    }
    return tensor;
}

/* ---- Tables --------------------------------------------------------------------------------- */

typedef struct Rows {
    double *numbers;
    int64_t shape[2];
    const char *fault; /* Or NULL. */
} Rows;

/* It may be in quotes, as a spreadsheet writes it. */
static double take_cell(const char **text, Rows *rows) {
    bool is_quoted = **text == '"';
    const char *start = *text + is_quoted;
    size_t size = strcspn(start, is_quoted ? "\"\r\n" : ", \t[];\r\n");
    *text = start;
    double number = take_number(text);
    if (!isfinite(number) || *text != start + size) {
        rows->fault = format_text("row %" PRId64 " has '%s' in place of a number",
                                  rows->shape[0] + 1, shorten_text(start, size + !size, 20));
    }
    *text += is_quoted && **text == '"';
    return number;
}

/* Returns how many numbers the row has. */
static int64_t take_row(const char **text, const char *row_ends, Rows *rows) {
    static const char blanks[] = " \t[]";
    double *numbers = rows->numbers + rows->shape[0] * rows->shape[1];
    int64_t count = 0;
    int64_t commas = 0;
    /* A spreadsheet writes an empty row as commas. */
    const char *filled = *text + strspn(*text, ", \t");
    *text = strchr(row_ends, *filled) != NULL ? filled : *text;
    for (*text += strspn(*text, blanks); strchr(row_ends, **text) == NULL; count++) {
        numbers[count] = take_cell(text, rows);
        if (rows->fault != NULL) {
            break;
        }
        *text += strspn(*text, blanks);
        commas += **text == ',';
        *text += **text == ',';
        *text += strspn(*text, blanks);
    }
    if (rows->fault == NULL && commas > 0 && commas < count - 1) {
        rows->fault =
            format_text("row %" PRId64 " seems to have decimal commas", rows->shape[0] + 1);
    }
    return count;
}

static Rows parse_rows(const char *text, const char *row_ends) {
    Rows rows = {.numbers = ALLOCATE(double, strlen(text) + 1)};
    while (*text != '\0' && rows.fault == NULL) {
        int64_t count = take_row(&text, row_ends, &rows);
        if (rows.fault == NULL && count > 0 && rows.shape[0] > 0 && count != rows.shape[1]) {
            rows.fault =
                format_text("row %" PRId64 " has %" PRId64 " numbers, and the first %" PRId64,
                            rows.shape[0] + 1, count, rows.shape[1]);
        }
        if (count > 0) {
            rows.shape[0]++;
            rows.shape[1] = count;
        }
        text += strspn(text, row_ends);
    }
    if (rows.fault == NULL && rows.shape[0] == 0) {
        rows.fault = "it has no numbers";
    }
    return rows;
}

static lichen_value *rows_to_tensor(const Rows *rows, int32_t least_rank) {
    int32_t rank = 2;
    while (rank > least_rank && rows->shape[2 - rank] == 1) {
        rank--;
    }
    return create_tensor(LICHEN_F64, rows->shape + 2 - rank, rank, rows->numbers);
}

/* ---- Files ---------------------------------------------------------------------------------- */

static lichen_value *read_image(ImageFile *file) {
    const lichen_image *format = &file->format;
    if (format->bands != 1) {
        fail("'%s' has %" PRId64 " bands; expected one", file->path, format->bands);
    }
    if ((double)format->width * (double)format->height * (double)format->depth >
        MAX_IMAGE_SAMPLES) {
        fail("'%s' is past the limit of %d samples for a setting", file->path, MAX_IMAGE_SAMPLES);
    }
    const int64_t shape[] = {format->depth, format->height, format->width};
    int32_t rank = format->depth > 1 ? 3 : 2;
    lichen_value *tensor = create_tensor(format->type, shape + 3 - rank, rank, NULL);
    Destination whole = {.region = {0, 0, 0, format->width, format->height, format->depth},
                         .pixels = lichen_value_writable_data(tensor),
                         .type = format->type,
                         .bands = 1};
    file->read(file, &whole);
    file->close(file);
    return tensor;
}

static lichen_value *read_array(const char *path) {
    lichen_error error;
    lichen_tensor_file *arrays = lichen_tensor_file_open(path, &error);
    if (arrays == NULL) {
        fail("%s", error.message);
    }
    if (lichen_tensor_file_count(arrays) != 1) {
        fail("'%s' holds %" PRIu64 " arrays; expected one", path,
             (uint64_t)lichen_tensor_file_count(arrays));
    }
    lichen_value *tensor = lichen_value_retain(lichen_tensor_file_value(arrays, 0));
    lichen_tensor_file_release(arrays);
    return tensor;
}

static lichen_value *read_table(const char *path, int32_t least_rank) {
    char *text = read_text_file(path, MAX_TABLE_BYTES);
    /* Beside commas, semicolons could part either the columns or the rows. */
    if (strchr(text, ',') != NULL && strchr(text, ';') != NULL) {
        fail("'%s' has both semicolons and commas, perhaps decimal commas; expected a row a line, "
             "such as 1,0.5,-2",
             path);
    }
    for (char *mark = strchr(text, ';'); mark != NULL; mark = strchr(mark, ';')) {
        *mark = ',';
    }
    Rows rows = parse_rows(text, "\r\n");
    if (rows.fault != NULL) {
        fail("'%s': %s; expected a row a line, such as 1,0.5,-2", path, rows.fault);
    }
    return rows_to_tensor(&rows, least_rank);
}

static lichen_value *read_tensor_file(const char *path, int32_t least_rank) {
    if (has_extension(path, ".txt") || has_extension(path, ".csv") || has_extension(path, ".tsv")) {
        return read_table(path, least_rank);
    }
    ReadOptions options = {{MAX_PIECE_BYTES, path}, MAX_PIECE_BYTES, PALETTE_AS_USUAL};
    ImageFile *image = try_image_file(path, &options);
    return image != NULL ? read_image(image) : read_array(path);
}

lichen_value *read_tensor(const char *option, const char *value, int32_t least_rank) {
    if (*value == '@') {
        return read_tensor_file(value + 1, least_rank);
    }
    Rows rows = parse_rows(value, ";\r\n");
    if (rows.fault == NULL) {
        return rows_to_tensor(&rows, least_rank);
    }
    if (!system_exists(value)) {
        fail_usage("--%s is '%s', which is neither a file nor rows such as '1,2;3,4': %s", option,
                   value, rows.fault);
    }
    return read_tensor_file(value, least_rank);
}
