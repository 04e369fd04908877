/* Which of the allocations on the device each buffer takes. */
#include "opencl/placement.h"

/* The smallest that is large enough, or else the largest. */
static bool fits_better(const Slot *slot, const Slot *other, int64_t bytes) {
    return other->bytes >= bytes ? slot->bytes >= bytes && slot->bytes < other->bytes
                                 : slot->bytes > other->bytes;
}

const Slot *lc_cl_slot_for(Slots *slots, Buffer *buffer) {
    Residence *residence = buffer->residence;
    if (residence->slot != NULL) {
        return residence->slot;
    }
    if (slots->unused.count == 0) {
        residence->slot = lc_allocate_in(slots->attempt, slots->plan, 1, sizeof(Slot));
        residence->slot->number = slots->count++;
    } else {
        Slot **unused = slots->unused.items;
        size_t best = 0;
        for (size_t i = 1; i < slots->unused.count; i++) {
            best = fits_better(unused[i], unused[best], buffer->bytes) ? i : best;
        }
        residence->slot = unused[best];
        unused[best] = unused[--slots->unused.count];
    }
    residence->slot->bytes =
        residence->slot->bytes > buffer->bytes ? residence->slot->bytes : buffer->bytes;
    return residence->slot;
}

void lc_cl_free_slots(Slots *slots, const Node *node, size_t now) {
    for (int i = 0; i < node->input_count + node->output_count; i++) {
        Residence *residence = node->operands[i]->buffer->residence;
        if (residence->slot != NULL && residence->last_use == now) {
            LIST_APPEND(slots->attempt, slots->unused, residence->slot);
            residence->slot = NULL;
        }
    }
}
