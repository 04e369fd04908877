/* What only C can reach of the Deeplearning4j importer. tests/dl4j has the rest. */
#include "faults.h"
#include "harness.h"
#include "lichen.h"

#include <string.h>

typedef struct Bytes {
    uint8_t data[2048];
    size_t size;
} Bytes;

static lichen_error error;

static void put_bytes(Bytes *bytes, const void *data, size_t size) {
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

static void put_little(Bytes *bytes, uint64_t number, int size) {
    for (int i = 0; i < size; i++) {
        bytes->data[bytes->size++] = (uint8_t)(number >> 8 * i);
    }
}

static void put_big(Bytes *bytes, uint64_t number, int size) {
    for (int i = size - 1; i >= 0; i--) {
        bytes->data[bytes->size++] = (uint8_t)(number >> 8 * i);
    }
}

static void put_buffer(Bytes *bytes, const char *type, const void *words, size_t count) {
    put_bytes(bytes, "\0\7JAVACPP", 9);
    put_big(bytes, count, 4);
    put_big(bytes, strlen(type), 2);
    put_bytes(bytes, type, strlen(type));
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        put_big(bytes, word, sizeof word);
    }
}

static uint32_t checksum(const Bytes *bytes) {
    uint32_t sum = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * bytes->size; bit++) {
        bool is_odd = ((sum ^ bytes->data[bit / 8] >> bit % 8) & 1) != 0;
        sum = sum >> 1 ^ (is_odd ? 0xEDB88320U : 0);
    }
    return ~sum;
}

/* Stored, and with only the fields that a reader needs. */
static void put_member(Bytes *zip, Bytes *directory, const char *name, const Bytes *content) {
    static const uint8_t zeros[26] = {0};
    put_bytes(directory, "PK\1\2", 4);
    put_bytes(directory, zeros, 12);
    put_little(directory, checksum(content), 4);
    put_little(directory, content->size, 4);
    put_little(directory, content->size, 4);
    put_little(directory, strlen(name), 2);
    put_bytes(directory, zeros, 12);
    put_little(directory, zip->size, 4);
    put_bytes(directory, name, strlen(name));
    put_bytes(zip, "PK\3\4", 4);
    put_bytes(zip, zeros, sizeof zeros);
    put_bytes(zip, content->data, content->size);
}

static Bytes make_model(const char *configuration, const float *parameters, uint32_t count) {
    Bytes text = {0};
    put_bytes(&text, configuration, strlen(configuration));
    Bytes vector = {0};
    put_buffer(&vector, "INT", (uint32_t[]){2, 1, count, count, 1, 0, 1, 'c'}, 8);
    put_buffer(&vector, "FLOAT", parameters, count);

    Bytes zip = {0};
    Bytes directory = {0};
    put_member(&zip, &directory, "configuration.json", &text);
    put_member(&zip, &directory, "coefficients.bin", &vector);
    size_t directory_offset = zip.size;
    put_bytes(&zip, directory.data, directory.size);
    put_bytes(&zip, "PK\5\6\0\0\0\0\2\0\2\0", 12);
    put_little(&zip, directory.size, 4);
    put_little(&zip, directory_offset, 4);
    put_little(&zip, 0, 2);
    return zip;
}

#define DENSE "{\"dense\": {\"nin\": 1, \"nout\": 1, \"activationFunction\": \"relu\"}}"
#define MINE "{\"Mine\": {}}"
#define VERTEX(name, layer)                                                                        \
    "\"" name "\": {\"LayerVertex\": {\"layerConf\": {\"layer\": " layer "}}}"
#define BRANCHES(a, b, c, d)                                                                       \
    "{\"networkInputs\": [\"x\"], \"networkOutputs\": [\"a\", \"b\", \"c\", \"d\"],"               \
    "\"vertexInputs\": {\"a\": [\"x\"], \"b\": [\"x\"], \"c\": [\"x\"], \"d\": [\"x\"]},"          \
    "\"vertices\": {" VERTEX("a", a) "," VERTEX("b", b) "," VERTEX("c", c) "," VERTEX("d", d) "}}"

