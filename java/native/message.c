#include "message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIELD_BYTES = 8, SMALLEST_REPLY = 256 };

static size_t padded(size_t size) {
    return (size / FIELD_BYTES + 1) * FIELD_BYTES;
}

int64_t next_integer(Request *request) {
    int64_t integer;
    memcpy(&integer, request->next, FIELD_BYTES);
    request->next += FIELD_BYTES;
    return integer;
}

double next_real(Request *request) {
    double real;
    memcpy(&real, request->next, FIELD_BYTES);
    request->next += FIELD_BYTES;
    return real;
}

void *next_pointer(Request *request) {
    return (void *)(intptr_t)next_integer(request);
}

lichen_string next_bytes(Request *request) {
    int64_t size = next_integer(request);
    if (size < 0) {
        return (lichen_string){NULL, 0};
    }
    lichen_string bytes = {request->next, (size_t)size};
    request->next += padded(bytes.size);
    return bytes;
}

const char *next_text(Request *request) {
    return next_bytes(request).bytes;
}

const int64_t *next_shape(Request *request, int32_t *rank) {
    lichen_string sizes = next_bytes(request);
    *rank = sizes.bytes == NULL ? LICHEN_UNKNOWN : (int32_t)(sizes.size / sizeof(int64_t));
    return (const int64_t *)sizes.bytes;
}

/* Appends `size` bytes, and then zeros up to `room`. */
static void append(Reply *reply, const void *bytes, size_t size, size_t room) {
    if (reply->capacity - reply->size < room) {
        size_t capacity = 2 * reply->size + room + SMALLEST_REPLY;
        char *grown = realloc(reply->bytes, capacity);
        if (grown == NULL) {
            reply->lacks_memory = true;
            return;
        }
        reply->bytes = grown;
        reply->capacity = capacity;
    }
    memcpy(reply->bytes + reply->size, bytes, size);
    memset(reply->bytes + reply->size + size, 0, room - size);
    reply->size += room;
}

void put_integer(Reply *reply, int64_t integer) {
    append(reply, &integer, FIELD_BYTES, FIELD_BYTES);
}

void put_real(Reply *reply, double real) {
    append(reply, &real, FIELD_BYTES, FIELD_BYTES);
}

void put_pointer(Reply *reply, const void *pointer) {
    put_integer(reply, (intptr_t)pointer);
}

void put_bytes(Reply *reply, const void *bytes, size_t size) {
    put_integer(reply, bytes == NULL ? -1 : (int64_t)size);
    if (bytes != NULL) {
        append(reply, bytes, size, padded(size));
    }
}

void put_text(Reply *reply, const char *text) {
    put_bytes(reply, text, text == NULL ? 0 : strlen(text));
}

lichen_status put_handle(Reply *reply, const void *handle, const lichen_error *error) {
    if (handle == NULL) {
        return error->code;
    }
    put_pointer(reply, handle);
    return LICHEN_OK;
}

lichen_status fail(lichen_error *error, lichen_status status, const char *message) {
    error->code = status;
    snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}
