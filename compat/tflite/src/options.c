#include "options.h"

#include "tensorflow/lite/c/c_api_experimental.h"

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCreate(void) {
    return calloc(1, sizeof(TfLiteInterpreterOptions));
}

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions *options) {
    TfLiteInterpreterOptions *copy = TfLiteInterpreterOptionsCreate();
    if (copy != NULL && options != NULL) {
        *copy = *options;
    }
    return copy;
}

void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions *options) {
    free(options);
}

void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions *options, int32_t threads) {
    if (options != NULL) {
        options->placement.threads = threads_option(threads);
    }
}

void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions *options,
                                         TfLiteDelegate *delegate) {
    if (options != NULL && options->refusal == NULL) {
        options->refusal = lc_tfl_delegate_apply(delegate, &options->placement);
    }
}

void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions *options,
                                              TfLiteLichenReporter reporter, void *user_data) {
    if (options != NULL) {
        options->reporter = (Reporter){reporter, user_data};
    }
}

TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions *options,
                                                        bool enable) {
    if (options == NULL) {
        return kTfLiteError;
    }
    options->can_cancel = enable;
    return kTfLiteOk;
}

void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions *options,
                                                       bool enable) {
    (void)options, (void)enable;
}

void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions *options, bool enable) {
    (void)options, (void)enable;
}

void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions *options,
                                          TfLiteBuiltinOperator code,
                                          const TfLiteRegistration *registration,
                                          int32_t min_version, int32_t max_version) {
    (void)code, (void)registration, (void)min_version, (void)max_version;
    if (options != NULL) {
        options->refusal = "TfLiteInterpreterOptionsAddBuiltinOp is not supported: lichen cannot "
                           "call a TfLiteRegistration";
    }
}

/* A model that needs the operator is refused by the operator's name, unless lichen has it. */
void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options, const char *name,
                                         const TfLiteRegistration *registration,
                                         int32_t min_version, int32_t max_version) {
    (void)options, (void)name, (void)registration, (void)min_version, (void)max_version;
}
