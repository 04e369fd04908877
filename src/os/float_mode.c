/* The thread's floating-point mode. Hosts do change it: audio and game code flushes denormals, and
 * Fortran and Delphi programs trap on overflow. */
#include "os/os.h"

#if defined(__x86_64__) || defined(_M_X64)

#include <xmmintrin.h>

enum { MXCSR_DEFAULT = 0x1F80, MXCSR_FLUSHING = 0x8040 };
enum { X87_EXCEPTION_MASKS = 0x3F, X87_ROUNDING = 0xC00 };

/* The x87 unit matters too: MinGW's libm computes there, and glibc reads the rounding from it. */
#ifdef __GNUC__

static uint16_t enter_x87_mode(void) {
    uint16_t before = 0;
    __asm__ volatile("fnstcw %0" : "=m"(before));
    uint16_t control = (uint16_t)((before | X87_EXCEPTION_MASKS) & ~X87_ROUNDING);
    __asm__ volatile("fldcw %0" : : "m"(control));
    return before;
}

static void restore_x87_mode(uint16_t control) {
    /* Unmasking an exception that was raised meanwhile would trap in the caller's code. */
    if ((control & X87_EXCEPTION_MASKS) != X87_EXCEPTION_MASKS) {
        __asm__ volatile("fnclex");
    }
    __asm__ volatile("fldcw %0" : : "m"(control));
}

#else

static uint16_t enter_x87_mode(void) {
    return 0;
}

static void restore_x87_mode(uint16_t control) {
    (void)control;
}

#endif

uint64_t lc_os_float_mode_enter(void) {
    uint64_t mode = (uint64_t)enter_x87_mode() << 32 | _mm_getcsr();
    _mm_setcsr(MXCSR_DEFAULT);
    return mode;
}

void lc_os_float_mode_restore(uint64_t mode) {
    _mm_setcsr((uint32_t)mode);
    restore_x87_mode((uint16_t)(mode >> 32));
}

void lc_os_flush_denormals(bool flushes) {
    _mm_setcsr(flushes ? MXCSR_DEFAULT | MXCSR_FLUSHING : MXCSR_DEFAULT);
}

#elif defined(__aarch64__)

/* Writing the control register stalls some cores, and it is nearly always zero already. */
uint64_t lc_os_float_mode_enter(void) {
    uint64_t control = 0;
    uint64_t status = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("mrs %0, fpsr" : "=r"(status));
    if (control != 0) {
        __asm__ volatile("msr fpcr, xzr");
    }
    return control << 32 | (uint32_t)status;
}

void lc_os_float_mode_restore(uint64_t mode) {
    uint64_t control = mode >> 32;
    uint64_t status = (uint32_t)mode;
    if (control != 0) {
        __asm__ volatile("msr fpcr, %0" : : "r"(control));
    }
    __asm__ volatile("msr fpsr, %0" : : "r"(status));
}

void lc_os_flush_denormals(bool flushes) {
    (void)flushes;
}

#else

#include <fenv.h>

/* Of the whole mode, only the rounding is sure to fit in the result. */
uint64_t lc_os_float_mode_enter(void) {
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    return (uint64_t)rounding;
}

void lc_os_float_mode_restore(uint64_t mode) {
    fesetround((int)mode);
}

void lc_os_flush_denormals(bool flushes) {
    (void)flushes;
}

#endif
