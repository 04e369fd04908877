#include "summary.h"

#include "console.h"
#include "elements.h"
#include "model.h"

#include <math.h>

enum { SHOWN_ELEMENTS = 10, SHOWN_ITEMS = 4 };

/* NaNs are counted, and otherwise left out. */
typedef struct Statistics {
    size_t lowest; /* The indices of those elements. */
    size_t highest;
    double mean;
    size_t nan_count;
} Statistics;

static Statistics measure(const lichen_value *tensor) {
    Statistics statistics = {0};
    size_t count = lichen_value_count(tensor);
    double lowest = NAN;
    double highest = NAN;
    double sum = 0;
    Numbers elements = {.tensor = tensor};
    for (size_t i = 0; i < count; i++) {
        double number = number_at(&elements, i);
        if (isnan(number)) {
            statistics.nan_count++;
            continue;
        }
        if (isnan(lowest) || number < lowest) {
            lowest = number;
            statistics.lowest = i;
        }
        if (isnan(highest) || number > highest) {
            highest = number;
            statistics.highest = i;
        }
        sum += number;
    }
    size_t numbers = count - statistics.nan_count;
    statistics.mean = numbers > 0 ? sum / (double)numbers : NAN;
    return statistics;
}

static size_t count_shown(const lichen_value *tensor) {
    if (!is_numeric(tensor) && lichen_value_type(tensor) != LICHEN_STRING) {
        return 0;
    }
    size_t count = lichen_value_count(tensor);
    return count < SHOWN_ELEMENTS ? count : SHOWN_ELEMENTS;
}

/* ---- For people ----------------------------------------------------------------------------- */

static void print_elements(const lichen_value *tensor, int indent) {
    size_t shown = count_shown(tensor);
    if (shown == 0) {
        return;
    }
    const char *elements = "";
    for (size_t i = 0; i < shown; i++) {
        elements = join_text(elements, " ", element_text(tensor, i));
    }
    bool is_whole = shown == lichen_value_count(tensor);
    print_line("%*s%s%s", indent, "", elements, is_whole ? "" : " ...");
    if (is_whole || !is_numeric(tensor)) {
        return;
    }
    Statistics statistics = measure(tensor);
    const char *nans = format_text(", %" PRIu64 " NaN", (uint64_t)statistics.nan_count);
    print_line("%*smin %s, max %s, mean %g%s", indent, "", element_text(tensor, statistics.lowest),
               element_text(tensor, statistics.highest), statistics.mean,
               statistics.nan_count > 0 ? nans : "");
}

static void print_output(const Output *output, const Ranking *ranking, int indent) {
    const char *type = describe_value(output->value);
    if (output->quantized != NULL) {
        type = join_text(type, ", ", describe_quantization(output->quantized));
    }
    print_line("%*s%s: %s%s", indent, "", output->name, type,
               output->path != NULL ? format_text(" -> %s", output->path) : "");
    if (is_ranked(ranking, output->value)) {
        print_ranking(ranking, output->shown);
    } else if (lichen_value_kind(output->value) == LICHEN_TENSOR && output->path == NULL) {
        print_elements(output->shown, indent + 2);
    }
    for (size_t i = 0; i < output->item_count && i < SHOWN_ITEMS; i++) {
        print_output(&output->items[i], &(Ranking){0}, indent + 2);
    }
    if (output->item_count > SHOWN_ITEMS) {
        print_line("%*s...", indent + 2, "");
    }
}

void print_summary(Outputs outputs, const Ranking *ranking) {
    for (size_t i = 0; i < outputs.count; i++) {
        print_output(&outputs.items[i], ranking, 0);
    }
}

/* ---- As JSON -------------------------------------------------------------------------------- */

static void write_elements(Json *json, const lichen_value *tensor) {
    json_begin_array(json, "first");
    for (size_t i = 0; i < count_shown(tensor); i++) {
        write_element(json, NULL, tensor, i);
    }
    json_end_array(json);
    if (is_numeric(tensor) && lichen_value_count(tensor) > 0) {
        Statistics statistics = measure(tensor);
        write_element(json, "min", tensor, statistics.lowest);
        write_element(json, "max", tensor, statistics.highest);
        json_real(json, "mean", statistics.mean);
        json_unsigned(json, "nan_count", statistics.nan_count);
    }
}

static void write_output(Json *json, const Output *output, const Ranking *ranking) {
    lichen_kind kind = lichen_value_kind(output->value);
    json_begin_object(json, NULL);
    json_text(json, "name", output->name);
    json_text(json, "kind", kind_name(kind));
    if (output->path != NULL) {
        json_text(json, "file", output->path);
    }
    if (kind == LICHEN_TENSOR) {
        write_type_and_shape(json, output->value);
        if (output->quantized != NULL) {
            write_quantization(json, output->quantized);
        }
        write_elements(json, output->shown);
    } else {
        json_begin_array(json, "items");
        for (size_t i = 0; i < output->item_count; i++) {
            write_output(json, &output->items[i], &(Ranking){0});
        }
        json_end_array(json);
    }
    if (is_ranked(ranking, output->value)) {
        write_ranking(json, ranking, output->shown);
    }
    json_end_object(json);
}

void write_summary(Outputs outputs, const Ranking *ranking) {
    Json json = {0};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "outputs");
    for (size_t i = 0; i < outputs.count; i++) {
        write_output(&json, &outputs.items[i], ranking);
    }
    json_end_array(&json);
    json_end_object(&json);
}
