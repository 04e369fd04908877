/* An input or an output: the TfLiteTensor that the program sees, and the memory behind it. */
#ifndef LICHEN_TFLITE_PORT_H
#define LICHEN_TFLITE_PORT_H

#include "report.h"

enum { HIGHEST_RANK = 64 };

typedef struct Port {
    TfLiteTensor tensor;
    char *name; /* The signature's name for it, which is lichen's. */
    lichen_type type;
    void *block; /* From malloc. It holds the numbers, unless they are in the program's memory. */
    size_t capacity; /* The bytes that the numbers may take. */
    TfLiteAffineQuantization affine;
} Port;

/* The port starts as zeros, and must be cleared even if this fails. */
TfLiteStatus lc_tfl_port_init(Port *port, const lichen_value_info *info, const Reporter *reporter);
void lc_tfl_port_clear(Port *port);

/* Sets the dims and the byte size. The data becomes NULL if it no longer has the room. */
TfLiteStatus lc_tfl_port_reshape(Port *port, const int64_t *shape, int32_t rank,
                                 const Reporter *reporter);

/* Gives the tensor room for its numbers, and leaves them where they are if it has that. */
TfLiteStatus lc_tfl_port_reserve(Port *port, const Reporter *reporter);

TfLiteStatus lc_tfl_port_borrow(Port *port, const TfLiteCustomAllocation *allocation,
                                const Reporter *reporter);

/* Makes the tensor a session's input: only its shape, or its elements too. */
TfLiteStatus lc_tfl_port_feed(const Port *port, lichen_session *session, bool with_elements,
                              const Reporter *reporter);

/* Makes the tensor show a run's result. */
TfLiteStatus lc_tfl_port_receive(Port *port, const lichen_value *value, const Reporter *reporter);

/* A copy from malloc, or NULL. */
char *lc_tfl_copy_text(const char *text);

#endif
