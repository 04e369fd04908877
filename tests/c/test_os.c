/* Files, memory, time, the environment and the processor. */
#define _GNU_SOURCE
#include "harness.h"
#include "os/os.h"
#include "os/thread.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include "os/windows/system.h"
#else
#include <sched.h>
#include <unistd.h>
#endif

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Latin, Japanese and an emoji, which takes two units of UTF-16. */
#define FOREIGN_TEXT "caf\xC3\xA9 \xE6\x9C\xA8 \xF0\x9F\x8C\xBF"
#define FILE_NAME "test_os " FOREIGN_TEXT ".bin"

#ifdef _WIN32

#define WIDE_FOREIGN_TEXT L"caf\u00E9 \u6728 \U0001F33F"
#define WIDE_FILE_NAME L"test_os " WIDE_FOREIGN_TEXT L".bin"

static FILE *create_file(void) {
    return _wfopen(WIDE_FILE_NAME, L"wb");
}

static void remove_file(void) {
    _wremove(WIDE_FILE_NAME);
}

static void set_variables(void) {
    SetEnvironmentVariableW(L"LICHEN_TEST_TEXT", WIDE_FOREIGN_TEXT);
    SetEnvironmentVariableW(L"LICHEN_TEST_EMPTY", L"");
}

#else

static FILE *create_file(void) {
    return fopen(FILE_NAME, "wb");
}

static void remove_file(void) {
    remove(FILE_NAME);
}

static void set_variables(void) {
    setenv("LICHEN_TEST_TEXT", FOREIGN_TEXT, 1);
    setenv("LICHEN_TEST_EMPTY", "", 1);
}

#endif

/* ---- Files ---------------------------------------------------------------------------------- */

static uint8_t content[300001];

static bool write_and_open(File *file, const char *path, size_t size) {
    for (size_t i = 0; i < size; i++) {
        content[i] = (uint8_t)random_below(256);
    }
    FILE *stream = create_file();
    if (!CHECK(stream != NULL)) {
        return false;
    }
    CHECK(fwrite(content, 1, size, stream) == size);
    fclose(stream);
    Reason reason;
    return CHECKF(lc_os_file_open(file, path, &reason), "%s", reason.text);
}

static void reads_a_file_in_pieces(void) {
    File file;
    if (!write_and_open(&file, FILE_NAME, sizeof content)) {
        return;
    }
    CHECK(file.size == sizeof content && !file.is_stream);
    static uint8_t copy[sizeof content + 100];
    Reason reason;
    size_t size = 0;
    CHECK(lc_os_file_read(&file, copy, 1000, &size, &reason) && size == 1000);
    CHECK(lc_os_file_read(&file, copy + 1000, sizeof copy - 1000, &size, &reason));
    CHECK(size == sizeof content - 1000 && memcmp(copy, content, sizeof content) == 0);
    CHECK(lc_os_file_read(&file, copy, 1, &size, &reason) && size == 0);
    lc_os_file_close(&file);
    remove_file();
}

static void opens_an_empty_file_by_a_long_path(void) {
    char path[1000] = {0};
    for (size_t length = 0; length < 600; length += 2) {
        path[length] = '.';
        path[length + 1] = '/';
    }
    memcpy(path + 600, FILE_NAME, sizeof FILE_NAME);
    File file;
    if (write_and_open(&file, path, 0)) {
        CHECK(file.size == 0 && !file.is_stream);
        lc_os_file_close(&file);
    }
    remove_file();
}

static void a_mapping_outlives_its_file_and_eviction(void) {
    File file;
    if (!write_and_open(&file, FILE_NAME, sizeof content)) {
        return;
    }
    Reason reason;
    const uint8_t *mapping = lc_os_file_map(&file, &reason);
    lc_os_file_close(&file);
    if (CHECKF(mapping != NULL, "%s", reason.text)) {
        CHECK(memcmp(mapping, content, sizeof content) == 0);
        lc_os_file_evict(mapping + 1, 0);
        lc_os_file_evict(mapping + 1, sizeof content - 1);
        CHECK(memcmp(mapping, content, sizeof content) == 0);
        lc_os_file_unmap(mapping, sizeof content);
    }
    remove_file();
}

