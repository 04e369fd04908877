#include "os/os.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

SharedLibrary *lc_os_library_open(const char *path, Reason *reason) {
    SharedLibrary *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (library != NULL) {
        return library;
    }
    const char *words = dlerror();
    words = words != NULL ? words : "Unknown error";
    /* The caller knows the path, and a long one would crowd out the cause. */
    size_t length = strlen(path);
    if (strncmp(words, path, length) == 0 && strncmp(words + length, ": ", 2) == 0) {
        words += length + 2;
    }
    snprintf(reason->text, sizeof reason->text, "%s", words);
    return NULL;
}

AnyFunction *lc_os_library_find(SharedLibrary *library, const char *name) {
    return (AnyFunction *)dlsym(library, name);
}
