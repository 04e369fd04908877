/* Joining steps that each feed only the next, so that what passes between them stays in cache. */
#ifndef LICHEN_CPU_JOIN_H
#define LICHEN_CPU_JOIN_H

#include "cpu/choice.h"

/* One of the joined steps. */
typedef struct Stage {
    Kernel kernel;
    int first_operand; /* Where its second input is among the joined step's. */
    int input_count;
    int64_t flat_rows; /* If not 0, its kernel sees one matrix, with this many rows for each. */
} Stage;

/* `input` and `output` are where the whole tensors would begin; NULL is the joined step's own. */
void lc_stage_run(const Stage *stage, const Call *call, void *input, void *output, int64_t matrix,
                  Span rows, char *scratch);

/* Where a tensor would begin, if the part that is `skipped` bytes into it lay at `part`. That may
 * be outside any object, which only an integer may. */
static inline void *origin_before(const char *part, int64_t skipped) {
    return (void *)((uintptr_t)part - (uintptr_t)skipped); /* NOLINT(performance-no-int-to-ptr) */
}

/* The step that makes the reader's first input, if it can run in parts and nothing else needs what
 * it makes. The reader then takes all of that, in row-major order. */
Node *lc_sole_feeder(const Node *reader);

/* Puts one node in the place of the last of `nodes`, and fills in their stages but for `flat_rows`.
 * Returns the most scratch that any of them needs. The caller gives the node its kernel. */
size_t lc_join_nodes(Graph *graph, Node *const *nodes, int count, Stage *stages);

/* Each joins the chosen node with some before it, if it can and that pays. */
void lc_try_chain(const Choice *choice);
void lc_try_attention(const Choice *choice);

#endif
