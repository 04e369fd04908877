/* Depth-first chains: windows that each feed only the next, run a few lines at a time.
 *
 * A map that would not fit the second cache is then never stored whole. Each link writes into a
 * short ring of lines, and is handed the address at which the whole map would begin. A line is one
 * place on the first spatial axis. */
#include "cpu/choice.h"
#include "graph/window.h"

enum {
    /* Longer chains get too few lines at a time to gain anything. */
    MOST_LINKS = 3,
    MOST_LINK_OPERANDS = 2 + MAX_WALKED,
    /* With fewer positions at a time, reading the weights again costs more than is saved. */
    FEWEST_POSITIONS = 4 * TILE_ROWS,
    /* A band computes its neighbours' halo again, so it should be much taller than that. */
    LINES_PER_HALO_LINE = 8
};

typedef struct Link {
    Kernel kernel;
    int first_operand; /* Where its inputs are among the chain's. */
    int input_count;
    WindowAxis axis;
    int64_t input_lines;
    int64_t lines;
    int64_t line_positions;
    int64_t line_bytes;
    int64_t capacity; /* The lines in its ring. The last link has none. */
    int64_t ring_offset;
} Link;

typedef struct ChainStep {
    Tasks tasks;
    Link links[MOST_LINKS];
    int link_count;
    int output; /* Among the chain's operands. */
    int64_t bands;
    int64_t lines_at_once;
    int64_t scratch_offset;
} ChainStep;

static int64_t end_of(Span span) {
    return span.first + span.count;
}

/* The lines of its input that some of a link's lines read. */
static Span lines_read(const Link *link, Span lines) {
    const WindowAxis *axis = &link->axis;
    int64_t first = lines.first * axis->stride - axis->pad_before;
    int64_t end = first + (lines.count - 1) * axis->stride + (axis->size - 1) * axis->dilation + 1;
    first = clamp_i64(first, 0, link->input_lines);
    return (Span){first, lines.count > 0 ? clamp_i64(end, first, link->input_lines) - first : 0};
}

/* ---- Running -------------------------------------------------------------------------------- */

/* Where the whole map would begin, if the line lay at its place in the ring. That may be outside
 * the ring, which only an integer may. */
static void *origin_for(const Link *link, const char *ring, int64_t image, int64_t line) {
    int64_t skipped = (image * link->lines + line - line % link->capacity) * link->line_bytes;
    return (void *)((uintptr_t)ring - (uintptr_t)skipped); /* NOLINT(performance-no-int-to-ptr) */
}

static void run_lines(const ChainStep *step, int index, const Call *call, int64_t image, Span lines,
                      char *scratch) {
    const Link *link = &step->links[index];
    void *data[MOST_LINK_OPERANDS] = {call->data[0]};
    Call inner = *call;
    inner.data = data;
    if (index > 0) {
        const Link *source = link - 1;
        char *ring = scratch + source->ring_offset;
        data[0] = origin_for(source, ring, image, lines_read(link, lines).first);
        inner.ring_bytes = (size_t)(source->capacity * source->line_bytes);
        inner.ring_end = (uintptr_t)ring + inner.ring_bytes;
    }
    for (int operand = 1; operand < link->input_count; operand++) {
        data[operand] = call->data[link->first_operand + operand - 1];
    }
    data[link->input_count] =
        index == step->link_count - 1
            ? call->data[step->output]
            : origin_for(link, scratch + link->ring_offset, image, lines.first);
    link->kernel.run_region(link->kernel.parameters, &inner, image,
                            lines.first * link->line_positions, lines.count * link->line_positions,
                            scratch + step->scratch_offset);
}

/* Computes some of the last link's lines. `ends` says how far each of the others has come. */
static void advance(const ChainStep *step, const Call *call, int64_t image, Span lines,
                    int64_t *ends, char *scratch) {
    int last = step->link_count - 1;
    Span missing[MOST_LINKS];
    missing[last] = lines;
    for (int i = last - 1; i >= 0; i--) {
        Span wanted = lines_read(&step->links[i + 1], missing[i + 1]);
        int64_t first = max_i64(wanted.first, ends[i]);
        missing[i] = (Span){first, max_i64(end_of(wanted) - first, 0)};
        ends[i] = missing[i].count > 0 ? end_of(wanted) : ends[i];
    }
    for (int i = 0; i < last; i++) {
        /* A kernel can read across the ring's end, but not write across it. */
        int64_t capacity = step->links[i].capacity;
        for (int64_t first = missing[i].first; first < ends[i];) {
            int64_t count = min_i64(ends[i] - first, capacity - first % capacity);
            run_lines(step, i, call, image, (Span){first, count}, scratch);
            first += count;
        }
    }
    run_lines(step, last, call, image, lines, scratch);
}

