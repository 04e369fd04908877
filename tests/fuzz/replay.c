/* Stands in for libFuzzer: gives each file that is named to the fuzzer, once. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

enum { LARGEST_FINDING = 1 << 16 };

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity) {
    (void)bytes;
    (void)capacity;
    return size;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        uint8_t *bytes = malloc(LARGEST_FINDING);
        size_t size = file == NULL || bytes == NULL ? 0 : fread(bytes, 1, LARGEST_FINDING, file);
        if (size == 0 || size == LARGEST_FINDING) {
            report_finding("it cannot be read, is empty, or needs to be made smaller");
        }
        fclose(file);
        /* A sanitizer then sees a read past its end. */
        uint8_t *exact = realloc(bytes, size);
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
    }
    return 0;
}
