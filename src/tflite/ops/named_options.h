/* The options of a custom operator that keeps them in a FlexBuffer map. */
#ifndef LICHEN_TFLITE_OPS_NAMED_OPTIONS_H
#define LICHEN_TFLITE_OPS_NAMED_OPTIONS_H

#include "base/flexbuffer.h"
#include "tflite/operator.h"

static inline FlexMap lite_named_options(const LiteOp *op) {
    FlexMap options;
    if (!lc_flex_read_map(op->graph->attempt, op->node->custom_options, &options)) {
        lc_reject(op->graph, "its options are damaged or missing; expected a FlexBuffer map");
    }
    return options;
}

/* An option that must be given, with `count` numbers. */
static inline const FlexEntry *lite_named_numbers(const LiteOp *op, const FlexMap *options,
                                                  const char *name, int64_t count) {
    const FlexEntry *entry = lc_flex_find(options, name);
    if (entry == NULL || !type_is_number(entry->type) || shape_count(&entry->shape) != count) {
        lc_reject(op->graph, "the option \"%s\" is missing or wrong; expected %" PRId64 " number%s",
                  name, count, count == 1 ? "" : "s");
    }
    return entry;
}

static inline double lite_named_number(const LiteOp *op, const FlexMap *options, const char *name) {
    const FlexEntry *entry = lite_named_numbers(op, options, name, 1);
    return lc_load_real(entry->type, entry->data, 0);
}

static inline bool lite_named_flag(const LiteOp *op, const FlexMap *options, const char *name) {
    return lc_flex_find(options, name) != NULL && lite_named_number(op, options, name) != 0;
}

#endif