static void run_band(const void *parameters, const Call *call, int64_t index, char *scratch) {
    const ChainStep *step = parameters;
    Span band = share_of(step->links[step->link_count - 1].lines, step->bands, index % step->bands);
    int64_t ends[MOST_LINKS] = {0};
    int64_t parts = divide_up(band.count, step->lines_at_once);
    for (int64_t part = 0; part < parts && !call_is_cancelled(call); part++) {
        Span lines = share_of(band.count, parts, part);
        lines.first += band.first;
        advance(step, call, index / step->bands, lines, ends, scratch);
    }
}

/* ---- Planning ------------------------------------------------------------------------------- */

typedef struct Chain {
    Node *nodes[MOST_LINKS];
    ChainStep step;
    int64_t weight_bytes;
} Chain;

static bool is_window(const Node *node) {
    return node->kernel.run_region != NULL &&
           (node->primitive == &lc_convolve_primitive || node->primitive == &lc_pool_primitive);
}

static Link link_of(const Node *node) {
    const WindowAttributes *window = node->attributes;
    const Tensor *output = node_output(node, 0);
    Link link = {.kernel = node->kernel,
                 .input_count = node->input_count,
                 .axis = window->axes[0],
                 .input_lines = tensor_dim(node->operands[0], 1),
                 .lines = window->positions[0],
                 .line_positions = tensor_dim(output, 1) / window->positions[0]};
    link.line_bytes = link.line_positions * tensor_dim(output, 2) * type_size(output->type);
    return link;
}

/* Whether the reader takes the whole of what the writer makes, in the same lines, and alone. With
 * one spatial axis, its runs of pixels would cross from line to line. */
static bool feeds_only(const Node *writer, const Node *reader) {
    const Tensor *written = node_output(writer, 0);
    const Tensor *read = reader->operands[0];
    return is_window(writer) && read->shape.rank > 3 && written->buffer->readers == 1 &&
           written->buffer->base == 0 && lc_tensor_covers_buffer(written) &&
           lc_tensor_is_row_major(written) && lc_tensor_covers_buffer(read) &&
           lc_tensor_is_row_major(read) && tensor_dim(read, 0) == tensor_dim(written, 0) &&
           tensor_dim(read, 1) == link_of(writer).lines;
}

/* Sizes the rings for so many of the last link's lines at a time, and returns their bytes. */
static int64_t size_rings(ChainStep *step, int64_t lines) {
    int64_t bytes = 0;
    step->lines_at_once = lines;
    for (int i = step->link_count - 2; i >= 0; i--) {
        Link *link = &step->links[i];
        const WindowAxis *axis = &link[1].axis;
        lines = min_i64((lines - 1) * axis->stride + (axis->size - 1) * axis->dilation + 1,
                        link->lines);
        link->capacity = lines;
        link->ring_offset = bytes;
        bytes += round_up(lines * link->line_bytes, CACHE_LINE) + CACHE_LINE;
    }
    step->scratch_offset = bytes;
    return bytes;
}

static int64_t fewest_lines(const ChainStep *step) {
    return divide_up(FEWEST_POSITIONS, step->links[step->link_count - 1].line_positions);
}

static int64_t weight_bytes_of(const Node *node) {
    return node->primitive == &lc_convolve_primitive ? node->operands[1]->buffer->bytes : 0;
}

/* Puts a node at the head of the chain, unless the chain would then leave the cache. */
static bool try_prepending(const CpuDevice *cpu, Chain *chain, Node *node) {
    if (chain->step.link_count == MOST_LINKS) {
        return false;
    }
    Chain longer = {.nodes = {node},
                    .step = {.links = {link_of(node)}, .link_count = chain->step.link_count + 1},
                    .weight_bytes = chain->weight_bytes + weight_bytes_of(node)};
    for (int i = 1; i < longer.step.link_count; i++) {
        longer.nodes[i] = chain->nodes[i - 1];
        longer.step.links[i] = chain->step.links[i - 1];
    }
    int64_t ring_bytes = size_rings(&longer.step, fewest_lines(&longer.step));
    if (chain->step.link_count > 0 && ring_bytes + longer.weight_bytes > cpu->l2_bytes) {
        return false;
    }
    *chain = longer;
    return true;
}

