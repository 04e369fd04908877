#include "signature.h"

#include "allocate.h"
#include "dictionary.h"
#include "text.h"

#include <string.h>

enum { MAX_LISTED_INPUTS = 12 };

typedef struct IndexedSignature {
    lichen_signature signature; /* First, so that a pointer to it leads to the rest. */
    const Dictionary *inputs;
    const Dictionary *outputs;
} IndexedSignature;

typedef const lichen_value_info *ValueAt(const lichen_model *model, size_t index);

static const lichen_value_info *const *collect(const lichen_model *model, ValueAt *value_at,
                                               size_t count) {
    const lichen_value_info **values = ALLOCATE(const lichen_value_info *, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = value_at(model, i);
    }
    return values;
}

static const lichen_signature *usual_signature(const lichen_model *model) {
    lichen_signature *signature = ALLOCATE(lichen_signature, 1);
    signature->input_count = lichen_model_input_count(model);
    signature->inputs = collect(model, lichen_model_input, signature->input_count);
    signature->output_count = lichen_model_output_count(model);
    signature->outputs = collect(model, lichen_model_output, signature->output_count);
    return signature;
}

/* A name comes before an alias, and an earlier value before a later one. */
static const Dictionary *index_values(const lichen_value_info *const *values, size_t count) {
    Dictionary *index = new_dictionary();
    for (size_t i = count; i-- > 0;) {
        if (values[i]->alias != NULL) {
            dictionary_put(index, values[i]->alias, values[i]);
        }
    }
    for (size_t i = count; i-- > 0;) {
        dictionary_put(index, values[i]->name, values[i]);
    }
    return index;
}

static const lichen_signature *index_signature(const lichen_signature *signature) {
    IndexedSignature *indexed = ALLOCATE(IndexedSignature, 1);
    indexed->signature = *signature;
    indexed->inputs = index_values(signature->inputs, signature->input_count);
    indexed->outputs = index_values(signature->outputs, signature->output_count);
    return &indexed->signature;
}

const lichen_signature *find_signature(const lichen_model *model, const char *name) {
    if (name == NULL) {
        return index_signature(usual_signature(model));
    }
    for (size_t i = 0; i < lichen_model_signature_count(model); i++) {
        if (strcmp(lichen_model_signature(model, i)->name, name) == 0) {
            return index_signature(lichen_model_signature(model, i));
        }
    }
    return NULL;
}

const lichen_value_info *find_input(const lichen_signature *signature, const char *name) {
    return dictionary_get(((const IndexedSignature *)signature)->inputs, name);
}

const lichen_value_info *find_output(const lichen_signature *signature, const char *name) {
    return dictionary_get(((const IndexedSignature *)signature)->outputs, name);
}

const char *list_inputs(const lichen_signature *signature) {
    size_t count = signature->input_count;
    const char *list = count == 0 ? "none" : "";
    for (size_t i = 0; i < count && i < MAX_LISTED_INPUTS; i++) {
        list = join_text(list, ", ", format_text("'%s'", signature->inputs[i]->name));
    }
    return count > MAX_LISTED_INPUTS ? join_text(list, ", ", "...") : list;
}
