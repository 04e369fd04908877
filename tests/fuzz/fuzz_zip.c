/* Deeplearning4j's archives as they are stored: their directories, their deflated streams and the
 * head of the parameters. A changed member fails its checksum, so fuzz_dl4j.c sees to the rest. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise_model(bytes, size);
    return 0;
}
