/* Files of class names, one a line. */
#ifndef LICHEN_CLI_LABELS_H
#define LICHEN_CLI_LABELS_H

#include <stddef.h>

typedef struct Labels {
    const char *path;
    const char **names;
    size_t count;
} Labels;

/* Takes UTF-8 with any line ending. Blanks around a label and blank lines at the end are dropped.
 */
Labels read_labels(const char *path);

#endif
