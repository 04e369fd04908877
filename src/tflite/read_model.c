/* The model's tables, apart from its tensors. */
#include "base/integers.h"
#include "tflite/reader.h"

#include <string.h>

enum {
    MODEL_VERSION = 0,
    MODEL_CODES = 1,
    MODEL_SUBGRAPHS = 2,
    MODEL_DESCRIPTION = 3,
    MODEL_BUFFERS = 4,
    MODEL_METADATA = 6,
    MODEL_SIGNATURES = 7
};
enum { CODE_OLD_NUMBER, CODE_CUSTOM_NAME, CODE_VERSION, CODE_NUMBER };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_NODES, SUBGRAPH_NAME };
enum {
    NODE_CODE = 0,
    NODE_INPUTS = 1,
    NODE_OUTPUTS = 2,
    NODE_OPTIONS = 4,
    NODE_CUSTOM_OPTIONS = 5,
    NODE_INTERMEDIATES = 8,
    NODE_LARGE_OPTIONS_OFFSET = 9,
    NODE_LARGE_OPTIONS_SIZE = 10,
    NODE_MORE_OPTIONS = 12
};
enum { SIGNATURE_INPUTS = 0, SIGNATURE_OUTPUTS = 1, SIGNATURE_NAME = 2, SIGNATURE_SUBGRAPH = 4 };
enum { ENTRY_NAME, ENTRY_INDEX }; /* Of a signature's tensor, and of the metadata's buffer. */

enum { SCHEMA_VERSION = 3, CUSTOM_NUMBER = 32, LEFT_OUT = -1 };

void lc_lite_spend(LiteReader *reader, int64_t amount) {
    reader->allowance -= amount;
    if (reader->allowance < 0) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the FlatBuffer is damaged: its tables repeat far beyond the file's size");
    }
}

int64_t lc_lite_checked_index(LiteReader *reader, int64_t index, int64_t count, const char *what) {
    if (index < 0 || index >= count) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the model refers to %s %" PRId64 ", but has only %" PRId64, what, index, count);
    }
    return index;
}

static int64_t read_index(LiteReader *reader, FlatTable table, int field, int64_t count,
                          const char *what) {
    int64_t index = lc_flat_integer(reader->attempt, table, field, LICHEN_U32, 0);
    return lc_lite_checked_index(reader, index, count, what);
}

static const char *read_name(LiteReader *reader, FlatTable table, int field) {
    const char *name = lc_flat_text(reader->attempt, table, field);
    lc_lite_spend(reader, 1 + (int64_t)strlen(name));
    return name;
}

/* The number outgrew its first field, which files may still hold alone. */
static LiteCode read_code(LiteReader *reader, FlatTable table) {
    Attempt *attempt = reader->attempt;
    int64_t number = max_i64(lc_flat_integer(attempt, table, CODE_OLD_NUMBER, LICHEN_I8, 0),
                             lc_flat_integer(attempt, table, CODE_NUMBER, LICHEN_I32, 0));
    LiteCode code = {.is_custom = number == CUSTOM_NUMBER,
                     .version = lc_flat_integer(attempt, table, CODE_VERSION, LICHEN_I32, 1)};
    code.name =
        code.is_custom ? read_name(reader, table, CODE_CUSTOM_NAME) : lc_lite_builtin_name(number);
    if (code.name == NULL) {
        code.name = lc_import_text(reader->import, "builtin operator %" PRId64, number);
    }
    return code;
}

static LiteTensors read_tensor_list(LiteReader *reader, const LiteSubgraph *subgraph,
                                    FlatTable table, int field, bool may_leave_out) {
    FlatVector indices = lc_flat_vector(reader->attempt, table, field, LICHEN_I32);
    lc_lite_spend(reader, indices.count);
    LiteTensors list = {ALLOCATE(reader->attempt, const LiteTensor *, (size_t)indices.count),
                        (int)min_i64(indices.count, INT32_MAX / 2)};
    for (int i = 0; i < list.count; i++) {
        int64_t index = flat_integer_at(indices, i);
        if (index != LEFT_OUT || !may_leave_out) {
            lc_lite_checked_index(reader, index, subgraph->tensor_count, "tensor");
            list.items[i] = &subgraph->tensors[index];
        }
    }
    return list;
}

static lichen_string read_custom_options(LiteReader *reader, FlatTable table) {
    Attempt *attempt = reader->attempt;
    int64_t offset = lc_flat_integer(attempt, table, NODE_LARGE_OPTIONS_OFFSET, LICHEN_U64, 0);
    if (offset != 0 && offset != 1) {
        int64_t size = lc_flat_integer(attempt, table, NODE_LARGE_OPTIONS_SIZE, LICHEN_U64, 0);
        FileContent part = lc_lite_file_part(reader, table.file, offset, size);
        return (lichen_string){(const char *)part.bytes, part.size};
    }
    FlatVector bytes = lc_flat_vector(attempt, table, NODE_CUSTOM_OPTIONS, LICHEN_U8);
    return (lichen_string){(const char *)bytes.data, (size_t)bytes.count};
}

