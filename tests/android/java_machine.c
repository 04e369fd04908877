/* As much of a Java machine as JNI_OnLoad uses. A string or a class is a pointer to its text. */
#include "java_machine.h"

#include <jni.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *property;

static jobject from_text(JNIEnv *java, const char *text) {
    (void)java;
    return (jobject)text;
}

static jmethodID find_method(JNIEnv *java, jclass owner, const char *name, const char *signature) {
    (void)java;
    (void)owner;
    (void)signature;
    return (jmethodID)name;
}

static jobject get_property(JNIEnv *java, jclass owner, jmethodID method, ...) {
    (void)owner;
    (void)method;
    return from_text(java, property);
}

static jboolean has_exception(JNIEnv *java) {
    (void)java;
    return JNI_FALSE;
}

static jsize measure_text(JNIEnv *java, jstring text) {
    (void)java;
    return (jsize)strlen((const char *)text);
}

static void copy_text(JNIEnv *java, jstring text, jsize start, jsize length, char *copy) {
    (void)java;
    memcpy(copy, (const char *)text + start, (size_t)length);
}

static jint print_methods(JNIEnv *java, jclass owner, const JNINativeMethod *methods, jint count) {
    (void)java;
    for (jint i = 0; i < count; i++) {
        char line[256];
        snprintf(line, sizeof line, "%s.%s\n", (const char *)owner, methods[i].name);
        if (write(1, line, strlen(line)) < 0) {
            return JNI_ERR;
        }
    }
    return JNI_OK;
}

static jint get_environment(JavaVM *machine, void **result, jint version) {
    static const struct JNINativeInterface_ functions = {
        .FindClass = from_text,
        .NewStringUTF = from_text,
        .GetStaticMethodID = find_method,
        .CallStaticObjectMethod = get_property,
        .ExceptionCheck = has_exception,
        .GetStringLength = measure_text,
        .GetStringUTFLength = measure_text,
        .GetStringUTFRegion = copy_text,
        .RegisterNatives = print_methods,
    };
    static JNIEnv environment = &functions;
    (void)machine;
    *result = (void *)&environment;
    /* The newest that Android has. */
    return version <= JNI_VERSION_1_6 ? JNI_OK : JNI_EVERSION;
}

bool load_into_java_machine(char *binding) {
    static const struct JNIInvokeInterface_ functions = {.GetEnv = get_environment};
    JavaVM machine = &functions;
    property = binding;
    return JNI_OnLoad(&machine, NULL) == JNI_VERSION_1_6;
}
