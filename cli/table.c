#include "table.h"

#include "allocate.h"
#include "console.h"

#include <stdlib.h>
#include <string.h>

/* A longer cell pushes the rest of its own row aside, rather than the whole column. */
enum { WIDEST_COLUMN = 48 };

void table_add_row(Table *table, ...) {
    size_t columns = strlen(table->alignments);
    size_t capacity = columns;
    while (capacity <= table->cell_count) {
        capacity *= 2;
    }
    table->cells = reallocate(table->cells, capacity * sizeof *table->cells);
    va_list list;
    va_start(list, table);
    for (size_t column = 0; column < columns; column++) {
        table->cells[table->cell_count++] = va_arg(list, const char *);
    }
    va_end(list);
}

static int width_of(const char *text) {
    const char *end = text + strlen(text);
    int width = 0;
    for (; text < end && width < WIDEST_COLUMN; width++) {
        take_character(&text, end);
    }
    return width;
}

static void print_row(const char *alignments, const char *const *cells, const int *widths) {
    size_t columns = strlen(alignments);
    while (columns > 0 && *cells[columns - 1] == '\0') {
        columns--;
    }
    const char *line = "";
    for (size_t column = 0; column < columns; column++) {
        int padding = widths[column] - width_of(cells[column]);
        int before = alignments[column] == 'r' ? padding : 0;
        int after = column + 1 < columns ? padding - before : 0;
        line = format_text("%s  %*s%s%*s", line, before, "", cells[column], after, "");
    }
    print_line("%s", line);
}

void table_print(Table *table) {
    size_t columns = strlen(table->alignments);
    int *widths = ALLOCATE(int, columns);
    for (size_t i = 0; i < table->cell_count; i++) {
        int width = width_of(table->cells[i]);
        if (width > widths[i % columns]) {
            widths[i % columns] = width;
        }
    }
    for (size_t i = 0; i < table->cell_count; i += columns) {
        print_row(table->alignments, &table->cells[i], widths);
    }
    free(table->cells);
    *table = (Table){.alignments = table->alignments};
}

/* Moves past the first line. A list with commas may be broken after one. */
static const char *take_line(const char **text, size_t room) {
    const char *start = *text;
    size_t size = strlen(start);
    if (size > room) {
        size = room;
        while (size > 0 && start[size] != ' ' && start[size - 1] != ',') {
            size--;
        }
        size = size > 0 ? size : strcspn(start, " ");
    }
    *text = start + size + strspn(start + size, " ");
    return copy_text(start, size);
}

void table_print_wrapped(Table *table) {
    enum { SCREEN_WIDTH = 100, GAPS = 4 };
    int first_width = 0;
    for (size_t i = 0; i < table->cell_count; i += 2) {
        int width = width_of(table->cells[i]);
        first_width = width > first_width ? width : first_width;
    }
    size_t room = (size_t)(SCREEN_WIDTH - GAPS - first_width);
    Table wrapped = {.alignments = table->alignments};
    for (size_t i = 0; i < table->cell_count; i += 2) {
        const char *rest = table->cells[i + 1];
        table_add_row(&wrapped, table->cells[i], take_line(&rest, room));
        while (*rest != '\0') {
            table_add_row(&wrapped, "", take_line(&rest, room));
        }
    }
    table_print(&wrapped);
    free(table->cells);
    *table = (Table){.alignments = table->alignments};
}
