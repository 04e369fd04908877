#include "filters/stencil_stage.h"

#include "cpu/stencil.h"
#include "opencl/stencil.h"

#include <float.h>
#include <math.h>

typedef struct StencilState {
    Stencil stencil;
    float *weights;
    int64_t weight_count;
} StencilState;

lichen_type lc_stage_result_type(const ImageStage *stage) {
    const lichen_type choices[] = {stage->input.type, LICHEN_U8, LICHEN_U16, LICHEN_F32};
    lichen_type type = choices[lc_stage_integer(stage, "type")];
    if (type != stage->input.type && type != LICHEN_F32) {
        lc_stage_refuse(stage, "'type' is %s and the image is %s; expected its own type or float32",
                        type_name(type), type_name(stage->input.type));
    }
    return type;
}

static void plan_memory(ImageStage *stage, const StencilState *state) {
    const Device *device = lc_stage_device(stage);
    int64_t bands = stage->input.bands;
    int64_t scratch_bytes =
        lc_cpu_stencil_scratch_bytes(&state->stencil, stage->input.sizes[AXIS_X], bands);
    stage->plan.fixed_bytes =
        device->threads * scratch_bytes + state->weight_count * (int64_t)sizeof(float);
    if (device->open_queue != NULL) {
        StencilPlanes planes = lc_cl_stencil_planes(&state->stencil);
        stage->plan.largest_bytes = (double)(bands * planes.floats_per_sample) * sizeof(float);
        stage->plan.working_bytes = planes.count * stage->plan.largest_bytes;
    }
}

float *lc_plan_stencil(ImageStage *stage, const Stencil *stencil) {
    StencilState *state = ALLOCATE(stage->attempt, StencilState, 1);
    state->stencil = *stencil;
    state->weight_count = lc_stencil_weight_count(stencil);
    state->weights = ALLOCATE(stage->attempt, float, (size_t)state->weight_count);

    StagePlan *plan = &stage->plan;
    plan->state = state;
    plan->type = stencil->type;
    plan->bands *= stencil_result_bands(stencil);
    plan->reach[AXIS_Y].before = stencil->down.before;
    plan->reach[AXIS_Y].after = stencil->down.after;
    plan->reach[AXIS_X].before = stencil->across.before;
    plan->reach[AXIS_X].after = stencil->across.after;
    plan_memory(stage, state);
    return state->weights;
}

Tensor *lc_build_stencil(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    const StencilState *state = stage->plan.state;
    Tensor *weights = NULL;
    if (state->weight_count > 0) {
        weights = lc_constant(graph, LICHEN_F32, SHAPE(state->weight_count), state->weights);
        /* They outlast the stage's session, so its plans need no copies. */
        weights->buffer->is_lasting = true;
    }
    Extent rows = crop->axes[AXIS_Y];
    Extent columns = crop->axes[AXIS_X];
    return lc_stencil(graph, window, &state->stencil,
                      &(StencilCrop){rows.start, columns.start, rows.size, columns.size}, weights);
}

float lc_stencil_weight(double weight) {
    return fabs(weight) < FLT_MIN ? 0 : (float)weight;
}
