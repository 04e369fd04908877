/* Changes to a model's nodes, and to how they are joined. lichen sorts nodes itself, so new ones go
 * at the end. */
#include "onnx_changes.h"

#include <stdio.h>
#include <string.h>

#include "onnx/table.h"

enum { MOST_LISTED = 8 };

static lichen_string new_name(Tree *tree, lichen_string stem) {
    size_t capacity = stem.size + 8;
    char *name = ALLOCATE(tree->attempt, char, capacity);
    memcpy(name, stem.bytes, stem.size);
    int added = snprintf(name + stem.size, 8, "_%x", roll(&tree->dice, 1 << 16));
    return (lichen_string){name, stem.size + (size_t)added};
}

static Field *main_graph(Tree *tree) {
    return child_at(tree, tree->model, MODEL_GRAPH);
}

static Field *pick_node_of_graph(Tree *tree) {
    return pick_from(tree, children_at(tree, pick(tree, tree->model, GRAPH), GRAPH_NODE));
}

static Field *add_node(Tree *tree, Field *graph, const char *operator_name) {
    Field *node = add_field(tree, graph, GRAPH_NODE);
    add_field(tree, node, NODE_OPERATOR)->bytes = text_of(operator_name);
    return node;
}

static Field *add_named(Tree *tree, Field *parent, uint32_t number, lichen_string name) {
    Field *field = add_field(tree, parent, number);
    add_field(tree, field, field->role == VALUE ? VALUE_NAME : FIELD_NAME)->bytes = name;
    return field;
}

static void add_drawn_integers(Tree *tree, Field *graph, lichen_string name) {
    int64_t integers[MOST_LISTED];
    for (int i = 0; i < MOST_LISTED; i++) {
        integers[i] = roll(&tree->dice, 2) == 0 ? 1 : draw_integer(tree, 1);
    }
    int most = roll(&tree->dice, 2) == 0 ? 2 : MOST_LISTED;
    add_integers(tree, graph, name, integers, (int)roll(&tree->dice, (uint32_t)most + 2) - 1);
}

/* Imports the domain at that version or a later one. */
static void import_domain(Tree *tree, lichen_string domain, uint64_t version) {
    Fields opsets = children_at(tree, tree->model, MODEL_OPSET);
    Field *opset = NULL;
    for (size_t i = 0; i < opsets.count; i++) {
        if (is_same_text(child_at(tree, opsets.items[i], OPSET_DOMAIN)->bytes, domain)) {
            opset = opsets.items[i];
        }
    }
    opset = opset != NULL ? opset : add_field(tree, tree->model, MODEL_OPSET);
    child_at(tree, opset, OPSET_DOMAIN)->bytes = domain;
    Field *imported = child_at(tree, opset, OPSET_VERSION);
    imported->bits = imported->bits > version ? imported->bits : version;
}

/* A node's own fields matter more than the many that describe types. */
static Field *pick_any(Tree *tree, const Field *model) {
    return pick(tree, roll(&tree->dice, 2) == 0 ? model : pick(tree, model, NODE), ANY_ROLE);
}

void drop_field(Tree *tree) {
    drop(pick_any(tree, tree->model));
}

void repeat_field(Tree *tree) {
    const Field *field = pick_any(tree, tree->model);
    for (uint32_t left = roll(&tree->dice, 4) == 0 ? 14 : 1; left > 0; left--) {
        add_copy(tree, field->parent, field->number, field);
    }
}

static void connect(Tree *tree, Field *input) {
    switch (roll(&tree->dice, 6)) {
    case 0:
        input->bytes = text_of("");
        break;
    case 1:
        input->bytes = new_name(tree, text_of("list"));
        add_drawn_integers(tree, main_graph(tree), input->bytes);
        break;
    default:
        input->bytes = pick(tree, tree->model, NAME)->bytes;
    }
}

void rewire(Tree *tree) {
    connect(tree, pick_from(tree, children_at(tree, pick(tree, tree->model, NODE), NODE_INPUT)));
}

void add_operand(Tree *tree) {
    connect(tree, add_field(tree, pick(tree, tree->model, NODE), NODE_INPUT));
}

