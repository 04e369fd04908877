/* What a running chain asks of Java. Each question is a long[] that begins with its kind, for the
 * Predicate that came with the request: see Callbacks.java. */
#ifndef LICHEN_JNI_CALLBACKS_H
#define LICHEN_JNI_CALLBACKS_H

#include "lichen_image.h"
#include "message.h"

/* It holds Java's objects only during a run, so a chain never keeps a class loader alive. */
typedef struct Callbacks {
    JavaVM *machine;
    jobject predicate;
    jmethodID test;
} Callbacks;

lichen_status begin_callbacks(Callbacks *callbacks, const Request *request, lichen_error *error);
void end_callbacks(Callbacks *callbacks, const Request *request);

/* The user data of these three is the Callbacks. */
lichen_status read_from_java(void *user_data, const lichen_region *region, void *pixels,
                             lichen_error *error);
lichen_status write_to_java(void *user_data, const lichen_region *region, void *pixels,
                            lichen_error *error);
int32_t report_to_java(void *user_data, double fraction);

typedef struct JavaFunction {
    const Callbacks *callbacks;
    int64_t stage;
} JavaFunction;

/* Its user data is a JavaFunction. */
lichen_status compute_in_java(void *user_data, const lichen_tile *tile, lichen_error *error);

#endif
