/* Depth-first chains: windows that each feed only the next, run a few lines at a time.
 *
 * A map that would not fit the second cache is then never stored whole. Each link writes into a
 * short ring of lines, and is handed the address at which the whole map would begin. A line is one
 * place on the first spatial axis. An elementwise map may head a chain: a batch norm and its
 * activation ahead of a convolution, or the gate of a squeeze-and-excite block. */
#include "cpu/join.h"
#include "graph/window.h"

enum {
    /* Longer chains get too few lines at a time to gain anything. */
    MOST_WINDOWS = 3,
    MOST_LINKS = 1 + MOST_WINDOWS,
    /* With fewer positions at a time, reading the weights again costs more than is saved. */
    FEWEST_POSITIONS = 4 * TILE_ROWS,
    /* A band computes its neighbours' halo again, so it should be much taller than that. */
    LINES_PER_HALO_LINE = 8
};

typedef struct Link {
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
    Stage stages[MOST_LINKS];
    int link_count;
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

/* Where the whole map would begin, if the line lay at its place in the ring. */
static void *origin_for(const Link *link, const char *ring, int64_t image, int64_t line) {
    return origin_before(ring,
                         (image * link->lines + line - line % link->capacity) * link->line_bytes);
}

static void run_lines(const ChainStep *step, int index, const Call *call, int64_t image, Span lines,
                      char *scratch) {
    const Link *link = &step->links[index];
    Call inner = *call;
    void *input = NULL;
    if (index > 0) {
        const Link *source = link - 1;
        char *ring = scratch + source->ring_offset;
        input = origin_for(source, ring, image, lines_read(link, lines).first);
        inner.ring_bytes = (size_t)(source->capacity * source->line_bytes);
        inner.ring_end = (uintptr_t)ring + inner.ring_bytes;
    }
    void *output = index < step->link_count - 1
                       ? origin_for(link, scratch + link->ring_offset, image, lines.first)
                       : NULL;
    Span positions = {lines.first * link->line_positions, lines.count * link->line_positions};
    lc_stage_run(&step->stages[index], &inner, input, output, image, positions,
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
    double flops;
} Chain;

static bool is_window(const Node *node) {
    return node->primitive == &lc_convolve_primitive || node->primitive == &lc_pool_primitive;
}

static Link link_of_window(const Node *node) {
    const WindowAttributes *window = node->attributes;
    const Tensor *output = node_output(node, 0);
    Link link = {.axis = window->axes[0],
                 .input_lines = tensor_dim(node->operands[0], 1),
                 .lines = window->positions[0],
                 .line_positions = tensor_dim(output, 1) / window->positions[0]};
    link.line_bytes = link.line_positions * tensor_dim(output, 2) * type_size(output->type);
    return link;
}

/* A map takes whatever lines its reader sees. */
static Link link_of_map(const Node *node, const Tensor *read) {
    Link link = {
        .axis = {1, 1, 1, 0, 0}, .input_lines = tensor_dim(read, 1), .lines = tensor_dim(read, 1)};
    link.line_bytes = read->buffer->bytes / shape_span(&read->shape, 0, 2);
    link.line_positions = link.line_bytes / type_size(node_output(node, 0)->type);
    return link;
}

/* Whether the reader sees what a window makes in the same lines. */
static bool keeps_lines(const Node *writer, const Tensor *read) {
    const Tensor *written = node_output(writer, 0);
    return lc_tensor_is_row_major(written) && tensor_dim(read, 0) == tensor_dim(written, 0) &&
           tensor_dim(read, 1) == link_of_window(writer).lines;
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

/* What the rings may take. A lone product reads its weights again for each block of rows in any
 * case, so those need not stay. */
static int64_t ring_room(const CpuDevice *cpu, const Chain *chain, int64_t cache_bytes) {
    bool is_lone = chain->step.link_count == 2 && !is_window(chain->nodes[0]) &&
                   chain->weight_bytes <= 4 * cpu->l2_bytes;
    return max_i64(cache_bytes - chain->weight_bytes, is_lone ? cpu->l2_bytes / 2 : 0);
}

/* Puts a node at the head of the chain, unless the chain would then leave the cache. */
static bool try_prepending(const CpuDevice *cpu, Chain *chain, Node *node, Link link) {
    Chain longer = {.nodes = {node},
                    .step = {.links = {link}, .link_count = chain->step.link_count + 1},
                    .weight_bytes = chain->weight_bytes + weight_bytes_of(node),
                    .flops = chain->flops + node->flops};
    for (int i = 1; i < longer.step.link_count; i++) {
        longer.nodes[i] = chain->nodes[i - 1];
        longer.step.links[i] = chain->step.links[i - 1];
    }
    int64_t ring_bytes = size_rings(&longer.step, fewest_lines(&longer.step));
    if (chain->step.link_count > 0 && ring_bytes > ring_room(cpu, &longer, cpu->l2_bytes)) {
        return false;
    }
    *chain = longer;
    return true;
}

static bool try_extending(const CpuDevice *cpu, Chain *chain) {
    const Node *head = chain->nodes[0];
    const Tensor *read = head->operands[0];
    /* With one spatial axis, a run of pixels would cross from line to line. */
    Node *writer = is_window(head) && read->shape.rank > 3 ? lc_sole_feeder(head) : NULL;
    if (writer != NULL && writer->primitive == &lc_map_primitive) {
        return try_prepending(cpu, chain, writer, link_of_map(writer, read));
    }
    return writer != NULL && is_window(writer) && chain->step.link_count < MOST_WINDOWS &&
           keeps_lines(writer, read) && try_prepending(cpu, chain, writer, link_of_window(writer));
}

static bool saves_traffic(const CpuDevice *cpu, const Chain *chain) {
    int64_t bytes = 0;
    for (int i = 0; i + 1 < chain->step.link_count; i++) {
        bytes += node_output(chain->nodes[i], 0)->buffer->bytes;
    }
    return bytes > cpu->l2_bytes / 2;
}

static void cut_into_bands(const CpuDevice *cpu, Chain *chain) {
    ChainStep *step = &chain->step;
    int64_t images = tensor_dim(node_output(chain->nodes[step->link_count - 1], 0), 0);
    int64_t lines = step->links[step->link_count - 1].lines;
    size_rings(step, 1);
    int64_t halo = step->links[0].capacity - step->links[0].lines / lines;
    int64_t threads = divide_up(cpu->device.threads, images);
    int64_t wanted = divide_up(lc_task_count(cpu, chain->flops / cpu->kernels->lanes), images);
    int64_t tall_bands = step->links[0].lines / max_i64(halo * LINES_PER_HALO_LINE, 1);
    int64_t bands = min_i64(wanted, max_i64(tall_bands - tall_bands % threads, threads));
    step->bands = min_i64(bands, lines);
    step->tasks = (Tasks){run_band, images * step->bands};

    int64_t room = ring_room(cpu, chain, cpu->l2_bytes * 3 / 4);
    int64_t at_once = fewest_lines(step);
    while (at_once < lines && size_rings(step, at_once + 1 + at_once / 8) <= room) {
        at_once += 1 + at_once / 8;
    }
    size_rings(step, at_once);
}

void lc_try_chain(const Choice *choice) {
    if (!is_window(choice->node)) {
        return;
    }
    Chain chain = {0};
    try_prepending(choice->cpu, &chain, choice->node, link_of_window(choice->node));
    while (try_extending(choice->cpu, &chain)) {
    }
    if (!saves_traffic(choice->cpu, &chain)) {
        return;
    }
    cut_into_bands(choice->cpu, &chain);
    ChainStep *step = ALLOCATE_IN_PLAN(choice, ChainStep, 1);
    *step = chain.step;
    size_t scratch_bytes =
        lc_join_nodes(choice->graph, chain.nodes, step->link_count, step->stages);
    if (!is_window(chain.nodes[0])) {
        step->stages[0].flat_rows = step->links[0].lines * step->links[0].line_positions;
    }
    choice->node->kernel =
        lc_tasks_kernel("conv_chain", &step->tasks, (size_t)step->scratch_offset + scratch_bytes);
}
