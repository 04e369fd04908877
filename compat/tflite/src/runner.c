/* Allocates and runs one signature. */
#include <string.h>

#include "interpreter.h"

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Port *const *)a)->name, (*(Port *const *)b)->name);
}

static const lichen_value_info *describe(const lichen_model *model,
                                         const lichen_signature *signature, size_t input_count,
                                         size_t port) {
    if (port < input_count) {
        return signature != NULL ? signature->inputs[port] : lichen_model_input(model, port);
    }
    size_t output = port - input_count;
    return signature != NULL ? signature->outputs[output] : lichen_model_output(model, output);
}

TfLiteStatus lc_tfl_runner_init(TfLiteSignatureRunner *runner, TfLiteInterpreter *interpreter,
                                const lichen_signature *signature) {
    const lichen_model *model = interpreter->opened->model;
    const Reporter *reporter = &interpreter->reporter;
    bool is_named = signature != NULL;
    size_t inputs = is_named ? signature->input_count : lichen_model_input_count(model);
    size_t outputs = is_named ? signature->output_count : lichen_model_output_count(model);
    runner->interpreter = interpreter;
    runner->key = is_named ? lc_tfl_copy_text(signature->name) : NULL;
    runner->ports = calloc(inputs + outputs + 1, sizeof(Port));
    runner->by_name = calloc(inputs + outputs + 1, sizeof(Port *));
    runner->is_bound = calloc(outputs + 1, sizeof(bool));
    if ((is_named && runner->key == NULL) || runner->ports == NULL || runner->by_name == NULL ||
        runner->is_bound == NULL) {
        return lc_tfl_fail_for_memory(reporter);
    }
    runner->input_count = inputs;
    runner->output_count = outputs;
    for (size_t i = 0; i < inputs + outputs; i++) {
        runner->by_name[i] = &runner->ports[i];
        TF_LITE_ENSURE_STATUS(
            lc_tfl_port_init(&runner->ports[i], describe(model, signature, inputs, i), reporter));
    }
    qsort(runner->by_name, inputs, sizeof(Port *), compare_names);
    qsort(runner->by_name + inputs, outputs, sizeof(Port *), compare_names);
    return kTfLiteOk;
}

void lc_tfl_runner_clear(TfLiteSignatureRunner *runner) {
    for (size_t i = 0; i < runner->input_count + runner->output_count; i++) {
        lc_tfl_port_clear(&runner->ports[i]);
    }
    free(runner->key);
    free(runner->ports);
    free(runner->by_name);
    free(runner->is_bound);
}

TfLiteStatus lc_tfl_runner_resize(TfLiteSignatureRunner *runner, Port *input, const int *dims,
                                  int32_t rank) {
    const Reporter *reporter = &runner->interpreter->reporter;
    if (rank < 0 || rank > HIGHEST_RANK || (rank > 0 && dims == NULL)) {
        return lc_tfl_fail(reporter, "the new shape of '%s' is NULL, or has not 0 to %d axes",
                           input->name, HIGHEST_RANK);
    }
    if (TfLiteIntArrayEqualsArray(input->tensor.dims, rank, dims)) {
        return kTfLiteOk;
    }
    int64_t shape[HIGHEST_RANK] = {0};
    for (int32_t axis = 0; axis < rank; axis++) {
        shape[axis] = dims[axis];
    }
    TF_LITE_ENSURE_STATUS(lc_tfl_port_reshape(input, shape, rank, reporter));
    runner->is_allocated = false;
    return kTfLiteOk;
}

static TfLiteStatus feed_inputs(const TfLiteSignatureRunner *runner, bool with_elements) {
    const Reporter *reporter = &runner->interpreter->reporter;
    lichen_session *session = runner->interpreter->session;
    lichen_error error;
    if (lichen_session_select_signature(session, runner->key, &error) != LICHEN_OK) {
        return lc_tfl_fail_with(reporter, &error);
    }
    for (size_t i = 0; i < runner->input_count; i++) {
        TF_LITE_ENSURE_STATUS(
            lc_tfl_port_feed(&runner->ports[i], session, with_elements, reporter));
    }
    return kTfLiteOk;
}

/* ---- Allocating ----------------------------------------------------------------------------- */

