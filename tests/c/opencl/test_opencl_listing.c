/* Listing, choosing and opening OpenCL devices. */
#define _POSIX_C_SOURCE 200809L
#include "fixture.h"
#include "opencl/context.h"
#include "os/thread.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

static void check_note(const char *words) {
    lichen_devices *devices = lichen_devices_list(&error);
    CHECK(lichen_devices_count(devices) == 1);
    CHECK_SAYS(lichen_devices_note(devices), words);
    lichen_devices_release(devices);
    ClContext context;
    CHECK(!lc_cl_context_open(&context, CL_BEST_DEVICE, &error));
    CHECK(error.code == LICHEN_ERROR_DEVICE);
    CHECK_SAYS(error.message, words);
}

static void says_why_there_is_no_device(void) {
    FakeDriver *fake = reset_fake();
    FakeDevice healthy = fake->devices[0];
    fake->devices[0].platform = NULL;
    check_note("finds no driver; install");
    fake->devices[0] = (FakeDevice){.platform = "Empty"};
    check_note("drivers that are installed find none; install");
    fake->devices[0] = healthy;
    fake->devices[0].is_unavailable = true;
    check_note("Card is not available");
    fake->devices[0] = healthy;
    fake->devices[0].lacks_compiler = true;
    check_note("Card has no compiler");
    fake->devices[0] = healthy;
    fake->devices[0].has_other_byte_order = true;
    check_note("Card has another byte order");
}

static void numbers_devices_from_the_best_down(void) {
    static const FakeDevice found[] = {
        {"rusticl", "llvmpipe (LLVM 15)", .type = FAKE_GPU},
        {"PoCL", "  Processor  ", .type = FAKE_CPU},
        {"Oclgrind", "Simulator", .type = FAKE_CPU | FAKE_GPU | FAKE_ACCELERATOR},
        {"Clover", "", .type = 0},
        {"Intel", "Chip", .type = FAKE_GPU, .shares_memory = true},
        {"Intel", "Board", .type = FAKE_ACCELERATOR},
        {"NVIDIA", "Z card", .type = FAKE_GPU},
        {"NVIDIA", "Busy card", .type = FAKE_GPU, .is_unavailable = true},
        {"NVIDIA", "A card", .type = FAKE_GPU},
        {"AMD", "Red card", .type = FAKE_GPU},
    };
    static const char *const expected[] = {
        "opencl:0 discrete-gpu Red card", "opencl:1 discrete-gpu Z card",
        "opencl:2 discrete-gpu A card",   "opencl:3 integrated-gpu Chip",
        "opencl:4 cpu Processor",         "opencl:5 accelerator Board",
        "opencl:6 software Simulator",    "opencl:7 software llvmpipe (LLVM 15)",
    };
    memcpy(reset_fake()->devices, found, sizeof found);
    lichen_devices *devices = lichen_devices_list(&error);
    CHECK(lichen_devices_note(devices) == NULL);
    if (CHECK(lichen_devices_count(devices) == 1 + COUNT_OF(expected))) {
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            const lichen_device_info *info = lichen_devices_get(devices, 1 + i);
            char line[100];
            snprintf(line, sizeof line, "%s %s %s", info->name, info->kind, info->product);
            CHECKF(strcmp(line, expected[i]) == 0, "%s", line);
        }
    }
    lichen_devices_release(devices);

    ClContext context;
    CHECKF(lc_cl_context_open(&context, 3, &error), "%s", error.message);
    CHECK(strcmp(context.name, "opencl:3") == 0 && context.limits.is_gpu);
    CHECK_SAYS(context.identity, "Chip");
    lc_cl_context_close(&context);
    CHECK(!lc_cl_context_open(&context, 8, &error));
    CHECK_SAYS(error.message, "no device opencl:8, only opencl:0 (Red card), opencl:1");
}

static void only_a_real_gpu_is_the_best_gpu(void) {
    static const FakeDevice others[] = {
        {"rusticl", "llvmpipe (LLVM 15)", .type = FAKE_GPU},
        {"OpenCLOn12", "Microsoft Basic Render Driver", .type = FAKE_GPU},
        {"Oclgrind", "Simulator", .type = FAKE_CPU | FAKE_GPU | FAKE_ACCELERATOR},
        {"PoCL", "Processor", .type = FAKE_CPU},
    };
    FakeDriver *fake = reset_fake();
    ClContext context;
    CHECK(lc_cl_context_open(&context, CL_BEST_GPU, &error));
    lc_cl_context_close(&context);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        fake->devices[0] = others[i];
        CHECK(!lc_cl_context_open(&context, CL_BEST_GPU, &error));
        CHECK_SAYS(error.message, "no GPU, only opencl:0");
        CHECK(lc_cl_context_open(&context, CL_BEST_DEVICE, &error) && !context.limits.is_gpu);
        lc_cl_context_close(&context);
    }
    CHECK(fake->live_objects == 0);
}

static void a_broken_driver_hides_no_other(void) {
    FakeDriver *fake = reset_fake();
    fake->devices[1] = (FakeDevice){.platform = "Other", .product = "Spare", .type = FAKE_GPU};
    fake->failing_call = CALL_clGetDeviceIDs;
    fake->failing_count = 1;
    ClContext context;
    CHECK(lc_cl_context_open(&context, CL_BEST_GPU, &error));
    CHECK_SAYS(context.identity, "Spare");
    lc_cl_context_close(&context);
}

