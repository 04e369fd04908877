/* The list of devices. */
#include "api/arguments.h"
#include "base/heap.h"
#include "cpu/cpu.h"
#include "opencl/listing.h"

typedef struct DeviceEntry {
    lichen_device_info info;
    char driver[2 * CL_TEXT_CAPACITY];
} DeviceEntry;

struct lichen_devices {
    ClListing *opencl; /* Or NULL, for the reason in `note`. */
    lichen_error note;
    size_t count;
    DeviceEntry entries[1 + CL_MAX_DEVICES];
};

static const char *const kind_names[] = {
    [CL_KIND_DISCRETE_GPU] = "discrete-gpu",
    [CL_KIND_INTEGRATED_GPU] = "integrated-gpu",
    [CL_KIND_CPU] = "cpu",
    [CL_KIND_ACCELERATOR] = "accelerator",
    [CL_KIND_SOFTWARE] = "software",
};

static void describe_cpu(DeviceEntry *entry) {
    CpuDevice cpu = lc_cpu_device(lc_cpu_chosen_kernels(), 0);
    entry->info = (lichen_device_info){.name = "cpu",
                                       .kind = "cpu",
                                       .product = "",
                                       .vendor = "",
                                       .driver = "",
                                       .version = "",
                                       .instruction_set = cpu.kernels->name,
                                       .threads = cpu.device.threads,
                                       .has_double = 1};
}

static void describe_opencl(DeviceEntry *entry, const ClDescription *device) {
    const ClLimits *limits = &device->limits;
    lc_text_append(entry->driver, sizeof entry->driver, "%s %s", device->platform_name,
                   device->driver_version);
    entry->info = (lichen_device_info){.name = device->name,
                                       .kind = kind_names[device->kind],
                                       .product = device->product,
                                       .vendor = device->vendor,
                                       .driver = entry->driver,
                                       .version = device->version,
                                       .instruction_set = "",
                                       .has_double = device->limits.has_double,
                                       .has_half = device->has_half,
                                       .compute_units = (uint64_t)limits->compute_units,
                                       .megahertz = (uint64_t)limits->megahertz,
                                       .memory_bytes = (uint64_t)limits->memory_bytes,
                                       .largest_allocation = (uint64_t)limits->largest_allocation,
                                       .local_bytes = (uint64_t)limits->local_bytes,
                                       .largest_group = (uint64_t)limits->largest_group};
}

lichen_devices *lichen_devices_list(lichen_error *error) {
    lichen_devices *devices = lc_heap_allocate_zeroed(NULL, sizeof *devices);
    if (devices == NULL) {
        lc_fail_memory(error, sizeof *devices);
        return NULL;
    }
    devices->opencl = lc_cl_list(&devices->note);
    if (devices->opencl == NULL && devices->note.code == LICHEN_ERROR_MEMORY) {
        report(false, &devices->note, error);
        lichen_devices_release(devices);
        return NULL;
    }
    describe_cpu(&devices->entries[devices->count++]);
    for (int i = 0; devices->opencl != NULL && i < devices->opencl->count; i++) {
        describe_opencl(&devices->entries[devices->count++], &devices->opencl->devices[i]);
    }
    return devices;
}

void lichen_devices_release(lichen_devices *devices) {
    if (devices != NULL) {
        lc_heap_free(devices->opencl);
        lc_heap_free(devices);
    }
}

size_t lichen_devices_count(const lichen_devices *devices) {
    return devices != NULL ? devices->count : 0;
}

const lichen_device_info *lichen_devices_get(const lichen_devices *devices, size_t index) {
    return index < lichen_devices_count(devices) ? &devices->entries[index].info : NULL;
}

const char *lichen_devices_note(const lichen_devices *devices) {
    return devices != NULL && devices->opencl == NULL ? devices->note.message : NULL;
}
