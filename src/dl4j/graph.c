/* A ComputationGraph: named vertices, compiled in the order that their parameters have. */
#include "dl4j/network.h"

#include <stdlib.h>
#include <string.h>

typedef struct Vertex {
    const char *name;
    const Json *object;  /* NULL for an input. */
    const Json *sources; /* The names of its inputs. */
    size_t number;       /* The inputs come first, then the vertices as the file lists them. */
    LIST(struct Vertex *) readers;
    size_t unmet;   /* How many of its sources are still to be put in order. */
    uint64_t place; /* Among the readers that are being sorted. */
    bool is_compiled;
    Flow flow;
} Vertex;

typedef LIST(Vertex *) Vertices;

typedef struct Wiring {
    Network *network;
    Attempt *attempt;
    const Json *configuration;
    Vertices vertices;
    Table by_name;
} Wiring;

static const Json *require_member(const Wiring *wiring, const char *key, JsonKind kind) {
    const Json *member = lc_json_member(wiring->configuration, key);
    if (member == NULL || member->kind != kind || (kind == JSON_ARRAY && member->count == 0)) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT, "\"%s\" is missing or empty", key);
    }
    return member;
}

static const char *name_in(const Wiring *wiring, const Json *item) {
    if (item->kind != JSON_STRING) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                   "expected the name of a vertex, but found %s", lc_json_kind_name(item->kind));
    }
    return item->text.bytes;
}

static Vertex *find_vertex(const Wiring *wiring, const char *name) {
    Vertex *vertex = lc_table_find(&wiring->by_name, name, strlen(name));
    if (vertex == NULL) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                   "\"%.200s\" is undefined; expected the name of an input or a vertex", name);
    }
    return vertex;
}

static void add_vertex(Wiring *wiring, const char *name, const Json *object) {
    Attempt *attempt = wiring->attempt;
    if (lc_table_find(&wiring->by_name, name, strlen(name)) != NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "\"%.200s\" is defined twice", name);
    }
    Vertex *vertex = lc_allocate_in(attempt, wiring->network->scratch, 1, sizeof *vertex);
    vertex->name = lc_duplicate_text(attempt, name, strlen(name));
    vertex->object = object;
    vertex->number = wiring->vertices.count;
    lc_table_put(attempt, &wiring->by_name, vertex->name, strlen(name), vertex);
    LIST_APPEND(attempt, wiring->vertices, vertex);
}

static void connect_sources(const Wiring *wiring, Vertex *vertex) {
    if (vertex->sources == NULL || vertex->sources->kind != JSON_ARRAY ||
        vertex->sources->count == 0) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT, "the vertex \"%.200s\" has no inputs",
                   vertex->name);
    }
    for (const Json *item = vertex->sources->first; item != NULL; item = item->next) {
        Vertex *source = find_vertex(wiring, name_in(wiring, item));
        size_t count = source->readers.count;
        if (count == 0 || source->readers.items[count - 1] != vertex) {
            LIST_APPEND(wiring->attempt, source->readers, vertex);
            vertex->unmet++;
        }
    }
}

static void read_vertices(Wiring *wiring) {
    const Json *inputs = require_member(wiring, "networkInputs", JSON_ARRAY);
    for (const Json *item = inputs->first; item != NULL; item = item->next) {
        add_vertex(wiring, name_in(wiring, item), NULL);
    }
    const Json *objects = require_member(wiring, "vertices", JSON_OBJECT);
    for (const Json *member = objects->first; member != NULL; member = member->next) {
        add_vertex(wiring, member->key, member);
    }
    const Json *edges = require_member(wiring, "vertexInputs", JSON_OBJECT);
    for (const Json *member = edges->first; member != NULL; member = member->next) {
        Vertex *vertex = lc_table_find(&wiring->by_name, member->key, strlen(member->key));
        if (vertex != NULL) {
            vertex->sources = member;
        }
    }
    for (size_t i = inputs->count; i < wiring->vertices.count; i++) {
        connect_sources(wiring, wiring->vertices.items[i]);
    }
}

/* ---- The order ------------------------------------------------------------------------------ */

static int compare_places(const void *a, const void *b) {
    uint64_t first = (*(Vertex *const *)a)->place;
    uint64_t second = (*(Vertex *const *)b)->place;
    return (first > second) - (first < second);
}

