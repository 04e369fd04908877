/* How Java and C talk, apart from the few calls on a run's own path: Java sends a request, which
 * names an operation and lists its arguments, and gets a reply. Request.java and Reply.java are the
 * other end. JNI thus knows no class of lichen's, so these may all be renamed or removed.
 *
 * A field is a 64-bit integer or float in the machine's order, or bytes: their count (-1 for
 * none), then themselves, then one to eight zeros up to a multiple of eight. */
#ifndef LICHEN_JNI_MESSAGE_H
#define LICHEN_JNI_MESSAGE_H

#include <jni.h>
#include <stdbool.h>

#include "lichen.h"

/* Both ends are one release, so a request is not checked against what its reader expects. */
typedef struct Request {
    const char *next;
    JNIEnv *java;
    jobject callbacks; /* A Predicate<long[]>, or NULL. */
} Request;

int64_t next_integer(Request *request);
double next_real(Request *request);
void *next_pointer(Request *request);

/* These are valid until the operation returns, and aligned for any element. */
lichen_string next_bytes(Request *request);
const char *next_text(Request *request);
const int64_t *next_shape(Request *request, int32_t *rank);

typedef struct Reply {
    char *bytes;
    size_t size;
    size_t capacity;
    bool lacks_memory; /* Set once a field has not fitted. */
} Reply;

void put_integer(Reply *reply, int64_t integer);
void put_real(Reply *reply, double real);
void put_pointer(Reply *reply, const void *pointer);
void put_bytes(Reply *reply, const void *bytes, size_t size);
void put_text(Reply *reply, const char *text);

/* Puts a handle that the library has made, or else returns the status of its failure. */
lichen_status put_handle(Reply *reply, const void *handle, const lichen_error *error);

lichen_status fail(lichen_error *error, lichen_status status, const char *message);

#endif
