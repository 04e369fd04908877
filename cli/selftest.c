/* lichen selftest: whether each device computes what the reference kernels do. */
#include "allocate.h"
#include "arguments.h"
#include "console.h"
#include "devices.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Verdict {
    const lichen_device_info *device;
    double worst_error;  /* NaN if the graph did not run. */
    const char *problem; /* NULL if it passed. */
} Verdict;

typedef struct Report {
    lichen_devices *devices;
    Verdict *verdicts;
    size_t count;
} Report;

/* A bare "opencl" is the first of them. */
static bool is_chosen(const char *choice, const lichen_device_info *device) {
    return choice == NULL ||
           strcmp(strcmp(choice, "opencl") == 0 ? "opencl:0" : choice, device->name) == 0;
}

static Report plan_report(const char *choice) {
    Report report = {.devices = list_devices()};
    report.verdicts = ALLOCATE(Verdict, lichen_devices_count(report.devices));
    const char *names = "";
    for (size_t i = 0; i < lichen_devices_count(report.devices); i++) {
        const lichen_device_info *device = lichen_devices_get(report.devices, i);
        names = join_text(names, ", ", device->name);
        if (is_chosen(choice, device)) {
            report.verdicts[report.count++].device = device;
        }
    }
    if (report.count == 0) {
        const char *note = lichen_devices_note(report.devices);
        fail("there is no device '%s', only %s%s%s", choice, names, note != NULL ? ": " : "",
             note != NULL ? note : "");
    }
    return report;
}

static void judge(Verdict *verdict) {
    lichen_error error;
    if (lichen_selftest(verdict->device->name, &verdict->worst_error, &error) != LICHEN_OK) {
        verdict->problem = format_text("%s", error.message);
    }
}

static const char *status_of(const Verdict *verdict) {
    return verdict->problem == NULL ? "pass" : "fail";
}

/* A driver that crashes then leaves its own description as the last thing printed. */
static void judge_aloud(Verdict *verdict) {
    print_blank_line();
    print_device(verdict->device);
    fflush(stdout);
    judge(verdict);
    const char *findings = verdict->problem != NULL ? verdict->problem : "";
    if (!isnan(verdict->worst_error)) {
        findings = join_text(findings, "; ", format_text("worst error %.2g", verdict->worst_error));
    }
    print_line("  %s: %s", status_of(verdict), findings);
}

static void print_report(Report *report) {
    print_line("lichen %s", lichen_version());
    for (size_t i = 0; i < report->count; i++) {
        judge_aloud(&report->verdicts[i]);
    }
    print_missing_devices(report->devices);
}

static void write_report(Report *report) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_text(&json, "version", lichen_version());
    json_begin_array(&json, "devices");
    for (size_t i = 0; i < report->count; i++) {
        Verdict *verdict = &report->verdicts[i];
        judge(verdict);
        json_begin_object(&json, NULL);
        write_device(&json, verdict->device);
        json_text(&json, "status", status_of(verdict));
        json_real(&json, "worst_error", verdict->worst_error);
        if (verdict->problem != NULL) {
            json_text(&json, "message", verdict->problem);
        }
        json_end_object(&json);
    }
    json_end_array(&json);
    write_missing_devices(&json, report->devices);
    json_end_object(&json);
}

static void perform_selftest(const Arguments *arguments) {
    Report report = plan_report(option_text(arguments, "device"));
    if (has_option(arguments, "json")) {
        write_report(&report);
    } else {
        print_report(&report);
    }
    const char *failed = "";
    for (size_t i = 0; i < report.count; i++) {
        if (report.verdicts[i].problem != NULL) {
            failed = join_text(failed, ", ", report.verdicts[i].device->name);
        }
    }
    lichen_devices_release(report.devices);
    if (*failed != '\0') {
        fail("the self-test failed on %s", failed);
    }
}

static const Option options[] = {
    {"device", 0, "NAME", "test only cpu, opencl or opencl:N"},
    JSON_OPTION,
    HELP_OPTION,
    {0},
};

const Verb selftest_verb = {
    .name = "selftest",
    .summary = "Run a small built-in graph on each device, and report whether it is right.",
    .groups = {{"Options", options}},
    .examples = "  lichen selftest\n"
                "  lichen selftest --device cpu --json\n",
    .perform = perform_selftest,
};
