/* The normaliser that a file may hold: how the training data was scaled. */
#ifndef LICHEN_DL4J_NORMALIZER_H
#define LICHEN_DL4J_NORMALIZER_H

#include "base/file_content.h"
#include "runtime/program.h"

/* x becomes (x - center) / spread * span + low. */
typedef struct Scaling {
    StoredTensor center; /* float64: one for each feature, or a scalar. */
    StoredTensor spread;
    double span;
    double low;
} Scaling;

typedef struct PortScaling {
    int64_t port;
    Scaling scaling;
} PortScaling;

typedef LIST(PortScaling) Scalings;

typedef struct Normalizer {
    Scalings inputs;
    Scalings outputs;
    char summary[256];
} Normalizer;

/* The result is in the attempt's arena. */
const Normalizer *lc_normalizer_read(Attempt *attempt, const FileContent *content);

/* NULL if that input or output is not scaled. */
const Scaling *lc_find_scaling(const Scalings *scalings, size_t port);

Tensor *lc_scaling_apply(Graph *graph, const Scaling *scaling, Tensor *x);
Tensor *lc_scaling_revert(Graph *graph, const Scaling *scaling, Tensor *y);

#endif
