#include "onnx/onnx.h"

#include "onnx/model.h"

#include <string.h>

/* A tag is a field's number times 8, plus its wire type. */
enum { IR_VERSION_TAG = 0x08, GRAPH_FIELD = 7 };

/* Writers put the fields in order, so ir_version is followed by one of these tags. */
static bool begins_in_order(const FileContent *content) {
    static const uint8_t second_tags[] = {0x12, 0x1A, 0x22, 0x28, 0x32, 0x3A, 0x42, 0x72};
    if (content->size == 0 || content->bytes[0] != IR_VERSION_TAG) {
        return false;
    }
    return content->size < 3 || memchr(second_tags, content->bytes[2], sizeof second_tags) != NULL;
}

typedef struct GraphSearch {
    ProtoReader reader;
    bool has_graph;
} GraphSearch;

static void search_for_graph(void *context) {
    GraphSearch *search = context;
    while (lc_proto_next(&search->reader)) {
        search->has_graph |=
            search->reader.field == GRAPH_FIELD && search->reader.wire == WIRE_BYTES;
    }
}

/* The format allows any order, but only a file that is whole can be told that way. */
static bool is_whole_message_with_graph(const FileContent *content) {
    lichen_error ignored;
    Attempt attempt = {.error = &ignored};
    GraphSearch search = {.reader = lc_proto_open(&attempt, content->bytes, content->size, "")};
    return lc_attempt(&attempt, search_for_graph, &search) && search.has_graph;
}

bool lc_onnx_recognize(const FileContent *content) {
    return begins_in_order(content) || is_whole_message_with_graph(content);
}

void lc_onnx_import(Import *import) {
    OnnxModel *model = lc_onnx_read_model(import);
    lc_onnx_describe(import, model);
    lc_onnx_inline_functions(import, model);
    lc_onnx_resolve_operators(import, model);
    lc_onnx_sort(import->attempt, model->graph);
    lc_onnx_compile(import, model);
}

StoredTensor lc_onnx_read_tensor_file(Attempt *attempt, const FileContent *content,
                                      const char **name) {
    ProtoReader reader = lc_proto_open(attempt, content->bytes, content->size, "TensorProto");
    const OnnxTensor *tensor = lc_onnx_read_tensor(NULL, reader);
    *name = lc_spell(attempt, tensor->name);
    return tensor->stored;
}
