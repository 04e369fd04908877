/* What the command needs from the operating system. Paths are UTF-8, and a failure sets errno. */
#ifndef LICHEN_CLI_SYSTEM_H
#define LICHEN_CLI_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Prepares the process, and makes the arguments UTF-8. From then on, Ctrl-C or a request to stop
 * ends it with a message. */
void system_start(int *argc, char ***argv);

/* Names the file that must not outlast a command that ends early; or none, with NULL. */
void system_set_unfinished(const char *path);
void system_remove_unfinished(void);

/* Whether standard error is a terminal. */
bool system_has_terminal(void);

/* A monotonic clock. */
double system_seconds(void);

long system_process_id(void);

bool system_exists(const char *path);
bool system_is_folder(const char *path);
bool system_is_plain_file(const char *path);
bool system_is_link(const char *path);
bool system_is_separator(char character);

/* The same for all names of a file, and another for each file on its disk. 0 if there is none. */
uint64_t system_file_number(const char *path);

/* Calls `take` with each name in the folder, in any order. */
bool system_list_folder(const char *path, void take(const char *name, void *context),
                        void *context);

FILE *system_open(const char *path);

/* For writing and reading. Fails if the file exists, even as a symbolic link. It may be removed
 * while it is open. */
FILE *system_create(const char *path);

bool system_seek(FILE *stream, uint64_t offset);
uint64_t system_file_size(FILE *stream);

/* A view of a whole file, or NULL. Trimming gives back the memory that reading it has taken. */
void *system_map(FILE *stream, size_t size);
void system_trim(void *view, size_t size);
void system_unmap(void *view, size_t size);

/* The file that a symbolic link leads to, or else the path itself. */
const char *system_follow_links(const char *path);

bool system_make_folder(const char *path);

/* An earlier file's permissions stay. */
bool system_replace(const char *from, const char *to);
void system_remove(const char *path);

#endif
