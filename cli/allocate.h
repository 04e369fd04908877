/* Memory. The command ends with a message if there is none. */
#ifndef LICHEN_CLI_ALLOCATE_H
#define LICHEN_CLI_ALLOCATE_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory that lasts until the command ends, for all that is small. */
void *allocate(size_t count, size_t size);
#define ALLOCATE(Type, count) ((Type *)allocate(count, sizeof(Type)))

/* As realloc, for files and pictures, which are given back with free. */
void *reallocate(void *block, size_t size);

void free_allocations(void);

#endif
