#include "report.h"

#include "printable.h"

enum { LONGEST_MESSAGE = 1024 };

static void call(const Reporter *reporter, const char *format, ...) {
    va_list none;
    va_start(none, format);
    reporter->function(reporter->user_data, format, none);
    va_end(none);
}

static void report(const Reporter *reporter, const char *message) {
    if (reporter->function == NULL) {
        return;
    }
    /* The message goes as a format without arguments, since bindings mishandle a va_list. */
    char escaped[2 * LONGEST_MESSAGE];
    char *end = escaped;
    for (size_t i = 0; i < LONGEST_MESSAGE - 1 && message[i] != '\0'; i++) {
        if (message[i] == '%') {
            *end++ = '%';
        }
        *end++ = message[i];
    }
    *end = '\0';
    call(reporter, escaped);
}

TfLiteStatus lc_tfl_fail(const Reporter *reporter, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    format_printable(message, sizeof message, format, arguments);
    va_end(arguments);
    report(reporter, message);
    return kTfLiteError;
}

TfLiteStatus lc_tfl_fail_with(const Reporter *reporter, const lichen_error *error) {
    report(reporter, error->message);
    return error->code == LICHEN_ERROR_CANCELLED ? kTfLiteCancelled : kTfLiteError;
}

TfLiteStatus lc_tfl_fail_for_memory(const Reporter *reporter) {
    return lc_tfl_fail(reporter, "out of memory");
}
