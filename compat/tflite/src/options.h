/* An interpreter's options, and the delegates that change them. */
#ifndef LICHEN_TFLITE_OPTIONS_H
#define LICHEN_TFLITE_OPTIONS_H

#include "model.h"

struct TfLiteInterpreterOptions {
    Placement placement;
    Reporter reporter;
    bool can_cancel;
    const char *refusal; /* Why no interpreter can be made with these, or NULL. */
};

/* From TensorFlow Lite's number of threads to lichen's. */
static inline int32_t threads_option(int32_t threads) {
    if (threads < 0) {
        return 0;
    }
    return threads > 0 ? threads : 1;
}

/* Changes the placement as the delegate asks. Returns why it cannot, or NULL. */
const char *lc_tfl_delegate_apply(const TfLiteDelegate *delegate, Placement *placement);

#endif
