#include "inputs.h"

#include "allocate.h"
#include "console.h"
#include "elements.h"
#include "model.h"
#include "npy.h"
#include "picture.h"
#include "system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INPUT_BYTES ((uint64_t)64 << 30)

Feed start_feed(const lichen_model *model, lichen_session *session, const Arguments *arguments) {
    return (Feed){find_signature(model, option_text(arguments, "signature")), session,
                  .values = new_dictionary()};
}

const lichen_value *find_fed(const Feed *feed, const char *name) {
    return dictionary_get(feed->values, name);
}

/* A cast would give wrong results in silence. */
static const char *advise_on_codes(const lichen_value_info *input) {
    const char *type = lichen_type_name(input->type);
    int bits = 8 * (int)lichen_type_size(input->type);
    double lowest = type[0] == 'u' ? 0 : -ldexp(1, bits - 1);
    return format_text(", quantised with %s; save it as numpy.round(array / %.9g %c %" PRId64
                       ").clip(%.0f, %.0f).astype(numpy.%s)",
                       describe_quantization(input), input->scale,
                       input->zero_point < 0 ? '-' : '+', (int64_t)imaxabs(input->zero_point),
                       lowest, lowest + ldexp(1, bits) - 1, type);
}

static const char *advise_on_type(const lichen_value_info *input, const lichen_value *value) {
    if (input == NULL || input->kind != LICHEN_TENSOR || input->type == lichen_value_type(value) ||
        !is_numpy_number(input->type)) {
        return "";
    }
    if (input->scale != 0 && is_real(lichen_value_type(value))) {
        return advise_on_codes(input);
    }
    return format_text("; save it as array.astype(numpy.%s)", lichen_type_name(input->type));
}

void feed_value(Feed *feed, const char *name, const lichen_value *value, const char *origin) {
    const lichen_value_info *declared = find_input(feed->signature, name);
    name = declared != NULL ? declared->name : name;
    if (find_fed(feed, name) != NULL) {
        fail("%s: input '%s' was already given", origin, name);
    }
    lichen_error error;
    if (lichen_session_set_input_value(feed->session, name, value, &error) != LICHEN_OK) {
        fail("%s: %s%s", origin, error.message, advise_on_type(declared, value));
    }
    Input *input = ALLOCATE(Input, 1);
    *input = (Input){format_text("%s", name), value, NULL};
    if (feed->last_input == NULL) {
        feed->inputs = input;
    } else {
        feed->last_input->next = input;
    }
    feed->last_input = input;
    dictionary_put(feed->values, name, value);
}

/* ---- [NAME=]FILE ---------------------------------------------------------------------------- */

typedef struct Source {
    const char *name; /* Or NULL. */
    const char *path;
} Source;

/* A name and a path may both hold '=', so this takes the reading that makes the most sense: a file
 * that exists counts for more than a name that does. */
static Source split_source(const lichen_signature *signature, const char *text) {
    enum { IS_INPUT = 2, IS_FILE = 4, NEEDS_NO_NAME = 1 };
    Source best = {NULL, text};
    int best_score = NEEDS_NO_NAME + (system_exists(text) ? IS_FILE : 0);
    for (const char *sign = strchr(text, '='); sign != NULL; sign = strchr(sign + 1, '=')) {
        Source source = {copy_text(text, (size_t)(sign - text)), sign + 1};
        int score = (find_input(signature, source.name) != NULL ? IS_INPUT : 0) +
                    (system_exists(source.path) ? IS_FILE : 0);
        if (score > best_score) {
            best = source;
            best_score = score;
        }
    }
    return best;
}

static const char *choose_name(const lichen_signature *signature, Source source) {
    if (source.name != NULL) {
        return source.name;
    }
    if (signature->input_count != 1) {
        fail("say which input '%s' is for, as NAME=FILE; the model's inputs are %s", source.path,
             list_inputs(signature));
    }
    return signature->inputs[0]->name;
}

/* ---- Files ---------------------------------------------------------------------------------- */

static const char *list_keys(const lichen_tensor_file *tensors) {
    enum { MAX_LISTED_KEYS = 12 };
    size_t count = lichen_tensor_file_count(tensors);
    const char *list = count == 0 ? "no arrays" : "";
    for (size_t i = 0; i < count && i < MAX_LISTED_KEYS; i++) {
        list = join_text(list, ", ", format_text("'%s'", lichen_tensor_file_name(tensors, i)));
    }
    return count > MAX_LISTED_KEYS ? join_text(list, ", ", "...") : list;
}

static const lichen_value *choose_tensor(const lichen_tensor_file *tensors, Source source) {
    size_t count = lichen_tensor_file_count(tensors);
    for (size_t i = 0; i < count; i++) {
        if (count == 1 || strcmp(lichen_tensor_file_name(tensors, i), source.name) == 0) {
            return lichen_tensor_file_value(tensors, i);
        }
    }
    fail("'%s' holds %s; expected one array, or one named '%s'", source.path, list_keys(tensors),
         source.name);
}

/* Test data often comes with the expected outputs in the same file. */
static void feed_by_keys(Feed *feed, const lichen_tensor_file *tensors, const char *origin) {
    for (size_t i = 0; i < lichen_tensor_file_count(tensors); i++) {
        const char *key = lichen_tensor_file_name(tensors, i);
        if (find_input(feed->signature, key) != NULL || find_output(feed->signature, key) == NULL) {
            feed_value(feed, key, lichen_tensor_file_value(tensors, i), origin);
        }
    }
}

/* A container's file has no signature, so only its name and its input can say that it is one. */
static lichen_kind kind_in_file(const lichen_signature *signature, Source source) {
    const char *extension = strrchr(source.path, '.');
    bool has_input = source.name != NULL || signature->input_count == 1;
    if (!has_input || extension == NULL || strcmp(extension, ".pb") != 0) {
        return LICHEN_TENSOR;
    }
    return kind_to_read(find_input(signature, choose_name(signature, source)));
}

static void feed_tensors(Feed *feed, Source source, const File *file, const char *origin) {
    lichen_error error;
    lichen_tensor_file *tensors = lichen_tensor_file_open_memory_as(
        file->bytes, file->size, kind_in_file(feed->signature, source), &error);
    if (tensors == NULL) {
        fail("%s: %s", origin, error.message);
    }
    /* A lone array's own name, such as "arr_0", counts only if it is an input's. */
    bool has_keys = lichen_tensor_file_count(tensors) != 1 ||
                    find_input(feed->signature, lichen_tensor_file_name(tensors, 0)) != NULL;
    if (source.name == NULL && has_keys) {
        feed_by_keys(feed, tensors, origin);
    } else {
        source.name = choose_name(feed->signature, source);
        feed_value(feed, source.name, choose_tensor(tensors, source), origin);
    }
    lichen_tensor_file_release(tensors);
}

void feed_files(Feed *feed, const Arguments *arguments, const Recipe *recipe) {
    TextList texts = option_list(arguments, "input");
    for (size_t i = 0; i < texts.count; i++) {
        Source source = split_source(feed->signature, texts.items[i]);
        File file = read_file(source.path, MAX_INPUT_BYTES);
        const char *origin = format_text("'%s'", source.path);
        if (is_picture(&file)) {
            const char *name = choose_name(feed->signature, source);
            lichen_value *tensor =
                picture_to_tensor(&file, recipe, find_input(feed->signature, name));
            feed_value(feed, name, tensor, origin);
            lichen_value_release(tensor);
        } else {
            feed_tensors(feed, source, &file, origin);
        }
        free(file.bytes);
    }
}
