/* lichen run: one run of a model, from files to files or a summary. */
#include "console.h"
#include "inputs.h"
#include "model.h"
#include "summary.h"

enum { DEFAULT_TOP = 5 };

static Ranking read_ranking(const Arguments *arguments) {
    const char *path = option_text(arguments, "labels");
    int64_t top = option_count(arguments, "top", INT32_MAX, path != NULL ? DEFAULT_TOP : 0);
    return (Ranking){(size_t)top, path != NULL ? read_labels(path) : (Labels){0}};
}

static void perform_run(const Arguments *arguments) {
    const char *folder = option_text(arguments, "output");
    if (folder != NULL && *folder == '\0') {
        fail_usage("--output is empty; expected a folder");
    }
    Recipe recipe = read_recipe(arguments);
    Ranking ranking = read_ranking(arguments);
    TextList selection = option_list(arguments, "select");

    /* What is selected may do without the operators that lichen lacks. */
    lichen_model *model = open_model(arguments, selection.count > 0);
    note_warnings(model);
    lichen_session *session = create_session(model, arguments);
    lichen_error error;
    require(lichen_session_select_outputs(session, selection.items, selection.count, &error),
            &error);
    Feed feed = start_feed(model, session, arguments);
    feed_files(&feed, arguments, &recipe);
    if (folder != NULL) {
        make_folder(folder);
    }
    require(lichen_session_run(session, &error), &error);
    note_fallback(session);

    Outputs outputs = list_outputs(session);
    if (folder != NULL) {
        save_outputs(outputs, folder);
    }
    check_ranking(&ranking, outputs);
    if (has_option(arguments, "json")) {
        write_summary(outputs, &ranking);
    } else {
        print_summary(outputs, &ranking);
    }
    release_outputs(outputs);
    lichen_session_release(session);
    lichen_model_release(model);
}

static const Option options[] = {
    INPUT_OPTION,
    {"output", 'o', "DIR", "write each output to DIR/NAME.npy"},
    {"select", 0, "NAME...", "compute only these outputs or intermediate values"},
    {"labels", 0, "FILE", "the names of the classes, one a line"},
    {"top", 0, "N", "print the N best classes (default with --labels: 5)"},
    DEVICE_OPTION,
    THREADS_OPTION,
    SEED_OPTION,
    JSON_OPTION,
    HELP_OPTION,
    {0},
};

const Verb run_verb = {
    .name = "run",
    .operands = {"MODEL"},
    .summary = "Run a model on arrays or pictures, and print or save its outputs.",
    .groups = {{"Options", options},
               FORMAT_OPTION_GROUP,
               LIMIT_OPTION_GROUP,
               {"Options for pictures", picture_options}},
    .examples = "  lichen run resnet50.onnx -i cat.jpg --preset imagenet --labels labels.txt\n"
                "  lichen run model.onnx -i input.npy -o results\n"
                "  lichen run bert.onnx -i input_ids=ids.npy -i attention_mask=mask.npy\n"
                "  lichen run bert.onnx -i inputs.npz --select pooler_output --json\n"
                "  lichen run speech.tflite --signature encode -i audio.npy\n"
                "  lichen run network.zip --normalize -i rows.npy\n"
                "  lichen run faces.onnx -i crowd.png --size 640x480 --channels bgr --scale 1\n",
    .perform = perform_run,
};
