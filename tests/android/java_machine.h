#ifndef LICHEN_TESTS_JAVA_MACHINE_H
#define LICHEN_TESTS_JAVA_MACHINE_H

#include <stdbool.h>

/* Calls JNI_OnLoad with a mock of the machine, which prints each method that is registered. */
bool load_into_java_machine(char *binding);

#endif
