/* Reading and checking a layer's fields. */
#include "dl4j/layer.h"
#include "dl4j/names.h"

static NORETURN void reject_value(const Layer *layer, const char *key, const Json *value,
                                  const char *expected) {
    enum { LONGEST_QUOTED = 60 };
    if (value == NULL) {
        lc_layer_reject(layer, "the field \"%s\" is missing", key);
    }
    if (value->kind != JSON_NUMBER || value->text.size > LONGEST_QUOTED) {
        lc_layer_reject(layer, "the field \"%s\" holds %s; expected %s", key,
                        lc_json_kind_name(value->kind), expected);
    }
    lc_layer_reject(layer, "the field \"%s\" holds %.*s; expected %s", key, (int)value->text.size,
                    value->text.bytes, expected);
}

const Json *lc_field(const Layer *layer, const char *key) {
    const Json *field = layer->fields != NULL ? layer->fields->first : NULL;
    while (field != NULL && (field->kind == JSON_NULL || !same_letters(field->key, key))) {
        field = field->next;
    }
    return field;
}

const Json *lc_field_required(const Layer *layer, const char *key, JsonKind kind) {
    const Json *field = lc_field(layer, key);
    if (field == NULL || field->kind != kind) {
        reject_value(layer, key, field, lc_json_kind_name(kind));
    }
    return field;
}

bool lc_field_flag(const Layer *layer, const char *key, bool otherwise) {
    const Json *field = lc_field(layer, key);
    if (field != NULL && field->kind != JSON_TRUE && field->kind != JSON_FALSE) {
        reject_value(layer, key, field, "true or false");
    }
    return field != NULL ? field->kind == JSON_TRUE : otherwise;
}

double lc_field_real(const Layer *layer, const char *key, double otherwise) {
    const Json *field = lc_field(layer, key);
    double real = otherwise;
    if (field != NULL && !lc_json_real(field, &real)) {
        reject_value(layer, key, field, "a number");
    }
    return real;
}

static int64_t read_integer(const Layer *layer, const char *key, const Json *value) {
    int64_t integer;
    if (!lc_json_integer(value, &integer) || integer < INT32_MIN || integer > INT32_MAX) {
        reject_value(layer, key, value, "a 32-bit integer");
    }
    return integer;
}

int64_t lc_field_integer(const Layer *layer, const char *key, int64_t otherwise) {
    const Json *field = lc_field(layer, key);
    return field != NULL ? read_integer(layer, key, field) : otherwise;
}

int64_t lc_field_size(const Layer *layer, const char *key) {
    int64_t size = lc_field_integer(layer, key, 0);
    if (size < 1) {
        reject_value(layer, key, lc_field(layer, key), "1 or more");
    }
    return size;
}

static Integers read_integers(const Layer *layer, const char *key, const Json *field) {
    if (field == NULL) {
        return (Integers){0};
    }
    size_t count = field->kind == JSON_ARRAY ? field->count : 1;
    const Json *item = field->kind == JSON_ARRAY ? field->first : field;
    int64_t *items = ALLOCATE(layer->attempt, int64_t, count);
    for (size_t i = 0; i < count; i++, item = item->next) {
        items[i] = read_integer(layer, key, item);
    }
    return (Integers){items, (int64_t)count, true};
}

Integers lc_field_integers(const Layer *layer, const char *key) {
    return read_integers(layer, key, lc_field(layer, key));
}

const int64_t *lc_field_list(const Layer *layer, const char *key, int count, int64_t least) {
    return lc_layer_list(layer, key, lc_field(layer, key), count, least);
}

const int64_t *lc_layer_list(const Layer *layer, const char *key, const Json *value, int count,
                             int64_t least) {
    Integers list = read_integers(layer, key, value);
    if (!list.is_given) {
        reject_value(layer, key, NULL, "a list");
    }
    if (list.count < count) {
        lc_layer_reject(layer, "the field \"%s\" holds %" PRId64 " numbers; expected %d", key,
                        list.count, count);
    }
    for (int i = 0; i < count; i++) {
        if (list.items[i] < least) {
            lc_layer_reject(layer,
                            "the field \"%s\" holds %" PRId64 "; expected %" PRId64 " or more", key,
                            list.items[i], least);
        }
    }
    return list.items;
}

int lc_field_choice(const Layer *layer, const char *key, const char *const *choices) {
    if (lc_field(layer, key) == NULL) {
        return 0;
    }
    const char *word = lc_field_required(layer, key, JSON_STRING)->text.bytes;
    char expected[128] = "";
    for (int i = 0; choices[i] != NULL; i++) {
        if (same_letters(word, choices[i])) {
            return i;
        }
        lc_text_append(expected, sizeof expected, "%s%s", i > 0 ? ", " : "", choices[i]);
    }
    lc_layer_reject(layer, "the field \"%s\" holds \"%.60s\"; expected one of %s", key, word,
                    expected);
}
