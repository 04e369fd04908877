#include "interpreter.h"

#include "tensorflow/lite/c/c_api_experimental.h"

/* ---- Creating and deleting ------------------------------------------------------------------ */

/* Gives the interpreter a new session. Its tensors stay as they are. */
static TfLiteStatus place(TfLiteInterpreter *interpreter, TfLiteModel *model, Placement placement) {
    OpenedModel *opened = lc_tfl_model_borrow(model, placement, &interpreter->reporter);
    if (opened == NULL) {
        return kTfLiteError;
    }
    lichen_error error;
    lichen_session *session = lichen_session_create(opened->model, &error);
    if (session == NULL) {
        lc_tfl_model_give_back(opened);
        return lc_tfl_fail_with(&interpreter->reporter, &error);
    }
    lichen_session_release(interpreter->session);
    lc_tfl_model_give_back(interpreter->opened);
    interpreter->session = session;
    interpreter->opened = opened;
    return kTfLiteOk;
}

static bool names_first_subgraph(const lichen_model *model) {
    const lichen_signature *first = lichen_model_signature(model, 0);
    if (first == NULL) {
        return false;
    }
    if (first->output_count > 0) {
        return first->outputs[0] == lichen_model_output(model, 0);
    }
    return first->input_count > 0 && first->inputs[0] == lichen_model_input(model, 0);
}

static TfLiteStatus add_runners(TfLiteInterpreter *interpreter) {
    const lichen_model *model = interpreter->opened->model;
    size_t unnamed = names_first_subgraph(model) ? 0 : 1;
    size_t count = unnamed + lichen_model_signature_count(model);
    size_t port_count = lichen_model_input_count(model) + lichen_model_output_count(model);
    interpreter->runners = calloc(count, sizeof(TfLiteSignatureRunner));
    interpreter->indices = calloc(port_count + 1, sizeof(int));
    if (interpreter->runners == NULL || interpreter->indices == NULL) {
        return lc_tfl_fail_for_memory(&interpreter->reporter);
    }
    for (size_t i = 0; i < port_count; i++) {
        interpreter->indices[i] = (int)i;
    }
    interpreter->runner_count = count;
    for (size_t i = 0; i < count; i++) {
        const lichen_signature *signature =
            i < unnamed ? NULL : lichen_model_signature(model, i - unnamed);
        TF_LITE_ENSURE_STATUS(lc_tfl_runner_init(&interpreter->runners[i], interpreter, signature));
    }
    return kTfLiteOk;
}

/* TensorFlow Lite's GPU delegate allocates the tensors, and programs rely on that. */
static TfLiteStatus allocate_for_gpu(TfLiteInterpreter *interpreter) {
    bool on_opencl = interpreter->opened->placement.on_opencl;
    return on_opencl ? TfLiteInterpreterAllocateTensors(interpreter) : kTfLiteOk;
}

TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model,
                                           const TfLiteInterpreterOptions *options) {
    static const TfLiteInterpreterOptions defaults = {0};
    options = options != NULL ? options : &defaults;
    const char *refusal = model == NULL ? "the model is NULL" : options->refusal;
    if (refusal != NULL) {
        lc_tfl_fail(&options->reporter, "%s", refusal);
        return NULL;
    }
    TfLiteInterpreter *interpreter = malloc(sizeof *interpreter);
    if (interpreter == NULL) {
        lc_tfl_fail_for_memory(&options->reporter);
        return NULL;
    }
    *interpreter = (TfLiteInterpreter){options->reporter, .can_cancel = options->can_cancel};
    if (place(interpreter, (TfLiteModel *)model, options->placement) != kTfLiteOk ||
        add_runners(interpreter) != kTfLiteOk || allocate_for_gpu(interpreter) != kTfLiteOk) {
        TfLiteInterpreterDelete(interpreter);
        return NULL;
    }
    return interpreter;
}

void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter) {
    if (interpreter == NULL) {
        return;
    }
    lichen_session_release(interpreter->session);
    lc_tfl_model_give_back(interpreter->opened);
    for (size_t i = 0; i < interpreter->runner_count; i++) {
        lc_tfl_runner_clear(&interpreter->runners[i]);
    }
    free(interpreter->runners);
    free(interpreter->indices);
    free(interpreter);
}

/* ---- Threads and devices -------------------------------------------------------------------- */

/* A new session would lose the model's state. Results do not depend on the threads, so a change of
 * those alone can be passed over. */
static TfLiteStatus move(TfLiteInterpreter *interpreter, Placement placement) {
    const OpenedModel *opened = interpreter->opened;
    if (is_same_placement(placement, opened->placement)) {
        return kTfLiteOk;
    }
    if (!interpreter->has_run || !is_stateful(interpreter)) {
        return place(interpreter, opened->source, placement);
    }
    if (placement.on_opencl == opened->placement.on_opencl) {
        return kTfLiteOk;
    }
    lc_tfl_fail(&interpreter->reporter, "the model has state, which cannot move to the GPU; apply "
                                        "the delegate before Invoke, or reset the variables");
    return kTfLiteApplicationError;
}

TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter *interpreter,
                                                      TfLiteDelegate *delegate) {
    if (interpreter == NULL) {
        return kTfLiteError;
    }
    Placement placement = interpreter->opened->placement;
    const char *refusal = lc_tfl_delegate_apply(delegate, &placement);
    if (refusal != NULL) {
        lc_tfl_fail(&interpreter->reporter, "%s", refusal);
        return kTfLiteDelegateError;
    }
    TF_LITE_ENSURE_STATUS(move((TfLiteInterpreter *)interpreter, placement));
    return allocate_for_gpu((TfLiteInterpreter *)interpreter);
}

TfLiteStatus TfLiteLichenInterpreterSetNumThreads(TfLiteInterpreter *interpreter, int32_t threads) {
    if (interpreter == NULL) {
        return kTfLiteError;
    }
    if (threads < -1) {
        return lc_tfl_fail(&interpreter->reporter,
                           "the number of threads is %d; expected -1 or more", (int)threads);
    }
    Placement placement = interpreter->opened->placement;
    placement.threads = threads_option(threads);
    return move(interpreter, placement);
}

const char *TfLiteLichenInterpreterDevice(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? lichen_session_device(interpreter->session) : NULL;
}

const char *TfLiteLichenInterpreterDeviceNote(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? lichen_session_device_note(interpreter->session) : NULL;
}

/* ---- Running -------------------------------------------------------------------------------- */

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter) {
    return TfLiteSignatureRunnerAllocateTensors(
        TfLiteInterpreterGetSignatureRunner(interpreter, NULL));
}

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter) {
    return TfLiteSignatureRunnerInvoke(TfLiteInterpreterGetSignatureRunner(interpreter, NULL));
}

TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter *interpreter) {
    if (interpreter == NULL || !interpreter->can_cancel) {
        return kTfLiteError;
    }
    lichen_session_cancel(interpreter->session);
    return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter) {
    if (interpreter == NULL) {
        return kTfLiteError;
    }
    lichen_session_reset_state(interpreter->session);
    interpreter->has_run = false;
    return kTfLiteOk;
}
