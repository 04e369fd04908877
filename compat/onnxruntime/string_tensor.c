#include "string_tensor.h"

#include "status.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

static bool holds_strings(const OrtValue *value) {
    return is_tensor(value) && value->type == LICHEN_STRING;
}

static lichen_string *element(const OrtValue *value, size_t index) {
    return (lichen_string *)value->data + index;
}

void lc_ort_strings_free(OrtValue *value) {
    for (size_t i = 0; i < value->count; i++) {
        free((void *)element(value, i)->bytes);
    }
}

static OrtStatus *set_element(OrtValue *value, size_t index, const char *bytes, size_t size) {
    char *copy = malloc(size + 1);
    if (copy == NULL) {
        return lc_ort_out_of_memory();
    }
    if (size > 0) {
        memcpy(copy, bytes, size);
    }
    free((void *)element(value, index)->bytes);
    *element(value, index) = (lichen_string){copy, size};
    return NULL;
}

OrtStatus *lc_ort_strings_copy(OrtValue *value, const lichen_string *source) {
    OrtStatus *status = NULL;
    for (size_t i = 0; i < value->count && status == NULL; i++) {
        status = set_element(value, i, source[i].bytes, source[i].size);
    }
    return status;
}

OrtStatus *FillStringTensorElement(OrtValue *value, const char *text, size_t index) {
    REQUIRE(holds_strings(value) && index < value->count && text != NULL);
    return set_element(value, index, text, strlen(text));
}

OrtStatus *FillStringTensor(OrtValue *value, const char *const *texts, size_t count) {
    REQUIRE(holds_strings(value) && count == value->count && (texts != NULL || count == 0));
    OrtStatus *status = NULL;
    for (size_t i = 0; i < count && status == NULL; i++) {
        status = FillStringTensorElement(value, texts[i], i);
    }
    return status;
}

OrtStatus *GetResizedStringTensorElementBuffer(OrtValue *value, size_t index, size_t size,
                                               char **out) {
    REQUIRE(holds_strings(value) && index < value->count && size < SIZE_MAX && out != NULL);
    lichen_string *string = element(value, index);
    char *bytes = realloc((void *)string->bytes, size + 1);
    if (bytes == NULL) {
        return lc_ort_out_of_memory();
    }
    if (size > string->size) {
        memset(bytes + string->size, 0, size - string->size);
    }
    *string = (lichen_string){bytes, size};
    *out = bytes;
    return NULL;
}

OrtStatus *GetStringTensorElementLength(const OrtValue *value, size_t index, size_t *out) {
    REQUIRE(holds_strings(value) && index < value->count && out != NULL);
    *out = element(value, index)->size;
    return NULL;
}

OrtStatus *GetStringTensorElement(const OrtValue *value, size_t capacity, size_t index,
                                  void *buffer) {
    REQUIRE(holds_strings(value) && index < value->count);
    const lichen_string *string = element(value, index);
    if (string->size > 0) {
        REQUIRE(buffer != NULL && capacity >= string->size);
        memcpy(buffer, string->bytes, string->size);
    }
    return NULL;
}

OrtStatus *GetStringTensorDataLength(const OrtValue *value, size_t *out) {
    REQUIRE(holds_strings(value) && out != NULL);
    *out = 0;
    for (size_t i = 0; i < value->count; i++) {
        *out += element(value, i)->size;
    }
    return NULL;
}

OrtStatus *GetStringTensorContent(const OrtValue *value, void *buffer, size_t capacity,
                                  size_t *offsets, size_t count) {
    REQUIRE(holds_strings(value) && count == value->count && (offsets != NULL || count == 0));
    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        const lichen_string *string = element(value, i);
        offsets[i] = offset;
        if (string->size > 0) {
            REQUIRE(buffer != NULL && capacity - offset >= string->size);
            memcpy((char *)buffer + offset, string->bytes, string->size);
            offset += string->size;
        }
    }
    return NULL;
}
