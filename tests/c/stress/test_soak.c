/* Memory stays flat while shapes keep changing, by the library's count and by the system's. */
#define _POSIX_C_SOURCE 200809L
#include "base/integers.h"
#include "harness.h"
#include "specimen.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* There are more sizes than a session keeps plans for. Each run takes one from a window that slides
 * over them all once in a lap, so that plans are both reused and evicted. */
enum { SIZES = 48, WINDOW = 8, LAPS = 10, WARMING_LAPS = 2 };

/* malloc may take a while to settle. This is half a byte for each of a million runs. */
enum { RESIDENT_SLACK_BYTES = 512 << 10 };

typedef struct Peak {
    int64_t held;
    int64_t resident;
} Peak;

static lichen_error error;

static int64_t resident_bytes(void) {
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (CHECK(file != NULL)) {
        CHECK(fgets(line, sizeof line, file) != NULL);
        fclose(file);
    }
    char *after_total = NULL;
    CHECK(strtoll(line, &after_total, 10) > 0);
    return strtoll(after_total, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void run_lap(lichen_session *session, const lichen_model *model, const Inputs *inputs,
                    int64_t runs, Peak *peak) {
    random_seed(1);
    for (int64_t run = 0; run < runs; run++) {
        int64_t size = (run * SIZES / runs + random_below(WINDOW)) % SIZES;
        if (!CHECKF(feed(session, model, &inputs[size], &error) == LICHEN_OK &&
                        lichen_session_run(session, &error) == LICHEN_OK,
                    "%s", error.message)) {
            return;
        }
        uint64_t held = lichen_session_held_bytes(session) +
                        lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES);
        peak->held = max_i64(peak->held, (int64_t)held);
    }
    peak->resident = max_i64(peak->resident, resident_bytes());
}

static void soak(const Specimen *specimen, int64_t runs) {
    lichen_model *model = open_specimen(specimen, &error);
    if (!CHECKF(model != NULL, "%s", error.message)) {
        return;
    }
    lichen_session *session = lichen_session_create(model, &error);
    Inputs inputs[SIZES];
    for (int size = 0; size < SIZES; size++) {
        inputs[size] = make_inputs(specimen, model, size + 1);
    }
    Peak early = {0};
    Peak late = {0};
    for (int lap = 0; lap < LAPS; lap++) {
        run_lap(session, model, inputs, runs / LAPS, lap < WARMING_LAPS ? &early : &late);
    }
    printf("       %lld runs: held %lld then %lld bytes, resident %lld then %lld\n",
           (long long)runs, (long long)early.held, (long long)late.held, (long long)early.resident,
           (long long)late.resident);
    CHECKF(late.held <= early.held, "%s holds more", specimen->path);
    CHECKF(late.resident <= early.resident + RESIDENT_SLACK_BYTES, "%s grew", specimen->path);
    for (int size = 0; size < SIZES; size++) {
        release_inputs(&inputs[size]);
    }
    lichen_session_release(session);
    lichen_model_release(model);
}

static void a_million_runs_keep_memory_flat(void) {
    soak(&(Specimen){.path = STRESS_MODELS "light.onnx"}, 1000000);
}

static void each_format_keeps_memory_flat(void) {
    for (size_t i = 0; i < SPECIMEN_COUNT; i++) {
        soak(&specimens[i], 1500);
    }
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(a_million_runs_keep_memory_flat),
        TEST(each_format_keeps_memory_flat),
    };
    /* A huge page would make the resident size jump by itself. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
