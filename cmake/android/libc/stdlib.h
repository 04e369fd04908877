#pragma once
#include <stddef.h>

int abs(int);
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void *calloc(size_t, size_t);
void free(void *);
char *getenv(const char *);
long long llabs(long long);
void *malloc(size_t);
int mkostemp(char *, int);
int posix_memalign(void **, size_t, size_t);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *realloc(void *, size_t);
double strtod(const char *, char **);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
void __cxa_finalize(void *);
