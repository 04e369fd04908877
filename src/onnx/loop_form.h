/* Writes the loop of program.h, with a counter and with sequences that gather an item from each
 * iteration. Loop, Scan and SequenceMap differ only in what they put inside and around it. */
#ifndef LICHEN_ONNX_LOOP_FORM_H
#define LICHEN_ONNX_LOOP_FORM_H

#include "onnx/compile.h"
#include "onnx/containers.h"

/* How the items that a loop gathered become a tensor. */
typedef struct Stacking {
    Joint joint;
    const lichen_value_info *declared; /* Of an item, for when there is none. */
} Stacking;

typedef struct LoopForm {
    Scope *scope;
    const OnnxNode *node;
    SlotId limit;        /* Of the iterations, or NO_SLOT. */
    bool counts_in_list; /* The counter has the shape [1], as some bodies declare it. */
    int state_count;
    int gathered_count;
    /* For each gathered output; NULL leaves them as sequences. It must last with the model. */
    const Stacking *stackings;

    /* Set by lc_loop_begin, for the body to read. */
    SlotId counter;
    const SlotId *states;

    SlotId *carried;
    SlotId *gathered;
    Instruction *entry;
    Instruction *branch;
} LoopForm;

/* `condition` may be NO_SLOT, here and below. */
void lc_loop_begin(LoopForm *loop, SlotId condition, const SlotId *states);

/* `results` are the body's and `outputs` the loop's: the states, and then what is gathered. */
void lc_loop_end(LoopForm *loop, SlotId condition, const SlotId *results, const SlotId *outputs);

/* Slots that have no name in the file. */
SlotId *lc_loop_add_slots(const LoopForm *loop, int count);
SlotId lc_loop_add_constant(const LoopForm *loop, lichen_type type, bool is_list, const void *data);

/* Appends an instruction that keeps its own `source`, and returns the slot of its one result. Its
 * inputs are copied. It is a host instruction if it has `run`. */
SlotId lc_loop_compute(const LoopForm *loop, Instruction instruction);

#endif
