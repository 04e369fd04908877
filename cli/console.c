#include "console.h"

#include "allocate.h"
#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Note {
    const char *text;
    struct Note *next;
} Note;

static Note *first_note;
static int status_width;

void show_status(const char *text) {
    if (status_width > 0 || *text != '\0') {
        fprintf(stderr, "\r%-*s%s", status_width, text, *text == '\0' ? "\r" : "");
    }
    status_width = (int)strlen(text);
}

static void write_line(FILE *stream, const char *prefix, char *text) {
    const char *end = text + strlen(text);
    char *kept = text;
    for (const char *next = text; next < end;) {
        const char *start = next;
        if (is_printable(take_character(&next, end))) {
            memmove(kept, start, (size_t)(next - start));
            kept += next - start;
        } else {
            *kept++ = '?';
        }
    }
    *kept = '\0';
    show_status("");
    fprintf(stream, "%s%s\n", prefix, text);
}

void print_line(const char *format, ...) {
    va_list list;
    va_start(list, format);
    write_line(stdout, "", format_text_with_list(format, list));
    va_end(list);
}

void print_blank_line(void) {
    putchar('\n');
}

void add_note(const char *format, ...) {
    va_list list;
    va_start(list, format);
    const char *text = format_text_with_list(format, list);
    va_end(list);

    Note **link = &first_note;
    for (; *link != NULL; link = &(*link)->next) {
        if (strcmp((*link)->text, text) == 0) {
            return;
        }
    }
    *link = ALLOCATE(Note, 1);
    (*link)->text = text;
}

void drop_notes(void) {
    first_note = NULL;
}

void finish_printing(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail("cannot write to standard output: %s", strerror(errno));
    }
    for (const Note *note = first_note; note != NULL; note = note->next) {
        write_line(stderr, "lichen: note: ", format_text("%s", note->text));
    }
}

/* Skips the exit handlers, since a failure leaves what it holds for the system to take back. */
static _Noreturn void end_command(int status) {
    system_remove_unfinished();
    fflush(NULL);
    _Exit(status);
}

void fail(const char *format, ...) {
    va_list list;
    va_start(list, format);
    write_line(stderr, "lichen: ", format_text_with_list(format, list));
    va_end(list);
    end_command(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
    va_list list;
    va_start(list, format);
    write_line(stderr, "lichen: ", format_text_with_list(format, list));
    va_end(list);
    end_command(EXIT_USAGE);
}

void fail_for_memory(void) {
    show_status("");
    fputs("lichen: out of memory\n", stderr);
    end_command(EXIT_FAILURE);
}

void require(lichen_status status, const lichen_error *error) {
    if (status != LICHEN_OK) {
        fail("%s", error->message);
    }
}
