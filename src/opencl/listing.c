#include "opencl/listing.h"

#include "base/heap.h"
#include "os/os.h"

#include <string.h>

enum { CL_DEVICE_NOT_FOUND = -1, CL_PLATFORM_NOT_FOUND_KHR = -1001 };
enum { MAX_PLATFORMS = 32 };

static const uint64_t every_device_type = 0xFFFFFFFF;

static bool comes_before(const ClDescription *device, const ClDescription *other) {
    if (device->kind != other->kind) {
        return device->kind < other->kind;
    }
    return strcmp(device->platform_name, other->platform_name) < 0;
}

static void insert(ClListing *listing, const ClDescription *device) {
    int place = listing->count++;
    for (; place > 0 && comes_before(device, &listing->devices[place - 1]); place--) {
        listing->devices[place] = listing->devices[place - 1];
    }
    listing->devices[place] = *device;
}

/* One broken driver must not hide the others, so a failure only leaves its `complaint`. */
static void add_devices(ClListing *listing, ClPlatform *platform, lichen_error *complaint) {
    ClDeviceId *ids[CL_MAX_DEVICES];
    uint32_t count = 0;
    ClStatus status =
        listing->api->GetDeviceIDs(platform, every_device_type, CL_MAX_DEVICES, ids, &count);
    if (status == CL_DEVICE_NOT_FOUND || !lc_cl_check(status, "clGetDeviceIDs", complaint)) {
        return;
    }
    for (uint32_t i = 0; i < count && i < CL_MAX_DEVICES && listing->count < CL_MAX_DEVICES; i++) {
        ClDescription device = {.platform = platform, .id = ids[i]};
        if (lc_cl_describe(listing->api, &device, complaint)) {
            insert(listing, &device);
        }
    }
}

static bool find_devices(ClListing *listing, lichen_error *error) {
    ClPlatform *platforms[MAX_PLATFORMS];
    uint32_t count = 0;
    ClStatus status = listing->api->GetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
        return lc_fail(error, LICHEN_ERROR_DEVICE, "the OpenCL loader finds no driver; %s",
                       lc_os_opencl_advice);
    }
    if (!lc_cl_check(status, "clGetPlatformIDs", error)) {
        return false;
    }
    lichen_error complaint = {.message = "the drivers that are installed find none"};
    for (uint32_t i = 0; i < count && i < MAX_PLATFORMS; i++) {
        add_devices(listing, platforms[i], &complaint);
    }
    return listing->count > 0 ||
           lc_fail(error, LICHEN_ERROR_DEVICE, "there is no usable OpenCL device: %s; %s",
                   complaint.message, lc_os_opencl_advice);
}

static bool fill(ClListing *listing, lichen_error *error) {
    listing->api = lc_cl_loader_enter(error);
    if (listing->api == NULL) {
        return false;
    }
    bool is_filled = find_devices(listing, error);
    lc_cl_loader_leave();
    for (int i = 0; is_filled && i < listing->count; i++) {
        ClDescription *device = &listing->devices[i];
        lc_text_append(device->name, sizeof device->name, "opencl:%d", i);
        is_filled = lc_cl_override_limits(&device->limits, error);
    }
    return is_filled;
}

ClListing *lc_cl_list(lichen_error *error) {
    ClListing *listing = lc_heap_allocate_zeroed(NULL, sizeof *listing);
    if (listing == NULL) {
        lc_fail_memory(error, sizeof *listing);
        return NULL;
    }
    /* Drivers' threads inherit this mode, and their compilers trap in others. */
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool is_filled = fill(listing, error);
    lc_os_float_mode_restore(callers_mode);
    if (!is_filled) {
        lc_heap_free(listing);
        return NULL;
    }
    return listing;
}
