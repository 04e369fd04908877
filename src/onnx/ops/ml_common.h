/* What the operators of ai.onnx.ml share: weights that are attributes, labels and scores. */
#ifndef LICHEN_ONNX_OPS_ML_COMMON_H
#define LICHEN_ONNX_OPS_ML_COMMON_H

#include "onnx/operator.h"

/* Elements that last as long as the model, at any alignment. */
typedef struct Items {
    lichen_type type;
    const void *data;
    int64_t count;
} Items;

/* An attribute that is any list or a tensor; empty if it is absent. A list of floats is float64. */
Items lc_ml_items(const Op *op, const char *name);

/* Whichever of two attributes is given: a list of integers, or of strings. */
Items lc_ml_either(const Op *op, const char *integers_name, const char *strings_name);

/* The items as a vector of weights, so that what is made from them is kept in the model. */
Tensor *lc_ml_vector(Graph *graph, Items items);

/* The same in float32, for an attribute that is a list of floats. */
Tensor *lc_ml_floats(const Op *op, const char *name);

/* Input 0 as [rows, features]. A vector is one row. */
Tensor *lc_ml_rows(const Op *op);

/* For each row of scores, the label of the first that is highest. */
Tensor *lc_ml_best_label(Graph *graph, Items labels, Tensor *scores);

/* For a column of scores, the second label where it is above the threshold. */
Tensor *lc_ml_binary_label(Graph *graph, Items labels, Tensor *score, double threshold);

/* The numbers are TreeEnsemble's. */
typedef enum PostTransform {
    POST_NONE,
    POST_SOFTMAX,
    POST_LOGISTIC,
    POST_SOFTMAX_ZERO,
    POST_PROBIT
} PostTransform;

PostTransform lc_ml_post_transform(const Op *op);

/* As in ONNX Runtime, which converters are tested with, only a probit changes a single column. */
Tensor *lc_ml_transform(Graph *graph, PostTransform transform, Tensor *scores);

typedef enum ScoreKind { SCORE_IS_MARGIN, SCORE_IS_PROBABILITY } ScoreKind;

/* The transformed scores of two classes, from a column with that of the second. */
Tensor *lc_ml_binary_scores(Graph *graph, PostTransform transform, Tensor *score, ScoreKind kind);

#endif
