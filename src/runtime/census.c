#include "runtime/census.h"

#include <stdlib.h>
#include <string.h>

typedef struct CensusEntry {
    lichen_operator_use use;
    const char *remark;
} CensusEntry;

void lc_census_add(Census *census, lichen_operator_use use, const char *remark) {
    Attempt *attempt = census->import->attempt;
    Table *names = lc_table_find(&census->domains, use.domain, strlen(use.domain));
    if (names == NULL) {
        names = ALLOCATE(attempt, Table, 1);
        lc_table_put(attempt, &census->domains, use.domain, strlen(use.domain), names);
    }
    CensusEntry *entry = lc_table_find(names, use.name, strlen(use.name));
    if (entry == NULL) {
        entry = ALLOCATE(attempt, CensusEntry, 1);
        entry->use = (lichen_operator_use){use.domain, use.name, .supported = 1};
        lc_table_put(attempt, names, use.name, strlen(use.name), entry);
        LIST_APPEND(attempt, census->entries, entry);
    }
    entry->use.count += use.count;
    if (!use.supported) {
        entry->use.supported = 0;
        entry->remark = remark;
    }
}

static int compare_entries(const void *a, const void *b) {
    const lichen_operator_use *first = &(*(CensusEntry *const *)a)->use;
    const lichen_operator_use *second = &(*(CensusEntry *const *)b)->use;
    int by_domain = strcmp(first->domain, second->domain);
    return by_domain != 0 ? by_domain : strcmp(first->name, second->name);
}

NORETURN static void refuse(const Census *census, size_t count, const char *advice) {
    /* Leaves some for the last name, and for the model's path. */
    size_t room = 700 - (advice != NULL ? strlen(advice) : 0);
    lichen_error *error = census->import->attempt->error;
    lc_fail(error, LICHEN_ERROR_UNSUPPORTED, "the model has %zu unsupported operator%s", count,
            count == 1 ? "" : "s");
    size_t listed = 0;
    for (size_t i = 0; i < census->entries.count && strlen(error->message) < room; i++) {
        const CensusEntry *entry = census->entries.items[i];
        if (entry->use.supported) {
            continue;
        }
        lc_error_append(error, "%s %.120s", listed++ == 0 ? ":" : ",", entry->use.name);
        if (entry->remark != NULL) {
            lc_error_append(error, " (%s)", entry->remark);
        }
    }
    if (listed < count) {
        lc_error_append(error, " and %zu more", count - listed);
    }
    if (advice != NULL) {
        lc_error_append(error, "; %s", advice);
    }
    lc_abandon_as_is(census->import->attempt);
}

void lc_census_finish(Census *census, const char *advice) {
    Import *import = census->import;
    if (census->entries.count > 1) {
        qsort((void *)census->entries.items, census->entries.count, sizeof(CensusEntry *),
              compare_entries);
    }
    size_t unsupported = 0;
    for (size_t i = 0; i < census->entries.count; i++) {
        lichen_operator_use use = census->entries.items[i]->use;
        LIST_APPEND(import->attempt, import->description->operators, use);
        unsupported += !use.supported;
    }
    if (unsupported > 0 && !import->options.allows_unsupported) {
        refuse(census, unsupported, advice);
    }
}
