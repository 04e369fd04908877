#include "manual.h"
#include "onnx/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    const OperatorFamily *family;
    const Operator *row;
} Entry;

static int compare_operators(const Entry *a, const Entry *b) {
    int by_domain = strcmp(a->family->domain, b->family->domain);
    return by_domain != 0 ? by_domain : strcmp(a->row->name, b->row->name);
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    int order = compare_operators(a, b);
    return order != 0 ? order : a->row->since - b->row->since;
}

/* Only counts them if `entries` is NULL. */
static size_t list_rows(Entry *entries) {
    size_t count = 0;
    for (const OperatorFamily *const *family = lc_onnx_families; *family != NULL; family++) {
        for (size_t i = 0; i < (*family)->count; i++, count++) {
            if (entries != NULL) {
                entries[count] = (Entry){*family, &(*family)->rows[i]};
            }
        }
    }
    return count;
}

/* An operator's rows are in order, so the last has the types of its newest version. */
static void print_operator(const Entry *first, const Entry *last) {
    const char *types = last->row->types != NULL ? last->row->types : last->family->types;
    printf("| %s | %d+ | %s |\n", first->row->name, first->row->since, types != NULL ? types : "");
}

static void print_supported(const Entry *entries, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *domain = entries[first].family->domain;
        if (first == 0 || strcmp(domain, entries[first - 1].family->domain) != 0) {
            printf("\n### %s\n\n| Operator | Opsets | Types |\n| --- | --- | --- |\n",
                   onnx_domain_name(domain));
        }
        while (end < count && compare_operators(&entries[first], &entries[end]) == 0) {
            end++;
        }
        print_operator(&entries[first], &entries[end - 1]);
    }
}

static void print_refused(void) {
    puts("\n### Refused\n\n| Operator | Domain | Why |\n| --- | --- | --- |");
    for (const Refusal *refusal = lc_onnx_refusals; refusal->name != NULL; refusal++) {
        printf("| %s | %s | %s |\n", refusal->name, onnx_domain_name(refusal->domain),
               refusal->reason);
    }
}

bool print_onnx_operators(void) {
    size_t count = list_rows(NULL);
    Entry *entries = calloc(count, sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    list_rows(entries);
    qsort(entries, count, sizeof *entries, compare_entries);
    puts("\n## ONNX\n\nEach runs from its first opset on. [ONNX in detail](onnx.md) has more.");
    print_supported(entries, count);
    print_refused();
    free(entries);
    return true;
}
