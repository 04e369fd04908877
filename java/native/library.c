/* The library itself, its devices and its filters; and memory outside Java's heap. */
#include <stdlib.h>

#include "lichen_image.h"
#include "operations.h"

static lichen_status describe_library(const Call *call) {
    put_text(call->reply, lichen_version());
    put_text(call->reply, lichen_cpu_instruction_set());
    return LICHEN_OK;
}

static void put_device(Reply *reply, const lichen_device_info *device) {
    put_text(reply, device->name);
    put_text(reply, device->kind);
    put_text(reply, device->product);
    put_text(reply, device->vendor);
    put_text(reply, device->driver);
    put_text(reply, device->version);
    put_integer(reply, device->threads);
    put_integer(reply, device->has_double);
    put_integer(reply, (int64_t)device->compute_units);
    put_integer(reply, (int64_t)device->memory_bytes);
    put_integer(reply, (int64_t)device->largest_allocation);
}

static lichen_status list_devices(const Call *call) {
    lichen_devices *devices = lichen_devices_list(call->error);
    if (devices == NULL) {
        return call->error->code;
    }
    put_text(call->reply, lichen_devices_note(devices));
    put_integer(call->reply, (int64_t)lichen_devices_count(devices));
    for (size_t i = 0; i < lichen_devices_count(devices); i++) {
        put_device(call->reply, lichen_devices_get(devices, i));
    }
    lichen_devices_release(devices);
    return LICHEN_OK;
}

static lichen_status test_device(const Call *call) {
    double worst_error = 0;
    lichen_status status = lichen_selftest(next_text(call->request), &worst_error, call->error);
    put_real(call->reply, worst_error);
    return status;
}

static void put_filter(Reply *reply, const lichen_stage_info *filter) {
    put_text(reply, filter->name);
    put_text(reply, filter->summary);
    int64_t count = 0;
    while (filter->settings[count] != NULL) {
        count++;
    }
    put_integer(reply, count);
    for (int64_t i = 0; i < count; i++) {
        const lichen_setting_info *setting = filter->settings[i];
        put_text(reply, setting->name);
        put_integer(reply, setting->kind);
        put_text(reply, setting->usual);
        put_text(reply, setting->summary);
        put_text(reply, setting->choices);
        put_integer(reply, setting->most_items);
        put_real(reply, setting->lowest);
        put_real(reply, setting->highest);
    }
}

static lichen_status list_filters(const Call *call) {
    size_t count = 0;
    while (lichen_filter_stage_info(count) != NULL) {
        count++;
    }
    put_integer(call->reply, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        put_filter(call->reply, lichen_filter_stage_info(i));
    }
    return LICHEN_OK;
}

static lichen_status resize_block(const Call *call) {
    void *block = next_pointer(call->request);
    void *resized = realloc(block, (size_t)next_integer(call->request));
    if (resized == NULL) {
        return fail(call->error, LICHEN_ERROR_MEMORY, "there is no memory to copy Java's data to");
    }
    put_pointer(call->reply, resized);
    return LICHEN_OK;
}

static lichen_status free_block(const Call *call) {
    free(next_pointer(call->request));
    return LICHEN_OK;
}

const Operation library_operations[] = {
    {"resize block", resize_block},
    {"free block", free_block},
    {"describe library", describe_library},
    {"list devices", list_devices},
    {"test device", test_device},
    {"list filters", list_filters},
    {NULL, NULL},
};
