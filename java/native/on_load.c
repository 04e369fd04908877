/* Binds Native.java's methods, whatever shading and minifying have called them.
 *
 * While Library.java loads this, a system property has lines for the release and the class's name,
 * then three for each method: its name, its descriptor and its outline. Nothing is remembered here,
 * so one copy of the library serves any number of class loaders. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lichen.h"
#include "natives.h"

#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <dlfcn.h>
#endif

static const char property[] = "lichen.binding";

/* The JVM unloads a library with its class loader, even if a forgotten model's threads are in it.
 * On other systems the linker's -z nodelete prevents that. */
static void stay_loaded(void) {
#if defined(_WIN32)
    HMODULE module;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       property, &module);
#elif defined(__APPLE__)
    Dl_info library;
    if (dladdr(property, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
#endif
}

/* Returns a copy for the caller to free, or NULL. */
static char *read_property(JNIEnv *java) {
    jclass system = (*java)->FindClass(java, "java/lang/System");
    if (system == NULL) {
        return NULL;
    }
    jmethodID get = (*java)->GetStaticMethodID(java, system, "getProperty",
                                               "(Ljava/lang/String;)Ljava/lang/String;");
    jstring key = get == NULL ? NULL : (*java)->NewStringUTF(java, property);
    jstring value = key == NULL ? NULL : (*java)->CallStaticObjectMethod(java, system, get, key);
    if ((*java)->ExceptionCheck(java) || value == NULL) {
        return NULL;
    }
    char *text = calloc((size_t)(*java)->GetStringUTFLength(java, value) + 1, 1);
    if (text != NULL) {
        (*java)->GetStringUTFRegion(java, value, 0, (*java)->GetStringLength(java, value), text);
    }
    return text;
}

static char *cut_line(char **rest) {
    char *line = *rest;
    while (**rest != '\n' && **rest != '\0') {
        (*rest)++;
    }
    if (**rest == '\n') {
        *(*rest)++ = '\0';
    }
    return line;
}

static void refuse_release(JNIEnv *java) {
    jclass error = (*java)->FindClass(java, "java/lang/UnsatisfiedLinkError");
    if (error != NULL) {
        (*java)->ThrowNew(java, error, "it is of lichen " LICHEN_VERSION ", and the jar is not");
    }
}

static bool bind_methods(JNIEnv *java, char *lines) {
    if (strcmp(cut_line(&lines), LICHEN_VERSION) != 0) {
        refuse_release(java);
        return false;
    }
    jclass owner = (*java)->FindClass(java, cut_line(&lines));
    while (owner != NULL && *lines != '\0') {
        JNINativeMethod method;
        method.name = cut_line(&lines);
        method.signature = cut_line(&lines);
        method.fnPtr = find_native(cut_line(&lines));
        if (method.fnPtr == NULL || (*java)->RegisterNatives(java, owner, &method, 1) != JNI_OK) {
            return false;
        }
    }
    return owner != NULL;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, void *reserved) {
    (void)reserved;
    JNIEnv *java;
    if ((*machine)->GetEnv(machine, (void **)&java, JNI_VERSION_1_6) != JNI_OK) {
        return JNI_ERR;
    }
    stay_loaded();
    char *lines = read_property(java);
    bool is_bound = lines != NULL && bind_methods(java, lines);
    free(lines);
    return is_bound ? JNI_VERSION_1_6 : JNI_ERR;
}
