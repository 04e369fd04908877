#include "runtime/host.h"

#include "runtime/memory_limit.h"
#include "runtime/session.h"

static Heap *heap_of(const HostCall *call) {
    return call->attempt->arena->heap;
}

static lichen_value *hold(HostCall *call, lichen_value *value) {
    if (value == NULL) {
        lc_abandon_as_is(call->attempt);
    }
    /* The list has a free place at its end, so that the value has an owner before it grows. */
    call->made.items[call->made.count - 1] = value;
    LIST_APPEND(call->attempt, call->made, NULL);
    return value;
}

lichen_value *lc_host_adopt(HostCall *call, lichen_value *value) {
    return hold(call, lc_counted(heap_of(call), value, call->attempt->error));
}

static Shape checked_shape(HostCall *call, Shape shape) {
    Shape checked;
    if (!lc_shape_make(&checked, shape.dims, shape.rank, LICHEN_ERROR_INPUT,
                       call->attempt->error)) {
        lc_abandon_as_is(call->attempt);
    }
    return checked;
}

lichen_value *lc_host_tensor(HostCall *call, lichen_type type, Shape shape) {
    shape = checked_shape(call, shape);
    return hold(call, lc_counted_tensor(heap_of(call), type, &shape, call->attempt->error));
}

lichen_value *lc_host_copy(HostCall *call, lichen_type type, Shape shape, const void *data) {
    shape = checked_shape(call, shape);
    return hold(call, lc_counted_copy(heap_of(call), type, &shape, data, call->attempt->error));
}

static const lichen_value *owned(HostCall *call, const lichen_value *value) {
    return value->is_borrowed ? lc_host_copy(call, value->type, value->shape, value->data) : value;
}

lichen_value *lc_host_container(HostCall *call, lichen_kind kind, const lichen_value *const *items,
                                size_t count) {
    const lichen_value **kept = ALLOCATE(call->attempt, const lichen_value *, count);
    for (size_t i = 0; i < count; i++) {
        kept[i] = owned(call, items[i]);
    }
    return lc_host_adopt(call, lc_value_contain(kind, kept, count, call->attempt->error));
}

lichen_value *lc_host_append(HostCall *call, const lichen_value *sequence,
                             const lichen_value *item) {
    lichen_error *error = call->attempt->error;
    lichen_value *longer = lc_host_adopt(call, lc_value_append(sequence, owned(call, item), error));
    if (longer->store != sequence->store && !lc_heap_charge(heap_of(call), longer->store)) {
        lc_fail_memory(error, longer->store->capacity);
        lc_abandon_as_is(call->attempt);
    }
    return longer;
}

void lc_host_set_output(HostCall *call, int index, const lichen_value *value) {
    if (index < call->output_count) {
        call->outputs[index] = (lichen_value *)owned(call, value);
    }
}

typedef struct Job {
    lichen_session *session;
    const Instruction *instruction;
    HostCall call;
} Job;

static const lichen_value *input_value(Job *job, SlotId slot) {
    const StoredTensor *stored = job->session->model->program.slots.items[slot].stored;
    SlotState *state = &job->session->slots[slot];
    if (state->value != NULL || stored == NULL) {
        return state->value;
    }
    if (state->stored == NULL) {
        lichen_error *error = job->call.attempt->error;
        state->stored = lc_type_is_aligned(stored->type, stored->data)
                            ? lc_value_wrap(stored->type, &stored->shape, stored->data, error)
                            : lc_counted_copy(&job->session->heap, stored->type, &stored->shape,
                                              stored->data, error);
    }
    if (state->stored == NULL) {
        lc_abandon_as_is(job->call.attempt);
    }
    return state->stored;
}

/* An output may be an input that another output replaces, so all are held before any is stored. */
static void store_outputs(Job *job) {
    HostCall *call = &job->call;
    for (int i = 0; i < call->output_count; i++) {
        lc_value_retain(call->output_slots[i] != NO_SLOT ? call->outputs[i] : NULL);
    }
    for (int i = 0; i < call->output_count; i++) {
        if (call->output_slots[i] != NO_SLOT) {
            SlotState *state = &job->session->slots[call->output_slots[i]];
            lc_value_release(state->value);
            state->value = call->outputs[i];
            state->run = job->session->run_count;
            state->is_static = false;
        }
    }
}

static void call_host(void *context) {
    Job *job = context;
    HostCall *call = &job->call;
    const lichen_value **inputs =
        ALLOCATE(call->attempt, const lichen_value *, (size_t)call->input_count);
    call->inputs = inputs;
    call->outputs = ALLOCATE(call->attempt, lichen_value *, (size_t)call->output_count);
    LIST_APPEND(call->attempt, call->made, NULL);
    for (int i = 0; i < call->input_count; i++) {
        SlotId slot = job->instruction->inputs[i];
        inputs[i] = slot != NO_SLOT ? input_value(job, slot) : NULL;
    }
    job->instruction->run(call);
    if (atomic_get(call->cancelled) != NOT_CANCELLED) {
        return;
    }
    for (int i = 0; i < call->output_count; i++) {
        if (call->output_slots[i] != NO_SLOT && call->outputs[i] == NULL) {
            lc_abandon(call->attempt, LICHEN_ERROR_UNSUPPORTED, "output %d is not supported", i);
        }
    }
    store_outputs(job);
}

bool lc_host_run(lichen_session *session, const Instruction *instruction, lichen_error *error) {
    Attempt attempt = {.arena = &session->planning, .error = error};
    Job job = {session,
               instruction,
               {.attempt = &attempt,
                .source = instruction->source,
                .output_slots = instruction->outputs,
                .input_count = instruction->input_count,
                .output_count = instruction->output_count,
                .cancelled = session->cancellation}};
    bool succeeded = lc_attempt(&attempt, call_host, &job);
    for (size_t i = 0; i < job.call.made.count; i++) {
        lc_value_release(job.call.made.items[i]);
    }
    lc_arena_reset(&session->planning);
    if (!succeeded) {
        lc_error_locate(error, "%s node '%s'", instruction->operator_name, instruction->name);
    }
    return succeeded;
}
