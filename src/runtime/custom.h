/* Custom operators: the caller's own functions, as instructions of a program.
 *
 * An attempt must not jump across the caller's frames, so nothing that they can call abandons. */
#ifndef LICHEN_RUNTIME_CUSTOM_H
#define LICHEN_RUNTIME_CUSTOM_H

#include "runtime/host.h"

/* ---- Registrations -------------------------------------------------------------------------- */

/* A constant list, the newest first, that options and models share. Each item holds the next. */
typedef struct CustomOperator {
    Atomic references;
    struct CustomOperator *older;
    lichen_operator definition;
} CustomOperator;

/* Puts a copy of the definition before the list, whose reference it takes over. */
bool lc_custom_add(CustomOperator **list, const lichen_operator *definition, lichen_error *error);

/* NULL if none has that name. A NULL domain stands for any, in a format that has none. */
const lichen_operator *lc_custom_find(const CustomOperator *list, const char *domain,
                                      const char *name);

CustomOperator *lc_custom_retain(CustomOperator *list);
void lc_custom_release(CustomOperator *list);

/* ---- Nodes ---------------------------------------------------------------------------------- */

/* What an importer knows of one use of a custom operator. It lasts as long as the model. */
typedef struct CustomNode {
    const lichen_operator *definition;
    const char *name;
    int64_t version;
    LIST(lichen_view) attributes;
} CustomNode;

/* Keeps the tensor's elements where they are, unless they are misaligned. */
void lc_custom_add_attribute(Attempt *attempt, CustomNode *node, const char *name,
                             const StoredTensor *tensor);

/* Calls the definition's `count_parameters`, which it has. The count is at most MAX_ELEMENTS. */
bool lc_custom_count_parameters(const CustomNode *node, int64_t *count, lichen_error *error);

/* Completes an instruction that has only its inputs and outputs. */
Instruction lc_custom_instruction(const CustomNode *node, Instruction operands);

/* ---- Calls ---------------------------------------------------------------------------------- */

typedef struct CustomOperand {
    lichen_view view; /* Its type is unknown while the operand is absent. */
    Shape shape;
} CustomOperand;

typedef enum CustomStage {
    CUSTOM_COUNTING, /* The function that counts parameters, which has no operands. */
    CUSTOM_SHAPING,  /* The shape function. */
    CUSTOM_PLANNED,  /* A kernel, as a step of a plan. */
    CUSTOM_ON_HOST   /* A kernel that has no shape function. */
} CustomStage;

struct lichen_call {
    const CustomNode *node;
    CustomStage stage;
    CustomOperand *inputs;
    CustomOperand *outputs;
    size_t input_count;
    size_t output_count;
    int64_t parameter_count; /* LICHEN_UNKNOWN until it is declared. */
    size_t scratch_bytes;
    void *scratch;
    Arena *text;             /* For the bytes of string outputs. NULL while shaping. */
    const Atomic *cancelled; /* Likewise. */
    HostCall *host;
};

static inline bool custom_is_cancelled(const lichen_call *call) {
    return call->cancelled != NULL && atomic_get(call->cancelled) != 0;
}

/* The index and the type are valid. */
bool lc_custom_declare_output(lichen_call *call, size_t index, lichen_type type, const Shape *shape,
                              lichen_error *error);

#endif
