// Where the C++ classes send the causes of failures.
#ifndef LICHEN_TFLITE_ERROR_REPORTER_H
#define LICHEN_TFLITE_ERROR_REPORTER_H

#include <cstdarg>

#define TF_LITE_REPORT_ERROR(reporter, ...)                                                        \
    (static_cast<::tflite::ErrorReporter *>(reporter)->Report(__VA_ARGS__))

namespace tflite {

class ErrorReporter {
  public:
    virtual ~ErrorReporter() = default;
    virtual int Report(const char *format, va_list arguments) = 0;

    // NOLINTNEXTLINE(cert-dcl50-cpp): the signature is TensorFlow Lite's.
    int Report(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        const int result = Report(format, arguments);
        va_end(arguments);
        return result;
    }
};

namespace detail {

// The C API's reporter, whose user data is an ErrorReporter.
inline void ForwardReport(void *reporter, const char *format, va_list arguments) {
    static_cast<ErrorReporter *>(reporter)->Report(format, arguments);
}

} // namespace detail
} // namespace tflite

#endif
