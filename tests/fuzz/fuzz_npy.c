/* Tensor files: NumPy's .npy and .npz, and ONNX's tensors, sequences, maps and optionals. */
#include <string.h>

#include "fuzz.h"

static void read_as(const uint8_t *bytes, size_t size, lichen_kind kind) {
    static volatile size_t length;
    lichen_error error;
    ration_memory();
    lichen_tensor_file *file = lichen_tensor_file_open_memory_as(bytes, size, kind, &error);
    if (file == NULL) {
        check_error(&error);
    }
    for (size_t i = 0; i < lichen_tensor_file_count(file); i++) {
        const lichen_value *value = lichen_tensor_file_value(file, i);
        if (lichen_value_kind(value) != kind) {
            report_finding("a value of kind %d was read as one of kind %d", kind,
                           lichen_value_kind(value));
        }
        length += strlen(lichen_tensor_file_name(file, i));
        read_value(value);
        lichen_value_release(lichen_value_convert(value, LICHEN_I32, NULL));
    }
    lichen_tensor_file_release(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    for (lichen_kind kind = LICHEN_TENSOR; kind <= LICHEN_OPTIONAL; kind++) {
        read_as(bytes, size, kind);
    }
    return 0;
}
