#include "generate.h"

#include "allocate.h"
#include "console.h"
#include "model.h"

#include <string.h>

enum { MAX_SIZES = 32 };

enum { MOST_LISTED_SIZES = 24 };

/* The shape of an input, or the one size of a named dimension. */
typedef struct Sizes {
    const char *name;
    int32_t count;
    int64_t sizes[MAX_SIZES];
} Sizes;

typedef struct Generator {
    Feed *feed;
    Dictionary *shapes;
    Dictionary *dimensions;
    size_t assumed_count;
    const char *ones;   /* The open dimensions that were taken as 1. */
    const char *others; /* Those that took another size from the saved shape, with that. */
    uint64_t random_state;
} Generator;

/* ---- Shapes --------------------------------------------------------------------------------- */

static const Sizes *find_sizes(const Dictionary *known, const char *name) {
    return dictionary_get(known, name);
}

static void add_sizes(Dictionary *known, Sizes sizes) {
    Sizes *kept = ALLOCATE(Sizes, 1);
    *kept = sizes;
    dictionary_put(known, sizes.name, kept);
}

/* One input's shape gives its named dimensions their sizes in the other inputs too. */
static void learn_dimensions(Generator *generator, const lichen_value_info *input,
                             const int64_t *shape, int32_t rank) {
    for (int32_t axis = 0; axis < rank && input->rank == rank; axis++) {
        const char *name = input->dimensions[axis].name;
        if (name != NULL && find_sizes(generator->dimensions, name) == NULL) {
            add_sizes(generator->dimensions, (Sizes){name, 1, {shape[axis]}});
        }
    }
}

