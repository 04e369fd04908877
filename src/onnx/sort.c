/* Topological order. The standard demands it of a file, but graph editors often break it. */
#include "onnx/model.h"

typedef enum Progress { UNVISITED, VISITING, PLACED } Progress;

typedef struct Vertex {
    OnnxNode *node;
    StringList reads; /* Its inputs, and what its subgraphs take from outside. */
    size_t followed;  /* How many of those the search has followed. */
    struct Vertex *reader;
    Progress progress;
} Vertex;

typedef struct Sorter {
    Attempt *attempt;
    OnnxGraph *graph;
    Table producers; /* From a value's name to its vertex. */
    Vertex given;    /* Stands for the producer of the inputs and initializers. */
    size_t placed;
    StringList *captures;
} Sorter;

static void sort_graph(Attempt *attempt, OnnxGraph *graph, StringList *captures);

static void add_producer(Sorter *sorter, lichen_string name, Vertex *vertex) {
    lc_table_put(sorter->attempt, &sorter->producers, name.bytes, name.size, vertex);
}

static void add_vertex(Sorter *sorter, Vertex *vertex, OnnxNode *node) {
    Attempt *attempt = sorter->attempt;
    vertex->node = node;
    for (size_t i = 0; i < node->inputs.count; i++) {
        LIST_APPEND(attempt, vertex->reads, node->inputs.items[i]);
    }
    for (size_t i = 0; i < node->attributes.count; i++) {
        if (node->attributes.items[i]->type == ATTRIBUTE_GRAPH) {
            sort_graph(attempt, node->attributes.items[i]->graph, &vertex->reads);
        }
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        lichen_string name = node->outputs.items[i];
        if (name.size > 0 && lc_table_find(&sorter->producers, name.bytes, name.size) != NULL) {
            lc_abandon(
                attempt, LICHEN_ERROR_FORMAT,
                "node \"%s\" (%s): its output \"%s\" is already defined; expected a new name",
                node->name, node->operator_name, lc_spell(attempt, name));
        }
        add_producer(sorter, name, vertex);
    }
}

/* NULL for a name that is empty, or that is left for an enclosing graph to define. */
static Vertex *find_producer(Sorter *sorter, lichen_string name) {
    if (name.size == 0) {
        return NULL;
    }
    Vertex *producer = lc_table_find(&sorter->producers, name.bytes, name.size);
    if (producer == NULL) {
        LIST_APPEND(sorter->attempt, *sorter->captures, name);
    }
    return producer;
}

/* A depth-first search that keeps its stack in the vertices, since a chain may be of any length. */
static void place(Sorter *sorter, Vertex *vertex) {
    while (vertex != NULL) {
        vertex->progress = VISITING;
        if (vertex->followed == vertex->reads.count) {
            vertex->progress = PLACED;
            sorter->graph->nodes.items[sorter->placed++] = vertex->node;
            vertex = vertex->reader;
            continue;
        }
        lichen_string name = vertex->reads.items[vertex->followed++];
        Vertex *producer = find_producer(sorter, name);
        if (producer == NULL || producer->progress == PLACED) {
            continue;
        }
        if (producer->progress == VISITING) {
            lc_abandon(sorter->attempt, LICHEN_ERROR_FORMAT,
                       "node \"%s\" (%s): the graph has a cycle, since its input \"%s\" depends on "
                       "its own output",
                       vertex->node->name, vertex->node->operator_name,
                       lc_spell(sorter->attempt, name));
        }
        producer->reader = vertex;
        vertex = producer;
    }
}

/* Appends to `captures` the names that the graph reads but does not define. */
static void sort_graph(Attempt *attempt, OnnxGraph *graph, StringList *captures) {
    Sorter sorter = {attempt, graph, .given.progress = PLACED, .captures = captures};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        add_producer(&sorter, graph->inputs.items[i].name, &sorter.given);
    }
    for (size_t i = 0; i < graph->initializers.count; i++) {
        add_producer(&sorter, graph->initializers.items[i]->name, &sorter.given);
    }
    Vertex *vertices = ALLOCATE(attempt, Vertex, graph->nodes.count);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        add_vertex(&sorter, &vertices[i], graph->nodes.items[i]);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (vertices[i].progress == UNVISITED) {
            place(&sorter, &vertices[i]);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        find_producer(&sorter, graph->outputs.items[i].name);
    }
}

void lc_onnx_sort(Attempt *attempt, OnnxGraph *graph) {
    StringList undefined = {0}; /* Compiling reports these, with the node that reads them. */
    sort_graph(attempt, graph, &undefined);
}
