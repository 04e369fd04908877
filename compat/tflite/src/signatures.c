/* Finds signatures, and their tensors, by name. */
#include <string.h>

#include "interpreter.h"
#include "tensorflow/lite/c/c_api_experimental.h"

static size_t first_named(const TfLiteInterpreter *interpreter) {
    return interpreter->runners[0].key != NULL ? 0 : 1;
}

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter *interpreter) {
    if (interpreter == NULL) {
        return 0;
    }
    return (int32_t)(interpreter->runner_count - first_named(interpreter));
}

const char *TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter *interpreter, int32_t index) {
    if (index < 0 || index >= TfLiteInterpreterGetSignatureCount(interpreter)) {
        return NULL;
    }
    return interpreter->runners[first_named(interpreter) + (size_t)index].key;
}

TfLiteSignatureRunner *TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter *interpreter,
                                                           const char *key) {
    if (interpreter == NULL) {
        return NULL;
    }
    if (key == NULL) {
        return interpreter->runners;
    }
    for (size_t i = first_named(interpreter); i < interpreter->runner_count; i++) {
        if (strcmp(interpreter->runners[i].key, key) == 0) {
            return &interpreter->runners[i];
        }
    }
    lc_tfl_fail(&interpreter->reporter, "the model has no signature named '%s'", key);
    return NULL;
}

/* The interpreter owns its runners. */
void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner *runner) {
    (void)runner;
}

size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner *runner) {
    return runner != NULL ? runner->input_count : 0;
}

size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner *runner) {
    return runner != NULL ? runner->output_count : 0;
}

const char *TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner *runner, int32_t index) {
    bool exists = (size_t)index < TfLiteSignatureRunnerGetInputCount(runner);
    return exists ? runner->by_name[index]->name : NULL;
}

const char *TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner *runner, int32_t index) {
    bool exists = (size_t)index < TfLiteSignatureRunnerGetOutputCount(runner);
    return exists ? runner->by_name[runner->input_count + (size_t)index]->name : NULL;
}

static Port *find_port(const TfLiteSignatureRunner *runner, const char *name, bool is_input) {
    if (runner == NULL || name == NULL) {
        return NULL;
    }
    Port *ports = is_input ? runner->ports : runner->ports + runner->input_count;
    size_t count = is_input ? runner->input_count : runner->output_count;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(ports[i].name, name) == 0) {
            return &ports[i];
        }
    }
    lc_tfl_fail(&runner->interpreter->reporter, "the signature has no %s named '%s'",
                is_input ? "input" : "output", name);
    return NULL;
}

TfLiteTensor *TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner *runner, const char *name) {
    Port *input = find_port(runner, name, true);
    return input != NULL ? &input->tensor : NULL;
}

const TfLiteTensor *TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner *runner,
                                                         const char *name) {
    const Port *output = find_port(runner, name, false);
    return output != NULL ? &output->tensor : NULL;
}

TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner *runner, const char *name,
                                                    const int *dims, int32_t rank) {
    Port *input = find_port(runner, name, true);
    return input != NULL ? lc_tfl_runner_resize(runner, input, dims, rank) : kTfLiteError;
}

TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner) {
    return runner != NULL ? TfLiteInterpreterCancel(runner->interpreter) : kTfLiteError;
}
