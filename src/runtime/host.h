/* Host instructions: code that runs between segments, on whole values.
 *
 * They serve what a plan cannot: containers, and results whose size only the data decides. Each one
 * ends a segment, so whatever has a shape that planning can know should be a node instead. */
#ifndef LICHEN_RUNTIME_HOST_H
#define LICHEN_RUNTIME_HOST_H

#include "base/value.h"
#include "runtime/program.h"

struct HostCall {
    Attempt
        *attempt; /* Its arena lasts for the call. Abandoning fails the run, and leaks nothing. */
    const void *source;
    const lichen_value *const *inputs; /* NULL where one is left out. Tensors are aligned. */
    const SlotId *output_slots;
    int input_count;
    int output_count;
    const Atomic *cancelled; /* Once it is not 0, the function may return with its work undone. */

    lichen_value **outputs;
    LIST(lichen_value *) made;
};

/* These make values that last for the call, and for as long as an output or a container holds them.
 * They abandon on failure. */

/* Its elements are still to be written. For strings, use lc_host_copy. */
lichen_value *lc_host_tensor(HostCall *call, lichen_type type, Shape shape);

/* A copy of `data`, strings' bytes included. */
lichen_value *lc_host_copy(HostCall *call, lichen_type type, Shape shape, const void *data);

/* An item that borrows the caller's memory is copied. */
lichen_value *lc_host_container(HostCall *call, lichen_kind kind, const lichen_value *const *items,
                                size_t count);

/* Likewise; see lc_value_append. */
lichen_value *lc_host_append(HostCall *call, const lichen_value *sequence,
                             const lichen_value *item);

/* Takes over a new value, or abandons with the attempt's error if it is NULL. */
lichen_value *lc_host_adopt(HostCall *call, lichen_value *value);

/* Every output that has a slot must be set. Setting one past `output_count` does nothing. */
void lc_host_set_output(HostCall *call, int index, const lichen_value *value);

/* Runs a host instruction on the session's slots. */
bool lc_host_run(lichen_session *session, const Instruction *instruction, lichen_error *error);

#endif
