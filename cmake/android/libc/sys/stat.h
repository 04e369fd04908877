#pragma once
#include <sys/types.h>

enum { S_IWOTH = 02, S_IRWXU = 0700 };
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define S_ISREG(mode) (((mode) & 0170000) == 0100000)

/* The kernel's own layout. */
struct stat {
    unsigned long st_dev, st_ino;
#ifdef __aarch64__
    unsigned st_mode, st_nlink, st_uid, st_gid;
    unsigned long st_rdev, padding;
    off_t st_size;
    long rest[9];
#else
    unsigned long st_nlink;
    unsigned st_mode, st_uid, st_gid, padding;
    unsigned long st_rdev;
    off_t st_size;
    long rest[11];
#endif
};

int fstat(int, struct stat *);
int mkdir(const char *, mode_t);
int stat(const char *, struct stat *);
