/* TensorFlow Lite chooses the threads and the device for each interpreter, and lichen for each
 * model. So a TfLiteModel keeps the file's bytes, and opens them once for each choice in use. */
#ifndef LICHEN_TFLITE_MODEL_H
#define LICHEN_TFLITE_MODEL_H

#include "report.h"

typedef struct Placement {
    int32_t threads; /* As LICHEN_OPTION_THREADS takes it. */
    bool on_opencl;
} Placement;

typedef struct OpenedModel {
    lichen_model *model;
    Placement placement;
    TfLiteModel *source;
    size_t user_count;
    struct OpenedModel *next;
} OpenedModel;

/* The result keeps `source` alive until it is given back. Both may be called from any thread. */
OpenedModel *lc_tfl_model_borrow(TfLiteModel *source, Placement placement,
                                 const Reporter *reporter);
void lc_tfl_model_give_back(OpenedModel *opened);

static inline bool is_same_placement(Placement a, Placement b) {
    return a.threads == b.threads && a.on_opencl == b.on_opencl;
}

#endif
