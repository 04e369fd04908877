/* An Android program, compiled against cmake/android. It writes its result to standard output, and
 * lichen's message to standard error.
 *
 *     run MODEL DEVICE SIZE...    the float32 input is on standard input
 *     selftest
 *     jni BINDING                 the value of the property that Binding.java sets
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "java_machine.h"
#include "lichen.h"

enum { INPUT = 0, OUTPUT = 1, ERRORS = 2, MOST_AXES = 12 };

static lichen_error error;

static int send(int descriptor, const void *bytes, size_t size) {
    return write(descriptor, bytes, size) == (ssize_t)size ? 0 : 2;
}

static int report_failure(void) {
    send(ERRORS, error.message, strlen(error.message));
    return 1;
}

static int run_session(lichen_session *session, int rank, char **sizes) {
    static float input[1 << 18];
    int64_t shape[MOST_AXES];
    for (int axis = 0; axis < rank && axis < MOST_AXES; axis++) {
        shape[axis] = strtoll(sizes[axis], NULL, 10);
    }
    if (read(INPUT, input, sizeof input) <= 0) {
        return 2;
    }
    if (lichen_session_set_input(session, NULL, LICHEN_F32, shape, rank, input, &error) ||
        lichen_session_run(session, &error)) {
        return report_failure();
    }
    const lichen_value *output = lichen_session_output(session, 0);
    return send(OUTPUT, lichen_value_data(output), lichen_value_count(output) * sizeof(float));
}

static int run(const char *path, const char *device, int rank, char **sizes) {
    lichen_options *options = lichen_options_create(&error);
    if (options == NULL || lichen_options_set_text(options, LICHEN_OPTION_DEVICE, device, &error)) {
        return report_failure();
    }
    lichen_model *model = lichen_model_open(path, options, &error);
    lichen_session *session = model == NULL ? NULL : lichen_session_create(model, &error);
    int status = session == NULL ? report_failure() : run_session(session, rank, sizes);
    lichen_session_release(session);
    lichen_model_release(model);
    lichen_options_release(options);
    return status;
}

static int test_self(void) {
    double worst_error;
    if (lichen_selftest("cpu", &worst_error, &error) != LICHEN_OK) {
        return report_failure();
    }
    const char *name = lichen_cpu_instruction_set();
    return send(OUTPUT, name, strlen(name));
}

int main(int count, char **arguments) {
    if (count >= 4 && strcmp(arguments[1], "run") == 0) {
        return run(arguments[2], arguments[3], count - 4, arguments + 4);
    }
    if (count == 3 && strcmp(arguments[1], "jni") == 0) {
        return load_into_java_machine(arguments[2]) ? 0 : 1;
    }
    return count == 2 && strcmp(arguments[1], "selftest") == 0 ? test_self() : 2;
}