static bool has_dimension(const lichen_signature *signature, const char *name) {
    for (size_t i = 0; i < signature->input_count; i++) {
        const lichen_value_info *input = signature->inputs[i];
        for (int32_t axis = 0; axis < input->rank; axis++) {
            const char *other = input->dimensions[axis].name;
            if (other != NULL && strcmp(other, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void read_shape(Generator *generator, const char *text) {
    const lichen_signature *signature = generator->feed->signature;
    const char *sign = strrchr(text, '=');
    Sizes given = {0};
    given.count = parse_sizes(sign != NULL ? sign + 1 : text, given.sizes, MAX_SIZES);
    if (given.count < 0) {
        fail_usage("--shape is '%s'; expected sizes such as NAME=1x128", text);
    }
    if (sign == NULL && signature->input_count != 1) {
        fail("say which input has the shape %s, as NAME=%s; the model's inputs are %s", text, text,
             list_inputs(signature));
    }
    given.name = sign != NULL ? copy_text(text, (size_t)(sign - text)) : signature->inputs[0]->name;
    const lichen_value_info *input = find_input(signature, given.name);
    given.name = input != NULL ? input->name : given.name;
    if (input != NULL && find_fed(generator->feed, given.name) != NULL) {
        fail("input '%s' has both a file and a --shape", given.name);
    }
    if (input != NULL) {
        add_sizes(generator->shapes, given);
        learn_dimensions(generator, input, given.sizes, given.count);
    } else if (given.count == 1 && has_dimension(signature, given.name)) {
        add_sizes(generator->dimensions, given);
    } else {
        fail("--shape %s names neither an input nor one dimension; the model's inputs are %s", text,
             list_inputs(signature));
    }
}

static void assume_size(Generator *generator, const char *name, int64_t size) {
    add_sizes(generator->dimensions, (Sizes){name, 1, {size}});
    if (++generator->assumed_count > MOST_LISTED_SIZES) {
        return;
    }
    if (size == 1) {
        generator->ones = join_text(generator->ones, ", ", name);
    } else {
        generator->others =
            join_text(generator->others, ", ", format_text("%s as %" PRId64, name, size));
    }
}

static int64_t choose_size(Generator *generator, const lichen_value_info *input, int32_t axis) {
    const lichen_dimension *dimension = &input->dimensions[axis];
    if (dimension->size != LICHEN_UNKNOWN) {
        return dimension->size;
    }
    const char *name =
        dimension->name != NULL ? dimension->name : format_text("%s[%d]", input->name, (int)axis);
    if (find_sizes(generator->dimensions, name) == NULL) {
        assume_size(generator, name, input->saved_shape != NULL ? input->saved_shape[axis] : 1);
    }
    return find_sizes(generator->dimensions, name)->sizes[0];
}

static Sizes choose_shape(Generator *generator, const lichen_value_info *input) {
    const Sizes *given = find_sizes(generator->shapes, input->name);
    if (given != NULL) {
        return *given;
    }
    if (input->rank == LICHEN_UNKNOWN || input->rank > MAX_SIZES) {
        fail("the model gives no usable shape for input '%s'; set it with --shape", input->name);
    }
    Sizes shape = {.count = input->rank};
    for (int32_t axis = 0; axis < input->rank; axis++) {
        shape.sizes[axis] = choose_size(generator, input, axis);
    }
    return shape;
}

/* ---- Elements ------------------------------------------------------------------------------- */

/* From 0 to just under 1, by Knuth's linear congruential generator. */
static float next_random(Generator *generator) {
    generator->random_state = generator->random_state * 6364136223846793005U + 1442695040888963407U;
    return (float)(generator->random_state >> 40) / (1 << 24);
}

static uint32_t bits_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Truncates a number from 0 to 1. */
static uint16_t to_float16(float number) {
    const uint32_t rebias = (127 - 15) << 10;
    uint32_t leading_bits = bits_of(number) >> 13;
    return (uint16_t)(leading_bits > rebias ? leading_bits - rebias : 0);
}

static void fill(Generator *generator, lichen_value *tensor, bool is_quantized) {
    lichen_type type = lichen_value_type(tensor);
    size_t size = lichen_type_size(type);
    void *data = lichen_value_writable_data(tensor);
    for (size_t i = 0; i < lichen_value_count(tensor); i++) {
        if (type == LICHEN_F32) {
            ((float *)data)[i] = next_random(generator);
        } else if (type == LICHEN_F64) {
            ((double *)data)[i] = next_random(generator);
        } else if (type == LICHEN_F16) {
            ((uint16_t *)data)[i] = to_float16(next_random(generator));
        } else if (type == LICHEN_BF16) {
            ((uint16_t *)data)[i] = (uint16_t)(bits_of(next_random(generator)) >> 16);
        } else if (is_quantized && (type == LICHEN_U8 || type == LICHEN_I8)) {
            ((uint8_t *)data)[i] = (uint8_t)(next_random(generator) * (UINT8_MAX + 1));
        } else if (is_quantized && type == LICHEN_I16) {
            ((uint16_t *)data)[i] = (uint16_t)(next_random(generator) * (UINT16_MAX + 1));
        } else if (type != LICHEN_COMPLEX64 && type != LICHEN_COMPLEX128) {
            /* Valid as a token, a mask, an index, a length and a divisor. */
            ((uint8_t *)data)[i * size] = 1;
        }
    }
}

static void feed_input(Generator *generator, const lichen_value_info *input) {
    if (input->kind != LICHEN_TENSOR || input->type == LICHEN_TYPE_UNKNOWN) {
        fail("cannot make up input '%s', which is %s", input->name, describe_type(input));
    }
    Sizes shape = choose_shape(generator, input);
    lichen_error error;
    lichen_value *tensor = lichen_value_create(input->type, shape.sizes, shape.count, NULL, &error);
    if (tensor == NULL) {
        fail("input '%s': %s", input->name, error.message);
    }
    if (input->type != LICHEN_STRING) {
        fill(generator, tensor, input->scale != 0);
    }
    feed_value(generator->feed, input->name, tensor, "--shape");
    lichen_value_release(tensor);
}

const char *feed_generated(Feed *feed, const Arguments *arguments) {
    Generator generator = {.feed = feed,
                           .shapes = new_dictionary(),
                           .dimensions = new_dictionary(),
                           .ones = "",
                           .others = ""};
    for (const Input *fed = feed->inputs; fed != NULL; fed = fed->next) {
        const lichen_value_info *input = find_input(feed->signature, fed->name);
        if (input != NULL) {
            learn_dimensions(&generator, input, lichen_value_shape(fed->value),
                             lichen_value_rank(fed->value));
        }
    }
    TextList shapes = option_list(arguments, "shape");
    for (size_t i = 0; i < shapes.count; i++) {
        read_shape(&generator, shapes.items[i]);
    }
    for (size_t i = 0; i < feed->signature->input_count; i++) {
        const lichen_value_info *input = feed->signature->inputs[i];
        if (find_fed(feed, input->name) == NULL && input->kind != LICHEN_OPTIONAL) {
            feed_input(&generator, input);
        }
    }
    const char *assumed = generator.others;
    if (*generator.ones != '\0') {
        assumed = join_text(assumed, ", ", format_text("%s as 1", generator.ones));
    }
    if (generator.assumed_count > MOST_LISTED_SIZES) {
        assumed = join_text(assumed, ", ", "and so on");
    }
    return *assumed != '\0' ? format_text("taking %s; set other sizes with --shape", assumed)
                            : NULL;
}