/* A variable can change its shape, and so can strings, without a new allocation. */
static bool keeps_shapes(const TfLiteSignatureRunner *runner) {
    for (size_t i = 0; i < runner->input_count; i++) {
        if (runner->ports[i].type == LICHEN_STRING) {
            return false;
        }
    }
    return !is_stateful(runner->interpreter);
}

static bool read_shape(const lichen_value_info *info, int64_t *shape) {
    if (info->rank == LICHEN_UNKNOWN || info->rank > HIGHEST_RANK) {
        return false;
    }
    for (int32_t axis = 0; axis < info->rank; axis++) {
        shape[axis] = info->dimensions[axis].size;
        if (shape[axis] == LICHEN_UNKNOWN) {
            return false;
        }
    }
    return true;
}

/* An output whose shape the data decides keeps its last one, until a run. */
static TfLiteStatus shape_outputs(TfLiteSignatureRunner *runner) {
    TfLiteInterpreter *interpreter = runner->interpreter;
    bool can_bind = keeps_shapes(runner);
    for (size_t i = 0; i < runner->output_count; i++) {
        Port *output = &runner->ports[runner->input_count + i];
        const lichen_value_info *info = lichen_session_output_info(interpreter->session, i);
        int64_t shape[HIGHEST_RANK];
        bool is_known = read_shape(info, shape);
        runner->is_bound[i] = can_bind && is_known && output->type != LICHEN_STRING;
        if (is_known) {
            TF_LITE_ENSURE_STATUS(
                lc_tfl_port_reshape(output, shape, info->rank, &interpreter->reporter));
        }
    }
    return kTfLiteOk;
}

TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner *runner) {
    if (runner == NULL) {
        return kTfLiteError;
    }
    if (runner->is_allocated) {
        return kTfLiteOk;
    }
    const Reporter *reporter = &runner->interpreter->reporter;
    TF_LITE_ENSURE_STATUS(feed_inputs(runner, false));
    lichen_error error;
    if (lichen_session_prepare(runner->interpreter->session, &error) != LICHEN_OK) {
        return lc_tfl_fail_with(reporter, &error);
    }
    TF_LITE_ENSURE_STATUS(shape_outputs(runner));
    for (size_t i = 0; i < runner->input_count + runner->output_count; i++) {
        TF_LITE_ENSURE_STATUS(lc_tfl_port_reserve(&runner->ports[i], reporter));
    }
    runner->is_allocated = true;
    return kTfLiteOk;
}

/* ---- Running -------------------------------------------------------------------------------- */

static bool overlaps_input(const TfLiteSignatureRunner *runner, const TfLiteTensor *output) {
    uintptr_t start = (uintptr_t)output->data.data;
    for (size_t i = 0; i < runner->input_count; i++) {
        const TfLiteTensor *input = &runner->ports[i].tensor;
        uintptr_t other = (uintptr_t)input->data.data;
        if (start < other + input->bytes && other < start + output->bytes) {
            return true;
        }
    }
    return false;
}

/* A program may point an input at an output, to carry state. That output is copied after the run.
 */
static void bind_outputs(const TfLiteSignatureRunner *runner) {
    for (size_t i = 0; i < runner->output_count; i++) {
        const TfLiteTensor *output = &runner->ports[runner->input_count + i].tensor;
        bool is_bound = runner->is_bound[i] && !overlaps_input(runner, output);
        lichen_session_bind_output(runner->interpreter->session, i,
                                   is_bound ? output->data.data : NULL, output->bytes, NULL);
    }
}

TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner *runner) {
    if (runner == NULL) {
        return kTfLiteError;
    }
    TfLiteInterpreter *interpreter = runner->interpreter;
    const Reporter *reporter = &interpreter->reporter;
    if (!runner->is_allocated) {
        return lc_tfl_fail(reporter, "the tensors are not allocated; call AllocateTensors first, "
                                     "and again after a resize");
    }
    TF_LITE_ENSURE_STATUS(feed_inputs(runner, true));
    bind_outputs(runner);
    lichen_error error;
    if (lichen_session_run(interpreter->session, &error) != LICHEN_OK) {
        return lc_tfl_fail_with(reporter, &error);
    }
    interpreter->has_run = true;
    for (size_t i = 0; i < runner->output_count; i++) {
        const lichen_value *result = lichen_session_output(interpreter->session, i);
        TF_LITE_ENSURE_STATUS(
            lc_tfl_port_receive(&runner->ports[runner->input_count + i], result, reporter));
    }
    return kTfLiteOk;
}
