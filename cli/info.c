/* lichen info: what a model takes, gives and is made of. */
#include "console.h"
#include "model.h"
#include "signature.h"
#include "table.h"

#include <string.h>

enum { LONGEST_METADATA = 100, MOST_LISTED_NAMES = 8 };

static bool has_state(const lichen_model *model) {
    return lichen_model_measure(model, LICHEN_MODEL_VARIABLES) > 0;
}

static bool is_normalizer(const lichen_metadata *entry) {
    return !entry->custom && strcmp(entry->key, "normalizer") == 0;
}

static const char *operator_name(const lichen_operator_use *use) {
    return join_text(use->domain, ".", use->name);
}

/* ---- For people ----------------------------------------------------------------------------- */

static void print_section(const char *title, Table *table) {
    if (table->cell_count > 0) {
        print_blank_line();
        print_line("%s:", title);
        table_print(table);
    }
}

static void print_values(const char *title, const lichen_value_info *const *values, size_t count) {
    Table table = {.alignments = "lll"};
    for (size_t i = 0; i < count; i++) {
        const char *remarks = describe_quantization(values[i]);
        if (values[i]->alias != NULL) {
            remarks = join_text(remarks, ", ", format_text("also named %s", values[i]->alias));
        }
        table_add_row(&table, values[i]->name, describe_type(values[i]), remarks);
    }
    print_section(title, &table);
}

static const char *list_names(const lichen_value_info *const *values, size_t count) {
    const char *list = "";
    for (size_t i = 0; i < count && i < MOST_LISTED_NAMES; i++) {
        list = join_text(list, ", ", values[i]->name);
    }
    return format_text("(%s%s)", list, count > MOST_LISTED_NAMES ? ", ..." : "");
}

static void print_signatures(const lichen_model *model) {
    Table table = {.alignments = "ll"};
    for (size_t i = 0; i < lichen_model_signature_count(model); i++) {
        const lichen_signature *signature = lichen_model_signature(model, i);
        table_add_row(&table, signature->name,
                      format_text("%s -> %s", list_names(signature->inputs, signature->input_count),
                                  list_names(signature->outputs, signature->output_count)));
    }
    print_section("Signatures", &table);
}

static void print_normalizer(const lichen_model *model, bool is_applied) {
    Table table = {.alignments = "l"};
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        if (is_normalizer(lichen_model_metadata(model, i))) {
            table_add_row(&table, lichen_model_metadata(model, i)->value);
        }
    }
    print_section(is_applied ? "Normaliser, applied" : "Normaliser, which --normalize applies",
                  &table);
}

static void print_metadata(const lichen_model *model) {
    Table table = {.alignments = "ll"};
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        size_t size = strlen(entry->value);
        size_t first_line = strcspn(entry->value, "\r\n");
        size_t limit = first_line < LONGEST_METADATA ? first_line : LONGEST_METADATA;
        if (!is_normalizer(entry)) {
            table_add_row(&table, entry->key, shorten_text(entry->value, size, limit));
        }
    }
    print_section("Metadata", &table);
}

static void print_operators(const lichen_model *model, const char *title, bool supported) {
    Table table = {.alignments = "lr"};
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        const lichen_operator_use *use = lichen_model_operator(model, i);
        if ((use->supported != 0) == supported) {
            table_add_row(&table, operator_name(use), format_text("%" PRIu64, use->count));
        }
    }
    print_section(title, &table);
}

static void print_warnings(const lichen_model *model) {
    Table table = {.alignments = "l"};
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        table_add_row(&table, lichen_model_warning(model, i));
    }
    print_section("Warnings", &table);
}

static void print_model(const lichen_model *model, const lichen_signature *signature,
                        const Arguments *arguments) {
    const char *path = arguments->operands.items[0];
    print_line("%s: %s format, %s, %" PRIu64 " parameters%s", path, lichen_model_format(model),
               format_bytes(lichen_model_measure(model, LICHEN_MODEL_FILE_BYTES)),
               lichen_model_measure(model, LICHEN_MODEL_PARAMETERS),
               has_state(model) ? ", with state that lasts from run to run" : "");
    print_values("Inputs", signature->inputs, signature->input_count);
    print_values("Outputs", signature->outputs, signature->output_count);
    print_signatures(model);
    print_normalizer(model, has_option(arguments, "normalize"));
    print_metadata(model);
    print_operators(model, "Operators", true);
    print_operators(model, "Unsupported operators", false);
    print_warnings(model);
}

/* ---- As JSON -------------------------------------------------------------------------------- */

