/* The graph of one segment, for concrete shapes.
 *
 * Each builder function checks its arguments, appends nodes and returns their result. On an error
 * it abandons the graph's attempt, so none returns NULL. A node whose inputs are known and whose
 * result is tiny is computed at once: that is how shape arithmetic folds away. */
#ifndef LICHEN_GRAPH_GRAPH_H
#define LICHEN_GRAPH_GRAPH_H

#include "base/attempt.h"
#include "graph/node.h"

/* A tensor with at most this many elements is tiny. */
enum { TINY_COUNT = 32 };

typedef LIST(Node *) NodeList;

typedef struct Graph {
    Attempt *attempt;
    NodeList nodes; /* Producers come before their readers. */
    int walk_count;
    bool rewrites; /* A builder may look through the operators before its own. */

    /* The operator that is being lowered. */
    const char *operator_name;
    bool operator_has_only_weights; /* Its inputs are all weights, so its results are. */
    Dependence operator_has_read;   /* The most that any tensor it has read depends on. */

    /* Called to read a tensor that depends on data, for each buffer that it comes from. It fills in
     * `data` if the buffer has no producer, or abandons to end the segment. */
    void (*reveal)(void *owner, Buffer *buffer);
    void *owner;
    const Atomic *cancelled; /* NULL, or what the nodes that run while planning heed. */
    Arena *text; /* For strings that are made while planning. It lasts as long as the plan. */
} Graph;

/* Abandons because the operator's operands or attributes do not fit together. */
NORETURN void lc_reject(Graph *graph, const char *format, ...) PRINTF_LIKE(2);

/* Checks untrusted sizes. */
Shape lc_checked_shape(Graph *graph, const int64_t *dims, int64_t rank);

/* Checks an axis that may count from the end, and returns it counted from the start. */
int lc_checked_axis(Graph *graph, int64_t axis, int rank);

void lc_require_rank(Graph *graph, const Tensor *tensor, const char *role, int least, int most);
void lc_require_shape(Graph *graph, const Tensor *tensor, const char *role, Shape shape);
void lc_require_float(Graph *graph, const Tensor *tensor);
void lc_require_number(Graph *graph, const Tensor *tensor);
void lc_require_same_type(Graph *graph, const Tensor *a, const Tensor *b);

/* ---- Constants ------------------------------------------------------------------------------ */

/* A row-major tensor over `data`, which must last as long as the graph and not change. */
Tensor *lc_constant(Graph *graph, lichen_type type, Shape shape, const void *data);

/* A copy of `count` integers, as a 1-D int64 tensor. */
Tensor *lc_integers(Graph *graph, const int64_t *integers, int64_t count);

/* A number converted to `type`. It counts as a weight, so that what is computed from it and other
 * weights is kept in the model; for a number that an input's shape decides, use lc_constant. */
Tensor *lc_scalar(Graph *graph, lichen_type type, double number);

/* ---- Reading elements while planning -------------------------------------------------------- */

/* These give the elements in row-major order. If the data decides them, the segment ends before the
 * operator, runs, and the operator is lowered again; the plan then holds for these elements only.
 * So read only what decides a shape or a branch, and read it before building on it. */
const int64_t *lc_read_integers(Graph *graph, const Tensor *tensor);
const double *lc_read_reals(Graph *graph, const Tensor *tensor);

/* The same for a tensor that must have one element. */
int64_t lc_read_integer(Graph *graph, const Tensor *tensor);
double lc_read_real(Graph *graph, const Tensor *tensor);

/* ---- For primitives ------------------------------------------------------------------------- */

/* A dense tensor in a new buffer. `order` may be NULL, for row-major. */
Tensor *lc_new_tensor(Graph *graph, lichen_type type, const Shape *shape, const AxisOrder *order);

/* A tensor to be changed into another view of the same buffer. */
Tensor *lc_new_view(Graph *graph, const Tensor *source);

/* Appends a copy of `node`, with its attributes and operand list; its outputs are new tensors.
 * Attributes are hashed as bytes, so equal ones should have equal bytes. They may point only to
 * what is constant and lasts as long as the model. */
void lc_add_node(Graph *graph, const Node *node);

/* The same for a node with one output, which it returns. */
Tensor *lc_add_simple_node(Graph *graph, const Primitive *primitive, const void *attributes,
                           Tensor *const *inputs, int input_count, Tensor *output);

/* ---- For the planner ------------------------------------------------------------------------ */

/* Drops the nodes that `results` do not need, and counts the readers of each buffer. */
void lc_graph_prune(Graph *graph, Tensor *const *results, size_t count);

/* Only counts how often the nodes read each buffer. */
void lc_graph_count_readers(Graph *graph);

/* Merges chains of maps, and makes maps the epilogues of the nodes before them. The graph must have
 * been pruned, and must be again. */
void lc_graph_fuse(Graph *graph);

/* Has producers write into the concatenations that they feed. The graph must have been pruned, and
 * cannot be again. */
void lc_graph_concatenate_in_place(Graph *graph);

/* The nodes to run, in order, to fill a buffer from those whose data is known. */
NodeList lc_graph_pending(Graph *graph, Buffer *buffer);

/* Memory for a buffer, which is not zeroed. */
void *lc_allocate_aligned(Attempt *attempt, Arena *arena, int64_t bytes);

/* Writes a weight's content to `data`. What it takes on the way is in `temporary`, and no buffer is
 * left pointing to either. */
void lc_graph_compute(Graph *graph, Buffer *wanted, void *data, Arena *temporary, Team *team);

/* Gives back its pages, if it is a large part of a file that lichen mapped. */
void lc_buffer_evict(const Buffer *buffer);

/* Runs a node while planning. The buffers of its inputs and outputs have their `data`. */
void lc_graph_run_now(Graph *graph, const Node *node, Team *team);

#endif
