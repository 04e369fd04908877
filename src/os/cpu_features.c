/* What the processor can do, as it reports it. */
#include "os/atomic.h"
#include "os/os.h"

enum { GUESSED_L2_BYTES = 256 << 10 };

#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64)

#ifdef _MSC_VER
#include <immintrin.h>
#include <intrin.h>
#else
#include <cpuid.h>
#endif

#define EXTENDED_LEAVES 0x80000000U

enum { LEAF_1_EDX_SSE2 = 1 << 26 };
enum { LEAF_1_ECX_FMA = 1 << 12, LEAF_1_ECX_OSXSAVE = 1 << 27, LEAF_1_ECX_AVX = 1 << 28 };
enum { LEAF_7_EBX_AVX2 = 1 << 5, LEAF_7_ECX_AVX512_VNNI = 1 << 11, LEAF_7_1_EAX_AVX_VNNI = 1 << 4 };
#define LEAF_7_EBX_AVX512_F_DQ_BW_VL (1U << 16 | 1U << 17 | 1U << 30 | 1U << 31)

/* The register files that the system saves when it switches threads. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 };

typedef struct CpuidResult {
    uint32_t eax;
    uint32_t ebx;
    uint32_t ecx;
    uint32_t edx;
} CpuidResult;

static CpuidResult execute_cpuid(uint32_t leaf, uint32_t subleaf) {
#ifdef _MSC_VER
    int words[4];
    __cpuidex(words, (int)leaf, (int)subleaf);
    return (CpuidResult){words[0], words[1], words[2], words[3]};
#else
    CpuidResult result;
    __cpuid_count(leaf, subleaf, result.eax, result.ebx, result.ecx, result.edx);
    return result;
#endif
}

/* Zeros for a leaf that the processor lacks, which would answer with another leaf's content. */
static CpuidResult read_leaf(uint32_t leaf, uint32_t subleaf) {
    if (leaf > execute_cpuid(leaf & EXTENDED_LEAVES, 0).eax) {
        return (CpuidResult){0};
    }
    return execute_cpuid(leaf, subleaf);
}

static uint32_t saved_registers(void) {
#ifdef _MSC_VER
    return (uint32_t)_xgetbv(0);
#else
    uint32_t low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
#endif
}

static bool has_all(uint32_t bits, uint32_t wanted) {
    return (bits & wanted) == wanted;
}

static int64_t detect_features(void) {
    CpuidResult basic = read_leaf(1, 0);
    if (!has_all(basic.edx, LEAF_1_EDX_SSE2)) {
        return 0;
    }
    if (!has_all(basic.ecx, LEAF_1_ECX_FMA | LEAF_1_ECX_OSXSAVE | LEAF_1_ECX_AVX)) {
        return CPU_HAS_SSE2;
    }
    uint32_t saved = saved_registers();
    CpuidResult extended = read_leaf(7, 0);
    if (!has_all(saved, SAVES_YMM) || !has_all(extended.ebx, LEAF_7_EBX_AVX2)) {
        return CPU_HAS_SSE2;
    }
    int64_t features = CPU_HAS_SSE2 | CPU_HAS_AVX2;
    if (extended.eax >= 1 && has_all(read_leaf(7, 1).eax, LEAF_7_1_EAX_AVX_VNNI)) {
        features |= CPU_HAS_AVX_VNNI;
    }
    if (has_all(saved, SAVES_ZMM) && has_all(extended.ebx, LEAF_7_EBX_AVX512_F_DQ_BW_VL)) {
        features |= CPU_HAS_AVX512;
        features |= has_all(extended.ecx, LEAF_7_ECX_AVX512_VNNI) ? CPU_HAS_AVX512_VNNI : 0;
    }
    return features;
}

/* Intel lists its caches in leaf 4. AMD leaves that empty, and answers in an extended leaf. */
static int64_t detect_l2_bytes(void) {
    for (uint32_t subleaf = 0; subleaf < 4; subleaf++) {
        CpuidResult cache = read_leaf(4, subleaf);
        uint32_t level = cache.eax >> 5 & 7;
        if (level == 2) {
            int64_t ways = (cache.ebx >> 22) + 1;
            int64_t partitions = (cache.ebx >> 12 & 0x3FF) + 1;
            int64_t line_bytes = (cache.ebx & 0xFFF) + 1;
            int64_t sets = (int64_t)cache.ecx + 1;
            return ways * partitions * line_bytes * sets;
        }
    }
    int64_t kibibytes = read_leaf(EXTENDED_LEAVES + 6, 0).ecx >> 16;
    return kibibytes > 0 ? kibibytes * 1024 : GUESSED_L2_BYTES;
}

#else

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static int64_t detect_features(void) {
#if defined(__aarch64__) && defined(__linux__)
    enum { CAPABILITY_DOT_PRODUCT = 1 << 20 };
    return CPU_HAS_NEON |
           ((getauxval(AT_HWCAP) & CAPABILITY_DOT_PRODUCT) != 0 ? CPU_HAS_NEON_DOT : 0);
#elif defined(__ARM_FEATURE_DOTPROD) && defined(__aarch64__)
    /* The compiler's target has it, as all of Apple's Macs do. */
    return CPU_HAS_NEON | CPU_HAS_NEON_DOT;
#elif defined(__aarch64__) || defined(_M_ARM64)
    return CPU_HAS_NEON;
#else
    return 0;
#endif
}

static int64_t detect_l2_bytes(void) {
    return GUESSED_L2_BYTES;
}

#endif

/* In a virtual machine each cpuid is a call to the hypervisor. */
static int64_t detect_once(Atomic *answer, int64_t (*detect)(void)) {
    if (atomic_get(answer) == 0) {
        atomic_replace(answer, 0, detect());
    }
    return atomic_get(answer);
}

unsigned lc_os_cpu_features(void) {
    static Atomic features;
    return (unsigned)detect_once(&features, detect_features);
}

size_t lc_os_cpu_l2_bytes(void) {
    static Atomic bytes;
    return (size_t)detect_once(&bytes, detect_l2_bytes);
}
