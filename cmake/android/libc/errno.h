#pragma once
enum { EINTR = 4, EISDIR = 21, EFBIG = 27 };

int *__errno(void);
#define errno (*__errno())