void add_output(Tree *tree) {
    Field *node = pick_node_of_graph(tree);
    if (roll(&tree->dice, 2) == 0) {
        add_field(tree, node, NODE_OUTPUT)->bytes = new_name(tree, text_of("output"));
    }
    add_named(tree, node->parent, GRAPH_OUTPUT,
              pick_from(tree, children_at(tree, node, NODE_OUTPUT))->bytes);
}

/* ---- From the table of operators ------------------------------------------------------------ */

static OnnxNode look_up(Tree *tree, Field *node) {
    OnnxNode found = {.domain = lc_spell(tree->attempt, child_at(tree, node, NODE_DOMAIN)->bytes),
                      .operator_name =
                          lc_spell(tree->attempt, child_at(tree, node, NODE_OPERATOR)->bytes),
                      .opset = INT32_MAX};
    lc_onnx_find_row(&found);
    if (found.row == NULL) {
        lc_abandon_as_is(tree->attempt);
    }
    return found;
}

static lichen_string pick_attribute_name(Tree *tree, const Operator *row) {
    if (row->attributes == NULL || row->attributes[0] == '\0') {
        lc_abandon_as_is(tree->attempt);
    }
    const char *word = row->attributes + roll(&tree->dice, (uint32_t)strlen(row->attributes));
    while (word > row->attributes && word[-1] != ' ') {
        word--;
    }
    return (lichen_string){word, strcspn(word, "< ")};
}

static void drop_attribute(Tree *tree, const Field *node, lichen_string name) {
    Fields attributes = children_at(tree, node, NODE_ATTRIBUTE);
    for (size_t i = 0; i < attributes.count; i++) {
        if (is_same_text(child_at(tree, attributes.items[i], FIELD_NAME)->bytes, name)) {
            drop(attributes.items[i]);
        }
    }
}

/* The table has no types, but lists tend to have plural names. */
void add_attribute(Tree *tree) {
    Field *node = pick(tree, tree->model, NODE);
    lichen_string name = pick_attribute_name(tree, look_up(tree, node).row);
    drop_attribute(tree, node, name);
    Field *attribute = add_named(tree, node, NODE_ATTRIBUTE, name);
    bool is_list = (name.bytes[name.size - 1] == 's') == (roll(&tree->dice, 4) != 0);
    bool is_real = roll(&tree->dice, 5) == 0;
    uint32_t number = is_real ? FIELD_FLOAT : FIELD_INT;
    uint32_t count = 1;
    if (is_list) {
        number = is_real ? FIELD_FLOATS : FIELD_INTS;
        count = 1 + roll(&tree->dice, 4);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t integer = roll(&tree->dice, 3) == 0 ? 1 : (uint64_t)draw_integer(tree, 1);
        add_field(tree, attribute, number)->bits = is_real ? draw_real_bits(tree) : integer;
    }
}

static void fit_count(Tree *tree, Field *node, uint32_t number, CountLimits limits) {
    Fields names = children_at(tree, node, number);
    for (size_t i = (size_t)limits.most; i < names.count; i++) {
        drop(names.items[i]);
    }
    for (size_t i = names.count; i < (size_t)limits.least; i++) {
        lichen_string name = pick_from(tree, names)->bytes;
        add_field(tree, node, number)->bytes = number == NODE_INPUT ? name : new_name(tree, name);
    }
}

static void set_operator(Tree *tree, Field *node, const OperatorFamily *family) {
    const Operator *row = &family->rows[roll(&tree->dice, (uint32_t)family->count)];
    child_at(tree, node, NODE_OPERATOR)->bytes = text_of(row->name);
    child_at(tree, node, NODE_DOMAIN)->bytes = text_of(family->domain);
    import_domain(tree, text_of(family->domain), (uint64_t)row->since);
    fit_count(tree, node, NODE_INPUT, row->inputs);
    fit_count(tree, node, NODE_OUTPUT, row->outputs);
    Fields attributes = children_at(tree, node, NODE_ATTRIBUTE);
    for (size_t i = 0; i < attributes.count && row->attributes != NULL; i++) {
        lichen_string name = child_at(tree, attributes.items[i], FIELD_NAME)->bytes;
        if (strstr(row->attributes, lc_spell(tree->attempt, name)) == NULL) {
            drop(attributes.items[i]);
        }
    }
}

