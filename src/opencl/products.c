/* Launches for matrix products and convolutions, which share their kernels. */
#include "graph/views.h"
#include "opencl/pack.h"

#include <stdio.h>

typedef struct Product {
    const char *name;
    Shape batch; /* Of BATCH_RANK axes. */
    int64_t groups;
    int64_t rows;
    int64_t columns; /* Of one group. */
    int64_t depth;   /* Of one tap. */
    WindowLayout window;
    Layout left;
    Tensor (*view)(const Tensor *); /* For the epilogue. */
} Product;

static int64_t count_matrices(const Product *product) {
    return shape_count(&product->batch) * product->groups;
}

/* ---- Tiles ---------------------------------------------------------------------------------- */

/* See kernels/product_tiles.cl. */
typedef struct Tile {
    int lines;
    int own_rows;
    int own_columns;
    int step;
} Tile;

/* A program has all that the device allows, so that a new shape compiles nothing. */
static const Tile tiles[MOST_VARIANTS] = {
    {8, 2, 1, 32}, {8, 4, 2, 32}, {16, 8, 4, 16}, {16, 8, 8, 16}};

enum { FEWEST_LINES = 4 };

static Tile fit_tile(const ClLimits *limits, int variant) {
    Tile tile = tiles[variant];
    while ((int64_t)tile.lines * PANEL > limits->largest_group) {
        tile.lines /= 2;
    }
    return tile;
}

static bool has_room_for(const ClLimits *limits, Tile tile) {
    /* Old drivers keep a kernel's arguments there too. */
    enum { RESERVED_BYTES = 1024 };
    int64_t sums = (int64_t)tile.step * (tile.lines * tile.own_rows + 4 + PANEL * tile.own_columns);
    return tile.lines >= FEWEST_LINES &&
           sums * (int64_t)sizeof(float) + RESERVED_BYTES <= limits->local_bytes;
}

static int64_t count_tiles(const Product *product, Tile tile) {
    return count_matrices(product) * divide_up(product->rows, (int64_t)tile.lines * tile.own_rows) *
           divide_up(product->columns, (int64_t)PANEL * tile.own_columns);
}

/* A large tile reads least for each of its products, but there must be enough to fill the device.
 */
static double cost_of(const ClLimits *limits, const Product *product, Tile tile) {
    enum { LINES_TO_FILL_A_UNIT = 16, READ_COST = 2 };
    int64_t turns = divide_up(count_tiles(product, tile), limits->compute_units);
    int64_t lines = max_i64(turns * tile.lines, LINES_TO_FILL_A_UNIT);
    return (double)lines *
           (tile.own_rows * tile.own_columns + READ_COST * (tile.own_rows + tile.own_columns));
}

static void launch_tiles(Draft *draft, const Product *product) {
    enum { DEFINITIONS_SIZE = 160 };
    const ClLimits *limits = &draft->choice->device->context.limits;
    char definitions[MOST_VARIANTS][DEFINITIONS_SIZE];
    const char *parts[2 + 2 * MOST_VARIANTS] = {lc_cl_product_source};
    int best = 0;
    for (int variant = 0; variant < MOST_VARIANTS; variant++) {
        Tile tile = fit_tile(limits, variant);
        if (!has_room_for(limits, tile)) {
            break;
        }
        snprintf(definitions[variant], DEFINITIONS_SIZE,
                 "#define NAME run_%d\n#define LINES %d\n#define OWN_ROWS %d\n"
                 "#define OWN_COLUMNS %d\n#define STEP %d\n",
                 variant, tile.lines, tile.own_rows, tile.own_columns, tile.step);
        parts[1 + 2 * variant] = definitions[variant];
        parts[2 + 2 * variant] = lc_cl_product_tiles_source;
        if (cost_of(limits, product, tile) < cost_of(limits, product, fit_tile(limits, best))) {
            best = variant;
        }
    }
    Tile tile = fit_tile(limits, best);
    lc_cl_launch(draft, parts,
                 (Launch){.variant = best,
                          .group_size = tile.lines * PANEL,
                          .groups = count_tiles(product, tile),
                          .work = draft->choice->node->flops / 2});
}

