/* Opens, plans and runs ONNX models. Most are changed as trees, since few survive a changed byte.
 */
#include "onnx_changes.h"

enum { TRIES = 8 };

typedef void (*Change)(Tree *tree);

/* Those that find the most are here more than once. */
static const Change changes[] = {
    change_integer,      change_integer,     change_integer,      change_integer,
    change_element,      change_element,     change_element,      change_real,
    change_text,         change_version,     change_size,         change_size,
    change_equal_sizes,  change_equal_sizes, change_equal_sizes,  change_equal_types,
    change_rank,         change_rank,        make_input_constant, make_input_constant,
    make_constant_input, drop_field,         repeat_field,        rewire,
    add_operand,         add_output,         add_attribute,       add_attribute,
    change_operator,     insert_node,        insert_node,         reverse_operand,
    transpose_input,     broadcast_inputs,   broadcast_inputs,    broadcast_inputs,
    wrap_in_branch,      wrap_in_loop,       wrap_in_function};

typedef struct Breeding {
    Tree tree;
    const uint8_t *parent;
    size_t parent_size;
    const uint8_t *donor; /* Or NULL. */
    size_t donor_size;
} Breeding;

static void change_model(void *context) {
    Breeding *breeding = context;
    Tree *tree = &breeding->tree;
    tree->model = read_model(tree, breeding->parent, breeding->parent_size);
    if (breeding->donor == NULL) {
        changes[roll(&tree->dice, COUNT_OF(changes))](tree);
    } else if (roll(&tree->dice, 3) == 0) {
        graft_field(tree, read_model(tree, breeding->donor, breeding->donor_size));
    } else {
        append_model(tree, read_model(tree, breeding->donor, breeding->donor_size));
    }
}

/* Returns the child's size, or 0 if there is none. */
static size_t breed(Breeding breeding, uint8_t *child, size_t capacity) {
    ration_memory();
    Arena arena = {0};
    lichen_error error;
    Attempt attempt = {.arena = &arena, .error = &error};
    breeding.tree.attempt = &attempt;
    size_t size = 0;
    for (int i = 0; i < TRIES; i++) {
        if (lc_attempt(&attempt, change_model, &breeding)) {
            size = write_model(breeding.tree.model, child, capacity);
            break;
        }
    }
    lc_arena_release(&arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Breeding breeding = {.tree.dice = {seed}, .parent = bytes, .parent_size = size};
    size_t changed = roll(&breeding.tree.dice, 16) == 0 ? 0 : breed(breeding, bytes, capacity);
    return changed != 0 ? changed : LLVMFuzzerMutate(bytes, size, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *child, size_t capacity,
                                 unsigned seed) {
    Breeding breeding = {{.dice = {seed}}, first, first_size, second, second_size};
    /* libFuzzer would cross as often as it mutates, which finds less. */
    return roll(&breeding.tree.dice, 6) == 0 ? breed(breeding, child, capacity) : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise_model(bytes, size);
    return 0;
}
