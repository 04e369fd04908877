/* The one place that knows every device. */
#include "api/device_choice.h"

#include "cpu/cpu.h"
#include "opencl/opencl.h"

typedef struct Choosing {
    Attempt attempt;
    lichen_model *model;
    const lichen_options *options;
} Choosing;

static void choose(void *argument) {
    Choosing *choosing = argument;
    Attempt *attempt = &choosing->attempt;
    lichen_model *model = choosing->model;
    const lichen_options *options = choosing->options;
    CpuDevice *cpu = ALLOCATE(attempt, CpuDevice, 1);
    *cpu = lc_cpu_device(lc_cpu_chosen_kernels(), options->threads);
    cpu->uses_winograd = !options->skips_winograd;
    model->device = &cpu->device;
    if (options->device == DEVICE_CPU) {
        return;
    }
    bool may_fall_back = options->device == DEVICE_AUTO || options->falls_back;
    ClContext context;
    const Device *device = NULL;
    if (lc_cl_context_open(&context, options->device_index, attempt->error)) {
        device = lc_opencl_device_create(&context, &cpu->device, &model->heap, attempt->error);
    }
    if (device != NULL) {
        model->device = device;
        model->fallback = may_fall_back ? &cpu->device : NULL;
    } else if (may_fall_back && attempt->error->code == LICHEN_ERROR_DEVICE) {
        model->device_note = lc_duplicate_in(attempt, attempt->arena, attempt->error->message,
                                             sizeof attempt->error->message);
    } else {
        lc_abandon_as_is(attempt);
    }
}

bool lc_model_choose_device(lichen_model *model, const lichen_options *options,
                            lichen_error *error) {
    Choosing choosing = {{.arena = &model->arena, .error = error}, model, options};
    return lc_attempt(&choosing.attempt, choose, &choosing);
}
