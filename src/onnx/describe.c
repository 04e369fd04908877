/* What a model says about itself. */
#include "onnx/model.h"

#include <string.h>

enum { NEWEST_IR_VERSION = 14, NEWEST_OPSET = 29 };

static void add_number(Import *import, const char *key, int64_t number) {
    lc_import_describe(import, key, lc_import_text(import, "%" PRId64, number));
}

static const char *opsets_text(Import *import, const OnnxModel *model) {
    enum { ROOM_BESIDE_DOMAIN = 32 };
    size_t capacity = 1;
    for (size_t i = 0; i < model->opsets.count; i++) {
        capacity += strlen(model->opsets.items[i].domain) + ROOM_BESIDE_DOMAIN;
    }
    char *text = ALLOCATE(import->attempt, char, capacity);
    size_t size = 0;
    for (size_t i = 0; i < model->opsets.count; i++) {
        const OnnxOpset *opset = &model->opsets.items[i];
        lc_text_append(text + size, capacity - size, "%s%s=%" PRId64, i > 0 ? ", " : "",
                       onnx_domain_name(opset->domain), opset->version);
        size += strlen(text + size);
    }
    return text;
}

static void warn_if_newer(Import *import, const char *what, int64_t version, int newest) {
    if (version > newest) {
        lc_import_warn(import, "the model has %s %" PRId64 "; the newest that lichen knows is %d",
                       what, version, newest);
    }
}

void lc_onnx_describe(Import *import, const OnnxModel *model) {
    import->description->format = "onnx";
    if (model->ir_version != 0) {
        add_number(import, "ir_version", model->ir_version);
    }
    lc_import_describe(import, "opset", opsets_text(import, model));
    lc_import_describe(import, "producer_name", model->producer_name);
    lc_import_describe(import, "producer_version", model->producer_version);
    lc_import_describe(import, "domain", model->domain);
    if (model->has_model_version) {
        add_number(import, "model_version", model->model_version);
    }
    lc_import_describe(import, "description", model->description);
    lc_import_describe(import, "graph_name", model->graph->name);
    lc_import_describe(import, "graph_description", model->graph->description);
    for (size_t i = 0; i < model->metadata.count; i++) {
        LIST_APPEND(import->attempt, import->description->metadata, model->metadata.items[i]);
    }

    warn_if_newer(import, "IR version", model->ir_version, NEWEST_IR_VERSION);
    for (size_t i = 0; i < model->opsets.count; i++) {
        if (model->opsets.items[i].domain[0] == '\0') {
            warn_if_newer(import, "opset", model->opsets.items[i].version, NEWEST_OPSET);
        }
    }
}
