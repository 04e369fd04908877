#include "dl4j_mutations.h"

#include <string.h>

#include "base/json.h"
#include "dl4j/layer.h"

enum { MOST_CHANGES = 3 };

typedef LIST(Json *) Values;

typedef struct Mutation {
    Attempt *attempt;
    Dice *dice;
    Values values;
    Values donated;
} Mutation;

/* ---- Choosing ------------------------------------------------------------------------------- */

/* The trees are this file's own, and so it may change them. */
static void gather(Attempt *attempt, const Json *json, Values *values) {
    LIST_APPEND(attempt, *values, (Json *)json);
    for (const Json *inner = json->first; inner != NULL; inner = inner->next) {
        gather(attempt, inner, values);
    }
}

static bool is_like(const Json *json, const Json *pattern) {
    if (pattern->key == NULL) {
        return json->kind == pattern->kind;
    }
    return json->key != NULL && strcmp(json->key, pattern->key) == 0;
}

/* One with the pattern's key or, if that has none, of its kind. Failing that, any. */
static Json *pick_like(const Mutation *mutation, const Values *values, Json pattern) {
    Json *picked = values->items[roll(mutation->dice, (uint32_t)values->count)];
    uint32_t seen = 0;
    for (size_t i = 0; i < values->count; i++) {
        if (is_like(values->items[i], &pattern) && roll(mutation->dice, ++seen) == 0) {
            picked = values->items[i];
        }
    }
    return picked;
}

static Json *pick_of_kind(const Mutation *mutation, JsonKind kind) {
    return pick_like(mutation, &mutation->values, (Json){.kind = kind});
}

static Json *pick_any(const Mutation *mutation) {
    return mutation->values.items[roll(mutation->dice, (uint32_t)mutation->values.count)];
}

static const char *draw_numeral(const Mutation *mutation) {
    static const char *const numerals[] = {
        "0",           "0",   "1",     "1",     "2",        "2",          "3",
        "4",           "5",   "7",     "12",    "13",       "32",         "64",
        "-1",          "-1",  "-2",    "1000",  "65536",    "1073741824", "2147483647",
        "-2147483648", "0.5", "1e300", "1e-50", "Infinity", "NaN",        "9223372036854775807"};
    return numerals[roll(mutation->dice, COUNT_OF(numerals))];
}

/* ---- Changing ------------------------------------------------------------------------------- */

static void replace(Json *json, Json content) {
    content.key = json->key;
    content.next = json->next;
    *json = content;
}

static void set_text(Json *json, JsonKind kind, const char *text) {
    replace(json, (Json){kind, .text = {text, strlen(text)}});
}

static Json *copy_of(const Mutation *mutation, const Json *json) {
    Json *copy = lc_duplicate_in(mutation->attempt, mutation->attempt->arena, json, sizeof *json);
    const Json **link = &copy->first;
    for (const Json *inner = json->first; inner != NULL; inner = inner->next) {
        Json *inner_copy = copy_of(mutation, inner);
        *link = inner_copy;
        link = &inner_copy->next;
    }
    copy->next = NULL;
    return copy;
}

static void change_number(const Mutation *mutation) {
    set_text(pick_of_kind(mutation, JSON_NUMBER), JSON_NUMBER, draw_numeral(mutation));
}

/* Sizes that had to agree still do. */
static void change_number_throughout(const Mutation *mutation) {
    lichen_string old = pick_of_kind(mutation, JSON_NUMBER)->text;
    const char *numeral = draw_numeral(mutation);
    for (size_t i = 0; i < mutation->values.count; i++) {
        Json *json = mutation->values.items[i];
        if (json->kind == JSON_NUMBER && json->text.size == old.size &&
            memcmp(json->text.bytes, old.bytes, old.size) == 0) {
            set_text(json, JSON_NUMBER, numeral);
        }
    }
}

static void change_flag(const Mutation *mutation) {
    bool was_true = roll(mutation->dice, 2) == 0;
    Json *flag = pick_of_kind(mutation, was_true ? JSON_TRUE : JSON_FALSE);
    set_text(flag, was_true ? JSON_FALSE : JSON_TRUE, was_true ? "false" : "true");
}

/* This also connects vertices anew. */
static void change_string(const Mutation *mutation) {
    replace(pick_of_kind(mutation, JSON_STRING),
            *copy_of(mutation, pick_of_kind(mutation, JSON_STRING)));
}

