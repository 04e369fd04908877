/* Prints docs/operators.md. */
#include "manual.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    puts("# Operators\n\n"
         "<!-- `make docs` writes this page from each format's table in src/. -->\n\n"
         "This is what lichen runs of [ONNX](#onnx), [TensorFlow Lite](#tensorflow-lite) and\n"
         "[Deeplearning4j](#deeplearning4j). `lichen info` lists any other operator that a model "
         "uses, and you can\n[supply it](custom-operators.md).\n\n"
         "All of them run with any device chosen. Those steps for which an OpenCL device has no "
         "kernel\n[stay on the CPU](opencl.md#what-runs-where).");
    if (!print_onnx_operators()) {
        return EXIT_FAILURE;
    }
    print_tflite_operators();
    print_dl4j_classes();
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
