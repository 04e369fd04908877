/* lichen check: runs folders of test data, and reports how far the results are from it. */
#include "cases.h"
#include "console.h"
#include "model.h"

#include <math.h>
#include <stdio.h>

static double read_tolerance(const Arguments *arguments, const char *name, double fallback) {
    double tolerance = fallback;
    if (option_numbers(arguments, name, &tolerance, 1) > 0 && tolerance < 0) {
        fail_usage("--%s is '%s'; expected 0 or more", name, option_text(arguments, name));
    }
    return tolerance;
}

/* NULL if the case passed. */
static const char *problem_of(const Case *test) {
    return test->error != NULL ? test->error : test->comparison.failure;
}

static const char *status_of(const Case *test) {
    if (test->error != NULL) {
        return "error";
    }
    return test->comparison.failure != NULL ? "fail" : "pass";
}

static void print_case(const Case *test) {
    const char *difference = format_text("%.3g", test->comparison.difference);
    print_line("%-5s  %-9s  %s", status_of(test), test->error != NULL ? "-" : difference,
               test->folder);
    if (problem_of(test) != NULL) {
        print_line("       %s", problem_of(test));
    }
    for (size_t i = 0; i < test->warnings.count; i++) {
        print_line("       warning: %s", test->warnings.items[i]);
    }
    fflush(stdout);
}

static void write_warnings(Json *json, TextList warnings) {
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < warnings.count; i++) {
        json_text(json, NULL, warnings.items[i]);
    }
    json_end_array(json);
}

static void write_cases(const Case *first, uint64_t passed, uint64_t failed) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_unsigned(&json, "passed", passed);
    json_unsigned(&json, "failed", failed);
    json_begin_array(&json, "cases");
    for (const Case *test = first; test != NULL; test = test->next) {
        json_begin_object(&json, NULL);
        json_text(&json, "folder", test->folder);
        json_text(&json, "status", status_of(test));
        json_unsigned(&json, "data_sets", test->data_sets.count);
        json_real(&json, "difference", test->error != NULL ? NAN : test->comparison.difference);
        if (problem_of(test) != NULL) {
            json_text(&json, "message", problem_of(test));
        }
        if (test->fallback != NULL) {
            json_text(&json, "fallback", test->fallback);
        }
        if (test->warnings.count > 0) {
            write_warnings(&json, test->warnings);
        }
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void perform_check(const Arguments *arguments) {
    Tolerance tolerance = {read_tolerance(arguments, "rtol", NAN),
                           read_tolerance(arguments, "atol", 1e-7)};
    lichen_options *options = read_model_options(arguments);
    bool is_json = has_option(arguments, "json");
    Case *first = find_cases(arguments->operands);
    if (!is_json) {
        print_line("%-5s  %-9s  %s", "", "worst", "case");
    }
    uint64_t count = 0;
    uint64_t failed = 0;
    for (Case *test = first; test != NULL; test = test->next, count++) {
        run_case(test, options, option_text(arguments, "signature"), &tolerance);
        failed += problem_of(test) != NULL;
        if (test->fallback != NULL) {
            add_note("%s", test->fallback);
        }
        if (!is_json) {
            print_case(test);
        }
    }
    lichen_options_release(options);
    if (is_json) {
        write_cases(first, count - failed, failed);
    } else {
        print_line("%" PRIu64 " of %" PRIu64 " passed", count - failed, count);
    }
    if (failed > 0) {
        fail("%" PRIu64 " of %" PRIu64 " cases did not pass", failed, count);
    }
}

static const Option options[] = {
    {"rtol", 0, "X", "the relative tolerance for floats (default: 1e-3, and 1/64 for bfloat16)"},
    {"atol", 0, "X", "the absolute tolerance for floats (default: 1e-7)"},
    DEVICE_OPTION,
    THREADS_OPTION,
    SEED_OPTION,
    JSON_OPTION,
    HELP_OPTION,
    {0},
};

const Verb check_verb = {
    .name = "check",
    .operands = {"DIR..."},
    .summary = "Run folders of a model and test_data_set_*, and report the worst differences.",
    .groups = {{"Options", options}, FORMAT_OPTION_GROUP, LIMIT_OPTION_GROUP},
    .examples = "  lichen check test_gridsample test_affine_grid\n"
                "  lichen check node_tests --rtol 1e-5 --atol 1e-6 --json\n",
    .perform = perform_check,
};
