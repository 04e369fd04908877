/* Planning a segment: lower, rewrite, choose kernels, place buffers. */
#ifndef LICHEN_RUNTIME_PLAN_H
#define LICHEN_RUNTIME_PLAN_H

#include "runtime/session.h"

/* Plans the segment that begins at `start`, for the slots as they are now. When preparing, it gives
 * NULL without an error if nothing more can be planned before the data is there. */
bool lc_plan_segment(lichen_session *session, size_t start, Segment **segment, lichen_error *error);

/* Releases a segment and all that follow it in its list. */
void lc_segments_release(Segment *segment);

/* ---- Shared by the stages ------------------------------------------------------------------- */

typedef struct Planner {
    lichen_session *session;
    Attempt attempt; /* Its arena holds the graph, and is reset for the next plan. */
    Arena plan;      /* Holds what the segment keeps. */
    Graph graph;
    size_t position;
    LIST(SegmentInput) inputs;
    LIST(SegmentOutput) outputs;
    LIST(Tensor *) results; /* The outputs that steps compute. */
    LIST(SlotId) written;

    const Instruction *lowering; /* The innermost, for an error's message. */
    size_t nodes_before_instruction;
    const Instruction *ending; /* The HOST or ITERATE that ends the segment, if one does. */
    bool is_suspended;         /* The instruction at `position` needs the segment to run first. */
    bool lacks_data;           /* It needs elements that preparing does not give. */
} Planner;

static inline bool planner_reaches_end(const Planner *planner) {
    return planner->ending == NULL && !planner->is_suspended;
}

static inline void planner_heed_cancel(Planner *planner) {
    if (!check_not_cancelled(planner->session, planner->attempt.error)) {
        lc_abandon_as_is(&planner->attempt);
    }
}

/* Builds the graph from `position` as far as it can, and lists the segment's inputs. */
void lc_lower_segment(Planner *planner);

/* Lists the segment's outputs. */
void lc_settle_results(Planner *planner);

/* Sets `arena_offset` of the buffers that steps pass to each other, and returns the arena's size.
 */
int64_t lc_place_buffers(Attempt *attempt, const NodeList *steps);

#endif
