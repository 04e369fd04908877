#include "dictionary.h"

#include "allocate.h"
#include "console.h"

#include <search.h>
#include <string.h>

struct Dictionary {
    uint64_t number;
};

typedef struct Entry {
    uint64_t dictionary;
    uint64_t hash;
    const char *name;
    const void *item;
} Entry;

/* All share one tree, since no portable call frees one. */
static void *tree;

/* Not every tsearch balances its tree, and names tend to come in order. */
static Entry make_key(const Dictionary *dictionary, const char *name) {
    Entry key = {dictionary->number, .name = name};
    for (const char *next = name; *next != '\0'; next++) {
        key.hash = (key.hash + (uint8_t)*next) * 0x9E3779B97F4A7C15U;
    }
    return key;
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    if (a->hash != b->hash) {
        return a->hash < b->hash ? -1 : 1;
    }
    if (a->dictionary != b->dictionary) {
        return a->dictionary < b->dictionary ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

Dictionary *new_dictionary(void) {
    static uint64_t count;
    Dictionary *dictionary = ALLOCATE(Dictionary, 1);
    dictionary->number = count++;
    return dictionary;
}

void dictionary_put(Dictionary *dictionary, const char *name, const void *item) {
    Entry *entry = ALLOCATE(Entry, 1);
    *entry = make_key(dictionary, copy_text(name, strlen(name)));
    Entry **found = (Entry **)tsearch(entry, &tree, compare_entries);
    if (found == NULL) {
        fail_for_memory();
    }
    (*found)->item = item;
}

const void *dictionary_get(const Dictionary *dictionary, const char *name) {
    Entry key = make_key(dictionary, name);
    Entry **found = (Entry **)tfind(&key, &tree, compare_entries);
    return found != NULL ? (*found)->item : NULL;
}
