#include "profile.h"

#include "allocate.h"
#include "console.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 44 };

typedef struct Total {
    const char *kernel;
    uint64_t steps;
    double seconds;
    double flops;
} Total;

typedef struct Totals {
    Total all;
    Total *kernels; /* The slowest first. */
    size_t kernel_count;
} Totals;

void profile_add_run(Profile *profile, const lichen_session *session) {
    size_t count = lichen_session_step_count(session);
    /* A model with random branches may take other steps each time. */
    bool is_first = count != profile->step_count;
    if (is_first) {
        *profile = (Profile){ALLOCATE(lichen_step, count), count};
    }
    for (size_t i = 0; i < count; i++) {
        lichen_step step = *lichen_session_step(session, i);
        step.seconds = is_first ? step.seconds : fmin(step.seconds, profile->steps[i].seconds);
        profile->steps[i] = step;
    }
}

static void add_step(Total *total, const lichen_step *step) {
    total->steps++;
    total->seconds += step->seconds;
    total->flops += step->flops;
}

static int compare_totals(const void *first, const void *second) {
    double a = ((const Total *)first)->seconds;
    double b = ((const Total *)second)->seconds;
    return (a < b) - (a > b);
}

static Totals add_up(const Profile *profile) {
    Totals totals = {.all = {.kernel = "total"}, .kernels = ALLOCATE(Total, profile->step_count)};
    for (size_t i = 0; i < profile->step_count; i++) {
        const lichen_step *step = &profile->steps[i];
        Total *total = totals.kernels;
        while (total->kernel != NULL && strcmp(total->kernel, step->kernel) != 0) {
            total++;
        }
        totals.kernel_count += total->kernel == NULL;
        total->kernel = step->kernel;
        add_step(total, step);
        add_step(&totals.all, step);
    }
    qsort(totals.kernels, totals.kernel_count, sizeof(Total), compare_totals);
    return totals;
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/* ---- For people ----------------------------------------------------------------------------- */

static const char *format_time(double seconds) {
    return format_text("%.1f", seconds * 1e6);
}

static const char *format_share(double seconds, const Totals *totals) {
    return format_text("%.1f%%", 100 * ratio(seconds, totals->all.seconds));
}

static const char *format_rate(double flops, double seconds) {
    return flops > 0 ? format_text("%.1f", ratio(flops, seconds) * 1e-9) : "-";
}

static void add_total_row(Table *table, const Total *total, const Totals *totals) {
    table_add_row(table, format_time(total->seconds), format_share(total->seconds, totals),
                  format_rate(total->flops, total->seconds), format_text("%" PRIu64, total->steps),
                  total->kernel);
}

/* Exporters' names differ most at their ends. */
static const char *shorten_name(const char *name) {
    size_t size = strlen(name);
    if (size <= LONGEST_NAME) {
        return name;
    }
    const char *tail = name;
    while (name + size - tail > LONGEST_NAME - 3) {
        take_character(&tail, name + size);
    }
    return format_text("...%s", tail);
}

static const char *describe_step(const lichen_step *step) {
    const char *text = step->detail;
    if (step->calls > 1) {
        text = join_text(text, " ", format_text("(%" PRIu64 " calls)", step->calls));
    }
    if (step->reason != NULL) {
        text = join_text(text, "; ", format_text("on the CPU: %s", step->reason));
    }
    return text;
}

void print_profile(const Profile *profile) {
    Totals totals = add_up(profile);
    Table steps = {.alignments = "rrrllll"};
    table_add_row(&steps, "us", "share", "GFLOP/s", "device", "kernel", "name", "detail");
    for (size_t i = 0; i < profile->step_count; i++) {
        const lichen_step *step = &profile->steps[i];
        table_add_row(&steps, format_time(step->seconds), format_share(step->seconds, &totals),
                      format_rate(step->flops, step->seconds), step->device, step->kernel,
                      shorten_name(step->name), describe_step(step));
    }
    print_blank_line();
    print_line("Steps, each at its best time:");
    table_print(&steps);

    Table kernels = {.alignments = "rrrrl"};
    table_add_row(&kernels, "us", "share", "GFLOP/s", "steps", "kernel");
    for (size_t i = 0; i < totals.kernel_count; i++) {
        add_total_row(&kernels, &totals.kernels[i], &totals);
    }
    add_total_row(&kernels, &totals.all, &totals);
    print_blank_line();
    print_line("Kernels:");
    table_print(&kernels);
}

/* ---- As JSON -------------------------------------------------------------------------------- */

static void write_cost(Json *json, double seconds, double flops, const Totals *totals) {
    json_real(json, "seconds", seconds);
    json_real(json, "share", ratio(seconds, totals->all.seconds));
    json_real(json, "flops", flops);
    json_real(json, "gflops_per_second", ratio(flops, seconds) * 1e-9);
}

void write_profile(Json *json, const Profile *profile) {
    Totals totals = add_up(profile);
    json_begin_array(json, "steps");
    for (size_t i = 0; i < profile->step_count; i++) {
        const lichen_step *step = &profile->steps[i];
        json_begin_object(json, NULL);
        json_text(json, "name", step->name);
        json_text(json, "kernel", step->kernel);
        json_text(json, "device", step->device);
        if (step->reason != NULL) {
            json_text(json, "reason", step->reason);
        }
        json_text(json, "detail", step->detail);
        json_unsigned(json, "calls", step->calls);
        write_cost(json, step->seconds, step->flops, &totals);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_array(json, "kernels");
    for (size_t i = 0; i < totals.kernel_count; i++) {
        const Total *total = &totals.kernels[i];
        json_begin_object(json, NULL);
        json_text(json, "kernel", total->kernel);
        json_unsigned(json, "steps", total->steps);
        write_cost(json, total->seconds, total->flops, &totals);
        json_end_object(json);
    }
    json_end_array(json);
}