static const float parameters[] = {1, 2, 3, 4, 5, 6, 7, 8};

/* One output for the input 10, or -1 with `error` set. */
static float evaluate(const Bytes *file, const lichen_options *options, const char *output) {
    static const float input = 10;
    lichen_model *model =
        lichen_model_open_memory(file->data, file->size, LICHEN_BORROW, options, &error);
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    float result = -1;
    if (session != NULL &&
        lichen_session_select_outputs(session, &output, 1, &error) == LICHEN_OK &&
        lichen_session_set_input(session, "x", LICHEN_F32, (int64_t[]){1, 1}, 2, &input, &error) ==
            LICHEN_OK &&
        lichen_session_run(session, &error) == LICHEN_OK) {
        result = *(const float *)lichen_value_data(lichen_session_output(session, 0));
    }
    lichen_session_release(session);
    lichen_model_release(model);
    return result;
}

static void layers_run_beside_unsupported_ones_if_their_parameters_are_found(void) {
    lichen_options *options = lichen_options_create(&error);
    CHECK(lichen_options_set(options, LICHEN_OPTION_ALLOW_UNSUPPORTED, 1, &error) == LICHEN_OK);
    Bytes one = make_model(BRANCHES(DENSE, MINE, DENSE, DENSE), parameters, 8);
    CHECK(evaluate(&one, options, "a") == 12 && evaluate(&one, options, "c") == 56);
    CHECK(evaluate(&one, options, "b") == -1 && error.code == LICHEN_ERROR_UNSUPPORTED);
    Bytes two = make_model(BRANCHES(DENSE, MINE, DENSE, MINE), parameters, 8);
    CHECK(evaluate(&two, options, "a") == 12);
    CHECK(evaluate(&two, options, "c") == -1 && strstr(error.message, "cannot be found") != NULL);
    lichen_options_release(options);
}

static lichen_status declare_two(void *user_data, lichen_call *call, lichen_error *failure) {
    (void)user_data;
    return lichen_call_declare_parameter_count(call, 2, failure);
}

static lichen_status declare_nothing(void *user_data, lichen_call *call, lichen_error *failure) {
    (void)user_data;
    (void)call;
    (void)failure;
    return LICHEN_OK;
}

static float evaluate_counted(lichen_operator_function count_parameters, const char *output) {
    Bytes file = make_model(BRANCHES(DENSE, MINE, DENSE, MINE), parameters, 8);
    lichen_operator mine = {.struct_size = sizeof mine,
                            .name = "Mine",
                            .kernel = declare_two,
                            .count_parameters = count_parameters};
    lichen_options *options = lichen_options_create(&error);
    CHECK(lichen_options_add_operator(options, &mine, &error) == LICHEN_OK);
    float result = evaluate(&file, options, output);
    lichen_options_release(options);
    return result;
}

static void parameters_are_counted_by_their_function_alone(void) {
    CHECK(evaluate_counted(declare_two, "c") == 56);
    CHECK(evaluate_counted(declare_two, "b") == -1 &&
          strstr(error.message, "only the function that counts") != NULL);
    CHECK(evaluate_counted(declare_nothing, "c") == -1 &&
          strstr(error.message, "did not declare how many") != NULL);
}

static void evaluate_branches(void) {
    Bytes file = make_model(BRANCHES(DENSE, DENSE, DENSE, DENSE), parameters, 8);
    float result = evaluate(&file, NULL, "d");
    if (result == -1) {
        recover_from(&error);
    } else {
        CHECK(result == 78);
    }
}

static void each_failed_allocation_is_an_error(void) {
    CHECK(sweep_faults(FAULT_ALLOCATION, evaluate_branches) >= 10);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(layers_run_beside_unsupported_ones_if_their_parameters_are_found),
        TEST(parameters_are_counted_by_their_function_alone),
        TEST(each_failed_allocation_is_an_error),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