static const OperatorFamily *pick_family(Tree *tree) {
    uint32_t count = 0;
    while (lc_onnx_families[count] != NULL) {
        count++;
    }
    return lc_onnx_families[roll(&tree->dice, count)];
}

void change_operator(Tree *tree) {
    Field *node = pick(tree, tree->model, NODE);
    bool is_related = roll(&tree->dice, 3) != 0;
    set_operator(tree, node, is_related ? look_up(tree, node).family : pick_family(tree));
}

/* ---- New nodes ------------------------------------------------------------------------------ */

/* Mostly one that makes a view, or that fuses with its neighbours. */
void insert_node(Tree *tree) {
    static const char *const by_list[] = {"Expand", "Expand",    "Reshape", "Tile",
                                          "Pad",    "Unsqueeze", "Gather"};
    static const char *const by_itself[] = {"Transpose", "Relu", "Neg", "Identity", "Softmax"};
    static const char *const by_value[] = {"Add", "Mul", "Max", "CastLike", "MatMul"};
    Field *neighbour = pick_node_of_graph(tree);
    bool goes_before = roll(&tree->dice, 3) != 0;
    Field *edge =
        pick_from(tree, children_at(tree, neighbour, goes_before ? NODE_INPUT : NODE_OUTPUT));
    lichen_string outer = edge->bytes;
    lichen_string other = pick(tree, tree->model, NAME)->bytes;
    edge->bytes = new_name(tree, text_of("edge"));

    Field *node =
        add_node(tree, neighbour->parent, by_itself[roll(&tree->dice, COUNT_OF(by_itself))]);
    lichen_string *operator_name = &child_at(tree, node, NODE_OPERATOR)->bytes;
    add_field(tree, node, NODE_INPUT)->bytes = goes_before ? outer : edge->bytes;
    add_field(tree, node, NODE_OUTPUT)->bytes = goes_before ? edge->bytes : outer;
    switch (roll(&tree->dice, 4)) {
    case 0:
        *operator_name = text_of(by_list[roll(&tree->dice, COUNT_OF(by_list))]);
        other = new_name(tree, text_of("list"));
        add_drawn_integers(tree, neighbour->parent, other);
        add_field(tree, node, NODE_INPUT)->bytes = other;
        break;
    case 1:
        *operator_name = text_of(by_value[roll(&tree->dice, COUNT_OF(by_value))]);
        add_field(tree, node, NODE_INPUT)->bytes = other;
        break;
    case 2:
        set_operator(tree, node, pick_family(tree));
        break;
    default:
        break;
    }
}

/* ---- Views, which keep shapes but give kernels other strides -------------------------------- */

static void add_list(Tree *tree, Field *node, const int64_t *integers, int count) {
    lichen_string name = new_name(tree, text_of("list"));
    add_integers(tree, node->parent, name, integers, count);
    add_field(tree, node, NODE_INPUT)->bytes = name;
}

void reverse_operand(Tree *tree) {
    Field *reader = pick_node_of_graph(tree);
    Field *operand = pick_from(tree, children_at(tree, reader, NODE_INPUT));
    Field *slice = add_node(tree, reader->parent, "Slice");
    add_copy(tree, slice, NODE_INPUT, operand);
    operand->bytes = new_name(tree, text_of("reversed"));
    add_copy(tree, slice, NODE_OUTPUT, operand);
    const int64_t start_end_axis_step[] = {-1, INT64_MIN, (int64_t)roll(&tree->dice, 4) - 2, -1};
    for (size_t i = 0; i < COUNT_OF(start_end_axis_step); i++) {
        add_list(tree, slice, &start_end_axis_step[i], 1);
    }
}