/* ---- Blocks --------------------------------------------------------------------------------- */

/* See kernels/product_blocks.cl. A CPU's items take wide vectors, and several. */
static int block_width(const ClDevice *device) {
    return device->span > 1 ? PANEL : 4;
}

static int blocks_side_by_side(const ClDevice *device) {
    return device->span > 1 ? 4 : 1;
}

static int64_t count_block_items(const ClDevice *device, const Product *product) {
    enum { BLOCK_ROWS = 6 };
    return count_matrices(product) * divide_up(product->rows, BLOCK_ROWS) *
           divide_up(product->columns, (int64_t)block_width(device) * blocks_side_by_side(device));
}

static void launch_blocks(Draft *draft, const Product *product) {
    const ClDevice *device = draft->choice->device;
    lc_cl_write(draft, "#define WIDTH %d\n#define BLOCKS %d\n", block_width(device),
                blocks_side_by_side(device));
    lc_cl_launch(draft, (const char *[]){lc_cl_product_source, lc_cl_product_blocks_source, NULL},
                 (Launch){.group_size = device->group,
                          .groups = divide_up(count_block_items(device, product), device->group),
                          .work = draft->choice->node->flops / 2});
}

/* ---- Both ----------------------------------------------------------------------------------- */

static bool is_in_quads(const Product *product) {
    int32_t numbers = (int32_t)product->depth;
    for (size_t i = 0; i < COUNT_OF(product->left.items); i++) {
        numbers |= product->left.items[i] | product->window.input_pitch[i / 2];
    }
    return numbers % 4 == 0;
}

/* `matrices` are as lc_cl_pack takes them. A convolution's groups are their last batch axis. */
static const char *launch_product(const ClChoice *choice, const Product *product,
                                  const Tensor *matrices) {
    Node *node = choice->node;
    const ClLimits *limits = &choice->device->context.limits;
    Tensor *packed = lc_cl_pack(choice, matrices);
    if (packed == NULL) {
        return TOO_LARGE;
    }
    node->operands[1] = packed;
    bool is_float = packed->type == LICHEN_F32;
    bool has_biases = lc_node_own_input_count(node) > 2;
    Draft *draft = lc_cl_draft(choice, "product");
    node->kernel.name = product->name;
    lc_cl_write(draft, "#define Element %s\n#define Sum %s\n#define HAS_BIASES %d\n",
                is_float ? "float" : "short", is_float ? "float" : "int", has_biases);
    lc_cl_pass_layout(draft, (Layout){{(int32_t)product->rows, (int32_t)product->columns,
                                       (int32_t)product->depth, (int32_t)tensor_dim(packed, ROW),
                                       (int32_t)product->groups, is_in_quads(product),
                                       (int32_t)count_block_items(choice->device, product)}});
    Shape places = product->batch;
    while (places.rank < PLACE_RANK) {
        places.dims[places.rank++] = 1;
    }
    lc_cl_pass_layout(draft, lc_cl_sizes_of(&places));
    lc_cl_pass_window(draft, &product->window);
    lc_cl_pass_buffer(draft, node->operands[0]);
    lc_cl_pass_layout(draft, product->left);
    lc_cl_pass_tensor(draft, packed);
    lc_cl_pass_buffer(draft, node->operands[1 + has_biases]);
    lc_cl_pass_int(draft, node->operands[1 + has_biases]->offset);
    lc_cl_pass_epilogue(draft, product->view);
    if (limits->has_local_memory && has_room_for(limits, fit_tile(limits, 0))) {
        launch_tiles(draft, product);
    } else {
        launch_blocks(draft, product);
    }
    return NULL;
}

static bool has_product_types(const Node *node) {
    lichen_type type = node->operands[0]->type;
    return type == LICHEN_F32 || (type == LICHEN_I16 && node->is_exact);
}

