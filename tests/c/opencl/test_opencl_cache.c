/* Compiling OpenCL programs, and keeping them on disk. */
#define _POSIX_C_SOURCE 200809L
#include "fixture.h"
#include "opencl/context.h"
#include "os/os.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOURCE(number) "kernel void tell(global int *answer) { *answer = " #number "; }"

static FakeDriver *fake;
static const char *folder;

static void start(void) {
    fake = reset_fake();
    folder = use_empty_cache("cache \xC3\xA9");
}

static int32_t run(const ClContext *context, ClProgram *program) {
    const ClApi *api = context->api;
    const size_t one = 1;
    int32_t answer = 0;
    ClQueue *queue = api->CreateCommandQueue(context->id, context->device, 0, NULL);
    ClMemory *memory = api->CreateBuffer(context->id, CL_MEM_READ_WRITE, sizeof answer, NULL, NULL);
    ClKernel *kernel = api->CreateKernel(program, "tell", NULL);
    api->SetKernelArg(kernel, 0, sizeof(ClMemory *), (void *)&memory);
    api->EnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    api->EnqueueReadBuffer(queue, memory, true, 0, sizeof answer, &answer, 0, NULL, NULL);
    api->ReleaseKernel(kernel);
    api->ReleaseMemObject(memory);
    api->ReleaseCommandQueue(queue);
    return answer;
}

typedef enum Origin { NOWHERE, FROM_SOURCE, FROM_CACHE, FROM_CACHE_THEN_SOURCE } Origin;

/* Builds in a fresh context, checks the program by running it, and says what the driver saw. */
static Origin build(const char *source, int32_t expected) {
    memset(fake->calls, 0, sizeof fake->calls);
    ClContext context;
    if (!CHECKF(lc_cl_context_open(&context, CL_BEST_DEVICE, &error), "%s", error.message)) {
        return NOWHERE;
    }
    ClProgram *program = lc_cl_build(&context, source, strlen(source), &error);
    if (CHECKF(program != NULL, "%s", error.message)) {
        CHECK(run(&context, program) == expected);
        context.api->ReleaseProgram(program);
    }
    lc_cl_context_close(&context);
    CHECK(fake->live_objects == 0);
    return (Origin)(fake->calls[CALL_clCreateProgramWithSource] * FROM_SOURCE +
                    fake->calls[CALL_clCreateProgramWithBinary] * FROM_CACHE);
}

static Origin build_usual(void) {
    return build(SOURCE(7), 7);
}

/* ---- Files ---------------------------------------------------------------------------------- */

typedef struct CacheFile {
    char path[PATH_CAPACITY];
    char bytes[1 << 18];
    size_t size;
} CacheFile;

static void read_only_file(CacheFile *file, const char *subfolder) {
    glob_t found;
    snprintf(file->path, sizeof file->path, "%s%s/*", folder, subfolder);
    if (CHECK(glob(file->path, 0, NULL, &found) == 0 && found.gl_pathc == 1)) {
        snprintf(file->path, sizeof file->path, "%s", found.gl_pathv[0]);
        FILE *stream = fopen(file->path, "rb");
        file->size = fread(file->bytes, 1, sizeof file->bytes, stream);
        CHECK(feof(stream));
        fclose(stream);
    }
    globfree(&found);
}

static void overwrite(const char *path, const char *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    if (CHECK(stream != NULL)) {
        CHECK(fwrite(bytes, 1, size, stream) == size);
        fclose(stream);
    }
}

static unsigned permissions_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & 0777 : 0;
}

static CacheFile saved;

static void start_with_one_file(void) {
    start();
    CHECK(build_usual() == FROM_SOURCE);
    read_only_file(&saved, "");
}

/* ---- Tests ---------------------------------------------------------------------------------- */

static void a_failed_build_gives_its_log(void) {
    static const char source[] = "kernel void tell(global int *answer) {\n *answer = mystery;\n}";
    start();
    ClContext context;
    CHECK(lc_cl_context_open(&context, CL_BEST_DEVICE, &error));
    CHECK(lc_cl_build(&context, source, strlen(source), &error) == NULL);
    lc_cl_context_close(&context);
    CHECK(error.code == LICHEN_ERROR_DEVICE && fake->live_objects == 0);
    CHECK_SAYS(error.message, "CL_BUILD_PROGRAM_FAILURE");
    CHECK_SAYS(error.message, "undeclared identifier 'mystery'");
    CHECKF(strchr(error.message, '?') == NULL, "%s", error.message);
}

static void a_program_is_compiled_once_and_kept_privately(void) {
    start_with_one_file();
    CHECK(build_usual() == FROM_CACHE);
    CHECK(permissions_of(folder) == 0700 && permissions_of(saved.path) == 0600);
}

