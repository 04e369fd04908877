#include "labels.h"

#include "allocate.h"
#include "console.h"
#include "files.h"

#include <string.h>

enum { MAX_LABEL_BYTES = 64 << 20 };

/* Ends the line at `*next` in place, trims it, and moves on to the next. */
static const char *take_line(char **next) {
    char *line = *next + strspn(*next, " \t");
    char *end = line + strcspn(line, "\r\n");
    *next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    *end = '\0';
    return line;
}

Labels read_labels(const char *path) {
    char *text = read_text_file(path, MAX_LABEL_BYTES);
    size_t line_limit = 1;
    for (size_t i = 0; text[i] != '\0'; i++) {
        line_limit += text[i] == '\r' || text[i] == '\n';
    }

    Labels labels = {path, ALLOCATE(const char *, line_limit), 0};
    for (size_t index = 0; *text != '\0'; index++) {
        const char *line = take_line(&text);
        if (!is_utf8(line, strlen(line))) {
            fail("line %" PRIu64 " of '%s' is in another encoding; save the labels as UTF-8",
                 (uint64_t)index + 1, path);
        }
        labels.names[index] = line;
        if (*line != '\0') {
            labels.count = index + 1;
        }
    }
    if (labels.count == 0) {
        fail("'%s' holds no labels; expected one a line", path);
    }
    return labels;
}
