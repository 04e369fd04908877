#pragma once
enum { RTLD_LOCAL = 0, RTLD_LAZY = 1 };

char *dlerror(void);
void *dlopen(const char *, int);
void *dlsym(void *, const char *);
