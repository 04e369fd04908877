/* Kernels and other small arrays, from the command line or from files. */
#ifndef LICHEN_CLI_IMAGE_TENSORS_H
#define LICHEN_CLI_IMAGE_TENSORS_H

#include "lichen.h"

/* `value` is rows such as "1,2;3,4", or the name of an image, a NumPy file or a table in text.
 * Rows and tables lose leading axes of size 1, down to `least_rank`. */
lichen_value *read_tensor(const char *option, const char *value, int32_t least_rank);

#endif
