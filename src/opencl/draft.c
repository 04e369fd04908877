#include "opencl/draft.h"

#include <stdio.h>
#include <string.h>

/* ---- Layouts -------------------------------------------------------------------------------- */

Layout lc_cl_layout_of(const Tensor *tensor) {
    Layout layout = {{[LAST] = (int32_t)tensor->offset}};
    int first = PLACE_RANK - tensor->shape.rank;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        layout.items[first + axis] =
            tensor_dim(tensor, axis) > 1 ? (int32_t)tensor->strides[axis] : 0;
    }
    return layout;
}

Layout lc_cl_sizes_of(const Shape *shape) {
    Layout sizes = {{1, 1, 1, 1, 1, 1, 1, (int32_t)shape_count(shape)}};
    for (int axis = 0; axis < shape->rank; axis++) {
        sizes.items[PLACE_RANK - shape->rank + axis] = (int32_t)shape->dims[axis];
    }
    return sizes;
}

bool lc_cl_simplify(Tensor *tensors, int count) {
    const Tensor *walked[MAX_WALKED] = {tensors};
    for (int i = 1; i < count; i++) {
        walked[i] = &tensors[i];
    }
    Loops loops;
    lc_loops_over(&loops, walked, count, 1);
    for (int i = 0; i < count; i++) {
        tensors[i].shape = loops.shape;
        memcpy(tensors[i].strides, loops.strides[i], (size_t)loops.shape.rank * sizeof(int64_t));
    }
    return loops.shape.rank <= PLACE_RANK;
}

bool lc_cl_lay_window(const WindowAttributes *window, const Tensor *input, WindowLayout *layout) {
    enum { MOST_AXES = 3, FARTHEST_REACH = 1 << 24 };
    *layout = (WindowLayout){.size = {1, 1, 1, 1},
                             .stride = {1, 1, 1, 1},
                             .dilation = {1, 1, 1, 1},
                             .input_size = {1, 1, 1, 1},
                             .input_pitch = {[MOST_AXES] = (int32_t)input->strides[0]},
                             .positions = {1, 1, 1, 1}};
    int64_t taps = 1;
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        int place = window->rank - 1 - i;
        taps = multiply_saturating(taps, axis->size);
        if (place >= MOST_AXES || taps > FARTHEST_REACH ||
            axis->size * axis->dilation + axis->pad_before + axis->pad_after + axis->stride >
                FARTHEST_REACH) {
            return false;
        }
        layout->size[place] = (int32_t)axis->size;
        layout->stride[place] = (int32_t)axis->stride;
        layout->dilation[place] = (int32_t)axis->dilation;
        layout->pad_before[place] = (int32_t)axis->pad_before;
        layout->pad_after[place] = (int32_t)axis->pad_after;
        layout->input_size[place] = (int32_t)tensor_dim(input, 1 + i);
        layout->input_pitch[place] = (int32_t)input->strides[1 + i];
        layout->positions[place] = (int32_t)window->positions[i];
        layout->positions[MOST_AXES] *= layout->positions[place];
    }
    return true;
}

/* ---- Drafts --------------------------------------------------------------------------------- */

Draft *lc_cl_draft(const ClChoice *choice, const char *name) {
    Draft *draft = choice->draft;
    draft->choice = choice;
    draft->length = 0;
    draft->argument_count = 0;
    lc_cl_write(draft, "/* %s */\n", name);
    choice->node->kernel = lc_cl_task_kernel(name, choice->task);
    return draft;
}

void lc_cl_write(Draft *draft, const char *format, ...) {
    va_list list;
    va_start(list, format);
    vsnprintf(draft->written + draft->length, MOST_WRITTEN - draft->length, format, list);
    va_end(list);
    draft->length += strlen(draft->written + draft->length);
}

static void *keep(const Draft *draft, const void *bytes, size_t size) {
    return lc_duplicate_in(draft->choice->graph->attempt, draft->choice->plan, bytes, size);
}

void lc_cl_pass(Draft *draft, const void *value, size_t size) {
    draft->arguments[draft->argument_count++] =
        (Argument){.value = keep(draft, value, size), .size = size};
}

void lc_cl_pass_int(Draft *draft, int64_t number) {
    lc_cl_pass(draft, &(int32_t){(int32_t)number}, sizeof(int32_t));
}

void lc_cl_pass_layout(Draft *draft, Layout layout) {
    lc_cl_pass(draft, &layout, sizeof layout);
}

void lc_cl_pass_window(Draft *draft, const WindowLayout *window) {
    lc_cl_pass(draft, window, sizeof *window / 2);
    lc_cl_pass(draft, (const char *)window + sizeof *window / 2, sizeof *window / 2);
}

void lc_cl_pass_buffer(Draft *draft, const Tensor *tensor) {
    draft->arguments[draft->argument_count++] = (Argument){.buffer = tensor->buffer};
}

void lc_cl_pass_tensor(Draft *draft, const Tensor *tensor) {
    lc_cl_pass_buffer(draft, tensor);
    lc_cl_pass_layout(draft, lc_cl_layout_of(tensor));
}

int64_t lc_cl_pass_runs(Draft *draft, const Shape *shape) {
    const ClDevice *device = draft->choice->device;
    Layout sizes = lc_cl_sizes_of(shape);
    int64_t length = sizes.items[COLUMN];
    int64_t items = shape_count(shape) / length * divide_up(length, device->span);
    sizes.items[LAST] = (int32_t)items;
    lc_cl_pass_layout(draft, sizes);
    return divide_up(items, device->group);
}

void lc_cl_launch(Draft *draft, const char *const *parts, Launch launch) {
    const ClChoice *choice = draft->choice;
    if (launch.compiled == NULL) {
        launch.compiled =
            lc_cl_find_program(choice->device, choice->graph, (Source){draft->written, parts});
    }
    launch.argument_count = draft->argument_count;
    launch.arguments =
        keep(draft, draft->arguments, (size_t)draft->argument_count * sizeof(Argument));
    Task *task = choice->task;
    Launch **link = task->last != NULL ? &task->last->next : &task->launches;
    task->last = keep(draft, &launch, sizeof launch);
    *link = task->last;
}

void lc_cl_launch_groups(Draft *draft, const char *part, int64_t groups, double work) {
    /* Outside a product, an element takes about as long as this many of its multiply-adds. */
    enum { ELEMENT_COST = 8 };
    lc_cl_launch(draft, (const char *[]){part, NULL},
                 (Launch){.group_size = draft->choice->device->group,
                          .groups = groups,
                          .work = ELEMENT_COST * work});
}
