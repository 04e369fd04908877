/* Converts between lichen's strings and TensorFlow Lite's packed form, which common.h describes. */
#ifndef LICHEN_TFLITE_PACKED_STRINGS_H
#define LICHEN_TFLITE_PACKED_STRINGS_H

#include "port.h"

/* `shape` is the tensor's dims, and `count` their product. */
TfLiteStatus lc_tfl_feed_strings(const Port *port, lichen_session *session, const int64_t *shape,
                                 size_t count, const Reporter *reporter);

TfLiteStatus lc_tfl_receive_strings(Port *port, const lichen_value *value,
                                    const Reporter *reporter);

#endif
