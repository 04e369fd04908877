/* Choosing a device on a machine that has no OpenCL loader. */
#define _POSIX_C_SOURCE 200809L
#include "api/options.h"
#include "harness.h"
#include "onnx_writer.h"
#include "opencl/context.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include "os/windows/system.h"
#define setenv(name, value, overwrites) SetEnvironmentVariableA(name, value)
#endif

static lichen_error error;

static bool names_the_loader(const char *text) {
    return text != NULL && strstr(text, "LICHEN_OPENCL_LIBRARY") != NULL &&
           strstr(text, "'./no-such-loader'") != NULL;
}

static lichen_status set_device(lichen_options *options, const char *device) {
    return lichen_options_set_text(options, LICHEN_OPTION_DEVICE, device, &error);
}

static void the_option_takes_only_devices(void) {
    static const char *const mistakes[] = {
        "",          "gpu",      "opencl:", "opencl:-1",        "opencl:1x",
        "opencl: 1", "opencl12", "cpu:0",   "opencl:4294967296"};
    lichen_options *options = lichen_options_create(&error);
    CHECK(set_device(options, "auto") == LICHEN_OK && options->device == DEVICE_AUTO);
    CHECK(set_device(options, NULL) == LICHEN_OK && options->device == DEVICE_CPU);
    CHECK(set_device(options, "opencl") == LICHEN_OK && options->device_index == CL_BEST_DEVICE);
    CHECK(set_device(options, "opencl:12") == LICHEN_OK);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        CHECKF(set_device(options, mistakes[i]) == LICHEN_ERROR_ARGUMENT, "%s", mistakes[i]);
        CHECK(strstr(error.message, "expected cpu, opencl, opencl:N or auto") != NULL);
    }
    CHECK(options->device == DEVICE_OPENCL && options->device_index == 12);
    CHECK(lichen_options_set(options, LICHEN_OPTION_DEVICE, 1, &error) == LICHEN_ERROR_ARGUMENT);
    lichen_options_release(options);
}

static void the_list_has_the_cpu_and_a_note(void) {
    lichen_devices *devices = lichen_devices_list(&error);
    const lichen_device_info *cpu = lichen_devices_get(devices, 0);
    if (CHECK(lichen_devices_count(devices) == 1 && lichen_devices_get(devices, 1) == NULL)) {
        CHECK(strcmp(cpu->name, "cpu") == 0 && cpu->threads >= 1);
        CHECK(strcmp(cpu->instruction_set, lichen_cpu_instruction_set()) == 0);
        CHECK(names_the_loader(lichen_devices_note(devices)));
    }
    lichen_devices_release(devices);
    lichen_devices_release(NULL);
    CHECK(lichen_devices_get(NULL, 0) == NULL && lichen_devices_note(NULL) == NULL);
}

static lichen_model *open_on(const char *device) {
    Message graph = {0};
    add_input(&graph, "x", LICHEN_F32, SCALAR_SHAPE);
    add_node(&graph, "Neg", "x", "y");
    add_outputs(&graph, "y");
    Message file = model_of(&graph);
    lichen_options *options = lichen_options_create(&error);
    CHECK(set_device(options, device) == LICHEN_OK);
    lichen_model *model =
        lichen_model_open_memory(file.bytes, file.size, LICHEN_COPY, options, &error);
    lichen_options_release(options);
    return model;
}

static void opencl_fails_with_the_cause(void) {
    CHECK(open_on("opencl") == NULL && error.code == LICHEN_ERROR_DEVICE);
    CHECKF(names_the_loader(error.message), "%s", error.message);
}

static void auto_runs_on_the_cpu_and_says_why(void) {
    const float x = 3;
    lichen_model *model = open_on("auto");
    lichen_session *session = lichen_session_create(model, &error);
    lichen_session_set_input(session, "x", LICHEN_F32, NULL, 0, &x, &error);
    if (CHECKF(lichen_session_run(session, &error) == LICHEN_OK, "%s", error.message)) {
        CHECK(*(const float *)lichen_value_data(lichen_session_output(session, 0)) == -3);
        CHECK(strcmp(lichen_session_device(session), "cpu") == 0);
        CHECK(names_the_loader(lichen_session_device_note(session)));
    }
    lichen_session_release(session);
    lichen_model_release(model);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(the_option_takes_only_devices),
        TEST(the_list_has_the_cpu_and_a_note),
        TEST(opencl_fails_with_the_cause),
        TEST(auto_runs_on_the_cpu_and_says_why),
    };
    setenv("LICHEN_OPENCL_LIBRARY", "./no-such-loader", 1);
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
