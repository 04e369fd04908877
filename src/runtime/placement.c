/* Placing buffers in the arena by their lifetimes. Each takes the lowest gap that fits, which tends
 * to be memory that was just read and is still in cache. */
#include "base/integers.h"
#include "runtime/gaps.h"
#include "runtime/plan.h"

/* The extra line keeps buffers of power-of-two sizes from meeting in the same cache sets. */
static int64_t footprint(const Buffer *buffer) {
    return round_up(buffer->bytes, CACHE_LINE) + CACHE_LINE;
}

/* Returns where the highest of them ends. */
static int64_t place_outputs(Attempt *attempt, Gap **gaps, const Node *step) {
    int64_t end = 0;
    for (int output = 0; output < step->output_count; output++) {
        Buffer *buffer = node_output(step, output)->buffer;
        if (buffer->base != 0 || buffer->is_placed) {
            continue;
        }
        buffer->is_placed = true;
        buffer->arena_offset = lc_gaps_take(gaps, footprint(buffer));
        end = max_i64(end, buffer->arena_offset + footprint(buffer));
        if (end > MAX_ELEMENTS) {
            atomic_set(&attempt->arena->heap->refused_bytes, end);
            lc_fail_memory(attempt->error, (size_t)end);
            lc_abandon_as_is(attempt);
        }
    }
    return end;
}

static void vacate(Attempt *attempt, Gap **gaps, const Node *step, size_t now) {
    for (int operand = 0; operand < step->input_count + step->output_count; operand++) {
        Buffer *buffer = step->operands[operand]->buffer;
        if (buffer->is_placed && buffer->last_use == now) {
            buffer->is_placed = false;
            lc_gaps_give_back(attempt, gaps, buffer->arena_offset, footprint(buffer));
        }
    }
}

int64_t lc_place_buffers(Attempt *attempt, const NodeList *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        const Node *node = steps->items[i];
        for (int operand = 0; operand < node->input_count + node->output_count; operand++) {
            node->operands[operand]->buffer->last_use = i + 1;
        }
    }
    Gap *gaps = lc_gaps_create(attempt);
    int64_t size = 0;
    for (size_t i = 0; i < steps->count; i++) {
        size = max_i64(size, place_outputs(attempt, &gaps, steps->items[i]));
        vacate(attempt, &gaps, steps->items[i], i + 1);
    }
    return size;
}
