#include "runtime/model.h"

/* The address of a list's item, or NULL if the model is NULL or the list is too short. */
#define ITEM(model, list, index)                                                                   \
    ((model) != NULL && (index) < (model)->list.count ? &(model)->list.items[index] : NULL)

void lichen_model_release(lichen_model *model) {
    lc_model_release(model);
}

const char *lichen_model_format(const lichen_model *model) {
    return model != NULL ? model->description.format : NULL;
}

size_t lichen_model_input_count(const lichen_model *model) {
    return model != NULL ? model->program.signatures.items[0]->inputs.count : 0;
}

const lichen_value_info *lichen_model_input(const lichen_model *model, size_t index) {
    const Port *port = ITEM(model, program.signatures.items[0]->inputs, index);
    return port != NULL ? &port->info : NULL;
}

size_t lichen_model_default_input_count(const lichen_model *model) {
    return model != NULL ? model->program.signatures.items[0]->default_inputs.count : 0;
}

const lichen_value_info *lichen_model_default_input(const lichen_model *model, size_t index) {
    const Port *port = ITEM(model, program.signatures.items[0]->default_inputs, index);
    return port != NULL ? &port->info : NULL;
}

size_t lichen_model_output_count(const lichen_model *model) {
    return model != NULL ? model->program.signatures.items[0]->outputs.count : 0;
}

const lichen_value_info *lichen_model_output(const lichen_model *model, size_t index) {
    const Port *port = ITEM(model, program.signatures.items[0]->outputs, index);
    return port != NULL ? &port->info : NULL;
}

size_t lichen_model_signature_count(const lichen_model *model) {
    return model != NULL ? model->description.signatures.count : 0;
}

const lichen_signature *lichen_model_signature(const lichen_model *model, size_t index) {
    return ITEM(model, description.signatures, index);
}

size_t lichen_model_metadata_count(const lichen_model *model) {
    return model != NULL ? model->description.metadata.count : 0;
}

const lichen_metadata *lichen_model_metadata(const lichen_model *model, size_t index) {
    return ITEM(model, description.metadata, index);
}

size_t lichen_model_operator_count(const lichen_model *model) {
    return model != NULL ? model->description.operators.count : 0;
}

const lichen_operator_use *lichen_model_operator(const lichen_model *model, size_t index) {
    return ITEM(model, description.operators, index);
}

size_t lichen_model_warning_count(const lichen_model *model) {
    return model != NULL ? model->description.warnings.count : 0;
}

const char *lichen_model_warning(const lichen_model *model, size_t index) {
    const char *const *warning = ITEM(model, description.warnings, index);
    return warning != NULL ? *warning : NULL;
}

uint64_t lichen_model_measure(const lichen_model *model, lichen_model_figure figure) {
    switch (model != NULL ? figure : 0) {
    case LICHEN_MODEL_FILE_BYTES:
        return lc_files_bytes(&model->files, false);
    case LICHEN_MODEL_PARAMETERS:
        return model->description.parameters;
    case LICHEN_MODEL_HELD_BYTES:
        return sizeof *model + (uint64_t)atomic_get(&model->heap.bytes);
    case LICHEN_MODEL_MAPPED_BYTES:
        return lc_files_bytes(&model->files, true);
    case LICHEN_MODEL_THREADS:
        return (uint64_t)model->device->threads;
    case LICHEN_MODEL_VARIABLES:
        return model->program.variables.count;
    default:
        return 0;
    }
}
