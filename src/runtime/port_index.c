#include "runtime/port_index.h"

#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SCANNED = 32 };

typedef struct Address {
    uintptr_t start;
    size_t output;
} Address;

static void put_unless_taken(Attempt *attempt, Table *table, const char *name, const Port *port) {
    if (name != NULL && lc_table_find(table, name, strlen(name)) == NULL) {
        lc_table_put(attempt, table, name, strlen(name), (void *)port);
    }
}

static void index_inputs(Attempt *attempt, Table *table, const Port *ports, size_t count) {
    for (size_t i = 0; i < count; i++) {
        put_unless_taken(attempt, table, ports[i].info.name, &ports[i]);
    }
    for (size_t i = 0; i < count; i++) {
        put_unless_taken(attempt, table, ports[i].info.alias, &ports[i]);
    }
}

PortIndex lc_port_index_create(Attempt *attempt, const Signature *signature, size_t output_count) {
    PortIndex index = {.run = UINT64_MAX};
    if (signature->inputs.count + signature->default_inputs.count > MOST_SCANNED) {
        index_inputs(attempt, &index.inputs, signature->inputs.items, signature->inputs.count);
        index_inputs(attempt, &index.inputs, signature->default_inputs.items,
                     signature->default_inputs.count);
    }
    if (output_count > MOST_SCANNED) {
        index.addresses = ALLOCATE(attempt, Address, output_count);
    }
    return index;
}

static const Port *scan_inputs(const Port *ports, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(ports[i].info.name, name) == 0) {
            return &ports[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (ports[i].info.alias != NULL && strcmp(ports[i].info.alias, name) == 0) {
            return &ports[i];
        }
    }
    return NULL;
}

const Port *lc_find_input(const Goal *goal, const char *name) {
    if (goal->index.inputs.count > 0) {
        return lc_table_find(&goal->index.inputs, name, strlen(name));
    }
    const Signature *signature = goal->signature;
    const Port *port = scan_inputs(signature->inputs.items, signature->inputs.count, name);
    if (port == NULL) {
        port = scan_inputs(signature->default_inputs.items, signature->default_inputs.count, name);
    }
    return port;
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t first = ((const Address *)a)->start;
    uintptr_t second = ((const Address *)b)->start;
    return (first > second) - (first < second);
}

static void sort_addresses(Goal *goal) {
    for (size_t i = 0; i < goal->selection.output_count; i++) {
        const lichen_value *value = goal->outputs[i].state.value;
        bool owns_elements = value != NULL && value->capacity > 0;
        goal->index.addresses[i] = (Address){owns_elements ? (uintptr_t)value->data : 0, i};
    }
    qsort(goal->index.addresses, goal->selection.output_count, sizeof(Address), compare_addresses);
}

/* The last output that starts at or below `data`, or else the first. */
static size_t search_addresses(const Goal *goal, const void *data) {
    size_t low = 0;
    size_t high = goal->selection.output_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (goal->index.addresses[middle].start <= (uintptr_t)data) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return goal->index.addresses[low].output;
}

const lichen_value *lc_find_output_holding(lichen_session *session, const void *data) {
    Goal *goal = session->goal;
    size_t first = 0;
    size_t end = goal->selection.output_count;
    if (goal->index.addresses != NULL) {
        if (goal->index.run != session->run_count) {
            sort_addresses(goal);
            goal->index.run = session->run_count;
        }
        first = search_addresses(goal, data);
        end = first + 1;
    }
    for (size_t i = first; i < end; i++) {
        const lichen_value *value = goal->outputs[i].state.value;
        if (value != NULL && (uintptr_t)data - (uintptr_t)value->data < value->capacity) {
            return value;
        }
    }
    return NULL;
}