static void the_key_holds_source_device_driver_and_options(void) {
    start_with_one_file();
    CHECK(build(SOURCE(8), 8) == FROM_SOURCE);
    fake->devices[0].product = "Newer card";
    CHECK(build_usual() == FROM_SOURCE);
    fake->driver_version = "1.1";
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(strcmp(fake->build_options, "-w -cl-fp32-correctly-rounded-divide-sqrt") == 0);
    fake->devices[0].is_embedded = true;
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(strcmp(fake->build_options, "-w") == 0);
    reset_fake();
    CHECK(build_usual() == FROM_CACHE);
}

static void check_repairs(const char *bytes, size_t size) {
    overwrite(saved.path, bytes, size);
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(build_usual() == FROM_CACHE);
}

static void a_damaged_file_never_reaches_the_driver(void) {
    start_with_one_file();
    const size_t sizes[] = {0, 20, 100, saved.size / 2, saved.size - 1, saved.size + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_repairs(saved.bytes, sizes[i]);
    }
    /* Each word of the header, the key, and the binary. */
    const size_t places[] = {0, 8, 16, 24, 39, 40, 48, 100, saved.size / 2, saved.size - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        saved.bytes[places[i]] ^= 0x40;
        check_repairs(saved.bytes, saved.size);
        saved.bytes[places[i]] ^= 0x40;
    }
}

static void another_programs_file_never_reaches_the_driver(void) {
    static CacheFile other;
    start();
    CHECK(build(SOURCE(8), 8) == FROM_SOURCE);
    read_only_file(&other, "");
    start_with_one_file();
    check_repairs(other.bytes, other.size);
}

static void a_binary_that_the_driver_refuses_is_compiled_again(void) {
    start_with_one_file();
    fake->failing_count = 1;
    fake->failing_call = CALL_clCreateProgramWithBinary;
    CHECK(build_usual() == FROM_CACHE_THEN_SOURCE);
    fake->failing_call = CALL_clBuildProgram;
    CHECK(build_usual() == FROM_CACHE_THEN_SOURCE);
}

static void check_has_no_cache(void) {
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(build_usual() == FROM_SOURCE);
}

static void a_driver_that_gives_no_binary_costs_only_time(void) {
    start();
    fake->failing_call = CALL_clGetProgramInfo;
    for (fake->failing_count = 1; fake->failing_count <= 2; fake->failing_count++) {
        check_has_no_cache();
    }
}

/* Permissions do not stop root, but a thing of the wrong kind does. */
static void an_unwritable_cache_costs_only_time(void) {
    start_with_one_file();
    setenv("LICHEN_OPENCL_CACHE", saved.path, 1);
    check_has_no_cache();
    setenv("LICHEN_OPENCL_CACHE", folder, 1);
    CHECK(remove(saved.path) == 0 && mkdir(saved.path, 0700) == 0);
    check_has_no_cache();
    CHECKF(rmdir(saved.path) == 0 && rmdir(folder) == 0, "a draft was left behind");
}

static void what_others_can_write_is_not_trusted(void) {
    start_with_one_file();
    CHECK(chmod(saved.path, 0666) == 0);
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(build_usual() == FROM_CACHE);
    CHECK(chmod(folder, 0777) == 0);
    check_has_no_cache();
}

static void what_others_own_is_not_trusted(void) {
    const uid_t other = geteuid() + 1;
    start_with_one_file();
    if (chown(saved.path, other, getegid()) != 0) {
        skip_test("only root can give a file away");
        return;
    }
    CHECK(build_usual() == FROM_SOURCE);
    CHECK(build_usual() == FROM_CACHE);
    CHECK(chown(folder, other, getegid()) == 0);
    check_has_no_cache();
}

static void the_environment_places_the_cache_or_turns_it_off(void) {
    start_with_one_file();
    CHECK(remove(saved.path) == 0);
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("LICHEN_OPENCL_CACHE", "off", 1);
    check_has_no_cache();
    setenv("LICHEN_OPENCL_CACHE", "", 1);
    check_has_no_cache();

    unsetenv("LICHEN_OPENCL_CACHE");
    CHECK(build_usual() == FROM_SOURCE);
    read_only_file(&saved, "/lichen/opencl");
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("HOME", folder, 1);
    CHECK(build_usual() == FROM_SOURCE);
    read_only_file(&saved, "/.cache/lichen/opencl");
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(a_failed_build_gives_its_log),
        TEST(a_program_is_compiled_once_and_kept_privately),
        TEST(the_key_holds_source_device_driver_and_options),
        TEST(a_damaged_file_never_reaches_the_driver),
        TEST(another_programs_file_never_reaches_the_driver),
        TEST(a_binary_that_the_driver_refuses_is_compiled_again),
        TEST(a_driver_that_gives_no_binary_costs_only_time),
        TEST(an_unwritable_cache_costs_only_time),
        TEST(what_others_can_write_is_not_trusted),
        TEST(what_others_own_is_not_trusted),
        TEST(the_environment_places_the_cache_or_turns_it_off),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