static void write_shape(Json *json, const lichen_value_info *info) {
    if (info->rank == LICHEN_UNKNOWN) {
        json_null(json, "shape");
        return;
    }
    json_begin_array(json, "shape");
    for (int32_t axis = 0; axis < info->rank; axis++) {
        const lichen_dimension *dimension = &info->dimensions[axis];
        if (dimension->size != LICHEN_UNKNOWN) {
            json_integer(json, NULL, dimension->size);
        } else if (dimension->name != NULL) {
            json_text(json, NULL, dimension->name);
        } else {
            json_null(json, NULL);
        }
    }
    json_end_array(json);
}

static void write_type(Json *json, const lichen_value_info *info) {
    json_text(json, "kind", kind_name(info->kind));
    if (info->kind == LICHEN_TENSOR) {
        json_text(json, "type", lichen_type_name(info->type));
        write_shape(json, info);
    } else if (info->kind == LICHEN_MAP) {
        json_text(json, "key_type", lichen_type_name(info->type));
    }
    if (info->item != NULL) {
        json_begin_object(json, "item");
        write_type(json, info->item);
        json_end_object(json);
    }
}

static void write_value(Json *json, const lichen_value_info *info) {
    json_begin_object(json, NULL);
    json_text(json, "name", info->name);
    if (info->alias != NULL) {
        json_text(json, "alias", info->alias);
    }
    write_type(json, info);
    if (info->saved_shape != NULL && info->rank != LICHEN_UNKNOWN) {
        json_begin_array(json, "saved_shape");
        for (int32_t axis = 0; axis < info->rank; axis++) {
            json_integer(json, NULL, info->saved_shape[axis]);
        }
        json_end_array(json);
    }
    write_quantization(json, info);
    json_end_object(json);
}

static void write_values(Json *json, const char *key, const lichen_value_info *const *values,
                         size_t count) {
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        write_value(json, values[i]);
    }
    json_end_array(json);
}

static void write_inputs_and_outputs(Json *json, const lichen_signature *signature) {
    write_values(json, "inputs", signature->inputs, signature->input_count);
    write_values(json, "outputs", signature->outputs, signature->output_count);
}

static void write_signatures(Json *json, const lichen_model *model) {
    json_begin_array(json, "signatures");
    for (size_t i = 0; i < lichen_model_signature_count(model); i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", lichen_model_signature(model, i)->name);
        write_inputs_and_outputs(json, lichen_model_signature(model, i));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_metadata(Json *json, const lichen_model *model, const char *key, bool custom) {
    json_begin_object(json, key);
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        if ((entry->custom != 0) == custom) {
            json_text(json, entry->key, entry->value);
        }
    }
    json_end_object(json);
}

static void write_operators(Json *json, const lichen_model *model) {
    json_begin_array(json, "operators");
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        const lichen_operator_use *use = lichen_model_operator(model, i);
        json_begin_object(json, NULL);
        json_text(json, "domain", use->domain);
        json_text(json, "name", use->name);
        json_unsigned(json, "count", use->count);
        json_bool(json, "supported", use->supported != 0);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_warnings(Json *json, const lichen_model *model) {
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        json_text(json, NULL, lichen_model_warning(model, i));
    }
    json_end_array(json);
}

static void write_model(const lichen_model *model, const lichen_signature *signature) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_text(&json, "format", lichen_model_format(model));
    json_unsigned(&json, "file_bytes", lichen_model_measure(model, LICHEN_MODEL_FILE_BYTES));
    json_unsigned(&json, "parameters", lichen_model_measure(model, LICHEN_MODEL_PARAMETERS));
    json_bool(&json, "has_state", has_state(model));
    write_inputs_and_outputs(&json, signature);
    write_signatures(&json, model);
    write_metadata(&json, model, "metadata", false);
    write_metadata(&json, model, "custom_metadata", true);
    write_operators(&json, model);
    write_warnings(&json, model);
    json_end_object(&json);
}

/* ---- The verb ------------------------------------------------------------------------------- */

static void perform_info(const Arguments *arguments) {
    lichen_model *model = open_model(arguments, true);
    /* The library checks the signature's name. */
    lichen_session_release(create_session(model, arguments));
    const lichen_signature *signature = find_signature(model, option_text(arguments, "signature"));
    if (has_option(arguments, "json")) {
        write_model(model, signature);
    } else {
        print_model(model, signature, arguments);
    }
    lichen_model_release(model);
}

static const Option options[] = {JSON_OPTION, HELP_OPTION, {0}};

const Verb info_verb = {
    .name = "info",
    .operands = {"MODEL"},
    .summary = "Describe a model: its inputs, outputs, size and operators.",
    .groups = {{"Options", options}, FORMAT_OPTION_GROUP, LIMIT_OPTION_GROUP},
    .examples = "  lichen info model.onnx\n"
                "  lichen info model.tflite --signature decode\n"
                "  lichen info network.zip --json\n",
    .perform = perform_info,
};
