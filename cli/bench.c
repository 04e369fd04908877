/* lichen bench: how long a model takes, and how much memory. */
#include "allocate.h"
#include "console.h"
#include "generate.h"
#include "model.h"
#include "profile.h"
#include "system.h"
#include "table.h"

#include <stdlib.h>

/* Without --runs, a measurement lasts this long, within these counts. */
static const double measuring_seconds = 1.0;
enum { FEWEST_RUNS = 5, MOST_RUNS = 1000000 };

typedef struct Benchmark {
    const lichen_model *model;
    Feed feed;
    const char *assumption; /* About the inputs' shapes, or NULL. */
    size_t asked_runs;      /* Or 0. */

    double load_seconds;
    double first_run_seconds;
    double plan_seconds;
    size_t runs;
    double min_seconds;
    double median_seconds;
    double p90_seconds;
    uint64_t model_bytes;
    uint64_t session_bytes;
    uint64_t mapped_bytes;

    bool has_profile;
    Profile profile;
} Benchmark;

/* ---- Measuring ------------------------------------------------------------------------------ */

static double time_run(const Benchmark *benchmark) {
    lichen_error error;
    double start = system_seconds();
    lichen_status status = lichen_session_run(benchmark->feed.session, &error);
    double seconds = system_seconds() - start;
    if (status != LICHEN_OK && benchmark->assumption != NULL) {
        fail("%s (%s)", error.message, benchmark->assumption);
    }
    require(status, &error);
    return seconds;
}

static bool needs_more_runs(const Benchmark *benchmark, size_t runs, double start) {
    if (benchmark->asked_runs > 0) {
        return runs < benchmark->asked_runs;
    }
    return runs < FEWEST_RUNS || (runs < MOST_RUNS && system_seconds() - start < measuring_seconds);
}