/* ---- Limits --------------------------------------------------------------------------------- */

static ClLimits limits_with(const char *overrides) {
    setenv("LICHEN_OPENCL_LIMITS", overrides, 1);
    ClContext context;
    CHECKF(lc_cl_context_open(&context, CL_BEST_DEVICE, &error), "%s", error.message);
    lc_cl_context_close(&context);
    return context.limits;
}

/* The least that OpenCL allows a full profile. */
static void limits_are_the_devices(void) {
    FakeDriver *fake = reset_fake();
    ClLimits limits = limits_with("");
    CHECK(limits.has_int64 && !limits.has_local_memory && limits.compute_units >= 1);
    CHECK(limits.largest_allocation >= 128 << 20 && limits.local_bytes >= 32 << 10);
    CHECK(limits.memory_bytes >= limits.largest_allocation && limits.largest_group > 1);
    fake->devices[0].is_embedded = true;
    CHECK(!limits_with("").has_int64);
}

static void limits_can_be_overridden(void) {
    reset_fake();
    ClLimits own = limits_with("");
    ClLimits limits = limits_with("local_bytes=16384,largest_allocation=134217728, is_gpu = 0,"
                                  "has_local_memory=1 compute_units=500,largest_group=99999999,");
    CHECK(limits.local_bytes == 16384 && limits.largest_allocation == 134217728);
    CHECK(!limits.is_gpu && limits.has_local_memory && limits.compute_units == 500);
    CHECK(limits.largest_group == own.largest_group && limits.megahertz == own.megahertz);

    static const char *const mistakes[][2] = {
        {"local=1", "LICHEN_OPENCL_LIMITS: there is no limit called 'local'; expected one of is_"},
        {"local_bytes=16K", "local_bytes is '16K'; expected a whole number"},
        {"local_bytes", "local_bytes is ''"},
        {"largest_group=0", "largest_group is '0'; expected a whole number from 1"},
        {"is_gpu=2", "from 0 to 1"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        setenv("LICHEN_OPENCL_LIMITS", mistakes[i][0], 1);
        check_note(mistakes[i][1]);
    }
}

/* ---- The caller's process ------------------------------------------------------------------- */

static void the_callers_rounding_is_kept(void) {
    static const char source[] = "kernel void nothing(void) {}";
    reset_fake()->changes_rounding = true;
    setenv("LICHEN_OPENCL_CACHE", "off", 1);
    fesetround(FE_UPWARD);
    ClContext context;
    if (CHECK(lc_cl_context_open(&context, CL_BEST_DEVICE, &error))) {
        ClProgram *program = lc_cl_build(&context, source, strlen(source), &error);
        CHECK(program != NULL && context.api->ReleaseProgram(program) == CL_SUCCESS);
        lc_cl_context_close(&context);
    }
    CHECK(fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
}

static void list_often(void *failures) {
    for (int i = 0; i < 200; i++) {
        lichen_devices *devices = lichen_devices_list(NULL);
        *(int *)failures += lichen_devices_count(devices) != 2;
        lichen_devices_release(devices);
    }
}

/* The fake's counts are not atomic, so they show whether two threads were in it at once. */
static void threads_list_in_turn(void) {
    FakeDriver *fake = reset_fake();
    int failures[2] = {0};
    list_often(&failures[0]);
    int64_t questions = fake->calls[CALL_clGetDeviceInfo];
    Thread other;
    if (CHECK(lc_os_thread_start(&other, list_often, &failures[1]))) {
        list_often(&failures[0]);
        lc_os_thread_join(&other);
    }
    CHECK(failures[0] == 0 && failures[1] == 0);
    CHECK(fake->calls[CALL_clGetDeviceInfo] == 3 * questions);
}

static ClContext parents_context;

static bool child_leaves_the_driver_alone(void) {
    FakeDriver *fake = reset_fake();
    ClContext context;
    bool is_refused = !lc_cl_context_open(&context, CL_BEST_DEVICE, &error) &&
                      error.code == LICHEN_ERROR_DEVICE && strstr(error.message, "fork") != NULL &&
                      lc_cl_build(&parents_context, "", 0, &error) == NULL;
    lc_cl_context_close(&parents_context);
    return is_refused && fake->calls[CALL_clGetPlatformIDs] == 0 &&
           fake->calls[CALL_clCreateProgramWithSource] == 0 && fake->live_objects == 1;
}

static void a_forked_child_is_refused(void) {
    reset_fake();
    CHECK(lc_cl_context_open(&parents_context, CL_BEST_DEVICE, &error));
    CHECK(holds_in_child(child_leaves_the_driver_alone));
    CHECK(lc_cl_is_usable(&error));
    lc_cl_context_close(&parents_context);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(says_why_there_is_no_device),     TEST(numbers_devices_from_the_best_down),
        TEST(only_a_real_gpu_is_the_best_gpu), TEST(a_broken_driver_hides_no_other),
        TEST(limits_are_the_devices),          TEST(limits_can_be_overridden),
        TEST(the_callers_rounding_is_kept),    TEST(threads_list_in_turn),
        TEST(a_forked_child_is_refused),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
