// Reads and writes tensors of strings, in the form that c/common.h describes.
#ifndef LICHEN_TFLITE_STRING_UTIL_H
#define LICHEN_TFLITE_STRING_UTIL_H

#include <cstring>
#include <string>
#include <vector>

#include "tensorflow/lite/c/common.h"

namespace tflite {

using std::string;

struct StringRef {
    const char *str;
    size_t len;
};

inline int GetStringCount(const TfLiteTensor *tensor) {
    return tensor->data.i32 != nullptr ? tensor->data.i32[0] : 0;
}

inline StringRef GetString(const TfLiteTensor *tensor, int index) {
    const int32_t *bounds = tensor->data.i32 + 1 + index;
    return {tensor->data.raw + bounds[0], static_cast<size_t>(bounds[1] - bounds[0])};
}

// Collects strings, to write them all at once.
class DynamicBuffer {
  public:
    // It fails if the tensor would pass the 2 GiB that its offsets can reach.
    TfLiteStatus AddString(const char *bytes, size_t size) {
        const size_t used = HeaderBytes() + sizeof(int32_t) + text_.size();
        if (size > INT32_MAX || used + size > INT32_MAX) {
            return kTfLiteError;
        }
        text_.append(bytes, size);
        bounds_.push_back(text_.size());
        return kTfLiteOk;
    }

    TfLiteStatus AddString(const StringRef &text) {
        return AddString(text.str, text.len);
    }

    // The tensor takes over `dims`, or keeps its shape if that is null.
    void WriteToTensor(TfLiteTensor *tensor, TfLiteIntArray *dims) const {
        const size_t header = HeaderBytes();
        if (tensor->type != kTfLiteString ||
            TfLiteTensorRealloc(header + text_.size(), tensor) != kTfLiteOk) {
            TfLiteIntArrayFree(dims);
            return;
        }
        tensor->data.i32[0] = Count();
        for (size_t i = 0; i < bounds_.size(); i++) {
            tensor->data.i32[1 + i] = static_cast<int32_t>(header + bounds_[i]);
        }
        text_.copy(tensor->data.raw + header, text_.size());
        if (dims != nullptr && dims != tensor->dims) {
            TfLiteIntArrayFree(tensor->dims);
            tensor->dims = dims;
        }
    }

    void WriteToTensorAsVector(TfLiteTensor *tensor) const {
        TfLiteIntArray *dims = TfLiteIntArrayCreate(1);
        if (dims != nullptr) {
            dims->data[0] = Count();
        }
        WriteToTensor(tensor, dims);
    }

  private:
    int Count() const {
        return static_cast<int>(bounds_.size() - 1);
    }

    size_t HeaderBytes() const {
        return sizeof(int32_t) * (1 + bounds_.size());
    }

    std::string text_;
    std::vector<size_t> bounds_ = {0};
};

} // namespace tflite

#endif
