#pragma once
enum { O_RDONLY = 0, O_NOCTTY = 0400, O_CLOEXEC = 02000000 };

int open(const char *, int, ...);
