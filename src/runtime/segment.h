/* A segment: a stretch of the program, planned for the values that it reads.
 *
 * Most models are one segment. One ends early where the next operator needs elements that only
 * running it gives, such as a branch's condition. */
#ifndef LICHEN_RUNTIME_SEGMENT_H
#define LICHEN_RUNTIME_SEGMENT_H

#include "runtime/program.h"

/* The inputs are the segment's key: it serves again when they all match. */
typedef struct SegmentInput {
    SlotId slot;
    lichen_kind kind; /* LICHEN_KIND_UNKNOWN if the slot is unset: a default input or a variable. */
    lichen_type type;
    Shape shape;
    const void *content; /* If not NULL, the elements shaped the plan and must match too. */
} SegmentInput;

typedef struct SegmentOutput {
    SlotId slot;
    lichen_type type;
    Shape shape;
    const void *content; /* If not NULL, planning computed it and no step does. */
    bool is_static;
    int same_as; /* If not 0, the base of the input that it hands on unchanged. */
} SegmentOutput;

/* An operand lies at an offset from a base, and the bases are settled for each run: the arena, then
 * the segment's inputs, then its outputs. */
enum { ARENA_BASE = 0, FIRST_INPUT_BASE = 1 };

typedef struct Operand {
    const void *constant; /* If not NULL, the operand itself. */
    int64_t offset;
    int base;
} Operand;

typedef struct Step {
    Kernel kernel;
    const Operand *operands;
    int operand_count;
    const char *name;
    const char *detail; /* Only in a plan that was made for profiling. */
    double flops;
    uint64_t profiled_run; /* The run for which `profile_index` holds. */
    size_t profile_index;
} Step;

typedef struct Segment {
    Arena arena;          /* Holds all of it, this struct included. */
    struct Segment *next; /* A less recently used plan of the same stretch. */
    size_t end;           /* The instruction that comes next. */
    bool is_last;
    bool iterates;           /* It ends by going to the head of a loop. */
    const Instruction *host; /* If not NULL, it runs after the steps. */
    const SegmentInput *inputs;
    size_t input_count;
    const SegmentOutput *outputs;
    size_t output_count;
    Step *steps;
    size_t step_count;
    size_t arena_bytes;
    size_t scratch_bytes; /* For each thread. */
    /* If it iterates, room for a run to hold the inputs in, since outputs replace some. */
    lichen_value **held;
    char **bases; /* Room for a run to work in. */
    void **data;  /* Likewise, for a step's operands. */
} Segment;

#endif