static LiteNode read_node(LiteReader *reader, const LiteModel *model, const LiteSubgraph *subgraph,
                          FlatTable table) {
    int64_t code = read_index(reader, table, NODE_CODE, model->code_count, "operator code");
    LiteNode node = {.code = &model->codes[code]};
    node.inputs = read_tensor_list(reader, subgraph, table, NODE_INPUTS, true);
    node.outputs = read_tensor_list(reader, subgraph, table, NODE_OUTPUTS, true);
    node.intermediates = read_tensor_list(reader, subgraph, table, NODE_INTERMEDIATES, true);
    node.custom_options = read_custom_options(reader, table);
    lc_lite_spend(reader, (int64_t)node.custom_options.size);
    node.options = lc_flat_table(reader->attempt, table, NODE_OPTIONS);
    if (node.options.file == NULL) {
        node.options = lc_flat_table(reader->attempt, table, NODE_MORE_OPTIONS);
    }
    bool has_output = node.outputs.count > 0 && node.outputs.items[0] != NULL;
    node.name = has_output ? node.outputs.items[0]->name : node.code->name;
    return node;
}

static void read_subgraph(LiteReader *reader, const LiteModel *model, FlatTable table,
                          LiteSubgraph *subgraph) {
    Attempt *attempt = reader->attempt;
    lc_lite_read_tensors(reader, lc_flat_tables(attempt, table, SUBGRAPH_TENSORS), subgraph);
    subgraph->inputs = read_tensor_list(reader, subgraph, table, SUBGRAPH_INPUTS, false);
    subgraph->outputs = read_tensor_list(reader, subgraph, table, SUBGRAPH_OUTPUTS, false);
    FlatVector nodes = lc_flat_tables(attempt, table, SUBGRAPH_NODES);
    lc_lite_spend(reader, nodes.count);
    subgraph->node_count = nodes.count;
    subgraph->nodes = ALLOCATE(attempt, LiteNode, (size_t)nodes.count);
    subgraph->item_count =
        subgraph->tensor_count + subgraph->inputs.count + subgraph->outputs.count;
    for (int64_t i = 0; i < nodes.count; i++) {
        LiteNode *node = &subgraph->nodes[i];
        *node = read_node(reader, model, subgraph, lc_flat_table_at(attempt, nodes, i));
        subgraph->item_count += (int64_t)1 + node->inputs.count + node->outputs.count;
    }
}

/* A signature names tensors, not places in the subgraph's list. It may give one output several
 * names, whether or not that list repeats it. */
static LitePorts read_ports(LiteReader *reader, const LiteSubgraph *subgraph, FlatTable signature,
                            int field) {
    Attempt *attempt = reader->attempt;
    const LiteTensors *listed = field == SIGNATURE_INPUTS ? &subgraph->inputs : &subgraph->outputs;
    lc_lite_spend(reader, subgraph->tensor_count + listed->count);
    LitePorts ports = {0};
    for (int i = 0; i < listed->count; i++) {
        LIST_APPEND(attempt, ports, ((LitePort){listed->items[i], NULL}));
    }
    /* For each tensor, a chain of its places that have no name yet. They count from 1. */
    int *first_place = ALLOCATE(attempt, int, (size_t)subgraph->tensor_count);
    int *next_place = ALLOCATE(attempt, int, (size_t)listed->count + 1);
    for (int place = listed->count; place > 0; place--) {
        int *first = &first_place[listed->items[place - 1] - subgraph->tensors];
        next_place[place] = *first;
        *first = place;
    }
    FlatVector entries = lc_flat_tables(attempt, signature, field);
    for (int64_t i = 0; i < entries.count; i++) {
        FlatTable entry = lc_flat_table_at(attempt, entries, i);
        int64_t index = read_index(reader, entry, ENTRY_INDEX, subgraph->tensor_count, "tensor");
        LitePort port = {&subgraph->tensors[index], read_name(reader, entry, ENTRY_NAME)};
        int place = first_place[index];
        if (place > 0) {
            ports.items[place - 1] = port;
            first_place[index] = next_place[place];
        } else if (field == SIGNATURE_OUTPUTS) {
            LIST_APPEND(attempt, ports, port);
        }
    }
    return ports;
}

static LiteSignature read_signature(LiteReader *reader, const LiteSubgraph *subgraph,
                                    FlatTable table) {
    LiteSignature signature = {.subgraph = subgraph};
    signature.name = table.file != NULL ? read_name(reader, table, SIGNATURE_NAME) : NULL;
    signature.inputs = read_ports(reader, subgraph, table, SIGNATURE_INPUTS);
    signature.outputs = read_ports(reader, subgraph, table, SIGNATURE_OUTPUTS);
    return signature;
}

