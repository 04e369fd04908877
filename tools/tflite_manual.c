#include "manual.h"
#include "tflite/table.h"

#include <stdio.h>
#include <string.h>

/* Prints the row whose name comes first after `previous`, and returns that name; or NULL. */
static const char *print_next(bool is_custom, const char *previous) {
    const LiteOperator *next = NULL;
    const char *types = NULL;
    for (const LiteFamily *const *family = lc_lite_families; *family != NULL; family++) {
        for (size_t i = 0; i < (*family)->count; i++) {
            const LiteOperator *row = &(*family)->rows[i];
            if (row->is_custom == is_custom && strcmp(row->name, previous) > 0 &&
                (next == NULL || strcmp(row->name, next->name) < 0)) {
                next = row;
                types = row->types != NULL ? row->types : (*family)->types;
            }
        }
    }
    if (next == NULL) {
        return NULL;
    }
    printf("| %s | %s |\n", next->name, types);
    return next->name;
}

static void print_rows(const char *title, bool is_custom) {
    printf("\n### %s\n\n| Operator | Types |\n| --- | --- |\n", title);
    for (const char *name = ""; name != NULL;) {
        name = print_next(is_custom, name);
    }
}

void print_tflite_operators(void) {
    puts("\n## TensorFlow Lite\n\n[TensorFlow Lite models](tflite.md) has the details.");
    print_rows("Builtin operators", false);
    print_rows("Custom operators", true);
}
