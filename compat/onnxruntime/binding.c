#include "binding.h"

#include "allocator.h"
#include "run.h"
#include "status.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

/* Parallel lists, as Run takes them. */
typedef struct Bound {
    char **names;
    OrtValue **values;
    bool *is_made_by_run;
    size_t count;
} Bound;

struct OrtIoBinding {
    Bound inputs;
    Bound outputs;
};

static void clear(Bound *bound) {
    for (size_t i = 0; i < bound->count; i++) {
        free(bound->names[i]);
        ReleaseValue(bound->values[i]);
    }
    free(bound->names);
    free(bound->values);
    free(bound->is_made_by_run);
    *bound = (Bound){0};
}

static bool append_name(Bound *bound, const char *name) {
    size_t count = bound->count + 1;
    char **names = realloc(bound->names, count * sizeof *names);
    bound->names = names != NULL ? names : bound->names;
    OrtValue **values = realloc(bound->values, count * sizeof(OrtValue *));
    bound->values = values != NULL ? values : bound->values;
    bool *flags = realloc(bound->is_made_by_run, count * sizeof *flags);
    bound->is_made_by_run = flags != NULL ? flags : bound->is_made_by_run;
    char *copy = names != NULL && values != NULL && flags != NULL ? lc_ort_copy_text(name) : NULL;
    if (copy == NULL) {
        return false;
    }
    names[bound->count] = copy;
    values[bound->count++] = NULL;
    return true;
}

/* Without a value, each run makes one. */
static OrtStatus *bind_name(Bound *bound, const char *name, OrtValue *value) {
    size_t index = 0;
    while (index < bound->count && strcmp(bound->names[index], name) != 0) {
        index++;
    }
    if (index == bound->count && !append_name(bound, name)) {
        return lc_ort_out_of_memory();
    }
    OrtValue *old = bound->values[index];
    bound->values[index] = value != NULL ? lc_ort_value_retain(value) : NULL;
    bound->is_made_by_run[index] = value == NULL;
    ReleaseValue(old);
    return NULL;
}

OrtStatus *CreateIoBinding(OrtSession *session, OrtIoBinding **out) {
    REQUIRE(session != NULL && out != NULL);
    *out = calloc(1, sizeof **out);
    return *out != NULL ? NULL : lc_ort_out_of_memory();
}

void ClearBoundInputs(OrtIoBinding *binding) {
    if (binding != NULL) {
        clear(&binding->inputs);
    }
}

void ClearBoundOutputs(OrtIoBinding *binding) {
    if (binding != NULL) {
        clear(&binding->outputs);
    }
}

void ReleaseIoBinding(OrtIoBinding *binding) {
    ClearBoundInputs(binding);
    ClearBoundOutputs(binding);
    free(binding);
}

OrtStatus *BindInput(OrtIoBinding *binding, const char *name, OrtValue *value) {
    REQUIRE(binding != NULL && name != NULL && value != NULL);
    return bind_name(&binding->inputs, name, value);
}

OrtStatus *BindOutput(OrtIoBinding *binding, const char *name, OrtValue *value) {
    REQUIRE(binding != NULL && name != NULL && value != NULL);
    return bind_name(&binding->outputs, name, value);
}

OrtStatus *BindOutputToDevice(OrtIoBinding *binding, const char *name, const OrtMemoryInfo *info) {
    REQUIRE(binding != NULL && name != NULL && info != NULL);
    return bind_name(&binding->outputs, name, NULL);
}

OrtStatus *RunWithBinding(OrtSession *session, OrtRunOptions *options, OrtIoBinding *binding) {
    REQUIRE(binding != NULL);
    const Bound *inputs = &binding->inputs;
    const Bound *outputs = &binding->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->is_made_by_run[i]) {
            ReleaseValue(outputs->values[i]);
            outputs->values[i] = NULL;
        }
    }
    return Run(session, options, (const char *const *)inputs->names,
               (const OrtValue *const *)inputs->values, inputs->count,
               (const char *const *)outputs->names, outputs->count, outputs->values);
}

/* The names adjoin in one buffer, without terminators. */
OrtStatus *GetBoundOutputNames(const OrtIoBinding *binding, OrtAllocator *allocator, char **buffer,
                               size_t **lengths, size_t *count) {
    REQUIRE(binding != NULL && allocator != NULL);
    REQUIRE(buffer != NULL && lengths != NULL && count != NULL);
    const Bound *outputs = &binding->outputs;
    *buffer = NULL;
    *lengths = NULL;
    *count = 0;
    if (outputs->count == 0) {
        return NULL;
    }
    size_t *sizes = allocator->Alloc(allocator, outputs->count * sizeof *sizes);
    if (sizes == NULL) {
        return lc_ort_out_of_memory();
    }
    size_t total = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        sizes[i] = strlen(outputs->names[i]);
        total += sizes[i];
    }
    char *text = allocator->Alloc(allocator, total);
    if (text == NULL) {
        allocator->Free(allocator, sizes);
        return lc_ort_out_of_memory();
    }
    *buffer = text;
    *lengths = sizes;
    *count = outputs->count;
    for (size_t i = 0; i < outputs->count; i++) {
        memcpy(text, outputs->names[i], sizes[i]);
        text += sizes[i];
    }
    return NULL;
}

OrtStatus *GetBoundOutputValues(const OrtIoBinding *binding, OrtAllocator *allocator,
                                OrtValue ***values, size_t *count) {
    REQUIRE(binding != NULL && allocator != NULL && values != NULL && count != NULL);
    const Bound *outputs = &binding->outputs;
    *values = NULL;
    *count = 0;
    if (outputs->count == 0) {
        return NULL;
    }
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->values[i] == NULL) {
            return lc_ort_fail(ORT_INVALID_ARGUMENT, "no run has made output '%s' yet",
                               outputs->names[i]);
        }
    }
    *values = allocator->Alloc(allocator, outputs->count * sizeof(OrtValue *));
    if (*values == NULL) {
        return lc_ort_out_of_memory();
    }
    for (size_t i = 0; i < outputs->count; i++) {
        (*values)[i] = lc_ort_value_retain(outputs->values[i]);
    }
    *count = outputs->count;
    return NULL;
}
