/* lichen apply: a model over an image file, tile by tile. */
#include "allocate.h"
#include "console.h"
#include "image/job.h"
#include "image/stages.h"
#include "model.h"

enum { NO_METHOD = -1, BY_PERCENTILES, BY_RANGE, BY_DEVIATION, AS_STORED };

static const char *const methods[] = {[BY_PERCENTILES] = "percentile",
                                      [BY_RANGE] = "range",
                                      [BY_DEVIATION] = "standard",
                                      [AS_STORED] = STORED_NORMALIZER};

static void add_normalization(lichen_chain *chain, const Arguments *arguments) {
    const char *percentiles = option_text(arguments, "percentiles");
    int method = option_choice(arguments, "normalize", methods, COUNT_OF(methods),
                               percentiles != NULL ? BY_PERCENTILES : NO_METHOD);
    if (percentiles != NULL && method != BY_PERCENTILES) {
        fail_usage("--percentiles contradicts --normalize %s", methods[method]);
    }
    if (method == NO_METHOD || method == AS_STORED) {
        return;
    }
    lichen_error error;
    lichen_stage *stage =
        require_stage(lichen_chain_add_filter(chain, "normalize", &error), &error);
    set_text_setting(stage, "method", methods[method]);
    if (percentiles != NULL) {
        set_text_setting(stage, "percentiles", percentiles);
    }
}

static void perform_apply(const Arguments *arguments) {
    lichen_chain *chain = start_job(arguments, NULL);
    add_normalization(chain, arguments);
    lichen_error error;
    lichen_model *model = open_model(arguments, false);
    note_warnings(model);
    lichen_stage *stage = require_stage(lichen_chain_add_model(chain, model, &error), &error);
    lichen_model_release(model);
    configure_stage(stage, lichen_model_stage_info(), arguments);
    finish_job(chain, arguments, true);
}

static const Verb *add_settings(void) {
    Verb *verb = ALLOCATE(Verb, 1);
    *verb = apply_verb;
    verb->groups[0].options = describe_settings(lichen_model_stage_info());
    return verb;
}

static const Option options[] = {
    {"normalize", 0, "METHOD",
     "percentile, range or standard: scale each band by the whole image's statistics; stored: "
     "apply the normaliser that a Deeplearning4j file holds"},
    {"percentiles", 0, "LOW,HIGH", "the percentiles that become 0 and 1 (default: 1,99.8)"},
    SEED_OPTION,
    DL4J_VERSION_OPTION,
    {0},
};

const Verb apply_verb = {
    .name = "apply",
    .operands = {"MODEL", "IN", "OUT"},
    .summary = "Run a network, or a classifier of pixels, over an image of any size.",
    .groups = {{"Settings", NULL},
               {"Options for the model", options},
               LIMIT_OPTION_GROUP,
               JOB_OPTION_GROUPS},
    .examples =
        "  lichen apply unet.onnx --normalize percentile cells.tif nuclei.tif\n"
        "  lichen apply roads.onnx --input-bands 2,1,0 --labels scene.tif roads.tif --memory 512M\n"
        "  lichen apply forest.onnx --before 'haralick --radius 7' --labels scene.tif map.tif\n",
    .perform = perform_apply,
    .complete = add_settings,
};
