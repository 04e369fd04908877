/* A model as an importer hands it to the runtime: flat code over named slots.
 *
 * The runtime knows which slots each instruction reads and writes, and nothing of what it means. To
 * plan, it calls the instruction's function with the slots' tensors for the shapes at hand. */
#ifndef LICHEN_RUNTIME_PROGRAM_H
#define LICHEN_RUNTIME_PROGRAM_H

#include "base/hash.h"
#include "graph/graph.h"

typedef int32_t SlotId;
enum { NO_SLOT = -1 }; /* An optional input or output that is left out. */

/* A row-major tensor that lasts as long as the model, at any alignment unless it holds strings. */
typedef struct StoredTensor {
    lichen_type type;
    Shape shape;
    const void *data;
    bool is_mapped; /* It is in a file that lichen mapped, so its pages may be given back. */
} StoredTensor;

/* It as a weight in a graph. */
Tensor *lc_stored_tensor(Graph *graph, const StoredTensor *stored);

typedef struct Slot {
    const char *name;
    const StoredTensor *stored; /* For an input, its default. */
    bool is_input;
    bool takes_any_shape; /* An input whose declared shape is only the usual one. */
    bool is_variable;
    bool is_updated;
    /* If not NULL, the slot is computed from weights alone, by this instruction. It is lowered in
     * each segment that needs it, so that what it gives is still known for a weight there. */
    const struct Instruction *recipe;
    int recipe_depth;
} Slot;

typedef struct Lowering {
    Graph *graph;
    const void *source;
    Tensor *const *inputs; /* NULL where one is left out. */
    Tensor **outputs;      /* To be set, at least where `output_slots` is not NO_SLOT. */
    const SlotId *output_slots;
    int input_count;
    int output_count;
} Lowering;

typedef struct HostCall HostCall;

typedef enum InstructionKind {
    INSTRUCTION_LOWER,  /* Calls `lower`, when planning. */
    INSTRUCTION_HOST,   /* Calls `run`, on each run. See host.h. */
    INSTRUCTION_MOVE,   /* All outputs at once become the same as their inputs, of any kind. */
    INSTRUCTION_BRANCH, /* Goes to `target` unless its one input is true. */
    INSTRUCTION_JUMP,   /* Goes forward to `target`. */
    /* Goes to the head of a loop, at `target`. Its inputs are the slots that the loop carries. The
     * segment ends here, so the body is planned once for all iterations. */
    INSTRUCTION_ITERATE
} InstructionKind;

/* A choice is:                            A loop is:
 *
 *         BRANCH to second                        MOVE to the carried slots
 *         the first arm                           ITERATE to head
 *         MOVE to the results               head: the condition
 *         JUMP to end                             BRANCH to exit
 * second: the second arm                          the body
 *         MOVE to the results                     MOVE to the carried slots
 *    end:                                         ITERATE to head
 *                                           exit: whatever gives the results
 *                                            end:
 *
 * Only such a MOVE writes a slot that another instruction does; or a HOST that also reads it, to
 * gather something over the iterations. */
typedef struct Instruction {
    InstructionKind kind;
    const char *name;          /* For messages and profiles. Not NULL. */
    const char *operator_name; /* Likewise. */
    const SlotId *inputs;
    const SlotId *outputs;
    int input_count;
    int output_count;
    void (*lower)(const Lowering *lowering);
    void (*run)(HostCall *call);
    const void *source;  /* The importer's own record of the operator. */
    bool is_random;      /* Its results differ from run to run, whatever its inputs. */
    bool takes_any_kind; /* `lower` only hands its inputs on, so they may be containers. */
    size_t target;
    size_t end; /* Of the choice or loop that a BRANCH or an ITERATE is part of. */
} Instruction;

static inline bool instruction_steers(const Instruction *instruction) {
    return instruction->kind == INSTRUCTION_BRANCH || instruction->kind == INSTRUCTION_ITERATE;
}

typedef struct Port {
    lichen_value_info info;
    SlotId slot;
} Port;

/* After a run succeeds, the variable holds what the source slot did. */
typedef struct Update {
    SlotId variable;
    SlotId source;
} Update;

/* One way to run the program. It runs the instructions that its outputs and updates need. */
typedef struct Signature {
    const char *name;          /* Or NULL. */
    LIST(Port) inputs;         /* Those that a run needs. */
    LIST(Port) default_inputs; /* Those whose slots have a stored default. */
    LIST(Port) outputs;
    LIST(Update) updates;
    Table slots_by_name; /* Those that a caller may select as outputs. */
} Signature;

typedef struct Program {
    LIST(Slot) slots;
    LIST(Instruction *) instructions;
    LIST(SlotId) variables;       /* Those that some signature updates. The others are no state. */
    LIST(Signature *) signatures; /* A session starts with the first. */
} Program;

/* Everything that is passed in must last as long as the model. `stored` may be NULL. */
SlotId lc_program_add_slot(Attempt *attempt, Program *program, const char *name,
                           const StoredTensor *stored);

/* A slot that each session keeps between runs, and that no instruction writes. Only a LOWER
 * instruction may read it, which gets NULL until a run has updated it, and again after a reset. */
SlotId lc_program_add_variable(Attempt *attempt, Program *program, const char *name);

/* Appends a copy, and returns it so that `target` and `end` can be set once they are known. Its
 * inputs have been written by earlier instructions, or are inputs or stored. */
Instruction *lc_program_add_instruction(Attempt *attempt, Program *program,
                                        const Instruction *instruction);

/* ---- Signatures ----------------------------------------------------------------------------- */

/* An importer gets a program with one signature, which has no name. The functions below add to the
 * latest. */
Signature *lc_program_add_signature(Attempt *attempt, Program *program, const char *name);

/* Declare the inputs before adding the instructions that read them. */
void lc_program_add_input(Attempt *attempt, Program *program, const Port *port);
void lc_program_add_output(Attempt *attempt, Program *program, const Port *port);
void lc_program_add_update(Attempt *attempt, Program *program, SlotId variable, SlotId source);

/* Lets callers select a slot by a name. Not for one inside a choice, which may never be set. */
void lc_program_publish_as(Attempt *attempt, Program *program, SlotId slot, const char *name);

/* The same, under the slot's own name. */
void lc_program_publish_slot(Attempt *attempt, Program *program, SlotId slot);

/* NO_SLOT if none is published under that name. */
SlotId lc_signature_find_slot(const Signature *signature, const char *name);

#endif
