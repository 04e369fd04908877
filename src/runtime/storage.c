#include "runtime/storage.h"

#include "base/integers.h"
#include "runtime/memory_limit.h"

#include <string.h>

static bool reserve(lichen_session *session, Block *block, size_t size, lichen_error *error) {
    if (size <= block->size && block->bytes != NULL) {
        return true;
    }
    lc_heap_free(block->bytes);
    block->bytes = lc_heap_allocate(&session->heap, size);
    block->size = size;
    return block->bytes != NULL || lc_fail_memory(error, size);
}

static bool can_hold(const lichen_value *value, size_t bytes) {
    return value != NULL && !value->is_borrowed && value->kind == LICHEN_TENSOR &&
           value->capacity >= bytes && !value_is_shared(value);
}

/* Gives the slot a value that nobody else can see. */
static bool claim_value(Heap *heap, SlotState *state, const SegmentOutput *output, size_t bytes,
                        lichen_error *error) {
    if (state->value != NULL && value_is_shared(state->value)) {
        lichen_value *held = state->value;
        state->value = state->spare;
        state->spare = held;
    }
    if (can_hold(state->value, bytes)) {
        lc_value_relabel(state->value, output->type, &output->shape);
        return true;
    }
    lc_value_release(state->value);
    state->value = lc_counted_tensor(heap, output->type, &output->shape, error);
    return state->value != NULL;
}

static bool claim_bound_buffer(Output *bound, const SegmentOutput *output, size_t bytes,
                               lichen_error *error) {
    const char *name = bound->info.name;
    if (output->type == LICHEN_STRING || !lc_type_is_aligned(output->type, bound->bound_buffer)) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the buffer bound to output '%s' cannot hold %s; expected a numeric type, "
                       "and an address aligned for it",
                       name, type_name(output->type));
    }
    if (bytes > bound->bound_capacity) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "output '%s' has shape %s and needs %" PRIu64
                       " bytes; its bound buffer has %" PRIu64,
                       name, lc_shape_text(&output->shape).text, (uint64_t)bytes,
                       (uint64_t)bound->bound_capacity);
    }
    return lc_value_rewrap(&bound->state.value, output->type, &output->shape, bound->bound_buffer,
                           error);
}

static const lichen_value *input_value(const lichen_session *session, const Segment *segment,
                                       size_t index) {
    return segment->iterates ? segment->held[index]
                             : session->slots[segment->inputs[index].slot].value;
}

static bool share_value(SlotState *state, lichen_value *value) {
    lc_value_release(state->value);
    state->value = value;
    return value != NULL;
}

static bool claim_output(lichen_session *session, const Segment *segment,
                         const SegmentOutput *output, lichen_error *error) {
    SlotState *state = session_slot(session, output->slot);
    bool is_selected = (size_t)output->slot >= session->model->program.slots.count;
    const void *content = output->content;
    state->run = session->run_count;
    state->is_static = output->is_static;
    if (output->same_as != 0) {
        /* What the caller lends, or will get to write to, is copied instead. */
        const lichen_value *source =
            input_value(session, segment, (size_t)(output->same_as - FIRST_INPUT_BASE));
        if (source->kind != LICHEN_TENSOR || !(is_selected || source->is_borrowed)) {
            return share_value(state, lc_value_retain(source));
        }
        content = session->is_preparing ? NULL : source->data;
        if (output->type == LICHEN_STRING) {
            return share_value(state, lc_counted_copy(&session->heap, LICHEN_STRING, &output->shape,
                                                      content, error));
        }
    }
    size_t bytes = (size_t)(shape_count(&output->shape) * type_size(output->type));
    Output *bound = is_selected && !session->is_preparing ? (Output *)state : NULL;
    if (bound != NULL && bound->bound_buffer != NULL
            ? !claim_bound_buffer(bound, output, bytes, error)
            : !claim_value(&session->heap, state, output, bytes, error)) {
        return false;
    }
    if (content != NULL) {
        memcpy(state->value->data, content, bytes);
    }
    return true;
}

bool lc_storage_open(lichen_session *session, const Segment *segment, lichen_error *error) {
    for (size_t i = 0; segment->iterates && i < segment->input_count; i++) {
        segment->held[i] = lc_value_retain(session->slots[segment->inputs[i].slot].value);
    }
    int64_t scratch = multiply_saturating((int64_t)segment->scratch_bytes, session->team.threads);
    if (!reserve(session, &session->arena, segment->arena_bytes, error) ||
        !reserve(session, &session->scratch, (size_t)scratch, error)) {
        return false;
    }
    char **base = segment->bases;
    *base++ = session->arena.bytes;
    for (size_t i = 0; i < segment->input_count; i++) {
        const lichen_value *value = input_value(session, segment, i);
        *base++ = value != NULL ? value->data : NULL;
    }
    for (size_t i = 0; i < segment->output_count; i++) {
        if (!claim_output(session, segment, &segment->outputs[i], error)) {
            return false;
        }
        *base++ = session_slot(session, segment->outputs[i].slot)->value->data;
    }
    return true;
}

bool lc_storage_own_strings(lichen_session *session, const Segment *segment, lichen_error *error) {
    for (size_t i = 0; i < segment->output_count; i++) {
        if (segment->outputs[i].type != LICHEN_STRING || segment->outputs[i].same_as != 0) {
            continue;
        }
        SlotState *state = session_slot(session, segment->outputs[i].slot);
        lichen_value *addresses = state->value;
        state->value = lc_counted_copy(&session->heap, LICHEN_STRING, &addresses->shape,
                                       addresses->data, error);
        lc_value_release(addresses);
        if (state->value == NULL) {
            return false;
        }
    }
    return true;
}

void lc_storage_close(lichen_session *session, const Segment *segment) {
    for (size_t i = 0; segment->iterates && i < segment->input_count; i++) {
        lc_value_release(segment->held[i]);
    }
    lc_arena_reset(&session->text);
}
