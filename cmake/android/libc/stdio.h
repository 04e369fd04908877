#pragma once
#include <stdarg.h>
#include <sys/types.h>

typedef struct __sFILE FILE;

int fclose(FILE *);
char *fgets(char *, int, FILE *);
FILE *fopen(const char *, const char *);
ssize_t getline(char **, size_t *, FILE *);
int rename(const char *, const char *);
int snprintf(char *, size_t, const char *, ...);
int vsnprintf(char *, size_t, const char *, va_list);
