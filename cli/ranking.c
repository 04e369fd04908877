#include "ranking.h"

#include "allocate.h"
#include "console.h"
#include "elements.h"
#include "model.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_LISTED_OUTPUTS = 4 };

typedef struct Candidate {
    double score;
    size_t index;
} Candidate;

/* The rows of a tensor, and room to sort one. */
typedef struct Rows {
    const lichen_value *scores;
    size_t count;
    size_t classes;
    size_t shown;
    Candidate *candidates;
} Rows;

static size_t count_classes(const lichen_value *scores) {
    for (int32_t axis = lichen_value_rank(scores) - 1; axis >= 0; axis--) {
        if (lichen_value_shape(scores)[axis] != 1) {
            return (size_t)lichen_value_shape(scores)[axis];
        }
    }
    return 1;
}

bool is_ranked(const Ranking *ranking, const lichen_value *value) {
    if (ranking->top == 0 || !is_numeric(value) || count_classes(value) == 0) {
        return false;
    }
    return ranking->labels.count == 0 || ranking->labels.count == count_classes(value);
}

void check_ranking(const Ranking *ranking, Outputs outputs) {
    if (ranking->top == 0) {
        return;
    }
    const char *found = "";
    for (size_t i = 0; i < outputs.count; i++) {
        const Output *output = &outputs.items[i];
        if (is_ranked(ranking, output->value)) {
            return;
        }
        if (i < MAX_LISTED_OUTPUTS) {
            found =
                join_text(found, ", ",
                          format_text("'%s' is %s", output->name, describe_value(output->value)));
        }
    }
    if (ranking->labels.count == 0) {
        fail("--top needs an output of scores, but %s", found);
    }
    fail("'%s' has %" PRIu64 " labels, one a line, but no output has as many classes: %s",
         ranking->labels.path, (uint64_t)ranking->labels.count, found);
}

/* The highest first, NaN last, and ties in order. */
static int compare_candidates(const void *first, const void *second) {
    const Candidate *a = first;
    const Candidate *b = second;
    if (!isnan(a->score) != !isnan(b->score)) {
        return isnan(a->score) ? 1 : -1;
    }
    if (a->score > b->score || a->score < b->score) {
        return a->score > b->score ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static Rows find_rows(const Ranking *ranking, const lichen_value *scores) {
    size_t classes = count_classes(scores);
    return (Rows){.scores = scores,
                  .count = lichen_value_count(scores) / classes,
                  .classes = classes,
                  .shown = ranking->top < classes ? ranking->top : classes,
                  .candidates = ALLOCATE(Candidate, classes)};
}

static void sort_row(Rows *rows, size_t row) {
    Numbers scores = {.tensor = rows->scores};
    for (size_t i = 0; i < rows->classes; i++) {
        rows->candidates[i] = (Candidate){number_at(&scores, row * rows->classes + i), i};
    }
    qsort(rows->candidates, rows->classes, sizeof(Candidate), compare_candidates);
}

void print_ranking(const Ranking *ranking, const lichen_value *scores) {
    Rows rows = find_rows(ranking, scores);
    for (size_t row = 0; row < rows.count; row++) {
        if (rows.count > 1) {
            print_line("  row %" PRIu64 ":", (uint64_t)row);
        }
        sort_row(&rows, row);
        Table table = {.alignments = "rrl"};
        table_add_row(&table, "score", "class", ranking->labels.count > 0 ? "label" : "");
        for (size_t place = 0; place < rows.shown; place++) {
            size_t index = rows.candidates[place].index;
            table_add_row(&table, element_text(scores, row * rows.classes + index),
                          format_text("%" PRIu64, (uint64_t)index),
                          ranking->labels.count > 0 ? ranking->labels.names[index] : "");
        }
        table_print(&table);
    }
}

void write_ranking(Json *json, const Ranking *ranking, const lichen_value *scores) {
    Rows rows = find_rows(ranking, scores);
    json_begin_array(json, "top");
    for (size_t row = 0; row < rows.count; row++) {
        sort_row(&rows, row);
        json_begin_array(json, NULL);
        for (size_t place = 0; place < rows.shown; place++) {
            size_t index = rows.candidates[place].index;
            json_begin_object(json, NULL);
            json_unsigned(json, "class", index);
            if (ranking->labels.count > 0) {
                json_text(json, "label", ranking->labels.names[index]);
            }
            write_element(json, "score", scores, row * rows.classes + index);
            json_end_object(json);
        }
        json_end_array(json);
    }
    json_end_array(json);
}
