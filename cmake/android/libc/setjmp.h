#pragma once
/* As long as arm64's. x86-64 uses less of it. */
typedef long jmp_buf[32];

int setjmp(jmp_buf) __attribute__((returns_twice));
_Noreturn void longjmp(jmp_buf, int);