static void says_why_a_file_does_not_open(void) {
    File file;
    Reason reason = {{0}};
    CHECK(!lc_os_file_open(&file, "", &reason) && reason.text[0] != '\0');
    CHECK(!lc_os_file_open(&file, "test_os missing.bin", &reason));
    CHECKF(strstr(reason.text, "ile") != NULL && strpbrk(reason.text, ".\r\n") == NULL, "%s",
           reason.text);
    CHECK(!lc_os_file_open(&file, ".", &reason));
    CHECKF(strcmp(reason.text, "Is a directory") == 0, "%s", reason.text);
}

#ifndef _WIN32
static void reads_a_pipe_to_its_end(void) {
    int ends[2];
    if (!CHECK(pipe(ends) == 0)) {
        return;
    }
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    File file;
    Reason reason;
    bool opened = lc_os_file_open(&file, path, &reason);
    CHECK(write(ends[1], "lichen", 6) == 6);
    close(ends[0]);
    close(ends[1]);
    if (CHECKF(opened, "%s", reason.text)) {
        char text[16];
        size_t size = 0;
        CHECK(file.is_stream);
        CHECK(lc_os_file_read(&file, text, sizeof text, &size, &reason));
        CHECK(size == 6 && memcmp(text, "lichen", 6) == 0);
        lc_os_file_close(&file);
    }
}
#endif

/* ---- Caches --------------------------------------------------------------------------------- */

static bool holds_text(const char *path, const char *expected) {
    File file;
    Reason reason;
    char text[16] = "";
    size_t size = 0;
    if (lc_os_file_open(&file, path, &reason)) {
        lc_os_file_read(&file, text, sizeof text - 1, &size, &reason);
        lc_os_file_close(&file);
    }
    return strcmp(text, expected) == 0;
}

static void replaces_a_file_in_a_new_folder(void) {
    char folder[PATH_CAPACITY];
    char path[2 * PATH_CAPACITY];
    snprintf(folder, sizeof folder, "test_os folders/%s/%llu", FOREIGN_TEXT,
             (unsigned long long)lc_os_nanoseconds());
    snprintf(path, sizeof path, "%s/%s", folder, FILE_NAME);
    CHECK(!lc_os_path_is_private(folder) && !lc_os_file_replace(path, "none", 4));
    lc_os_folder_make(folder);
    CHECK(lc_os_file_replace(path, "the first", 9) && holds_text(path, "the first"));
    CHECK(lc_os_file_replace(path, "second", 6) && holds_text(path, "second"));
    CHECK(lc_os_path_is_private(folder) && lc_os_path_is_private(path));
    CHECK(!lc_os_file_replace(folder, "none", 4));
}

/* ---- Shared libraries ----------------------------------------------------------------------- */

#if defined(_WIN32) || defined(__GLIBC__)
static void finds_a_function_in_a_library_of_the_system(void) {
#ifdef _WIN32
    const char *name = "msvcrt.dll";
#else
    const char *name = "libm.so.6";
#endif
    Reason reason;
    SharedLibrary *library = lc_os_library_open(name, &reason);
    if (CHECKF(library != NULL, "%s", reason.text)) {
        double (*root)(double) = (double (*)(double))lc_os_library_find(library, "sqrt");
        CHECK(root != NULL && root(49) == 7);
        CHECK(lc_os_library_find(library, "no_such_function") == NULL);
    }
}
#endif

static void says_why_a_library_does_not_open(void) {
    Reason missing = {{0}};
    Reason damaged = {{0}};
    CHECK(lc_os_library_open("./" FILE_NAME, &missing) == NULL && missing.text[0] != '\0');
    CHECK(lc_os_file_replace(FILE_NAME, content, 1000));
    CHECK(lc_os_library_open("./" FILE_NAME, &damaged) == NULL);
    CHECKF(strcmp(damaged.text, missing.text) != 0, "%s", damaged.text);
    /* A bare name is not sought in the current folder. */
    CHECK(lc_os_library_open(FILE_NAME, &damaged) == NULL);
    CHECKF(strcmp(damaged.text, missing.text) == 0, "%s", damaged.text);
    remove_file();
}

