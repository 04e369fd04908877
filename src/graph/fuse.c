/* Fusion: a map swallows the maps before it, and then becomes the epilogue of a node before it.
 *
 * Either needs the buffer between the two nodes to have no other reader, and to be read whole. The
 * reader may see it through a transpose or a reshape: one node's operands are then viewed in the
 * other's shape. */
#include "graph/map.h"

#include <string.h>

/* A map that is being put together. */
typedef struct Draft {
    MapProgram program;
    Tensor *operands[MAX_WALKED];
    bool overflows;
} Draft;

static int emit(Draft *draft, MapInstruction instruction) {
    MapProgram *program = &draft->program;
    for (int position = 0; position < program->length; position++) {
        const MapInstruction *earlier = &program->code[position];
        if (memcmp(earlier, &instruction, offsetof(MapInstruction, constant)) == 0 &&
            earlier->constant.integer == instruction.constant.integer) {
            return position;
        }
    }
    if (program->length == MAP_MAX_LENGTH) {
        draft->overflows = true;
        return 0;
    }
    program->code[program->length] = instruction;
    return program->length++;
}

static int emit_load(Draft *draft, Tensor *tensor) {
    int operand = 0;
    while (operand < draft->program.operand_count &&
           !lc_tensor_same(draft->operands[operand], tensor)) {
        operand++;
    }
    if (operand == MAP_MAX_OPERANDS) {
        draft->overflows = true;
        return 0;
    }
    draft->operands[operand] = tensor;
    draft->program.operand_count += operand == draft->program.operand_count;
    return emit(draft, (MapInstruction){
                           .op = MAP_LOAD, .type = (uint8_t)tensor->type, .arguments = {operand}});
}

/* Appends a program, in which a load from the buffer `replaced` becomes the draft's instruction
 * `replacement`. Returns where its result is. */
static int emit_program(Draft *draft, const MapProgram *program, Tensor *const *operands,
                        const Buffer *replaced, int replacement) {
    int places[MAP_MAX_LENGTH] = {0};
    for (int position = 0; position < program->length; position++) {
        MapInstruction instruction = program->code[position];
        if (instruction.op == MAP_LOAD) {
            Tensor *operand = operands[instruction.arguments[0]];
            places[position] =
                operand->buffer == replaced ? replacement : emit_load(draft, operand);
            continue;
        }
        for (int i = 0; i < map_op_arity(instruction.op); i++) {
            instruction.arguments[i] = (uint8_t)places[instruction.arguments[i]];
        }
        places[position] = emit(draft, instruction);
    }
    return places[program->length - 1];
}

/* Views the first `count` operands of a node, whose shape is that of `from`, in that of `to`. */
static bool follow_all(Graph *graph, const Node *node, int count, const Tensor *from,
                       const Tensor *to, Tensor **views) {
    bool is_same = lc_tensor_same(from, to);
    for (int i = 0; i < count; i++) {
        views[i] = is_same ? node->operands[i] : lc_new_view(graph, node->operands[i]);
        if (!is_same && !lc_tensor_follow(node->operands[i], from, to, views[i])) {
            return false;
        }
    }
    return true;
}

/* The node behind an input, if the reader may swallow it. */
static Node *sole_source(const Node *reader, int input) {
    const Tensor *tensor = reader->operands[input];
    const Buffer *buffer = tensor->buffer;
    if (buffer->producer == NULL || buffer->data != NULL ||
        buffer->dependence == DEPENDS_ON_WEIGHTS || buffer->producer->output_count != 1) {
        return NULL;
    }
    int reads = 0;
    for (int i = 0; i < reader->input_count; i++) {
        reads += lc_tensor_same(reader->operands[i], tensor);
    }
    bool is_sole = reads == buffer->readers && lc_tensor_covers_buffer(tensor) &&
                   tensor->type == node_output(buffer->producer, 0)->type;
    return is_sole ? buffer->producer : NULL;
}

static void count_reads(const Node *node, int change) {
    for (int i = 0; i < node->input_count; i++) {
        node->operands[i]->buffer->readers += change;
    }
}

/* Puts `fused` in the reader's place, and leaves its source unread. Its inputs are the first `kept`
 * of the source's, followed by `others`. */
static void replace(Graph *graph, Node *reader, Node *source, Node fused, int kept,
                    Tensor *const *others, int other_count, Tensor *output) {
    fused.input_count = kept + other_count;
    fused.operands = ALLOCATE(graph->attempt, Tensor *, (size_t)fused.input_count + 1);
    memcpy(fused.operands, source->operands, (size_t)kept * sizeof(Tensor *));
    memcpy(fused.operands + kept, others, (size_t)other_count * sizeof(Tensor *));
    fused.operands[fused.input_count] = output;
    count_reads(reader, -1);
    count_reads(source, -1);
    count_reads(&fused, 1);
    *reader = fused;
}

static const MapProgram *keep_program(Graph *graph, const Draft *draft) {
    return lc_duplicate_in(graph->attempt, graph->attempt->arena, &draft->program,
                           map_program_size(&draft->program));
}

