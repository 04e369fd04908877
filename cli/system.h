/* What the command needs from the operating system. Paths are UTF-8, and a failure sets errno. */
#ifndef LICHEN_CLI_SYSTEM_H
#define LICHEN_CLI_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

/* Prepares the process, and makes the arguments UTF-8. */
void system_start(int *argc, char ***argv);

/* A monotonic clock. */
double system_seconds(void);

long system_process_id(void);

bool system_exists(const char *path);
bool system_is_folder(const char *path);
bool system_is_link(const char *path);
bool system_is_separator(char character);

/* Calls `take` with each name in the folder, in any order. */
bool system_list_folder(const char *path, void take(const char *name, void *context),
                        void *context);

FILE *system_open(const char *path);

/* Fails if the file exists, even as a symbolic link. */
FILE *system_create(const char *path);

bool system_make_folder(const char *path);
bool system_replace(const char *from, const char *to);
void system_remove(const char *path);

#endif
