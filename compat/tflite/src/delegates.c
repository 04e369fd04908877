/* A delegate is a wish for a device or for a number of threads, and holds no resources. */
#include "options.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

typedef struct Delegate {
    TfLiteDelegate base;
    Placement wish;
    uint32_t xnnpack_flags;
} Delegate;

/* Only another runtime would call this. Its address marks a delegate as lichen's. */
static TfLiteStatus refuse_other_runtime(TfLiteContext *context, TfLiteDelegate *delegate) {
    (void)context, (void)delegate;
    return kTfLiteDelegateError;
}

static TfLiteDelegate *create(Placement wish, uint32_t xnnpack_flags) {
    Delegate *delegate = malloc(sizeof *delegate);
    if (delegate == NULL) {
        return NULL;
    }
    *delegate = (Delegate){{.Prepare = refuse_other_runtime}, wish, xnnpack_flags};
    return &delegate->base;
}

static const Delegate *as_own(const TfLiteDelegate *delegate) {
    bool is_own = delegate != NULL && delegate->Prepare == refuse_other_runtime;
    return is_own ? (const Delegate *)delegate : NULL;
}

const char *lc_tfl_delegate_apply(const TfLiteDelegate *delegate, Placement *placement) {
    const Delegate *own = as_own(delegate);
    if (own == NULL) {
        return "the delegate is NULL or another library's; expected one that lichen's "
               "TfLiteGpuDelegateV2Create or TfLiteXNNPackDelegateCreate made";
    }
    placement->on_opencl = placement->on_opencl || own->wish.on_opencl;
    if (own->wish.threads > 0) {
        placement->threads = own->wish.threads;
    }
    return NULL;
}

/* ---- GPU ------------------------------------------------------------------------------------ */

TfLiteGpuDelegateOptionsV2 TfLiteGpuDelegateOptionsV2Default(void) {
    return (TfLiteGpuDelegateOptionsV2){
        .inference_priority1 = TFLITE_GPU_INFERENCE_PRIORITY_MAX_PRECISION,
        .experimental_flags = TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT,
        .max_delegated_partitions = 1};
}

TfLiteDelegate *TfLiteGpuDelegateV2Create(const TfLiteGpuDelegateOptionsV2 *options) {
    (void)options;
    return create((Placement){.on_opencl = true}, 0);
}

void TfLiteGpuDelegateV2Delete(TfLiteDelegate *delegate) {
    free(delegate);
}

/* ---- XNNPACK -------------------------------------------------------------------------------- */

TfLiteXNNPackDelegateOptions TfLiteXNNPackDelegateOptionsDefault(void) {
    return (TfLiteXNNPackDelegateOptions){.flags = TFLITE_XNNPACK_DELEGATE_FLAG_QS8 |
                                                   TFLITE_XNNPACK_DELEGATE_FLAG_QU8};
}

TfLiteDelegate *TfLiteXNNPackDelegateCreate(const TfLiteXNNPackDelegateOptions *options) {
    if (options == NULL) {
        return create((Placement){0}, TfLiteXNNPackDelegateOptionsDefault().flags);
    }
    return create((Placement){.threads = options->num_threads}, options->flags);
}

int TfLiteXNNPackDelegateGetFlags(TfLiteDelegate *delegate) {
    const Delegate *own = as_own(delegate);
    return own != NULL ? (int)own->xnnpack_flags : 0;
}

void TfLiteXNNPackDelegateDelete(TfLiteDelegate *delegate) {
    free(delegate);
}

struct TfLiteXNNPackDelegateWeightsCache {
    char unused;
};

TfLiteXNNPackDelegateWeightsCache *TfLiteXNNPackDelegateWeightsCacheCreate(void) {
    return malloc(sizeof(TfLiteXNNPackDelegateWeightsCache));
}

TfLiteXNNPackDelegateWeightsCache *TfLiteXNNPackDelegateWeightsCacheCreateWithSize(size_t size) {
    (void)size;
    return TfLiteXNNPackDelegateWeightsCacheCreate();
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(TfLiteXNNPackDelegateWeightsCache *cache) {
    return cache != NULL;
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(TfLiteXNNPackDelegateWeightsCache *cache) {
    return cache != NULL;
}

void TfLiteXNNPackDelegateWeightsCacheDelete(TfLiteXNNPackDelegateWeightsCache *cache) {
    free(cache);
}
