/* What the hosts share. Each takes the arguments LIBRARY MODEL INPUT.npy DEVICE THREADS, loads the
 * library at run time, and prints a line of JSON for each thing that it sees. */
#ifndef LICHEN_TEST_HOST_H
#define LICHEN_TEST_HOST_H

#include <lichen.h>

#include <stdbool.h>

/* Ends the process if the condition is false. */
void require(bool condition, const char *message);

void host_start(int argc, char **argv);
void host_load(void);

/* Ends the process if the library stays in it. */
void host_unload(void);

lichen_model *host_open(void);
void host_close(lichen_model *model);

/* Runs the model in a new session. With a label, it prints the result. */
void host_run(lichen_model *model, const char *label);

/* -1 if the folder is missing. */
int count_entries(const char *folder);

#endif
