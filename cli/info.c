/* lichen info: what a model takes, gives and is made of. */
#include "console.h"
#include "model.h"
#include "table.h"

#include <string.h>

enum { LONGEST_METADATA = 100 };

typedef const lichen_value_info *ValueAt(const lichen_model *model, size_t index);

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

static void print_values(const lichen_model *model, const char *title, ValueAt *value_at) {
    Table table = {.alignments = "ll"};
    for (size_t i = 0; value_at(model, i) != NULL; i++) {
        table_add_row(&table, value_at(model, i)->name, describe_type(value_at(model, i)));
    }
    print_section(title, &table);
}

static void print_metadata(const lichen_model *model) {
    Table table = {.alignments = "ll"};
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        size_t size = strlen(entry->value);
        size_t first_line = strcspn(entry->value, "\r\n");
        size_t limit = first_line < LONGEST_METADATA ? first_line : LONGEST_METADATA;
        table_add_row(&table, entry->key, shorten_text(entry->value, size, limit));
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

static void print_model(const lichen_model *model, const char *path) {
    print_line("%s: %s format, %s, %" PRIu64 " parameters", path, lichen_model_format(model),
               format_bytes(lichen_model_measure(model, LICHEN_MODEL_FILE_BYTES)),
               lichen_model_measure(model, LICHEN_MODEL_PARAMETERS));
    print_values(model, "Inputs", lichen_model_input);
    print_values(model, "Outputs", lichen_model_output);
    print_metadata(model);
    print_operators(model, "Operators", true);
    print_operators(model, "Unsupported operators", false);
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

static void write_values(Json *json, const lichen_model *model, const char *key,
                         ValueAt *value_at) {
    json_begin_array(json, key);
    for (size_t i = 0; value_at(model, i) != NULL; i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", value_at(model, i)->name);
        write_type(json, value_at(model, i));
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

static void write_model(const lichen_model *model) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_text(&json, "format", lichen_model_format(model));
    json_unsigned(&json, "file_bytes", lichen_model_measure(model, LICHEN_MODEL_FILE_BYTES));
    json_unsigned(&json, "parameters", lichen_model_measure(model, LICHEN_MODEL_PARAMETERS));
    write_values(&json, model, "inputs", lichen_model_input);
    write_values(&json, model, "outputs", lichen_model_output);
    write_metadata(&json, model, "metadata", false);
    write_metadata(&json, model, "custom_metadata", true);
    write_operators(&json, model);
    json_end_object(&json);
}

/* ---- The verb ------------------------------------------------------------------------------- */

static void perform_info(const Arguments *arguments) {
    lichen_model *model = open_model(arguments, true);
    if (has_option(arguments, "json")) {
        write_model(model);
    } else {
        print_model(model, arguments->operands.items[0]);
    }
    lichen_model_release(model);
}

static const Option options[] = {JSON_OPTION, HELP_OPTION, {0}};

const Verb info_verb = {
    .name = "info",
    .operands = {"MODEL"},
    .summary = "Describe a model: its inputs, outputs, size and operators.",
    .groups = {{"Options", options}},
    .examples = "  lichen info model.onnx\n"
                "  lichen info model.onnx --json\n",
    .perform = perform_info,
};
