#include "cpu/sweep.h"

#include <stdlib.h>

enum { MOST_TAPS = 1 << 18 };

/* Replaces each entry by `count` new ones: entry * scale + first, and onwards by `step`. */
static int64_t expand(int64_t *list, int64_t length, int64_t scale, int64_t first, int64_t step,
                      int64_t count) {
    for (int64_t i = length - 1; i >= 0; i--) {
        int64_t base = list[i] * scale + first;
        for (int64_t j = 0; j < count; j++) {
            list[i * count + j] = base + j * step;
        }
    }
    return length * count;
}

bool lc_sweep_can_list(const Node *node) {
    const WindowAttributes *window = node->attributes;
    int64_t taps = 1;
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        taps = multiply_saturating(taps, axis->size);
        /* Offsets into the padding are computed too, and must not overflow. */
        int64_t reach =
            axis->size * axis->dilation + axis->pad_before + axis->pad_after + axis->stride;
        if (taps > MOST_TAPS ||
            multiply_saturating(reach, llabs(node->operands[0]->strides[1 + i])) > MAX_ELEMENTS) {
            return false;
        }
    }
    return true;
}

void lc_sweep_plan(const Choice *choice, int listed_rank, Sweep *sweep) {
    const WindowAttributes *window = choice->node->attributes;
    const Tensor *input = choice->node->operands[0];
    *sweep = (Sweep){.window = *window,
                     .batch_stride = input->strides[0],
                     .listed_rank = listed_rank,
                     .tap_count = 1};
    for (int i = 0; i < window->rank; i++) {
        sweep->sizes[i] = tensor_dim(input, 1 + i);
        sweep->strides[i] = input->strides[1 + i];
        sweep->tap_count *= i < listed_rank ? window->axes[i].size : 1;
    }
    int64_t *offsets = ALLOCATE_IN_PLAN(choice, int64_t, sweep->tap_count);
    int64_t length = 1;
    for (int i = 0; i < listed_rank; i++) {
        length = expand(offsets, length, 1, 0, window->axes[i].dilation * sweep->strides[i],
                        window->axes[i].size);
    }
    sweep->tap_offsets = offsets;

    int last = window->rank - 1;
    const WindowAxis *axis = &window->axes[last];
    int64_t room = sweep->sizes[last] + axis->pad_before - (axis->size - 1) * axis->dilation;
    sweep->pixel_step = axis->stride * sweep->strides[last];
    sweep->inner_end = clamp_i64(divide_up(room, axis->stride), 0, window->positions[last]);
}

void lc_sweep_find_run(const Sweep *sweep, int64_t position, int64_t limit, Run *run) {
    const WindowAttributes *window = &sweep->window;
    int last = window->rank - 1;
    int64_t places[MAX_WINDOW_RANK];
    for (int i = last; i > 0; i--) {
        places[i] = position % window->positions[i];
        position /= window->positions[i];
    }
    places[0] = position;

    run->origin = 0;
    run->taps[0] = 0;
    run->tap_count = 1;
    run->taps_with_padding = 1;
    TapRange inside = {0};
    for (int i = 0; i <= last; i++) {
        const WindowAxis *axis = &window->axes[i];
        inside = lc_window_taps(axis, places[i], 0, sweep->sizes[i]);
        run->origin += (places[i] * axis->stride - axis->pad_before) * sweep->strides[i];
        bool is_single_tap = axis->size == 1 && inside.end - inside.first == 1;
        if (i < sweep->listed_rank && !is_single_tap) {
            run->tap_count = expand(run->taps, run->tap_count, axis->size, inside.first, 1,
                                    inside.end - inside.first);
        }
        if (window->pool_op == POOL_AVERAGE_WITH_PADDING) {
            int64_t end = sweep->sizes[i] + axis->pad_after;
            run->taps_with_padding *= lc_window_taps(axis, places[i], -axis->pad_before, end).end;
        }
    }
    run->along_last_axis = inside;
    bool is_inner = inside.end - inside.first == window->axes[last].size;
    run->length = is_inner ? min_i64(limit, sweep->inner_end - places[last]) : 1;
}
