/* Indented columns of text on standard output. */
#ifndef LICHEN_CLI_TABLE_H
#define LICHEN_CLI_TABLE_H

#include <stddef.h>

/* Start it as `{.alignments = "lrr"}`, with a letter for each column: left or right. */
typedef struct Table {
    const char *alignments;
    const char **cells;
    size_t cell_count;
} Table;

/* Takes a text for each column, and borrows them. */
void table_add_row(Table *table, ...);

/* Prints the table and empties it. */
void table_print(Table *table);

/* The same for two columns, with the second broken between words to fit the screen. */
void table_print_wrapped(Table *table);

#endif
