/* From an object of the configuration to its class. */
#include "dl4j/names.h"
#include "dl4j/network.h"
#include "runtime/custom.h"

#define LIST_FAMILY(name) &lc_dl4j_##name,
const LayerFamily *const lc_dl4j_families[] = {EACH_LAYER_FAMILY(LIST_FAMILY) NULL};

#define ACTIVATION_PREFIX "Activation"

static const char *simple_name(const char *class_name) {
    const char *simple = class_name;
    for (const char *letter = class_name; *letter != '\0'; letter++) {
        if (*letter == '.' || *letter == '$') {
            simple = letter + 1;
        }
    }
    return simple;
}

/* A user's class may have the simple name of a standard one. */
static bool may_be_standard(const char *class_name) {
    static const char *const packages[] = {
        "org.deeplearning4j.nn.conf.", "org.deeplearning4j.nn.modelimport.keras.preprocessors.",
        "org.deeplearning4j.preprocessors.", "org.nd4j.linalg.activations.impl."};
    bool is_standard = strchr(class_name, '.') == NULL;
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        is_standard |= starts_with(class_name, packages[i]);
    }
    return is_standard;
}

static bool has_name(const LayerClass *row, Role role, const char *name) {
    return same_letters(name, row->name) ||
           (row->old_name != NULL && same_letters(name, row->old_name)) ||
           (role == ROLE_ACTIVATION && same_letters(name, row->name + strlen(ACTIVATION_PREFIX)));
}

static const LayerClass *find_standard(Role role, const char *class_name) {
    const char *name = simple_name(class_name);
    if (!may_be_standard(class_name)) {
        return NULL;
    }
    for (const LayerFamily *const *family = lc_dl4j_families; *family != NULL; family++) {
        for (size_t i = 0; (*family)->role == role && i < (*family)->count; i++) {
            if (has_name(&(*family)->rows[i], role, name)) {
                return &(*family)->rows[i];
            }
        }
    }
    return NULL;
}

const lichen_operator *lc_dl4j_find_custom(const Network *network, const char *class_name) {
    const CustomOperator *operators = network->import->operators;
    const lichen_operator *definition = lc_custom_find(operators, NULL, class_name);
    return definition != NULL ? definition
                              : lc_custom_find(operators, NULL, simple_name(class_name));
}

/* An object names its class in the field "@class". Before 1.0.0-beta it was instead wrapped in an
 * object with the name as its one key, and before 0.7.2 an activation was only its name. */
const char *lc_layer_unwrap(Layer *layer, const Json *object) {
    const Json *tag = lc_json_member(object, "@class");
    if (tag != NULL && tag->kind == JSON_STRING) {
        layer->fields = object;
        return tag->text.bytes;
    }
    if (object != NULL && object->kind == JSON_STRING && layer->role == ROLE_ACTIVATION) {
        return object->text.bytes;
    }
    if (object == NULL || object->kind != JSON_OBJECT || object->count != 1 ||
        object->first->kind != JSON_OBJECT) {
        lc_layer_reject(layer, "expected an object that names its class, but found %s",
                        object == NULL                ? "nothing"
                        : object->kind == JSON_OBJECT ? "one that does not"
                                                      : lc_json_kind_name(object->kind));
    }
    layer->fields = object->first;
    return object->first->key;
}

/* Only its full name overrides a standard class, since "LSTM" may be meant for another format. */
static const LayerClass *choose_row(const Layer *layer, const char *class_name) {
    const LayerClass *standard = find_standard(layer->role, class_name);
    const lichen_operator *custom = lc_dl4j_find_custom(layer->network, class_name);
    if (custom != NULL && (standard == NULL || strchr(custom->name, '.') != NULL)) {
        return &lc_dl4j_custom_row;
    }
    return standard != NULL ? standard : &lc_dl4j_unsupported_row;
}

static bool puts_channels_last(const Layer *layer) {
    static const char *const layouts[] = {"NCW", "NWC", "NCHW", "NHWC", "NCDHW", "NDHWC", NULL};
    const char *key = layer->row->layout_key;
    return key != NULL && ends_with(layouts[lc_field_choice(layer, key, layouts)], "C");
}

Layer lc_layer_open(Network *network, const char *name, Role role, const Json *object) {
    static const char *const roles[] = {"layer", "vertex", "preprocessor", "activation"};
    Layer layer = {.network = network,
                   .attempt = network->attempt,
                   .role = role,
                   .name = name,
                   .class_name = roles[role]};
    const char *class_name = lc_layer_unwrap(&layer, object);
    layer.row = choose_row(&layer, class_name);
    layer.class_name = layer.row->name != NULL
                           ? layer.row->name
                           : lc_duplicate_text(network->attempt, class_name, strlen(class_name));
    layer.is_channels_last = puts_channels_last(&layer);
    return layer;
}

Layer lc_layer_open_field(const Layer *layer, const char *key, Role role) {
    const Json *object = lc_field(layer, key);
    if (object == NULL) {
        lc_layer_reject(layer, "the field \"%s\" is missing", key);
    }
    return lc_layer_open(layer->network, layer->name, role, object);
}