static int compare_seconds(const void *first, const void *second) {
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

static void measure_latency(Benchmark *benchmark) {
    double *seconds = ALLOCATE(double, MOST_RUNS);
    size_t runs = 0;
    for (double start = system_seconds(); needs_more_runs(benchmark, runs, start);) {
        seconds[runs++] = time_run(benchmark);
    }
    qsort(seconds, runs, sizeof *seconds, compare_seconds);
    benchmark->runs = runs;
    benchmark->min_seconds = seconds[0];
    benchmark->median_seconds = (seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2;
    benchmark->p90_seconds = seconds[(9 * runs - 1) / 10];
}

/* What a new input shape costs in a warm session. Turning profiling on drops its plans. */
static void measure_planning(Benchmark *benchmark) {
    lichen_session *session = benchmark->feed.session;
    double seconds[FEWEST_RUNS];
    for (size_t i = 0; i < FEWEST_RUNS; i++) {
        lichen_error error;
        lichen_session_set_profiling(session, 1);
        lichen_session_set_profiling(session, 0);
        double start = system_seconds();
        require(lichen_session_prepare(session, &error), &error);
        seconds[i] = system_seconds() - start;
    }
    qsort(seconds, FEWEST_RUNS, sizeof *seconds, compare_seconds);
    benchmark->plan_seconds = seconds[FEWEST_RUNS / 2];
}

static void measure_memory(Benchmark *benchmark) {
    benchmark->model_bytes = lichen_model_measure(benchmark->model, LICHEN_MODEL_HELD_BYTES);
    benchmark->mapped_bytes = lichen_model_measure(benchmark->model, LICHEN_MODEL_MAPPED_BYTES);
    benchmark->session_bytes = lichen_session_held_bytes(benchmark->feed.session);
}

/* In runs of its own, since reading the clock at every step would add to the latency. */
static void measure_steps(Benchmark *benchmark) {
    lichen_session_set_profiling(benchmark->feed.session, 1);
    double start = system_seconds();
    for (size_t runs = 0; needs_more_runs(benchmark, runs, start); runs++) {
        time_run(benchmark);
        profile_add_run(&benchmark->profile, benchmark->feed.session);
    }
}

/* ---- Reporting ------------------------------------------------------------------------------ */

static void print_benchmark(const Benchmark *benchmark, const char *path) {
    uint64_t threads = lichen_model_measure(benchmark->model, LICHEN_MODEL_THREADS);
    print_line("%s: %s, %" PRIu64 " thread%s", path, lichen_cpu_instruction_set(), threads,
               threads == 1 ? "" : "s");
    Table table = {.alignments = "ll"};
    table_add_row(&table, "device", lichen_session_device(benchmark->feed.session));
    for (const Input *input = benchmark->feed.inputs; input != NULL; input = input->next) {
        table_add_row(&table, "input",
                      format_text("%s: %s", input->name, describe_value(input->value)));
    }
    table_add_row(&table, "load", format_seconds(benchmark->load_seconds));
    table_add_row(&table, "first run", format_seconds(benchmark->first_run_seconds));
    table_add_row(&table, "planning", format_seconds(benchmark->plan_seconds));
    table_add_row(&table, "latency",
                  format_text("min %s, median %s, p90 %s, of %" PRIu64 " run%s",
                              format_seconds(benchmark->min_seconds),
                              format_seconds(benchmark->median_seconds),
                              format_seconds(benchmark->p90_seconds), (uint64_t)benchmark->runs,
                              benchmark->runs == 1 ? "" : "s"));
    table_add_row(
        &table, "memory",
        format_text("model %s, session %s, mapped files %s", format_bytes(benchmark->model_bytes),
                    format_bytes(benchmark->session_bytes), format_bytes(benchmark->mapped_bytes)));
    table_print(&table);
    if (benchmark->has_profile) {
        print_profile(&benchmark->profile);
    }
}

static void write_benchmark(const Benchmark *benchmark) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_text(&json, "device", lichen_session_device(benchmark->feed.session));
    json_text(&json, "instruction_set", lichen_cpu_instruction_set());
    json_unsigned(&json, "threads", lichen_model_measure(benchmark->model, LICHEN_MODEL_THREADS));
    json_begin_array(&json, "inputs");
    for (const Input *input = benchmark->feed.inputs; input != NULL; input = input->next) {
        json_begin_object(&json, NULL);
        json_text(&json, "name", input->name);
        write_type_and_shape(&json, input->value);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_real(&json, "load_seconds", benchmark->load_seconds);
    json_real(&json, "first_run_seconds", benchmark->first_run_seconds);
    json_real(&json, "plan_seconds", benchmark->plan_seconds);
    json_unsigned(&json, "runs", benchmark->runs);
    json_real(&json, "min_seconds", benchmark->min_seconds);
    json_real(&json, "median_seconds", benchmark->median_seconds);
    json_real(&json, "p90_seconds", benchmark->p90_seconds);
    json_unsigned(&json, "model_bytes", benchmark->model_bytes);
    json_unsigned(&json, "session_bytes", benchmark->session_bytes);
    json_unsigned(&json, "mapped_bytes", benchmark->mapped_bytes);
    if (benchmark->has_profile) {
        write_profile(&json, &benchmark->profile);
    }
    json_end_object(&json);
}

/* ---- The verb ------------------------------------------------------------------------------- */

static void perform_bench(const Arguments *arguments) {
    Recipe recipe = read_recipe(arguments);
    Benchmark benchmark = {.asked_runs = (size_t)option_count(arguments, "runs", MOST_RUNS, 0),
                           .has_profile = has_option(arguments, "profile")};
    double start = system_seconds();
    lichen_model *model = open_model(arguments, false);
    lichen_session *session = create_session(model, arguments);
    benchmark.load_seconds = system_seconds() - start;

    note_warnings(model);
    benchmark.model = model;
    benchmark.feed = start_feed(model, session, arguments);
    feed_files(&benchmark.feed, arguments, &recipe);
    benchmark.assumption = feed_generated(&benchmark.feed, arguments);
    if (benchmark.assumption != NULL) {
        add_note("%s", benchmark.assumption);
    }
    benchmark.first_run_seconds = time_run(&benchmark);
    measure_latency(&benchmark);
    measure_planning(&benchmark);
    measure_memory(&benchmark);
    if (benchmark.has_profile) {
        measure_steps(&benchmark);
    }
    note_fallback(session);

    if (has_option(arguments, "json")) {
        write_benchmark(&benchmark);
    } else {
        print_benchmark(&benchmark, arguments->operands.items[0]);
    }
    lichen_session_release(session);
    lichen_model_release(model);
}

static const Option options[] = {
    SHAPE_OPTION,
    INPUT_OPTION,
    {"runs", 0, "N", "time N runs (default: a second's worth, and at least 5)"},
    {"profile", 0, NULL, "also time each step"},
    DEVICE_OPTION,
    THREADS_OPTION,
    SEED_OPTION,
    JSON_OPTION,
    HELP_OPTION,
    {0},
};

const Verb bench_verb = {
    .name = "bench",
    .operands = {"MODEL"},
    .summary = "Measure a model's load time, latency and memory, on made-up or given inputs.",
    .groups = {{"Options", options},
               FORMAT_OPTION_GROUP,
               LIMIT_OPTION_GROUP,
               {"Options for pictures", picture_options}},
    .examples = "  lichen bench resnet50.onnx --threads 1 --profile\n"
                "  lichen bench resnet50.onnx --device opencl --profile\n"
                "  lichen bench bert.onnx --shape input_ids=1x128\n"
                "  lichen bench bert.onnx --shape batch=8 sequence=64 --runs 20 --json\n"
                "  lichen bench detector.tflite -i street.jpg\n",
    .perform = perform_bench,
};
