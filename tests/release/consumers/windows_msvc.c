/* Classifies a digit with no C runtime at all, so it is the same under /MD, /MDd and /MT.
 * The class is the exit status. */
#include <lichen.h>

enum { FAILED = 99 };

__declspec(dllimport) void ExitProcess(unsigned status);

static unsigned classify(void) {
    lichen_model *model = lichen_model_open("digits.onnx", NULL, NULL);
    lichen_session *session = lichen_session_create(model, NULL);
    const lichen_value *input =
        lichen_tensor_file_value(lichen_tensor_file_open("input.npy", NULL), 0);
    if (lichen_session_set_input_value(session, NULL, input, NULL) != LICHEN_OK ||
        lichen_session_run(session, NULL) != LICHEN_OK) {
        return FAILED;
    }
    const lichen_value *output = lichen_session_output(session, 0);
    const float *scores = lichen_value_data(output);
    unsigned best = 0;
    for (unsigned i = 1; i < lichen_value_count(output); i++) {
        if (scores[i] > scores[best]) {
            best = i;
        }
    }
    return best;
}

/* Microsoft's compilers refer to it wherever floats are used. */
int _fltused; // NOLINT(bugprone-reserved-identifier,misc-use-internal-linkage)

void start(void); // NOLINT(misc-use-internal-linkage): the linker looks for it.

void start(void) {
    ExitProcess(classify());
}
