/* What a model says about itself. */
#include "onnx/model.h"

#include <string.h>

enum { NEWEST_IR_VERSION = 14, NEWEST_OPSET = 29 };

static const char *keep(Import *import, const char *text) {
    return lc_duplicate_text(import->attempt, text, strlen(text));
}

static void add_text(Import *import, const char *key, const char *text) {
    if (text[0] != '\0') {
        lichen_metadata entry = {.key = key, .value = text};
        LIST_APPEND(import->attempt, import->description->metadata, entry);
    }
}

static void add_number(Import *import, const char *key, int64_t number) {
    if (number != 0) {
        char text[24] = "";
        lc_text_append(text, sizeof text, "%" PRId64, number);
        add_text(import, key, keep(import, text));
    }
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
        char text[128] = "";
        lc_text_append(text, sizeof text,
                       "the model has %s %" PRId64 "; the newest that lichen knows is %d", what,
                       version, newest);
        LIST_APPEND(import->attempt, import->description->warnings, keep(import, text));
    }
}

void lc_onnx_describe(Import *import, const OnnxModel *model) {
    import->description->format = "onnx";
    add_number(import, "ir_version", model->ir_version);
    add_text(import, "opset", opsets_text(import, model));
    add_text(import, "producer_name", model->producer_name);
    add_text(import, "producer_version", model->producer_version);
    add_text(import, "domain", model->domain);
    add_number(import, "model_version", model->model_version);
    add_text(import, "description", model->description);
    add_text(import, "graph_name", model->graph->name);
    add_text(import, "graph_description", model->graph->description);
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
