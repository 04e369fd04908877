#pragma once
#include <sys/types.h>

enum { _SC_PAGESIZE = 0x27, _SC_NPROCESSORS_ONLN = 0x61, _SC_PHYS_PAGES = 0x62 };

int close(int);
uid_t geteuid(void);
ssize_t read(int, void *, size_t);
long sysconf(int);
int unlink(const char *);
ssize_t write(int, const void *, size_t);
