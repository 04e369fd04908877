/* lichen devices: what a model can run on. */
#include "devices.h"

#include "arguments.h"
#include "console.h"
#include "table.h"

#include <string.h>

lichen_devices *list_devices(void) {
    lichen_error error;
    lichen_devices *devices = lichen_devices_list(&error);
    if (devices == NULL) {
        fail("%s", error.message);
    }
    return devices;
}

static bool is_the_cpu(const lichen_device_info *device) {
    return strcmp(device->name, "cpu") == 0;
}

static void add_opencl_rows(Table *table, const lichen_device_info *device) {
    table_add_row(table, "product", device->product);
    table_add_row(table, "kind", device->kind);
    table_add_row(table, "vendor", device->vendor);
    table_add_row(table, "driver", device->driver);
    table_add_row(table, "version", device->version);
    table_add_row(
        table, "compute units",
        format_text("%" PRIu64 " at %" PRIu64 " MHz", device->compute_units, device->megahertz));
    table_add_row(table, "memory", format_bytes(device->memory_bytes));
    table_add_row(table, "largest allocation", format_bytes(device->largest_allocation));
    table_add_row(table, "local memory", format_bytes(device->local_bytes));
    table_add_row(table, "largest group", format_text("%" PRIu64, device->largest_group));
    table_add_row(table, "floats",
                  format_text("%sfloat32%s", device->has_half ? "float16, " : "",
                              device->has_double ? ", float64" : ""));
}

void print_device(const lichen_device_info *device) {
    print_line("%s", device->name);
    Table table = {.alignments = "ll"};
    if (is_the_cpu(device)) {
        table_add_row(&table, "instruction set", device->instruction_set);
        table_add_row(&table, "threads", format_text("%d", (int)device->threads));
    } else {
        add_opencl_rows(&table, device);
    }
    table_print(&table);
}

void print_missing_devices(const lichen_devices *devices) {
    if (lichen_devices_note(devices) != NULL) {
        print_blank_line();
        print_line("No OpenCL device: %s", lichen_devices_note(devices));
    }
}

void write_device(Json *json, const lichen_device_info *device) {
    json_text(json, "name", device->name);
    json_text(json, "kind", device->kind);
    if (is_the_cpu(device)) {
        json_text(json, "instruction_set", device->instruction_set);
        json_integer(json, "threads", device->threads);
        return;
    }
    json_text(json, "product", device->product);
    json_text(json, "vendor", device->vendor);
    json_text(json, "driver", device->driver);
    json_text(json, "version", device->version);
    json_bool(json, "has_double", device->has_double);
    json_bool(json, "has_half", device->has_half);
    json_unsigned(json, "compute_units", device->compute_units);
    json_unsigned(json, "megahertz", device->megahertz);
    json_unsigned(json, "memory_bytes", device->memory_bytes);
    json_unsigned(json, "largest_allocation", device->largest_allocation);
    json_unsigned(json, "local_bytes", device->local_bytes);
    json_unsigned(json, "largest_group", device->largest_group);
}

void write_missing_devices(Json *json, const lichen_devices *devices) {
    if (lichen_devices_note(devices) != NULL) {
        json_text(json, "note", lichen_devices_note(devices));
    }
}

static void print_devices(const lichen_devices *devices) {
    for (size_t i = 0; i < lichen_devices_count(devices); i++) {
        if (i > 0) {
            print_blank_line();
        }
        print_device(lichen_devices_get(devices, i));
    }
    print_missing_devices(devices);
}

static void write_devices(const lichen_devices *devices) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "devices");
    for (size_t i = 0; i < lichen_devices_count(devices); i++) {
        json_begin_object(&json, NULL);
        write_device(&json, lichen_devices_get(devices, i));
        json_end_object(&json);
    }
    json_end_array(&json);
    write_missing_devices(&json, devices);
    json_end_object(&json);
}

static void perform_devices(const Arguments *arguments) {
    lichen_devices *devices = list_devices();
    if (has_option(arguments, "json")) {
        write_devices(devices);
    } else {
        print_devices(devices);
    }
    lichen_devices_release(devices);
}

static const Option options[] = {JSON_OPTION, HELP_OPTION, {0}};

const Verb devices_verb = {
    .name = "devices",
    .summary = "List the CPU and the OpenCL devices, with their limits.",
    .groups = {{"Options", options}},
    .examples = "  lichen devices\n"
                "  lichen devices --json\n",
    .perform = perform_devices,
};