static void read_signatures(LiteReader *reader, LiteModel *model) {
    Attempt *attempt = reader->attempt;
    LIST_APPEND(attempt, model->signatures,
                read_signature(reader, model->subgraphs, (FlatTable){0}));
    FlatVector tables = lc_flat_tables(attempt, reader->root, MODEL_SIGNATURES);
    for (int64_t i = 0; i < tables.count; i++) {
        FlatTable table = lc_flat_table_at(attempt, tables, i);
        int64_t index =
            read_index(reader, table, SIGNATURE_SUBGRAPH, model->subgraph_count, "subgraph");
        LiteSignature signature = read_signature(reader, &model->subgraphs[index], table);
        if (index == 0 && model->signatures.items[0].name == NULL) {
            model->signatures.items[0] = signature;
        } else {
            LIST_APPEND(attempt, model->signatures, signature);
        }
    }
}

/* Most of the metadata are FlatBuffers of other schemas. Short texts are padded with zeros. */
static const char *as_text(LiteReader *reader, FileContent content) {
    enum { LONGEST_TEXT = 1000 };
    if (content.size == 0 || content.size > LONGEST_TEXT) {
        return NULL;
    }
    size_t length = 0;
    while (length < content.size && content.bytes[length] >= ' ' && content.bytes[length] <= '~') {
        length++;
    }
    for (size_t i = length; i < content.size; i++) {
        if (content.bytes[i] != '\0') {
            return NULL;
        }
    }
    lc_lite_spend(reader, (int64_t)length);
    return lc_duplicate_text(reader->attempt, (const char *)content.bytes, length);
}

static void describe(LiteReader *reader, FlatTable first_subgraph) {
    Import *import = reader->import;
    lc_import_describe(import, "description", read_name(reader, reader->root, MODEL_DESCRIPTION));
    lc_import_describe(import, "graph_name", read_name(reader, first_subgraph, SUBGRAPH_NAME));
    FlatVector entries = lc_flat_tables(reader->attempt, reader->root, MODEL_METADATA);
    for (int64_t i = 0; i < entries.count; i++) {
        FlatTable table = lc_flat_table_at(reader->attempt, entries, i);
        int64_t buffer = lc_flat_integer(reader->attempt, table, ENTRY_INDEX, LICHEN_U32, 0);
        lichen_metadata entry = {.key = read_name(reader, table, ENTRY_NAME), .custom = 1};
        entry.value = as_text(reader, lc_lite_read_buffer(reader, buffer));
        if (entry.value != NULL) {
            LIST_APPEND(reader->attempt, import->description->metadata, entry);
        }
    }
}

LiteModel *lc_lite_read_model(Import *import) {
    enum { ALLOWANCE_PER_BYTE = 4 };
    Attempt *attempt = import->attempt;
    LiteReader reader = {.import = import,
                         .attempt = attempt,
                         .root = lc_flat_root(attempt, import->content),
                         .allowance = ALLOWANCE_PER_BYTE * (int64_t)import->content->size};
    int64_t version = lc_flat_integer(attempt, reader.root, MODEL_VERSION, LICHEN_U32, 0);
    if (version != SCHEMA_VERSION) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the TensorFlow Lite model has schema version %" PRId64 "; expected %d", version,
                   SCHEMA_VERSION);
    }
    reader.buffers = lc_flat_tables(attempt, reader.root, MODEL_BUFFERS);

    LiteModel *model = ALLOCATE(attempt, LiteModel, 1);
    FlatVector codes = lc_flat_tables(attempt, reader.root, MODEL_CODES);
    model->code_count = codes.count;
    model->codes = ALLOCATE(attempt, LiteCode, (size_t)codes.count);
    for (int64_t i = 0; i < codes.count; i++) {
        model->codes[i] = read_code(&reader, lc_flat_table_at(attempt, codes, i));
    }
    FlatVector subgraphs = lc_flat_tables(attempt, reader.root, MODEL_SUBGRAPHS);
    lc_lite_checked_index(&reader, 0, subgraphs.count, "subgraph");
    model->subgraph_count = subgraphs.count;
    model->subgraphs = ALLOCATE(attempt, LiteSubgraph, (size_t)subgraphs.count);
    for (int64_t i = 0; i < subgraphs.count; i++) {
        read_subgraph(&reader, model, lc_flat_table_at(attempt, subgraphs, i),
                      &model->subgraphs[i]);
    }
    read_signatures(&reader, model);
    describe(&reader, lc_flat_table_at(attempt, subgraphs, 0));
    return model;
}