static Field *feed_through(Tree *tree, Field *input, const char *operator_name) {
    Field *name = child_at(tree, input, VALUE_NAME);
    Field *node = add_node(tree, input->parent, operator_name);
    add_copy(tree, node, NODE_OUTPUT, name);
    name->bytes = new_name(tree, name->bytes);
    add_copy(tree, node, NODE_INPUT, name);
    return node;
}

void transpose_input(Tree *tree) {
    Field *input = pick_from(tree, children_at(tree, main_graph(tree), GRAPH_INPUT));
    Fields axes = pick(tree, input, DIMENSIONS)->children;
    for (size_t i = 0; i < axes.count / 2; i++) {
        Field *first = axes.items[i];
        axes.items[i] = axes.items[axes.count - 1 - i];
        axes.items[axes.count - 1 - i] = first;
    }
    feed_through(tree, input, "Transpose");
}

/* All axes of one size are repeats, so they can be of any length and take no memory. */
void broadcast_inputs(Tree *tree) {
    Fields inputs = children_at(tree, main_graph(tree), GRAPH_INPUT);
    uint64_t old = pick(tree, pick_from(tree, inputs), SIZE)->bits;
    int64_t length = roll(&tree->dice, 2) == 0 ? (int64_t)old : (int64_t)1 << roll(&tree->dice, 46);
    for (size_t i = 0; i < inputs.count; i++) {
        Fields sizes = find_all(tree, inputs.items[i], SIZE);
        int64_t *shape = ALLOCATE(tree->attempt, int64_t, sizes.count);
        bool is_changed = false;
        for (size_t axis = 0; axis < sizes.count; axis++) {
            bool repeats = sizes.items[axis]->bits == old;
            shape[axis] = repeats ? length : 1;
            sizes.items[axis]->bits = repeats ? 1 : sizes.items[axis]->bits;
            is_changed |= repeats;
        }
        if (is_changed) {
            add_list(tree, feed_through(tree, inputs.items[i], "Expand"), shape, (int)sizes.count);
        }
    }
}

/* ---- Subgraphs and functions ---------------------------------------------------------------- */

static Field *add_subgraph(Tree *tree, Field *holder, const char *name) {
    return add_field(tree, add_named(tree, holder, NODE_ATTRIBUTE, text_of(name)), FIELD_GRAPH);
}

/* The copy's outputs become the subgraph's, under new names. */
static Field *copy_into(Tree *tree, Field *subgraph, const Field *node) {
    Field *copy = add_copy(tree, subgraph, GRAPH_NODE, node);
    Fields outputs = children_at(tree, copy, NODE_OUTPUT);
    for (size_t i = 0; i < outputs.count; i++) {
        outputs.items[i]->bytes = new_name(tree, outputs.items[i]->bytes);
        add_named(tree, subgraph, GRAPH_OUTPUT, outputs.items[i]->bytes);
    }
    return copy;
}

static void copy_names(Tree *tree, Field *target, uint32_t number, Fields names) {
    for (size_t i = 0; i < names.count; i++) {
        add_copy(tree, target, number, names.items[i]);
    }
}

static Field *replace_node(Tree *tree, Field *node, const char *operator_name) {
    Field *replacement = add_node(tree, node->parent, operator_name);
    copy_names(tree, replacement, NODE_OUTPUT, children_at(tree, node, NODE_OUTPUT));
    drop(node);
    return replacement;
}

void wrap_in_branch(Tree *tree) {
    Field *node = pick_node_of_graph(tree);
    Field *branch = replace_node(tree, node, "If");
    lichen_string condition = new_name(tree, text_of("condition"));
    add_field(tree, branch, NODE_INPUT)->bytes = condition;
    Field *type =
        add_field(tree, add_named(tree, main_graph(tree), GRAPH_INPUT, condition), VALUE_TYPE);
    type = add_field(tree, type, TYPE_TENSOR);
    add_field(tree, type, TYPE_ELEMENT)->bits = LICHEN_BOOL;
    add_field(tree, type, TYPE_SHAPE);
    copy_into(tree, add_subgraph(tree, branch, "then_branch"), node);
    copy_into(tree, add_subgraph(tree, branch, "else_branch"), node);
}