/* ---- Memory --------------------------------------------------------------------------------- */

static void pages_are_zeroed_and_writable(void) {
    static const size_t sizes[] = {1, 4096, 100000, (2 << 20) - 1, 2 << 20, (5 << 20) + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint8_t *pages = lc_os_pages_allocate(sizes[i]);
        if (!CHECK(pages != NULL)) {
            return;
        }
        CHECK((uintptr_t)pages % 4096 == 0);
        CHECK(pages[0] == 0 && memcmp(pages, pages + 1, sizes[i] - 1) == 0);
        memset(pages, 1, sizes[i]);
#ifdef __linux__
        CHECK(sizes[i] < 2 << 20 || (uintptr_t)pages % (2 << 20) == 0);
#endif
        lc_os_pages_free(pages, sizes[i]);
    }
}

static void impossible_sizes_get_no_pages(void) {
    CHECK(lc_os_pages_allocate(SIZE_MAX) == NULL);
    CHECK(lc_os_pages_allocate(SIZE_MAX - (2 << 20)) == NULL);
}

#ifdef __linux__
/* Evicted anonymous pages come back as zeros, which shows exactly what was given back. */
static void eviction_spares_partly_covered_pages(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = lc_os_pages_allocate(4 * page);
    if (!CHECK(pages != NULL)) {
        return;
    }
    memset(pages, 1, 4 * page);
    lc_os_file_evict(pages + 1, 4 * page - 2);
    CHECK(pages[page - 1] == 1 && pages[3 * page] == 1);
    CHECK(pages[page] == 0 && pages[3 * page - 1] == 0);
    lc_os_pages_free(pages, 4 * page);
}
#endif

/* ---- Time and the environment --------------------------------------------------------------- */

static void the_clock_counts_nanoseconds(void) {
    uint64_t start = lc_os_nanoseconds();
#ifdef _WIN32
    Sleep(50);
#else
    usleep(50000);
#endif
    uint64_t elapsed = lc_os_nanoseconds() - start;
    CHECKF(elapsed > 30000000 && elapsed < 30000000000, "%llu", (unsigned long long)elapsed);
}

static void reads_the_environment(void) {
    set_variables();
    char text[sizeof FOREIGN_TEXT];
    CHECK(lc_os_environment("LICHEN_TEST_TEXT", text, sizeof text) &&
          strcmp(text, FOREIGN_TEXT) == 0);
    CHECK(!lc_os_environment("LICHEN_TEST_TEXT", text, sizeof text - 1));
    CHECK(!lc_os_environment("LICHEN_TEST_EMPTY", text, sizeof text));
    CHECK(!lc_os_environment("LICHEN_TEST_UNSET", text, sizeof text));
    CHECK(lc_os_environment_has("LICHEN_TEST_EMPTY") &&
          !lc_os_environment_has("LICHEN_TEST_UNSET"));
}

/* ---- Processors ----------------------------------------------------------------------------- */

#ifdef __GNUC__
static void features_match_the_compilers_detection(void) {
    unsigned expected = 0;
#if defined(__x86_64__)
    expected |= CPU_HAS_SSE2;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        expected |= CPU_HAS_AVX2;
    }
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        expected |= CPU_HAS_AVX512;
    }
#if __GNUC__ >= 11
    expected |= __builtin_cpu_supports("avxvnni") ? CPU_HAS_AVX_VNNI : 0;
    expected |= __builtin_cpu_supports("avx512vnni") ? CPU_HAS_AVX512_VNNI : 0;
#else
    expected |=
        lc_os_cpu_features() & (CPU_HAS_AVX_VNNI | CPU_HAS_AVX512_VNNI); /* It cannot say. */
#endif
#elif defined(__aarch64__)
    /* test-platform.sh tries cores with and without the dot product. */
    expected |= CPU_HAS_NEON | (lc_os_cpu_features() & CPU_HAS_NEON_DOT);
#endif
    CHECKF(lc_os_cpu_features() == expected, "%u, not %u", lc_os_cpu_features(), expected);
}
#endif

static void the_cache_size_is_plausible(void) {
    size_t bytes = lc_os_cpu_l2_bytes();
    CHECKF(bytes >= 128 << 10 && bytes <= 32 << 20, "%zu", bytes);
}

