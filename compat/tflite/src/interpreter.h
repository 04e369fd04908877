/* An interpreter is one session, with a runner for each of the model's signatures. */
#ifndef LICHEN_TFLITE_INTERPRETER_STATE_H
#define LICHEN_TFLITE_INTERPRETER_STATE_H

#include "options.h"
#include "port.h"

struct TfLiteSignatureRunner {
    TfLiteInterpreter *interpreter;
    char *key; /* NULL for a first subgraph that no signature names. */
    size_t input_count;
    size_t output_count;
    Port *ports;    /* The inputs and then the outputs, each in the subgraph's order. */
    Port **by_name; /* Likewise, but each sorted. */
    bool is_allocated;
    bool *is_bound; /* For each output: whether a run writes straight into the tensor. */
};

struct TfLiteInterpreter {
    Reporter reporter;
    bool can_cancel;
    bool has_run; /* Since the state was last at its start. */
    OpenedModel *opened;
    lichen_session *session;
    size_t runner_count;
    TfLiteSignatureRunner *runners; /* The first runs the first subgraph. */
    int *indices;                   /* 0, 1, 2 and so on, for each of that one's ports. */
};

static inline bool is_stateful(const TfLiteInterpreter *interpreter) {
    return lichen_model_measure(interpreter->opened->model, LICHEN_MODEL_VARIABLES) > 0;
}

/* The runner starts as zeros, and must be cleared even if this fails. A NULL signature stands for
 * the model's own inputs and outputs. */
TfLiteStatus lc_tfl_runner_init(TfLiteSignatureRunner *runner, TfLiteInterpreter *interpreter,
                                const lichen_signature *signature);
void lc_tfl_runner_clear(TfLiteSignatureRunner *runner);

TfLiteStatus lc_tfl_runner_resize(TfLiteSignatureRunner *runner, Port *input, const int *dims,
                                  int32_t rank);

#endif
