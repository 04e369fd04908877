/* Writing NumPy's .npy files. */
#ifndef LICHEN_CLI_NPY_H
#define LICHEN_CLI_NPY_H

#include "lichen.h"

#include <stdbool.h>

/* Whether NumPy itself has this type of number or bool. */
bool is_numpy_number(lichen_type type);

/* Strings become Unicode if they are all UTF-8, and bytes if not. A type that NumPy lacks is saved
 * as raw elements, as ml_dtypes saves it. */
void write_npy(const char *path, const lichen_value *tensor);

#endif
