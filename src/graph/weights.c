/* Computing a weight that is to be kept, and giving back the memory of what it came from. */
#include "graph/graph.h"
#include "os/os.h"

/* Giving back less is not worth a system call. */
enum { SMALLEST_EVICTED_BYTES = 64 << 10 };

void *lc_allocate_aligned(Attempt *attempt, Arena *arena, int64_t bytes) {
    void *data = lc_arena_allocate(arena, (size_t)bytes, CACHE_LINE);
    if (data == NULL) {
        lc_fail_memory(attempt->error, (size_t)bytes);
        lc_abandon_as_is(attempt);
    }
    return data;
}

void lc_buffer_evict(const Buffer *buffer) {
    if (buffer->is_mapped && buffer->bytes >= SMALLEST_EVICTED_BYTES) {
        lc_os_file_evict(buffer->data, (size_t)buffer->bytes);
    }
}

void lc_graph_compute(Graph *graph, Buffer *wanted, void *data, Arena *temporary, Team *team) {
    NodeList pending = lc_graph_pending(graph, wanted);
    for (size_t i = 0; i < pending.count; i++) {
        const Node *node = pending.items[i];
        for (int output = 0; output < node->output_count; output++) {
            Buffer *buffer = node_output(node, output)->buffer;
            if (buffer == wanted) {
                buffer->data = data;
            } else if (buffer->data == NULL) {
                buffer->data = lc_allocate_aligned(graph->attempt, temporary, buffer->bytes);
            }
        }
        lc_graph_run_now(graph, node, team);
        for (int input = 0; input < node->input_count; input++) {
            lc_buffer_evict(node->operands[input]->buffer);
        }
    }
    for (size_t i = 0; i < pending.count; i++) {
        for (int output = 0; output < pending.items[i]->output_count; output++) {
            Buffer *buffer = node_output(pending.items[i], output)->buffer;
            buffer->data = buffer->is_lasting ? buffer->data : NULL;
        }
    }
}
