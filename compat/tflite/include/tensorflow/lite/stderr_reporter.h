// The reporter that a model has unless it is given another.
#ifndef LICHEN_TFLITE_STDERR_REPORTER_H
#define LICHEN_TFLITE_STDERR_REPORTER_H

#include <cstdio>

#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {

struct StderrReporter : ErrorReporter {
    using ErrorReporter::Report;

    int Report(const char *format, va_list arguments) override {
        std::fputs("ERROR: ", stderr);
        const int length = std::vfprintf(stderr, format, arguments);
        std::fputc('\n', stderr);
        return length;
    }
};

inline ErrorReporter *DefaultErrorReporter() {
    static StderrReporter reporter;
    return &reporter;
}

} // namespace tflite

#endif
