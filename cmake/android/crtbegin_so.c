/* What the NDK links into every library: a handle by which bionic drops the library's fork
 * handlers when it is unloaded. */
#include <pthread.h>
#include <stdlib.h>

void *__dso_handle = &__dso_handle;

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    return __register_atfork(prepare, parent, child, &__dso_handle);
}

__attribute__((destructor)) static void finalize(void) {
    __cxa_finalize(&__dso_handle);
}