/* Deeplearning4j keeps their numbers in a Java HashSet, which gives them bucket by bucket. */
static void sort_readers(const Vertex *vertex) {
    size_t count = vertex->readers.count;
    size_t buckets = 16;
    while (count > buckets / 4 * 3) {
        buckets *= 2;
    }
    for (size_t i = 0; i < count; i++) {
        Vertex *reader = vertex->readers.items[i];
        uint64_t bucket = (reader->number ^ reader->number >> 16) % buckets;
        reader->place = bucket << 32 | reader->number;
    }
    if (count > 1) {
        qsort((void *)vertex->readers.items, count, sizeof(Vertex *), compare_places);
    }
}

/* Kahn's algorithm, with the choices that Deeplearning4j makes. */
static Vertices work_out_order(const Wiring *wiring) {
    Vertices order = {0};
    for (size_t i = 0; i < wiring->network->inputs.count; i++) {
        LIST_APPEND(wiring->attempt, order, wiring->vertices.items[i]);
    }
    for (size_t done = 0; done < order.count; done++) {
        const Vertex *vertex = order.items[done];
        sort_readers(vertex);
        for (size_t i = 0; i < vertex->readers.count; i++) {
            if (--vertex->readers.items[i]->unmet == 0) {
                LIST_APPEND(wiring->attempt, order, vertex->readers.items[i]);
            }
        }
    }
    for (size_t i = 0; i < wiring->vertices.count; i++) {
        if (wiring->vertices.items[i]->unmet > 0) {
            lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                       "the graph has a cycle, which the vertex \"%.200s\" is in or after",
                       wiring->vertices.items[i]->name);
        }
    }
    return order;
}

/* From 1.0.0-beta on, the file has it. */
static Vertices find_order(const Wiring *wiring) {
    Vertices order = work_out_order(wiring);
    const Json *stored = lc_json_member(wiring->configuration, "topologicalOrderStr");
    if (stored == NULL || stored->kind != JSON_ARRAY) {
        return order;
    }
    if (stored->count != order.count) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                   "\"topologicalOrderStr\" lists %zu vertices; expected %zu", stored->count,
                   order.count);
    }
    Vertex **place = order.items;
    for (const Json *item = stored->first; item != NULL; item = item->next) {
        *place++ = find_vertex(wiring, name_in(wiring, item));
    }
    return order;
}

/* ---- Compiling ------------------------------------------------------------------------------ */

static Flow flow_of(const Wiring *wiring, const Vertex *vertex) {
    if (!vertex->is_compiled) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                   "\"topologicalOrderStr\" does not list \"%.200s\" before its readers",
                   vertex->name);
    }
    return vertex->flow;
}

static void compile_vertex(const Wiring *wiring, Vertex *vertex) {
    Network *network = wiring->network;
    if (vertex->is_compiled) {
        lc_abandon(wiring->attempt, LICHEN_ERROR_FORMAT,
                   "\"topologicalOrderStr\" lists \"%.200s\" twice", vertex->name);
    }
    Flow *inputs =
        lc_allocate_in(wiring->attempt, network->scratch, vertex->sources->count, sizeof *inputs);
    int count = 0;
    for (const Json *item = vertex->sources->first; item != NULL; item = item->next) {
        inputs[count++] = flow_of(wiring, find_vertex(wiring, item->text.bytes));
    }
    Layer layer = lc_layer_open(network, vertex->name, ROLE_VERTEX, vertex->object);
    vertex->flow = lc_layer_compile(&layer, inputs, count);
    vertex->is_compiled = true;
    lc_program_publish_as(wiring->attempt, network->import->program, vertex->flow.values,
                          vertex->name);
}

void lc_network_compile_graph(Network *network, const Json *configuration) {
    Wiring wiring = {
        .network = network, .attempt = network->attempt, .configuration = configuration};
    read_vertices(&wiring);
    for (size_t i = 0; i < wiring.vertices.count && wiring.vertices.items[i]->object == NULL; i++) {
        Vertex *input = wiring.vertices.items[i];
        input->flow = lc_network_add_input(network, input->name);
        input->is_compiled = true;
    }
    Vertices order = find_order(&wiring);
    for (size_t i = 0; i < order.count; i++) {
        if (order.items[i]->object != NULL) {
            compile_vertex(&wiring, order.items[i]);
        }
    }
    const Json *outputs = require_member(&wiring, "networkOutputs", JSON_ARRAY);
    for (const Json *item = outputs->first; item != NULL; item = item->next) {
        const Vertex *vertex = find_vertex(&wiring, name_in(&wiring, item));
        lc_network_add_output(network, vertex->name, flow_of(&wiring, vertex));
    }
}
