/* Test cases as ONNX lays them out: a folder with a model, and test_data_set_* beside it. */
#ifndef LICHEN_CLI_CASES_H
#define LICHEN_CLI_CASES_H

#include "compare.h"
#include "text.h"

typedef struct Case {
    const char *folder;
    const char *model; /* Its path. NULL if the folder has none, or several alike. */
    TextList data_sets;
    TextList warnings; /* The model's. */
    Comparison comparison;
    const char *error;    /* Why it could not be run, or NULL. */
    const char *fallback; /* Why the CPU took over from the device, or NULL. */
    struct Case *next;
} Case;

/* The cases in these folders and below them, in order. A folder without any ends the command. */
Case *find_cases(TextList folders);

/* Fills in the comparison, or the error. `signature` may be NULL. */
void run_case(Case *test, const lichen_options *options, const char *signature,
              const Tolerance *tolerance);

#endif
