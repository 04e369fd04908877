/* Launches for co-occurrence: one for each offset. */
#include "graph/cooccurrence.h"
#include "graph/views.h"
#include "opencl/draft.h"

/* An item's histogram of cells grows as the square of the bins. Past this many, it looks through
 * its window instead, if that is small. */
enum { MOST_COUNTED_BINS = 64, LARGEST_SEARCHED_AREA = 256 };

/* Programs come in a few sizes, so that one serves many settings. */
static int64_t bin_capacity(const Cooccurrence *texture) {
    int64_t capacity = 8;
    while (capacity < texture->bins) {
        capacity *= 2;
    }
    return capacity;
}

static void write_definitions(Draft *draft, const Cooccurrence *texture, const TextureSums *sums) {
    const ClDevice *device = draft->choice->device;
    int64_t bins = bin_capacity(texture);
    int64_t marginals = sums->has_marginals ? bins : 0;
    int64_t cells = sums->has_cells && bins <= MOST_COUNTED_BINS ? bins * (bins + 1) / 2 : 0;
    int64_t group_bytes = (marginals + cells + 1) * (int64_t)sizeof(uint16_t) * device->group;
    const ClLimits *limits = &device->context.limits;
    lc_cl_write(draft, "#define MARGINALS %d\n#define CELLS %d\n#define COUNTS_ARE_LOCAL %d\n",
                (int)marginals, (int)cells,
                limits->has_local_memory && group_bytes <= limits->local_bytes / 2);
    lc_cl_write(draft, "#define HAS_CELLS %d\n#define HAS_RARE_ENTRIES %d\n", sums->has_cells,
                sums->has_rare_entries);
    lc_cl_write(draft, "#define HAS_HIGH_POWERS %d\n#define IS_WIDE %d\n", sums->has_high_powers,
                sums->is_wide);
    lc_cl_write(draft, "#define HAS_CLOSENESS %d\n#define RARE_ENTRY_PARTS %d\n",
                sums->has_closeness, RARE_ENTRY_PARTS);
}

static void launch_offset(const ClChoice *choice, const TextureSums *sums, int offset) {
    /* A run should be long beside the rows that fill its first window. */
    enum { SHORTEST_RUN = 32, RUN_PER_RADIUS = 6, COST_OF_A_PAIR = 8 };
    const Node *node = choice->node;
    const Cooccurrence *texture = node->attributes;
    const Tensor *levels = node->operands[0];
    const Tensor *output = node_output(node, 0);
    int64_t run_rows = max_i64(SHORTEST_RUN, RUN_PER_RADIUS * (int64_t)texture->radius_y);
    Shape items = SHAPE(tensor_dim(levels, 0), divide_up(tensor_dim(output, 0), run_rows),
                        tensor_dim(output, 1));
    int32_t places[16] = {0};
    int32_t first = texture->takes_mean ? 0 : offset * texture->feature_count;
    for (int feature = 0; feature < TEXTURE_FEATURE_COUNT; feature++) {
        places[feature] = -1;
    }
    for (int i = 0; i < texture->feature_count; i++) {
        places[texture->features[i]] = first + i;
    }
    const int32_t window[8] = {texture->radius_x,
                               texture->radius_y,
                               texture->offsets[offset].x,
                               texture->offsets[offset].y,
                               texture->left,
                               texture->top,
                               (int32_t)tensor_dim(levels, 2),
                               (int32_t)tensor_dim(levels, 1)};
    const float numbers[8] = {sums->closeness_one, sums->entropy_one, LEAST_TEXTURE_VARIANCE,
                              LEAST_MARGINAL_VARIANCE,
                              texture->takes_mean ? 1 / (float)texture->offset_count : 1};

    Draft *draft = lc_cl_draft(choice, "cooccurrence");
    write_definitions(draft, texture, sums);
    lc_cl_pass_layout(draft, lc_cl_sizes_of(&items));
    lc_cl_pass_int(draft, run_rows);
    lc_cl_pass_int(draft, tensor_dim(output, 0));
    lc_cl_pass(draft, window, sizeof window);
    lc_cl_pass(draft, numbers, sizeof numbers);
    lc_cl_pass(draft, places, sizeof places);
    lc_cl_pass_int(draft, texture->bins);
    lc_cl_pass_int(draft, cooccurrence_results_per_band(texture));
    lc_cl_pass_int(draft, texture->takes_mean && offset > 0);
    lc_cl_pass_int(draft, texture->has_no_data);
    lc_cl_pass_tensor(draft, levels);
    lc_cl_pass_tensor(draft, node->operands[1]);
    lc_cl_pass_tensor(draft, output);

    bool searches = sums->has_cells && texture->bins > MOST_COUNTED_BINS;
    double pair_cost = searches ? (double)cooccurrence_area(texture) : COST_OF_A_PAIR;
    double pairs_per_item = (double)(run_rows + texture->radius_y) * (4 * texture->radius_x + 2);
    lc_cl_launch_groups(draft, lc_cl_cooccurrence_source,
                        divide_up(shape_count(&items), choice->device->group),
                        (double)shape_count(&items) * pairs_per_item * pair_cost);
}

const char *lc_cl_choose_cooccurrence(const ClChoice *choice) {
    Node *node = choice->node;
    const Cooccurrence *texture = node->attributes;
    TextureSums sums = lc_texture_sums(texture);
    if (sums.has_cells && texture->bins > MOST_COUNTED_BINS &&
        cooccurrence_area(texture) > LARGEST_SEARCHED_AREA) {
        return "its matrix and its window are both too large for a work item";
    }
    if (sums.is_wide && !choice->device->context.limits.has_int64) {
        return "its sums need 64-bit integers";
    }
    node->operands[0] = lc_row_major(choice->graph, lc_new_view(choice->graph, node->operands[0]));
    for (int offset = 0; offset < texture->offset_count; offset++) {
        launch_offset(choice, &sums, offset);
    }
    return NULL;
}
