#include "dl4j/layers/sliding.h"

Sliding lc_layer_sliding(const Layer *layer, int rank) {
    static const char *const modes[] = {"Truncate", "Strict", "Same", "Causal", NULL};
    static const int64_t ones[] = {1, 1, 1};
    Sliding sliding = {(SlidingMode)lc_field_choice(layer, "convolutionMode", modes),
                       {.rank = rank}};
    const int64_t *sizes = lc_field_list(layer, "kernelSize", rank, 1);
    const int64_t *strides = lc_field_list(layer, "stride", rank, 1);
    const int64_t *pads = lc_field_list(layer, "padding", rank, 0);
    const int64_t *dilations =
        lc_field(layer, "dilation") != NULL ? lc_field_list(layer, "dilation", rank, 1) : ones;
    for (int i = 0; i < rank; i++) {
        sliding.window.axes[i] = (WindowAxis){sizes[i], strides[i], dilations[i], pads[i], pads[i]};
    }
    return sliding;
}

/* How far it reaches past its first element. */
static int64_t reach_of(const WindowAxis *axis) {
    return (axis->size - 1) * axis->dilation;
}

bool lc_sliding_has_stride(const Sliding *sliding) {
    bool has_stride = false;
    for (int i = 0; i < sliding->window.rank; i++) {
        has_stride |= sliding->window.axes[i].stride > 1;
    }
    return has_stride;
}

void lc_sliding_describe(const Sliding *sliding, bool is_transposed, Operation *operation) {
    operation->changes |= lc_sliding_has_stride(sliding) ? SIZES : 0;
    for (int i = 0; i < sliding->window.rank && sliding->mode < SLIDING_SAME; i++) {
        int64_t growth =
            2 * sliding->window.axes[i].pad_before - reach_of(&sliding->window.axes[i]);
        operation->growth[i] = is_transposed ? -growth : growth;
    }
}

/* The odd one goes to the end. */
static void share_padding(WindowAxis *axis, int64_t padding) {
    axis->pad_before = padding / 2;
    axis->pad_after = padding - axis->pad_before;
}

Window lc_sliding_fit(Graph *graph, const Sliding *sliding, Tensor **input) {
    Window window = sliding->window;
    for (int i = 0; i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i];
        int64_t size = tensor_dim(*input, 2 + i);
        if (sliding->mode == SLIDING_CAUSAL) {
            axis->pad_before = reach_of(axis);
            axis->pad_after = 0;
        } else if (sliding->mode == SLIDING_SAME && size > 0) {
            share_padding(axis, reach_of(axis) - (size - 1) % axis->stride);
        }
        if (axis->pad_before < 0) {
            *input = lc_slice(graph, *input, 2 + i, -axis->pad_before, size + axis->pad_before, 1);
        }
        axis->pad_before = max_i64(axis->pad_before, 0);
        axis->pad_after = max_i64(axis->pad_after, 0);
    }
    return window;
}

Window lc_sliding_transposed(const Sliding *sliding) {
    Window window = sliding->window;
    for (int i = 0; i < window.rank && sliding->mode == SLIDING_SAME; i++) {
        share_padding(&window.axes[i], reach_of(&window.axes[i]) + 1 - window.axes[i].stride);
    }
    return window;
}

static Tensor *pool_mask(Graph *graph, const Sliding *sliding, Tensor *mask) {
    Window window = lc_sliding_fit(graph, sliding, &mask);
    return lc_pool(graph, POOL_MAX, mask, &window);
}

void lc_sliding_reduce_mask(Step *step, const Sliding *sliding) {
    Graph *graph = step->graph;
    if (step->mask == NULL || (sliding->mode >= SLIDING_SAME && !lc_sliding_has_stride(sliding))) {
        return;
    }
    if (sliding->window.rank == 1) {
        Tensor *mask = lc_dl4j_time_mask(graph, step->mask, step->x);
        step->mask = lc_squeeze(graph, pool_mask(graph, sliding, mask), 1);
    } else if (sliding->window.rank == 2 && step->mask->shape.rank == PICTURE_RANK) {
        Sliding reduced = *sliding;
        for (int i = 0; i < 2; i++) {
            if (tensor_dim(step->mask, 2 + i) == 1) {
                reduced.window.axes[i] = (WindowAxis){.size = 1, .stride = 1, .dilation = 1};
            }
        }
        step->mask = pool_mask(graph, &reduced, step->mask);
    }
}