static bool merge_map(Graph *graph, Node *reader, int input) {
    Node *source = sole_source(reader, input);
    if (source == NULL || source->primitive != &lc_map_primitive) {
        return false;
    }
    const Tensor *read = reader->operands[input];
    const Tensor *written = node_output(source, 0);
    Tensor *views[MAX_WALKED];
    Tensor *const *source_operands = views;
    Tensor *const *reader_operands = reader->operands;
    if (!follow_all(graph, source, source->input_count, written, read, views)) {
        if (!follow_all(graph, reader, reader->input_count + 1, read, written, views)) {
            return false;
        }
        source_operands = source->operands;
        reader_operands = views;
    }

    Draft draft = {0};
    int middle = emit_program(&draft, source->attributes, source_operands, NULL, 0);
    int result = emit_program(&draft, reader->attributes, reader_operands, read->buffer, middle);
    if (draft.overflows || result != draft.program.length - 1) {
        return false;
    }
    /* One integer operation must not drag float work off the vector path. */
    if (!lc_map_is_single_precision(&draft.program) &&
        (lc_map_is_single_precision(source->attributes) ||
         lc_map_is_single_precision(reader->attributes))) {
        return false;
    }
    Node fused = *source;
    fused.attributes = keep_program(graph, &draft);
    fused.attributes_size = map_program_size(&draft.program);
    fused.flops += reader->flops;
    replace(graph, reader, source, fused, 0, draft.operands, draft.program.operand_count,
            reader_operands[reader->input_count]);
    return true;
}

static bool attach_epilogue(Graph *graph, Node *reader, int input) {
    Node *source = sole_source(reader, input);
    const Tensor *read = reader->operands[input];
    if (source == NULL || !source->primitive->takes_epilogue || source->epilogue != NULL ||
        read->type != LICHEN_F32 ||
        (node_output(reader, 0)->type != LICHEN_F32 && !source->is_exact) ||
        !lc_map_is_single_precision(reader->attributes)) {
        return false;
    }
    Tensor *views[MAX_WALKED];
    if (!follow_all(graph, reader, reader->input_count + 1, read, node_output(source, 0), views)) {
        return false;
    }
    Tensor *output = views[reader->input_count];
    if (tensor_dim(output, -1) != 1 && tensor_stride(output, -1) != 1) {
        return false;
    }
    Draft draft = {0};
    emit_program(&draft, reader->attributes, views, read->buffer, emit_load(&draft, views[input]));
    Node fused = *source;
    fused.epilogue = map_is_copy(&draft.program) ? NULL : keep_program(graph, &draft);
    replace(graph, reader, source, fused, source->input_count, draft.operands + 1,
            draft.program.operand_count - 1, output);
    return true;
}

/* What reads only weights is computed once, and its recipe must not change. */
static bool is_fusable_map(const Node *node) {
    return node->primitive == &lc_map_primitive &&
           node_output(node, 0)->buffer->dependence != DEPENDS_ON_WEIGHTS;
}

static bool fuse_any_input(Graph *graph, Node *node, bool (*fuse)(Graph *, Node *, int)) {
    for (int input = 0; input < node->input_count; input++) {
        if (fuse(graph, node, input)) {
            return true;
        }
    }
    return false;
}

static void merge_maps(Graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        bool is_live = is_fusable_map(node) && node_output(node, 0)->buffer->readers > 0;
        for (bool merged = is_live; merged;) {
            merged = fuse_any_input(graph, node, merge_map);
        }
    }
}

/* Makes a map read an input's int16 twin, if an earlier node has to store that anyway. */
static bool read_words(Graph *graph, Node *reader, int input) {
    const Tensor *reals = reader->operands[input];
    Buffer *words = reals->buffer->words;
    if (words == NULL || words->readers == 0 || words->producer == NULL ||
        words->producer->visit != graph->walk_count) {
        return false;
    }
    for (int i = 0; i < reader->input_count; i++) {
        if (i != input && reader->operands[i]->buffer == reals->buffer) {
            return false;
        }
    }
    Draft draft = {0};
    int load = emit_load(&draft, lc_twin(graph, reals, words, LICHEN_I16));
    int cast =
        emit(&draft, (MapInstruction){.op = MAP_CAST, .type = LICHEN_F32, .arguments = {load}});
    int result = emit_program(&draft, reader->attributes, reader->operands, reals->buffer, cast);
    if (draft.overflows || result != draft.program.length - 1 ||
        !lc_map_is_single_precision(&draft.program)) {
        return false;
    }
    Node fused = *reader;
    fused.attributes = keep_program(graph, &draft);
    fused.attributes_size = map_program_size(&draft.program);
    replace(graph, reader, &(Node){.operands = reader->operands}, fused, 0, draft.operands,
            draft.program.operand_count, node_output(reader, 0));
    return true;
}

/* A residual is then stored once, at half the size. Returns whether any map changed. */
static bool prefer_words(Graph *graph) {
    bool is_changed = false;
    graph->walk_count++;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        bool is_live = is_fusable_map(node) && node_output(node, 0)->buffer->readers > 0;
        while (is_live && fuse_any_input(graph, node, read_words)) {
            is_changed = true;
        }
        node->visit = graph->walk_count;
    }
    return is_changed;
}

void lc_graph_fuse(Graph *graph) {
    merge_maps(graph);
    if (prefer_words(graph)) {
        merge_maps(graph);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        if (is_fusable_map(node) && node_output(node, 0)->buffer->readers > 0) {
            fuse_any_input(graph, node, attach_epilogue);
        }
    }
}
