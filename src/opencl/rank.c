/* Launches for rank filters. */
#include "opencl/rank.h"

#include "opencl/draft.h"

/* The kernels of the program. */
enum { MINIMA, MEDIAN_3X3, MEDIAN_5X5, SORTED_MEDIAN };

enum { RUN = 256, SORTED_PIXEL_BYTES = 8 };

static int choose_variant(RankOp op, RankWindow window) {
    if (op != RANK_MEDIAN) {
        return MINIMA;
    }
    int64_t count = lc_rank_window_count(window);
    return count == 9 ? MEDIAN_3X3 : count == 21 || count == 25 ? MEDIAN_5X5 : SORTED_MEDIAN;
}

/* The blocks that a large median sorts. They take turns in a scratch buffer. */
typedef struct Sorting {
    int64_t side;
    int64_t room; /* The pixels of a block with its halo. */
    int64_t count;
    int64_t at_once;
} Sorting;

static Sorting plan_sorting(const Device *device, int64_t radius, const Shape *result) {
    enum { USUAL_BYTES = 64 << 20, SHARE_OF_MEMORY = 16 };
    int64_t side = radius <= 12 ? 32 : radius <= 32 ? 64 : 128;
    int64_t height = result->dims[0];
    int64_t width = result->dims[1];
    int64_t room = (min_i64(side, height) + 2 * radius) * (min_i64(side, width) + 2 * radius);
    int64_t count =
        multiply_saturating(divide_up(height, side) * divide_up(width, side), result->dims[2]);
    int64_t bytes = min_i64(min_i64(USUAL_BYTES, device->largest_buffer),
                            device->memory_bytes / SHARE_OF_MEMORY);
    return (Sorting){side, room, count, clamp_i64(bytes / (room * SORTED_PIXEL_BYTES), 1, count)};
}

int64_t lc_cl_rank_bytes(const Device *device, RankOp op, RankWindow window, const Shape *image) {
    if (choose_variant(op, window) != SORTED_MEDIAN) {
        return 0;
    }
    /* A crop's smaller blocks may fill the buffer better. */
    Sorting sorting = plan_sorting(device, window.radius, image);
    return (sorting.at_once + 1) * sorting.room * SORTED_PIXEL_BYTES;
}

/* As a second output, it gets a slot on the device, and is never transferred. */
static const Tensor *add_scratch(const ClChoice *choice, int64_t bytes) {
    Node *node = choice->node;
    Tensor *scratch = lc_new_tensor(choice->graph, LICHEN_U8, &SHAPE(bytes), NULL);
    scratch->dependence = DEPENDS_ON_DATA;
    scratch->buffer->dependence = DEPENDS_ON_DATA;
    scratch->buffer->producer = node;
    Tensor *operands[] = {node->operands[0], node->operands[1], scratch};
    node->operands = lc_duplicate_in(choice->graph->attempt, choice->graph->attempt->arena,
                                     operands, sizeof operands);
    node->output_count++;
    return scratch;
}

static Draft *draft_job(const ClChoice *choice) {
    const RankAttributes *rank = choice->node->attributes;
    const Tensor *image = choice->node->operands[0];
    Draft *draft = lc_cl_draft(choice, "rank");
    lc_cl_write(draft,
                "#define Sample %s\n#define IS_FLOAT %d\n#define RUN %d\n#define MOST_HALO %d\n",
                lc_cl_type_name(choice->device, image->type), image->type == LICHEN_F32, RUN,
                2 * LARGEST_RANK_RADIUS);
    for (int i = 0; i < 2; i++) {
        lc_cl_pass_buffer(draft, choice->node->operands[i]);
        lc_cl_pass_int(draft, choice->node->operands[i]->offset);
    }
    int32_t size[4] = {(int32_t)tensor_dim(image, 1), (int32_t)tensor_dim(image, 0),
                       (int32_t)tensor_dim(image, 2)};
    int32_t crop[4] = {(int32_t)rank->crop.left, (int32_t)rank->crop.top, (int32_t)rank->crop.width,
                       (int32_t)rank->crop.height};
    lc_cl_pass(draft, size, sizeof size);
    lc_cl_pass(draft, crop, sizeof crop);
    lc_cl_pass_int(draft, rank->window.radius);
    lc_cl_pass_int(draft, rank->window.squared_reach);
    lc_cl_pass_int(draft, rank->op == RANK_MAXIMUM ? -1 : 0);
    return draft;
}

static void launch(Draft *draft, Launch how) {
    lc_cl_launch(draft, (const char *[]){lc_cl_rank_source, NULL}, how);
}

static const char *launch_sorted_median(const ClChoice *choice, int64_t radius) {
    enum { WORK_PER_PIXEL = 2000 };
    const ClDevice *device = choice->device;
    Sorting sorting = plan_sorting(&device->device, radius, &node_output(choice->node, 0)->shape);
    if (!device_holds(device, sorting.room, SORTED_PIXEL_BYTES)) {
        return TOO_LARGE;
    }
    const Tensor *scratch =
        add_scratch(choice, sorting.at_once * sorting.room * SORTED_PIXEL_BYTES);
    for (int64_t first = 0; first < sorting.count; first += sorting.at_once) {
        int64_t groups = min_i64(sorting.at_once, sorting.count - first);
        Draft *draft = draft_job(choice);
        lc_cl_pass_buffer(draft, scratch);
        lc_cl_pass_int(draft, sorting.room);
        lc_cl_pass_int(draft, sorting.side);
        lc_cl_pass_int(draft, first);
        launch(draft, (Launch){.variant = SORTED_MEDIAN,
                               .group_size = (int)min_i64(device->group, sorting.side),
                               .groups = groups,
                               .work = (double)(groups * sorting.room) * WORK_PER_PIXEL});
    }
    return NULL;
}

const char *lc_cl_choose_rank(const ClChoice *choice) {
    enum { WORK_PER_TAP = 16, LOCAL_BYTES = 3 * sizeof(int32_t) * (RUN + 2 * LARGEST_RANK_RADIUS) };
    const RankAttributes *rank = choice->node->attributes;
    const Tensor *result = node_output(choice->node, 0);
    int64_t side = 2 * rank->window.radius + 1;
    int64_t bands = tensor_dim(result, 2);
    Launch how = {.variant = choose_variant((RankOp)rank->op, rank->window),
                  .group_size = choice->device->group};
    if (how.variant == SORTED_MEDIAN) {
        return launch_sorted_median(choice, rank->window.radius);
    }
    if (how.variant == MINIMA && choice->device->context.limits.local_bytes < LOCAL_BYTES) {
        return "the device has too little local memory";
    }
    Draft *draft = draft_job(choice);
    if (how.variant == MINIMA) {
        int64_t run = min_i64(rank->crop.width, RUN);
        how.groups = rank->crop.height * divide_up(rank->crop.width, RUN) * bands;
        how.work = (double)how.groups * (double)((run + side) * 2 * side * WORK_PER_TAP);
    } else {
        how.groups = lc_cl_pass_runs(draft, &SHAPE(rank->crop.height, rank->crop.width * bands));
        how.work = (double)(tensor_count(result) * side * side * WORK_PER_TAP);
    }
    launch(draft, how);
    return NULL;
}