static void the_processor_count_follows_affinity(void) {
    CHECK(lc_os_cpu_count() >= 1);
#if defined(_WIN32)
    DWORD_PTR before = 0;
    DWORD_PTR system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &before, &system);
    SetProcessAffinityMask(GetCurrentProcess(), before & ~(before - 1));
    CHECK(lc_os_cpu_count() == 1);
    SetProcessAffinityMask(GetCurrentProcess(), before);
#elif defined(__linux__)
    cpu_set_t before;
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    CHECK(lc_os_cpu_count() <= CPU_COUNT(&before));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(lc_os_cpu_count() == 1);
    sched_setaffinity(0, sizeof before, &before);
#endif
}

/* The volatiles keep the arithmetic between the changes of mode. */
static bool rounds_upward(void) {
    volatile float tiny = 1e-10F;
    volatile float sum = 1.0F + tiny;
    return sum > 1.0F;
}

static void rounding_is_reset_and_restored(void) {
    fesetround(FE_UPWARD);
    uint64_t mode = lc_os_float_mode_enter();
    CHECK(!rounds_upward() && fegetround() == FE_TONEAREST);
    lc_os_float_mode_restore(mode);
    CHECK(rounds_upward() && fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
}

#ifdef __x86_64__
static void traps_and_flushing_are_reset_and_restored(void) {
    unsigned before = _mm_getcsr();
    unsigned hostile = (_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO) | _MM_FLUSH_ZERO_ON;
    _mm_setcsr(hostile);
    uint64_t mode = lc_os_float_mode_enter();
    volatile float zero = 0.0F;
    volatile float infinity = 1.0F / zero;
    volatile float smallest = FLT_MIN;
    volatile float denormal = smallest / 2;
    lc_os_float_mode_restore(mode);
    unsigned after = _mm_getcsr();
    _mm_setcsr(before);
    CHECK(after == hostile);
    CHECK(infinity > FLT_MAX && denormal > 0);
}
#endif

/* ---- Locks ---------------------------------------------------------------------------------- */

enum { INCREMENTS = 100000 };

typedef struct LockedCounter {
    Mutex mutex;
    volatile int count;
} LockedCounter;

static void increment(void *argument) {
    LockedCounter *counter = argument;
    for (int i = 0; i < INCREMENTS; i++) {
        lc_os_mutex_lock(&counter->mutex);
        counter->count = counter->count + 1;
        lc_os_mutex_unlock(&counter->mutex);
    }
}

static void a_mutex_excludes(void) {
    LockedCounter counter = {.count = 0};
    lc_os_mutex_init(&counter.mutex);
    Thread other;
    if (CHECK(lc_os_thread_start(&other, increment, &counter))) {
        increment(&counter);
        lc_os_thread_join(&other);
        CHECK(counter.count == 2 * INCREMENTS);
    }
    lc_os_mutex_destroy(&counter.mutex);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(reads_a_file_in_pieces),
        TEST(opens_an_empty_file_by_a_long_path),
        TEST(a_mapping_outlives_its_file_and_eviction),
        TEST(says_why_a_file_does_not_open),
        TEST(replaces_a_file_in_a_new_folder),
        TEST(says_why_a_library_does_not_open),
        TEST(pages_are_zeroed_and_writable),
        TEST(impossible_sizes_get_no_pages),
        TEST(the_clock_counts_nanoseconds),
        TEST(reads_the_environment),
        TEST(the_cache_size_is_plausible),
        TEST(the_processor_count_follows_affinity),
        TEST(rounding_is_reset_and_restored),
        TEST(a_mutex_excludes),
#ifndef _WIN32
        TEST(reads_a_pipe_to_its_end),
#endif
#if defined(_WIN32) || defined(__GLIBC__)
        TEST(finds_a_function_in_a_library_of_the_system),
#endif
#ifdef __linux__
        TEST(eviction_spares_partly_covered_pages),
#endif
#ifdef __GNUC__
        TEST(features_match_the_compilers_detection),
#endif
#ifdef __x86_64__
        TEST(traps_and_flushing_are_reset_and_restored),
#endif
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
