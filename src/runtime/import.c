#include "runtime/import.h"

#include "base/byte_count.h"

#include <string.h>

void *lc_import_densely(Import *import, lichen_type type, const Shape *shape) {
    uint64_t bytes = (uint64_t)(shape_count(shape) * type_size(type));
    import->expanded_bytes += bytes;
    uint64_t limit = (uint64_t)import->options.inflation_limit;
    limit = limit != 0 ? limit : (uint64_t)4 << 30;
    if (import->expanded_bytes > limit) {
        lc_abandon(import->attempt, LICHEN_ERROR_LIMIT,
                   "its shape %s takes the model's sparse tensors past the limit of %s, which the "
                   "option inflation_limit sets",
                   lc_shape_text(shape).text, byte_count_text(limit).text);
    }
    return ALLOCATE(import->attempt, char, (size_t)bytes);
}

void lc_import_describe(Import *import, const char *key, const char *text) {
    if (text[0] != '\0') {
        lichen_metadata entry = {.key = key, .value = text};
        LIST_APPEND(import->attempt, import->description->metadata, entry);
    }
}

static const char *keep_message(Import *import, const lichen_error *written) {
    return lc_duplicate_text(import->attempt, written->message, strlen(written->message));
}

/* Writing an error is also what cleans the names from a model. */
const char *lc_import_text(Import *import, const char *format, ...) {
    lichen_error written;
    va_list list;
    va_start(list, format);
    lc_fail_with_list(&written, LICHEN_OK, format, list);
    va_end(list);
    return keep_message(import, &written);
}

void lc_import_warn(Import *import, const char *format, ...) {
    lichen_error written;
    va_list list;
    va_start(list, format);
    lc_fail_with_list(&written, LICHEN_OK, format, list);
    va_end(list);
    LIST_APPEND(import->attempt, import->description->warnings, keep_message(import, &written));
}

static const lichen_value_info *const *list_ports(Import *import, const Port *ports, size_t count) {
    const lichen_value_info **infos = ALLOCATE(import->attempt, const lichen_value_info *, count);
    for (size_t i = 0; i < count; i++) {
        infos[i] = &ports[i].info;
    }
    return infos;
}

void lc_import_finish(Import *import) {
    for (size_t i = 0; i < import->program->signatures.count; i++) {
        const Signature *signature = import->program->signatures.items[i];
        if (signature->name == NULL) {
            continue;
        }
        lichen_signature described = {
            signature->name, signature->inputs.count,
            list_ports(import, signature->inputs.items, signature->inputs.count),
            signature->outputs.count,
            list_ports(import, signature->outputs.items, signature->outputs.count)};
        LIST_APPEND(import->attempt, import->description->signatures, described);
    }
}