static void change_class(const Mutation *mutation) {
    uint32_t family_count = 0;
    while (lc_dl4j_families[family_count] != NULL) {
        family_count++;
    }
    const LayerFamily *family = lc_dl4j_families[roll(mutation->dice, family_count)];
    set_text(pick_like(mutation, &mutation->values, (Json){.key = "@class"}), JSON_STRING,
             family->rows[roll(mutation->dice, (uint32_t)family->count)].name);
}

static void take_donated_value(const Mutation *mutation) {
    Json *json = pick_any(mutation);
    replace(json, *copy_of(mutation, pick_like(mutation, &mutation->donated, *json)));
}

static void take_donated_layer(const Mutation *mutation) {
    static const char *const keys[] = {"layer", "layer", "underlying", "inputPreProcessors"};
    Json pattern = {.key = keys[roll(mutation->dice, COUNT_OF(keys))]};
    replace(pick_like(mutation, &mutation->values, pattern),
            *copy_of(mutation, pick_like(mutation, &mutation->donated, pattern)));
}

/* A list gets an item, or an object a member, from the like place in the donor. */
static void add_donated_part(const Mutation *mutation) {
    Json *container = pick_of_kind(mutation, roll(mutation->dice, 2) ? JSON_ARRAY : JSON_OBJECT);
    const Json *part = pick_like(mutation, &mutation->donated, *container)->first;
    while (part != NULL && part->next != NULL && roll(mutation->dice, 5) != 0) {
        part = part->next;
    }
    if (part == NULL) {
        return;
    }
    const Json **link = &container->first;
    while (*link != NULL && roll(mutation->dice, 4) != 0) {
        link = &((Json *)*link)->next;
    }
    Json *copy = copy_of(mutation, part);
    copy->next = *link;
    *link = copy;
}

static void remove_part(const Mutation *mutation) {
    Json *json = pick_any(mutation);
    const Json **link = json->first != NULL && roll(mutation->dice, 2) ? &json->first : &json->next;
    if (*link != NULL) {
        *link = (*link)->next;
    }
}

/* ---- Writing -------------------------------------------------------------------------------- */

typedef struct Writer {
    char *text; /* NULL while it only measures. */
    size_t size;
} Writer;

static void put(Writer *writer, const char *bytes, size_t size) {
    if (writer->text != NULL) {
        memcpy(writer->text + writer->size, bytes, size);
    }
    writer->size += size;
}

static void put_string(Writer *writer, const char *string) {
    put(writer, "\"", 1);
    for (const char *letter = string; *letter != '\0'; letter++) {
        char escape[8] = "";
        if ((uint8_t)*letter < ' ' || *letter == '"' || *letter == '\\') {
            lc_text_append(escape, sizeof escape, "\\u%04x", *letter);
            put(writer, escape, strlen(escape));
        } else {
            put(writer, letter, 1);
        }
    }
    put(writer, "\"", 1);
}

static void put_value(Writer *writer, const Json *json) {
    bool is_object = json->kind == JSON_OBJECT;
    if (json->kind == JSON_STRING) {
        put_string(writer, json->text.bytes);
        return;
    }
    if (!is_object && json->kind != JSON_ARRAY) {
        put(writer, json->text.bytes, json->text.size);
        return;
    }
    put(writer, is_object ? "{" : "[", 1);
    for (const Json *inner = json->first; inner != NULL; inner = inner->next) {
        put(writer, ",", inner != json->first);
        if (is_object) {
            put_string(writer, inner->key != NULL ? inner->key : "0");
            put(writer, ":", 1);
        }
        put_value(writer, inner);
    }
    put(writer, is_object ? "}" : "]", 1);
}

lichen_string mutate_configuration(Attempt *attempt, Dice *dice, lichen_string text,
                                   lichen_string donor) {
    /* Those that are listed twice are chosen twice as often. */
    static void (*const changes[])(const Mutation *) = {
        change_number,      change_number,    change_number_throughout, change_flag,
        change_string,      change_class,     take_donated_value,       take_donated_value,
        take_donated_layer, add_donated_part, add_donated_part,         remove_part};
    Mutation mutation = {.attempt = attempt, .dice = dice};
    const Json *root = lc_json_parse(attempt, attempt->arena, text);
    gather(attempt, root, &mutation.values);
    gather(attempt, lc_json_parse(attempt, attempt->arena, donor), &mutation.donated);
    for (uint32_t left = 1 + roll(dice, MOST_CHANGES); left > 0; left--) {
        changes[roll(dice, COUNT_OF(changes))](&mutation);
    }
    Writer measurer = {0};
    put_value(&measurer, root);
    Writer writer = {ALLOCATE(attempt, char, measurer.size), 0};
    put_value(&writer, root);
    return (lichen_string){writer.text, writer.size};
}
