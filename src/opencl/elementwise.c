/* Launches for maps, and for what only moves elements. */
#include "graph/indexing.h"
#include "graph/movement.h"
#include "opencl/draft.h"

/* `tensors` have been simplified. */
static void launch_map(const ClChoice *choice, const char *name, const MapProgram *program,
                       const Tensor *tensors) {
    Draft *draft = lc_cl_draft(choice, "map");
    int64_t groups = lc_cl_pass_runs(draft, &tensors->shape);
    lc_cl_pass_emitter(draft, program, tensors, false);
    lc_cl_launch_groups(draft, lc_cl_map_source, groups,
                        (double)tensor_count(tensors) * program->length);
    choice->node->kernel.name = name;
}

/* Copies of all types of one width share a program. */
static const char *launch_copy(const ClChoice *choice, const char *name, const Tensor *target,
                               const Tensor *source) {
    lichen_type type = lc_cl_type_for_moving(target->type);
    Tensor tensors[] = {*target, *source};
    tensors[0].type = type;
    tensors[1].type = type;
    if (lc_cl_type_name(choice->device, type) == NULL) {
        return UNUSUAL_TYPE;
    }
    if (!lc_cl_simplify(tensors, 2)) {
        return TOO_MANY_AXES;
    }
    launch_map(choice, name, &(MapProgram){1, 1, {{.op = MAP_LOAD, .type = (uint8_t)type}}},
               tensors);
    return NULL;
}

const char *lc_cl_choose_map(const ClChoice *choice) {
    const Node *node = choice->node;
    if (map_is_copy(node->attributes)) {
        return launch_copy(choice, "copy", node_output(node, 0), node->operands[0]);
    }
    Tensor tensors[MAX_WALKED] = {*node_output(node, 0)};
    for (int i = 0; i < node->input_count; i++) {
        tensors[1 + i] = *node->operands[i];
    }
    if (!lc_cl_simplify(tensors, 1 + node->input_count)) {
        return TOO_MANY_AXES;
    }
    const char *reason = lc_cl_check_program(choice->device, node->attributes);
    if (reason == NULL) {
        launch_map(choice, "map", node->attributes, tensors);
    }
    return reason;
}

const char *lc_cl_choose_concat(const ClChoice *choice) {
    Node *node = choice->node;
    const char *reason = NULL;
    int64_t start = 0;
    node->kernel = lc_cl_task_kernel("concat", choice->task);
    for (int i = 0; i < node->input_count && reason == NULL; i++) {
        Tensor place = lc_concat_place(node, node_output(node, 0), i, &start);
        if (!lc_tensor_same(node->operands[i], &place)) {
            reason = launch_copy(choice, "concat", &place, node->operands[i]);
        }
    }
    return reason;
}

/* ---- Gathering ------------------------------------------------------------------------------ */

enum { FIRST_INDICES = 2 };

/* The tensors are the output, the source and the indices, all in the output's shape. */
typedef struct Gathering {
    Tensor tensors[FIRST_INDICES + MOST_PICKS];
    int32_t sizes[MOST_PICKS];
    int32_t strides[MOST_PICKS];
    int pick_count;
} Gathering;

static Tensor spread_over(const Tensor *tensor, const Tensor *output) {
    return (Tensor){.type = tensor->type,
                    .shape = output->shape,
                    .offset = tensor->offset,
                    .buffer = tensor->buffer};
}

/* The node's next input picks along an axis of its first. Its own axes are the output's from
 * `place`. */
static void add_pick(const ClChoice *choice, Gathering *gathering, int axis, int place) {
    const Node *node = choice->node;
    int pick = gathering->pick_count++;
    const Tensor *indices = node->operands[1 + pick];
    Tensor *spread = &gathering->tensors[FIRST_INDICES + pick];
    *spread = spread_over(indices, gathering->tensors);
    for (int i = 0; i < indices->shape.rank; i++) {
        spread->strides[place + i] = indices->strides[i];
    }
    gathering->sizes[pick] = (int32_t)tensor_dim(node->operands[0], axis);
    gathering->strides[pick] = (int32_t)node->operands[0]->strides[axis];
}

static const char *launch_gather(const ClChoice *choice, Gathering *gathering) {
    Tensor *tensors = gathering->tensors;
    tensors[0].type = lc_cl_type_for_moving(tensors[0].type);
    const char *index_type = lc_cl_type_name(choice->device, tensors[FIRST_INDICES].type);
    if (index_type == NULL || lc_cl_type_name(choice->device, tensors[0].type) == NULL) {
        return UNUSUAL_TYPE;
    }
    if (!lc_cl_simplify(tensors, FIRST_INDICES + gathering->pick_count)) {
        return TOO_MANY_AXES;
    }
    Task *task = choice->task;
    task->check_count = gathering->pick_count;
    task->checks = lc_allocate_in(choice->graph->attempt, choice->plan, (size_t)task->check_count,
                                  sizeof(IndexCheck));
    for (int pick = 0; pick < task->check_count; pick++) {
        task->checks[pick] =
            (IndexCheck){*choice->node->operands[1 + pick], gathering->sizes[pick]};
    }
    Draft *draft = lc_cl_draft(choice, "gather");
    lc_cl_write(draft, "#define Index %s\n", index_type);
    int64_t groups = lc_cl_pass_runs(draft, &tensors->shape);
    lc_cl_pass(draft, gathering->sizes, sizeof gathering->sizes);
    lc_cl_pass(draft, gathering->strides, sizeof gathering->strides);
    lc_cl_pass_tensor(draft, &tensors[1]);
    for (int pick = 0; pick < MOST_PICKS; pick++) {
        lc_cl_pass_tensor(draft,
                          &tensors[FIRST_INDICES + (pick < gathering->pick_count ? pick : 0)]);
    }
    lc_cl_pass_output(draft, tensors);
    lc_cl_launch_groups(draft, lc_cl_gather_source, groups, (double)tensor_count(tensors));
    return NULL;
}

const char *lc_cl_choose_gather(const ClChoice *choice) {
    const Node *node = choice->node;
    const Tensor *output = node_output(node, 0);
    int axis = (int)*(const int64_t *)node->attributes;
    Gathering gathering = {.tensors = {*output, *node->operands[0]}};
    gathering.tensors[1].shape = output->shape;
    gathering.tensors[1].strides[axis] = 0;
    add_pick(choice, &gathering, axis, axis);
    return launch_gather(choice, &gathering);
}

const char *lc_cl_choose_gather_at(const ClChoice *choice) {
    const Node *node = choice->node;
    const IndexingAttributes *attributes = node->attributes;
    const Tensor *source = node->operands[0];
    const Tensor *output = node_output(node, 0);
    if (node->input_count == 1 || node->input_count > 1 + MOST_PICKS) {
        return "there is no kernel for that many indices";
    }
    Gathering gathering = {.tensors = {*output, spread_over(source, output)}};
    int64_t *strides = gathering.tensors[1].strides;
    for (int axis = 0; axis < source->shape.rank; axis++) {
        if (axis >= attributes->axis_count) {
            strides[attributes->address_rank + axis - attributes->axis_count] =
                source->strides[axis];
        } else if ((attributes->indexed_axes >> axis & 1) != 0) {
            add_pick(choice, &gathering, axis, 0);
        } else if (axis < attributes->address_rank &&
                   tensor_dim(output, axis) <= tensor_dim(source, axis)) {
            strides[axis] = source->strides[axis];
        } else {
            return "it reads out of range";
        }
    }
    return launch_gather(choice, &gathering);
}
