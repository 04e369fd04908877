/* The sections of docs/operators.md, each printed from a format's own table. */
#ifndef LICHEN_TOOLS_MANUAL_H
#define LICHEN_TOOLS_MANUAL_H

#include <stdbool.h>

/* False if there is no memory. */
bool print_onnx_operators(void);
void print_tflite_operators(void);
void print_dl4j_classes(void);

#endif
