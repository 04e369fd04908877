/* The functions behind the methods of Native.java. */
#ifndef LICHEN_JNI_NATIVES_H
#define LICHEN_JNI_NATIVES_H

#include <jni.h>

/* A method is known by its types alone, since a minifier may have renamed it. `outline` is its
 * descriptor with each class and array as a bare L. Returns NULL if there is no such function. */
void *find_native(const char *outline);

#endif
