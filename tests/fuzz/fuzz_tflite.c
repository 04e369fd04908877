#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise_model(bytes, size);
    return 0;
}