/* The node's first output is fed back as its first input, and the others are stacked. */
void wrap_in_loop(Tree *tree) {
    Field *node = pick_node_of_graph(tree);
    Field *loop = replace_node(tree, node, "Loop");
    lichen_string turns = new_name(tree, text_of("turns"));
    lichen_string goes_on = new_name(tree, text_of("goes_on"));
    add_integers(tree, node->parent, turns, &(int64_t){roll(&tree->dice, 4)}, -1);
    add_field(tree, loop, NODE_INPUT)->bytes = turns;
    add_field(tree, loop, NODE_INPUT);
    add_copy(tree, loop, NODE_INPUT, child_at(tree, node, NODE_INPUT));

    Field *body = add_subgraph(tree, loop, "body");
    add_named(tree, body, GRAPH_INPUT, new_name(tree, text_of("turn")));
    add_named(tree, body, GRAPH_INPUT, goes_on);
    add_named(tree, body, GRAPH_OUTPUT, goes_on);
    Field *carried = child_at(tree, copy_into(tree, body, node), NODE_INPUT);
    carried->bytes = new_name(tree, text_of("carried"));
    add_named(tree, body, GRAPH_INPUT, carried->bytes);
}

void wrap_in_function(Tree *tree) {
    Field *node = pick_node_of_graph(tree);
    lichen_string name = new_name(tree, text_of("function"));
    lichen_string domain = text_of("local");
    import_domain(tree, domain, 1);
    Field *call = replace_node(tree, node, name.bytes);
    add_field(tree, call, NODE_DOMAIN)->bytes = domain;
    copy_names(tree, call, NODE_INPUT, children_at(tree, node, NODE_INPUT));

    Field *function = add_field(tree, tree->model, MODEL_FUNCTION);
    add_field(tree, function, FUNCTION_NAME)->bytes = name;
    add_field(tree, function, FUNCTION_DOMAIN)->bytes = domain;
    copy_names(tree, function, FUNCTION_INPUT, children_at(tree, node, NODE_INPUT));
    copy_names(tree, function, FUNCTION_OUTPUT, children_at(tree, node, NODE_OUTPUT));
    copy_names(tree, function, FUNCTION_OPSET, children_at(tree, tree->model, MODEL_OPSET));
    add_copy(tree, function, FUNCTION_NODE, node);
}

/* ---- Crossing ------------------------------------------------------------------------------- */

void graft_field(Tree *tree, Field *donor) {
    const Field *graft = pick_any(tree, donor);
    Field *replaced = pick(tree, tree->model, graft->role);
    Field *copy = add_copy(tree, replaced->parent, replaced->number, graft);
    *replaced = *copy;
    drop(copy);
}

/* One of the model's outputs takes the place of one of the donor's inputs. */
void append_model(Tree *tree, Field *donor) {
    Field *graph = main_graph(tree);
    Field *appended = child_at(tree, donor, MODEL_GRAPH);
    Field *output = pick_from(tree, children_at(tree, graph, GRAPH_OUTPUT));
    Field *input = pick_from(tree, children_at(tree, appended, GRAPH_INPUT));
    lichen_string joint = child_at(tree, input, VALUE_NAME)->bytes;
    drop(input);
    drop(output);

    Fields names = find_all(tree, appended, NAME);
    Dice dice = tree->dice;
    for (size_t i = 0; i < names.count; i++) {
        lichen_string *name = &names.items[i]->bytes;
        if (is_same_text(*name, joint)) {
            *name = child_at(tree, output, VALUE_NAME)->bytes;
        } else if (name->size > 0) {
            /* Equal names must get the same suffix. */
            tree->dice = dice;
            *name = new_name(tree, *name);
        }
    }
    for (size_t i = 0; i < appended->children.count; i++) {
        add_copy(tree, graph, appended->children.items[i]->number, appended->children.items[i]);
    }
    Fields opsets = children_at(tree, donor, MODEL_OPSET);
    for (size_t i = 0; i < opsets.count; i++) {
        import_domain(tree, child_at(tree, opsets.items[i], OPSET_DOMAIN)->bytes,
                      child_at(tree, opsets.items[i], OPSET_VERSION)->bits);
    }
}
