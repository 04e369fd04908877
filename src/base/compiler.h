/* The few things that compilers spell differently. */
#ifndef LICHEN_BASE_COMPILER_H
#define LICHEN_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define NORETURN __attribute__((noreturn))
#else
#define ALWAYS_INLINE static __forceinline
#define NEVER_INLINE __declspec(noinline)
#define NORETURN __declspec(noreturn)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

/* With each access checked, unrolled kernels would take minutes to compile. */
#if (defined(__GNUC__) || defined(__clang__)) && !defined(HAS_ADDRESS_SANITIZER)
#define UNROLL_8 _Pragma("GCC unroll 8")
#else
#define UNROLL_8
#endif

/* MinGW would check formats against an msvcrt that predates C99. */
#if defined(__GNUC__) && !defined(_WIN32)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { CACHE_LINE = 64 };

#endif
