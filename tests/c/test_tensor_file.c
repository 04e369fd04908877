/* Tensor files through the C interface. The command's tests compare with NumPy and zlib. */
#include "faults.h"
#include "harness.h"
#include "lichen.h"

#include <stdio.h>
#include <string.h>

/* numpy.savez_compressed(file, x=numpy.arange(6, dtype=">i2").reshape(3, 2).T) */
static const uint8_t archive[] = {
    0x50, 0x4B, 0x03, 0x04, 0x2D, 0x00, 0x00, 0x00, 0x08, 0x00, 0x00, 0x00, 0x21, 0x00, 0x58,
    0x8C, 0x49, 0x01, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x05, 0x00, 0x14, 0x00,
    0x78, 0x2E, 0x6E, 0x70, 0x79, 0x01, 0x00, 0x10, 0x00, 0x8C, 0x00, 0x00, 0x00, 0x00, 0x00,
    0x00, 0x00, 0x51, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x9B, 0xEC, 0x17, 0xEA, 0x1B,
    0x10, 0xC9, 0xC8, 0x50, 0xC6, 0x50, 0xAD, 0x9E, 0x92, 0x5A, 0x9C, 0x5C, 0xA4, 0x6E, 0xA5,
    0xA0, 0x6E, 0x97, 0x69, 0xA4, 0xAE, 0xA3, 0xA0, 0x9E, 0x96, 0x5F, 0x54, 0x52, 0x94, 0x98,
    0x17, 0x9F, 0x5F, 0x94, 0x92, 0x0A, 0x12, 0x0F, 0x29, 0x2A, 0x4D, 0x05, 0x0A, 0x17, 0x67,
    0x24, 0x16, 0xA4, 0x02, 0xB9, 0x1A, 0x46, 0x3A, 0x0A, 0xC6, 0x9A, 0x3A, 0x0A, 0xB5, 0x0A,
    0xE4, 0x03, 0x2E, 0x06, 0x06, 0x06, 0x46, 0x06, 0x26, 0x06, 0x66, 0x06, 0x16, 0x06, 0x56,
    0x00, 0x50, 0x4B, 0x01, 0x02, 0x2D, 0x03, 0x2D, 0x00, 0x00, 0x00, 0x08, 0x00, 0x00, 0x00,
    0x21, 0x00, 0x58, 0x8C, 0x49, 0x01, 0x51, 0x00, 0x00, 0x00, 0x8C, 0x00, 0x00, 0x00, 0x05,
    0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00,
    0x00, 0x00, 0x78, 0x2E, 0x6E, 0x70, 0x79, 0x50, 0x4B, 0x05, 0x06, 0x00, 0x00, 0x00, 0x00,
    0x01, 0x00, 0x01, 0x00, 0x33, 0x00, 0x00, 0x00, 0x88, 0x00, 0x00, 0x00, 0x00, 0x00};

static bool holds_the_array(const lichen_tensor_file *file) {
    static const int16_t elements[] = {0, 2, 4, 1, 3, 5};
    const lichen_value *value = lichen_tensor_file_value(file, 0);
    return lichen_tensor_file_count(file) == 1 && lichen_value_type(value) == LICHEN_I16 &&
           lichen_value_rank(value) == 2 && lichen_value_shape(value)[0] == 2 &&
           lichen_value_shape(value)[1] == 3 &&
           memcmp(lichen_value_data(value), elements, sizeof elements) == 0;
}

static void opens_a_path(void) {
    static const char path[] = "test_tensor_file.npz";
    FILE *stream = fopen(path, "wb");
    if (!CHECK(stream != NULL)) {
        return;
    }
    fwrite(archive, 1, sizeof archive, stream);
    fclose(stream);
    lichen_tensor_file *file = lichen_tensor_file_open(path, NULL);
    remove(path);
    CHECK(holds_the_array(file) && strcmp(lichen_tensor_file_name(file, 0), "x") == 0);
    CHECK(lichen_tensor_file_name(file, 1) == NULL && lichen_tensor_file_value(file, 1) == NULL);
    lichen_tensor_file_release(file);

    lichen_error error;
    CHECK(lichen_tensor_file_open(path, &error) == NULL && error.code == LICHEN_ERROR_FILE);
    CHECK(lichen_tensor_file_open(NULL, &error) == NULL && error.code == LICHEN_ERROR_ARGUMENT);
}

static void damage_is_refused_or_harmless(void) {
    uint8_t *bytes = guarded_allocate(sizeof archive, true);
    for (size_t size = 0; size < sizeof archive; size++) {
        const void *start = memcpy(bytes + sizeof archive - size, archive, size);
        CHECK(lichen_tensor_file_open_memory(start, size, NULL) == NULL);
    }
    for (size_t bit = 0; bit < 8 * sizeof archive; bit++) {
        memcpy(bytes, archive, sizeof archive);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        lichen_tensor_file *file = lichen_tensor_file_open_memory(bytes, sizeof archive, NULL);
        CHECKF(file == NULL || holds_the_array(file), "bit %d", (int)bit);
        lichen_tensor_file_release(file);
    }
    guarded_free(bytes);
}

static void open_archive(void) {
    lichen_error error;
    lichen_tensor_file *file = lichen_tensor_file_open_memory(archive, sizeof archive, &error);
    if (file == NULL) {
        recover_from(&error);
    }
    CHECK(file == NULL || holds_the_array(file));
    lichen_tensor_file_release(file);
}

static void survives_each_failed_allocation(void) {
    CHECK(sweep_faults(FAULT_ALLOCATION, open_archive) >= 2);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(opens_a_path),
        TEST(damage_is_refused_or_harmless),
        TEST(survives_each_failed_allocation),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
