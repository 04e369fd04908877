#include "runtime/profile.h"

#include "graph/map.h"

#include <string.h>

enum { DETAIL_SIZE = sizeof(((ProfileEntry *)0)->detail), MOST_DESCRIBED_INPUTS = 2 };

static void append_shape(char *text, const char *before, const Tensor *tensor) {
    lc_text_append(text, DETAIL_SIZE, "%s%s", before, tensor->shape.rank == 0 ? "scalar" : "");
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        lc_text_append(text, DETAIL_SIZE, "%s%" PRId64, axis > 0 ? "x" : "",
                       tensor->shape.dims[axis]);
    }
}

static int count_operations(const MapProgram *program) {
    int count = 0;
    for (int i = 0; i < program->length; i++) {
        count += map_op_arity(program->code[i].op) > 0;
    }
    return count;
}

const char *lc_profile_describe(Attempt *attempt, Arena *plan, const Node *node) {
    char *text = lc_allocate_in(attempt, plan, DETAIL_SIZE, 1);
    bool is_map = node->primitive == &lc_map_primitive;
    const MapProgram *program = is_map ? node->attributes : node->epilogue;
    int inputs = node->input_count - (program != NULL ? program->operand_count - !is_map : 0);
    for (int i = 0; i < inputs && i < MOST_DESCRIBED_INPUTS; i++) {
        append_shape(text, i > 0 ? ", " : "", node->operands[i]);
    }
    if (inputs > MOST_DESCRIBED_INPUTS) {
        lc_text_append(text, DETAIL_SIZE, ", ...");
    }
    if (node->output_count > 0) {
        append_shape(text, inputs > 0 ? " -> " : "", node_output(node, 0));
    }
    if (program != NULL && !map_is_copy(program)) {
        lc_text_append(text, DETAIL_SIZE, " (%d elementwise)", count_operations(program));
    }
    return text;
}

static bool make_room(Profile *profile, lichen_error *error) {
    if (profile->count < profile->capacity) {
        return true;
    }
    size_t capacity = 2 * profile->capacity + 16;
    ProfileEntry *entries = lc_heap_allocate(profile->heap, capacity * sizeof *entries);
    if (entries == NULL) {
        return lc_fail_memory(error, capacity * sizeof *entries);
    }
    for (size_t i = 0; i < profile->count; i++) {
        entries[i] = profile->entries[i];
        entries[i].step.detail = entries[i].detail;
    }
    lc_heap_free(profile->entries);
    profile->entries = entries;
    profile->capacity = capacity;
    return true;
}

bool lc_profile_record(Profile *profile, Step *step, uint64_t run, const char *device,
                       uint64_t nanoseconds, lichen_error *error) {
    if (step->profiled_run != run) {
        if (!make_room(profile, error)) {
            return false;
        }
        step->profiled_run = run;
        step->profile_index = profile->count++;
        ProfileEntry *added = &profile->entries[step->profile_index];
        added->step = (lichen_step){.name = step->name,
                                    .kernel = step->kernel.name,
                                    .device = step->kernel.is_queued ? device : "cpu",
                                    .reason = step->kernel.reason,
                                    .detail = added->detail};
        memcpy(added->detail, step->detail, DETAIL_SIZE);
    }
    lichen_step *entry = &profile->entries[step->profile_index].step;
    entry->calls++;
    entry->seconds += (double)nanoseconds * 1e-9;
    entry->flops += step->flops;
    return true;
}

void lc_profile_release(Profile *profile) {
    lc_heap_free(profile->entries);
}
