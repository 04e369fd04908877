/* What the parts of lc_cl_place_steps share. */
#ifndef LICHEN_OPENCL_PLACEMENT_H
#define LICHEN_OPENCL_PLACEMENT_H

#include "opencl/queue.h"

typedef struct Residence {
    bool is_wanted_on_host;
    bool follows_device; /* Something on the device goes into it. */
    bool is_on_host;     /* With all that has been written to it so far. */
    bool is_on_device;
    Slot *slot;
    size_t last_use; /* Among the steps. */
} Residence;

static inline bool stays_on_device(const Buffer *buffer) {
    return buffer->dependence == DEPENDS_ON_WEIGHTS && !buffer->is_spread;
}

/* The graph's nodes in the order in which they will run. Gives each operand's buffer a residence.
 */
NodeList lc_cl_order_steps(Graph *graph);

typedef struct Slots {
    Attempt *attempt;
    Arena *plan;
    LIST(Slot *) unused;
    int count;
} Slots;

/* The buffer keeps its slot until the step of its last use is freed. */
const Slot *lc_cl_slot_for(Slots *slots, Buffer *buffer);
void lc_cl_free_slots(Slots *slots, const Node *node, size_t now);

#endif