/* [batch..., rows, columns] with BATCH_RANK axes, and then one of size 1, before the last two. */
static Tensor view_matrices(const Tensor *tensor) {
    Tensor view = *tensor;
    view.shape = SHAPE(1, 1, 1, 1, 1, tensor_dim(tensor, -2), tensor_dim(tensor, -1));
    for (int place = 0, axis = tensor->shape.rank - 2 - BATCH_RANK; place <= IMAGE;
         place++, axis++) {
        bool is_there = axis >= 0 && place < IMAGE;
        view.shape.dims[place] = is_there ? tensor_dim(tensor, axis) : 1;
        view.strides[place] = is_there ? tensor->strides[axis] : 0;
    }
    view.strides[ROW] = tensor_stride(tensor, -2);
    view.strides[COLUMN] = tensor_stride(tensor, -1);
    return view;
}

const char *lc_cl_choose_matmul(const ClChoice *choice) {
    const Node *node = choice->node;
    if (!has_product_types(node)) {
        return UNUSUAL_TYPE;
    }
    if (node->operands[0]->shape.rank > BATCH_RANK + 2) {
        return TOO_MANY_AXES;
    }
    Tensor left = view_matrices(node->operands[0]);
    Tensor right = view_matrices(node->operands[1]);
    Product product = {.name = left.type == LICHEN_F32 ? "matmul" : "matmul_integer",
                       .batch = left.shape,
                       .groups = 1,
                       .rows = tensor_dim(&left, ROW),
                       .columns = tensor_dim(&right, COLUMN),
                       .depth = tensor_dim(&left, COLUMN),
                       .left = lc_cl_layout_of(&left),
                       .view = view_matrices};
    product.batch.rank = BATCH_RANK;
    Tensor line = {.shape = SHAPE(1, product.rows), .strides = {0, product.left.items[ROW]}};
    WindowAttributes one_tap = {.axes = {{1, 1, 1, 0, 0}}, .positions = {product.rows}, .rank = 1};
    lc_cl_lay_window(&one_tap, &line, &product.window);
    product.left.items[COLUMN] = 0;
    return launch_product(choice, &product, &right);
}

const char *lc_cl_choose_convolution(const ClChoice *choice) {
    const Node *node = choice->node;
    const WindowAttributes *window = node->attributes;
    const Tensor *input = node->operands[0];
    const Tensor *output = node_output(node, 0);
    Tensor *weights = node->operands[1];
    if (window->groups == tensor_dim(input, -1) && window->groups == tensor_dim(output, -1) &&
        window->groups > 1) {
        return lc_cl_choose_window(choice);
    }
    Product product = {.name = input->type == LICHEN_F32 ? "conv_gemm" : "conv_integer",
                       .batch = SHAPE(1, 1, 1, 1),
                       .groups = window->groups,
                       .rows = tensor_dim(output, 0) * tensor_dim(output, 1),
                       .columns = tensor_dim(output, 2) / window->groups,
                       .depth = tensor_dim(weights, -2),
                       .left = {{[LAST] = (int32_t)input->offset}}};
    if (!has_product_types(node)) {
        return UNUSUAL_TYPE;
    }
    if (!lc_cl_lay_window(window, input, &product.window)) {
        return TOO_LARGE_WINDOW;
    }
    /* Groups with the same weights would be packed once, but the kernel expects each in its place.
     */
    Graph *graph = choice->graph;
    weights = lc_new_view(graph, weights);
    weights = tensor_stride(weights, -1) == 0 ? lc_row_major(graph, weights) : weights;
    int64_t taps = shape_span(&weights->shape, 0, window->rank);
    weights = lc_reshape(graph, weights,
                         SHAPE(1, 1, 1, taps, product.depth, product.groups, product.columns));
    return launch_product(choice, &product, lc_move_axis(graph, weights, -2, BATCH_RANK - 1));
}
