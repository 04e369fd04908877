#include "natives.h"

#include <stdlib.h>
#include <string.h>

#include "operations.h"

enum { MOST_AXES = 12 };

static void throw_lack_of_memory(JNIEnv *java) {
    jclass error = (*java)->FindClass(java, "java/lang/OutOfMemoryError");
    if (error != NULL) {
        (*java)->ThrowNew(java, error, "lichen has no native memory for a message");
    }
}

/* Frees the reply's own bytes. */
static jbyteArray hand_over(JNIEnv *java, Reply *reply) {
    jbyteArray array = NULL;
    if (reply->lacks_memory || reply->size > INT32_MAX) {
        throw_lack_of_memory(java);
    } else {
        array = (*java)->NewByteArray(java, (jsize)reply->size);
    }
    if (array != NULL) {
        (*java)->SetByteArrayRegion(java, array, 0, (jsize)reply->size, (jbyte *)reply->bytes);
    }
    free(reply->bytes);
    return array;
}

static jbyteArray hand_over_failure(JNIEnv *java, const lichen_error *error) {
    Reply reply = {0};
    put_integer(&reply, error->code);
    put_text(&reply, error->message);
    return hand_over(java, &reply);
}

static lichen_status perform(const Call *call) {
    static const Operation *const lists[] = {session_operations, value_operations,
                                             library_operations, picture_operations,
                                             model_operations,   chain_operations};
    const char *name = next_text(call->request);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        for (const Operation *operation = lists[i]; operation->name != NULL; operation++) {
            if (strcmp(operation->name, name) == 0) {
                return operation->perform(call);
            }
        }
    }
    return fail(call->error, LICHEN_ERROR_ARGUMENT, "the native library is of another release");
}

/* A reply begins with its status, and that of a failure then has only the message. */
static jbyteArray JNICALL answer(JNIEnv *java, jclass owner, jbyteArray message, jint size,
                                 jobject callbacks) {
    (void)owner;
    char *bytes = malloc((size_t)size);
    if (bytes == NULL) {
        throw_lack_of_memory(java);
        return NULL;
    }
    (*java)->GetByteArrayRegion(java, message, 0, size, (jbyte *)bytes);
    Request request = {bytes, java, callbacks};
    Reply reply = {0};
    lichen_error error;
    put_integer(&reply, LICHEN_OK);
    lichen_status status = perform(&(Call){&request, &reply, &error});
    free(bytes);
    if (status == LICHEN_OK) {
        return hand_over(java, &reply);
    }
    free(reply.bytes);
    return (*java)->ExceptionCheck(java) ? NULL : hand_over_failure(java, &error);
}

static jlong JNICALL address_of(JNIEnv *java, jclass owner, jobject buffer) {
    (void)owner;
    return (intptr_t)(*java)->GetDirectBufferAddress(java, buffer);
}

/* The collector waits while an array is pinned, so that is never for longer than a copy. */
static void JNICALL copy(JNIEnv *java, jclass owner, jarray array, jlong offset, jlong pitch,
                         jlong address, jlong row_bytes, jint rows, jboolean is_into_array) {
    (void)owner;
    char *elements = (*java)->GetPrimitiveArrayCritical(java, array, NULL);
    if (elements == NULL) {
        return;
    }
    for (jint row = 0; row < rows; row++) {
        char *inside = elements + offset + row * pitch;
        char *outside = (char *)(intptr_t)address + row * row_bytes;
        memcpy(is_into_array ? inside : outside, is_into_array ? outside : inside,
               (size_t)row_bytes);
    }
    (*java)->ReleasePrimitiveArrayCritical(java, array, elements, is_into_array ? 0 : JNI_ABORT);
}

static jbyteArray JNICALL run(JNIEnv *java, jclass owner, jlong session) {
    (void)owner;
    lichen_error error;
    if (lichen_session_run((lichen_session *)(intptr_t)session, &error) != LICHEN_OK) {
        return hand_over_failure(java, &error);
    }
    return NULL;
}

static jlong JNICALL held_bytes(JNIEnv *java, jclass owner, jlong session) {
    (void)java;
    (void)owner;
    return (jlong)lichen_session_held_bytes((const lichen_session *)(intptr_t)session);
}

static jlong JNICALL output(JNIEnv *java, jclass owner, jlong session, jint index) {
    (void)java;
    (void)owner;
    return (intptr_t)lichen_session_output((const lichen_session *)(intptr_t)session,
                                           (size_t)index);
}

static void JNICALL describe(JNIEnv *java, jclass owner, jlong address, jlongArray header) {
    enum { KIND, TYPE, ELEMENTS, RANK, SHAPE };
    (void)owner;
    const lichen_value *value = (const lichen_value *)(intptr_t)address;
    jlong fields[SHAPE + MOST_AXES];
    int32_t rank = lichen_value_rank(value);
    fields[KIND] = lichen_value_kind(value);
    fields[TYPE] = lichen_value_type(value);
    fields[ELEMENTS] = (intptr_t)lichen_value_data(value);
    fields[RANK] = rank;
    for (int32_t axis = 0; axis < rank; axis++) {
        fields[SHAPE + axis] = lichen_value_shape(value)[axis];
    }
    (*java)->SetLongArrayRegion(java, header, 0, SHAPE + rank, fields);
}

void *find_native(const char *outline) {
    static const struct {
        const char *outline;
        void *function;
    } natives[] = {
        {"(LIL)L", (void *)answer},  {"(L)J", (void *)address_of}, {"(LJJJJIZ)V", (void *)copy},
        {"(J)L", (void *)run},       {"(J)J", (void *)held_bytes}, {"(JI)J", (void *)output},
        {"(JL)V", (void *)describe},
    };
    for (size_t i = 0; i < sizeof natives / sizeof *natives; i++) {
        if (strcmp(natives[i].outline, outline) == 0) {
            return natives[i].function;
        }
    }
    return NULL;
}
