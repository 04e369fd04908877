/* The part of <jni.h> that differs by system. A JDK has only its own system's, and this serves all
 * that lichen is built for. */
#ifndef LICHEN_JNI_MD_H
#define LICHEN_JNI_MD_H

#include <stdint.h>

#if defined(_WIN32)
#define JNIEXPORT __declspec(dllexport)
#else
#define JNIEXPORT __attribute__((visibility("default")))
#endif
#define JNIIMPORT
#define JNICALL

typedef int8_t jbyte;
typedef int32_t jint;
typedef int64_t jlong;

#endif
