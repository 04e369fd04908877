#include "manual.h"

#include "dl4j/layer.h"

#include <stdio.h>
#include <string.h>

/* The row of that role whose name comes first after `previous`, or NULL. */
static const LayerClass *next_row(Role role, const char *previous) {
    const LayerClass *next = NULL;
    for (const LayerFamily *const *family = lc_dl4j_families; *family != NULL; family++) {
        for (size_t i = 0; (*family)->role == role && i < (*family)->count; i++) {
            const LayerClass *row = &(*family)->rows[i];
            if (strcmp(row->name, previous) > 0 &&
                (next == NULL || strcmp(row->name, next->name) < 0)) {
                next = row;
            }
        }
    }
    return next;
}

void print_dl4j_classes(void) {
    static const char *const roles[] = {[ROLE_LAYER] = "layer",
                                        [ROLE_VERTEX] = "vertex",
                                        [ROLE_PREPROCESSOR] = "preprocessor",
                                        [ROLE_ACTIVATION] = "activation"};
    puts("\n## Deeplearning4j\n\n"
         "Each class runs in half, single and double precision, and in every order of axes that it "
         "has.\n[Deeplearning4j models](dl4j.md) has the details.\n\n"
         "| Class | Kind |\n| --- | --- |");
    for (Role role = ROLE_LAYER; role <= ROLE_ACTIVATION; role++) {
        for (const LayerClass *row = next_row(role, ""); row != NULL;
             row = next_row(role, row->name)) {
            printf("| %s | %s |\n", row->name, roles[role]);
        }
    }
}