static bool saves_traffic(const CpuDevice *cpu, const Chain *chain) {
    int64_t bytes = 0;
    for (int i = 0; i + 1 < chain->step.link_count; i++) {
        bytes += node_output(chain->nodes[i], 0)->buffer->bytes;
    }
    return bytes > cpu->l2_bytes / 2;
}

static void cut_into_bands(const CpuDevice *cpu, Chain *chain, double flops) {
    ChainStep *step = &chain->step;
    int64_t images = tensor_dim(chain->nodes[0]->operands[0], 0);
    int64_t lines = step->links[step->link_count - 1].lines;
    size_rings(step, 1);
    int64_t halo = step->links[0].capacity - step->links[0].lines / lines;
    int64_t threads = divide_up(cpu->device.threads, images);
    int64_t wanted = divide_up(lc_task_count(cpu, flops / cpu->kernels->lanes), images);
    int64_t tall_bands = step->links[0].lines / max_i64(halo * LINES_PER_HALO_LINE, 1);
    int64_t bands = min_i64(wanted, max_i64(tall_bands - tall_bands % threads, threads));
    step->bands = min_i64(bands, lines);
    step->tasks = (Tasks){run_band, images * step->bands};

    int64_t room = cpu->l2_bytes * 3 / 4 - chain->weight_bytes;
    int64_t at_once = fewest_lines(step);
    while (at_once < lines && size_rings(step, at_once + 1 + at_once / 8) <= room) {
        at_once += 1 + at_once / 8;
    }
    size_rings(step, at_once);
}

static const Primitive chain_primitive = {.name = "chain"};

/* The chain takes the place of its last node. Its inputs are the first node's first, and then each
 * node's others. */
static void merge(const Choice *choice, Chain *chain) {
    ChainStep *step = &chain->step;
    Node merged = {.primitive = &chain_primitive,
                   .operands = ALLOCATE(choice->graph->attempt, Tensor *,
                                        (size_t)MOST_LINKS * MOST_LINK_OPERANDS),
                   .output_count = 1,
                   .name = chain->nodes[0]->name};
    size_t scratch_bytes = 0;
    merged.operands[merged.input_count++] = chain->nodes[0]->operands[0];
    for (int i = 0; i < step->link_count; i++) {
        Node *node = chain->nodes[i];
        step->links[i].first_operand = merged.input_count;
        for (int input = 1; input < node->input_count; input++) {
            merged.operands[merged.input_count++] = node->operands[input];
        }
        merged.flops += node->flops;
        if (node->kernel.scratch_bytes > scratch_bytes) {
            scratch_bytes = node->kernel.scratch_bytes;
        }
    }
    step->output = merged.input_count;
    merged.operands[step->output] = node_output(choice->node, 0);
    cut_into_bands(choice->cpu, chain, merged.flops);
    ChainStep *kept = ALLOCATE_IN_PLAN(choice, ChainStep, 1);
    *kept = *step;
    merged.kernel =
        lc_tasks_kernel("conv_chain", &kept->tasks, (size_t)step->scratch_offset + scratch_bytes);
    for (int i = 0; i + 1 < step->link_count; i++) {
        chain->nodes[i]->output_count = 0;
    }
    *choice->node = merged;
}

static void gather_chain(const Choice *choice) {
    Chain chain = {0};
    Node *node = choice->node;
    while (try_prepending(choice->cpu, &chain, node)) {
        Node *writer = node->operands[0]->buffer->producer;
        if (writer == NULL || !feeds_only(writer, node)) {
            break;
        }
        node = writer;
    }
    if (saves_traffic(choice->cpu, &chain)) {
        merge(choice, &chain);
    }
}

void lc_join_chains(const Device *device, Graph *graph, Arena *plan) {
    NodeList *nodes = &graph->nodes;
    lc_graph_count_readers(graph);
    /* A node that a later one has swallowed is left without outputs. */
    size_t first_kept = nodes->count;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        if (node->output_count == 0) {
            continue;
        }
        if (is_window(node)) {
            gather_chain(&(Choice){(const CpuDevice *)device, graph, plan, node});
        }
        nodes->items[--first_kept] = node;
    }
    if (first_kept > 0) {
        *nodes = (NodeList){nodes->items + first_kept, nodes->count - first_kept};
    }
}
