/* Running filters on the engine. They are one model of one operator, whose second input says which
 * stage to build and for what crop. Its elements shape the plan, and so are part of its key. */
#include "tiler/chain.h"

#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"
#include "graph/window.h"

typedef struct Request {
    int64_t stage_number;
    Box crop;
} Request;

static bool marks_no_data(const ImageStage *stage) {
    return stage->input.has_no_data && !stage->plan.handles_no_data;
}

void lc_filter_add_working_bytes(ImageStage *stage) {
    double mask_bytes = (double)stage->input.bands * sizeof(float);
    if (marks_no_data(stage)) {
        stage->plan.working_bytes += 3 * mask_bytes + (double)format_pixel_bytes(&stage->output);
        stage->plan.largest_bytes =
            mask_bytes > stage->plan.largest_bytes ? mask_bytes : stage->plan.largest_bytes;
    }
}

/* Makes each of [1, bands, height, width] the largest within its halo along one axis. */
static Tensor *spread(Graph *graph, Tensor *marks, const Reach *reach, int axis) {
    const WindowAxis single = {.size = 1, .stride = 1, .dilation = 1};
    Window window = {.rank = 2, .axes = {single, single}};
    WindowAxis *along = &window.axes[axis - AXIS_Y];
    int64_t most = tensor_dim(marks, 2 + axis - AXIS_Y) - 1;
    along->pad_before = reach[axis].before < most ? reach[axis].before : most;
    along->pad_after = reach[axis].after < most ? reach[axis].after : most;
    along->size += along->pad_before + along->pad_after;
    return along->size > 1 ? lc_pool(graph, POOL_MAX, marks, &window) : marks;
}

static Tensor *mark_no_data(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop,
                            Tensor *result) {
    Tensor *marks = lc_cast(graph, lc_is_no_data(graph, &stage->input, window), LICHEN_F32);
    if (stage->plan.mixes_bands) {
        marks = lc_reduce(graph, REDUCE_MAX, marks, 1U << 2);
    }
    marks = lc_unsqueeze(graph, lc_move_axis(graph, marks, 2, 0), 0);
    marks =
        spread(graph, spread(graph, marks, stage->plan.reach, AXIS_X), stage->plan.reach, AXIS_Y);
    marks = lc_crop(graph, lc_move_axis(graph, lc_squeeze(graph, marks, 0), 0, 2), crop);

    int64_t groups = tensor_dim(marks, 2);
    Shape grouped =
        SHAPE(tensor_dim(marks, 0), tensor_dim(marks, 1), groups, stage->output.bands / groups);
    Tensor *is_marked = lc_with_number(graph, MAP_EQUAL, lc_unsqueeze(graph, marks, 3), 1);
    Tensor *reals = lc_cast(graph, lc_reshape(graph, result, grouped), LICHEN_F32);
    reals = lc_put_no_data(graph, &stage->output, is_marked, reals);
    return lc_reshape(graph, lc_cast(graph, reals, result->type), result->shape);
}

static void lower_filter(const Lowering *lowering) {
    const lichen_chain *chain = lowering->source;
    Graph *graph = lowering->graph;
    const Request *request = (const Request *)lc_read_integers(graph, lowering->inputs[1]);
    ImageStage *stage = chain->first;
    for (int64_t i = 0; i < request->stage_number; i++) {
        stage = stage->next;
    }
    Tensor *window = lowering->inputs[0];
    stage->origin = lowering->inputs[2];
    Tensor *result = stage->kind->build(stage, graph, window, &request->crop);
    lowering->outputs[0] =
        marks_no_data(stage) ? mark_no_data(stage, graph, window, &request->crop, result) : result;
}

typedef struct Building {
    Attempt attempt;
    Program *program;
    lichen_chain *chain;
} Building;

static void build_program(void *context) {
    enum { INPUT_COUNT = 3 };
    static const char *const names[] = {"window", "request", "origin", "result"};
    Building *building = context;
    Attempt *attempt = &building->attempt;
    Port ports[COUNT_OF(names)];
    SlotId *slots = ALLOCATE(attempt, SlotId, COUNT_OF(names));
    lc_program_add_signature(attempt, building->program, NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        slots[i] = lc_program_add_slot(attempt, building->program, names[i], NULL);
        ports[i] =
            (Port){{.name = names[i], .kind = LICHEN_TENSOR, .rank = LICHEN_UNKNOWN}, slots[i]};
    }
    for (int i = 0; i < INPUT_COUNT; i++) {
        lc_program_add_input(attempt, building->program, &ports[i]);
    }
    Instruction instruction = {.kind = INSTRUCTION_LOWER,
                               .name = "filter",
                               .operator_name = "filter",
                               .inputs = slots,
                               .outputs = slots + INPUT_COUNT,
                               .input_count = INPUT_COUNT,
                               .output_count = 1,
                               .lower = lower_filter,
                               .source = building->chain};
    lc_program_add_instruction(attempt, building->program, &instruction);
    lc_program_add_output(attempt, building->program, &ports[INPUT_COUNT]);
}

lichen_model *lc_filter_model_create(lichen_chain *chain, lichen_error *error) {
    lichen_model *model = lc_model_create(error);
    if (model == NULL) {
        return NULL;
    }
    model->rewrites = true;
    Building building = {{.arena = &model->arena, .error = error}, &model->program, chain};
    if (!lc_attempt(&building.attempt, build_program, &building)) {
        lc_model_release(model);
        return NULL;
    }
    return model;
}

bool lc_filter_run(ImageStage *stage, const Tile *tile, lichen_error *error) {
    lichen_session *session = stage->session;
    Request request = {.crop = tile->crop};
    for (const ImageStage *each = stage->chain->first; each != stage; each = each->next) {
        request.stage_number++;
    }
    Shape shape = {0};
    for (int axis = stage->plan.is_volumetric ? AXIS_Z : AXIS_Y; axis < IMAGE_AXES; axis++) {
        shape.dims[shape.rank++] = tile->window.axes[axis].size;
    }
    shape.dims[shape.rank++] = stage->input.bands;
    const Extent *axes = tile->window.axes;
    int32_t origin[] = {(int32_t)axes[AXIS_X].start, (int32_t)axes[AXIS_Y].start,
                        (int32_t)axes[AXIS_Z].start};
    Output *output = &session->goal->outputs[0];
    output->bound_buffer = tile->output;
    output->bound_capacity = (size_t)(box_count(&tile->crop) * format_pixel_bytes(&stage->output));
    return lc_session_set_tensor(session, "window", stage->input.type, &shape, tile->input,
                                 error) &&
           lc_session_set_tensor(session, "request", LICHEN_I64,
                                 &SHAPE(sizeof request / sizeof(int64_t)), &request, error) &&
           lc_session_set_tensor(session, "origin", LICHEN_I32, &SHAPE(IMAGE_AXES), origin,
                                 error) &&
           lc_session_run(session, false, error);
}
