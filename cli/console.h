/* Printing for people. Names from a model may be passed as they are: whatever a terminal would obey
 * is printed as '?'. */
#ifndef LICHEN_CLI_CONSOLE_H
#define LICHEN_CLI_CONSOLE_H

#include "lichen.h"
#include "text.h"

enum { EXIT_USAGE = 2 };

void print_line(const char *format, ...) PRINTF_LIKE(1);
void print_blank_line(void);

/* Notes go to standard error once the command has succeeded, so that a failure is one line. */
void add_note(const char *format, ...) PRINTF_LIKE(1);

void drop_notes(void);

/* Writes over the last line of the terminal, in ASCII. "" erases it, as a failure does. */
void show_status(const char *text);

/* Prints the notes, or fails if standard output could not be written. */
void finish_printing(void);

/* These print one line to standard error and end the command. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_for_memory(void);

/* Fails with the library's message unless the status is LICHEN_OK. */
void require(lichen_status status, const lichen_error *error);

#endif
