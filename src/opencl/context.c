#include "opencl/context.h"

#include "base/heap.h"
#include "opencl/listing.h"
#include "os/os.h"

enum { CL_CONTEXT_PLATFORM = 0x1084 };

static const ClDescription *choose(const ClListing *listing, int index, lichen_error *error) {
    const ClDescription *best = &listing->devices[0];
    if (index == CL_BEST_GPU && best->kind > CL_KIND_INTEGRATED_GPU) {
        lc_fail(error, LICHEN_ERROR_DEVICE, "OpenCL finds no GPU, only");
    } else if (index >= listing->count) {
        lc_fail(error, LICHEN_ERROR_DEVICE, "there is no device opencl:%d, only", index);
    } else {
        return index < 0 ? best : &listing->devices[index];
    }
    for (int i = 0; i < listing->count; i++) {
        const ClDescription *device = &listing->devices[i];
        lc_error_append(error, "%s %s (%s)", i == 0 ? "" : ",", device->name, device->product);
    }
    return NULL;
}

static bool open_device(ClContext *context, const ClApi *api, const ClDescription *device,
                        lichen_error *error) {
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)device->platform, 0};
    ClStatus status = CL_SUCCESS;
    uint64_t callers_mode = lc_os_float_mode_enter();
    ClContextId *id = api->CreateContext(properties, 1, &device->id, NULL, NULL, &status);
    lc_os_float_mode_restore(callers_mode);
    if (!lc_cl_check(status, "clCreateContext", error)) {
        lc_error_locate(error, "cannot open %s (%s)", device->name, device->product);
        return false;
    }
    *context = (ClContext){.api = api,
                           .device = device->id,
                           .id = id,
                           .limits = device->limits,
                           .divides_correctly = device->divides_correctly};
    lc_text_append(context->name, sizeof context->name, "%s", device->name);
    lc_text_append(context->identity, sizeof context->identity, "%s|%s|%s|%s|%s|%s|%d bits",
                   device->product, device->vendor, device->version, device->driver_version,
                   device->platform_name, device->platform_version, (int)sizeof(void *) * 8);
    return true;
}

bool lc_cl_context_open(ClContext *context, int index, lichen_error *error) {
    *context = (ClContext){0};
    ClListing *listing = lc_cl_list(error);
    const ClDescription *device = listing != NULL ? choose(listing, index, error) : NULL;
    bool is_open = device != NULL && open_device(context, listing->api, device, error);
    lc_heap_free(listing);
    return is_open;
}

void lc_cl_context_close(ClContext *context) {
    if (context->id != NULL && lc_cl_is_usable(NULL)) {
        uint64_t callers_mode = lc_os_float_mode_enter();
        context->api->ReleaseContext(context->id);
        lc_os_float_mode_restore(callers_mode);
    }
    context->id = NULL;
}
