# Finds the instruction sets that both the target and the compiler have.
#
#   LICHEN_INSTRUCTION_SETS   their names, such as PLAIN;SSE2;AVX2
#   LICHEN_<name>_OPTIONS     the compiler options for one set's kernels
#   LICHEN_<name>_DOT_OPTIONS what its dot product needs beside those, if LICHEN_COMPILES_<name>_DOT
#   LICHEN_SET_DEFINITIONS    the macros that tell the other sources which sets were built

include(CheckCSourceCompiles)

list(LENGTH CMAKE_OSX_ARCHITECTURES architecture_count)
if(architecture_count GREATER 1)
    message(FATAL_ERROR "Each architecture has kernels of its own. "
                        "Build one at a time, and join the libraries with lipo.")
endif()

if(MSVC)
    set(LICHEN_AVX2_OPTIONS /arch:AVX2)
    set(LICHEN_AVX512_OPTIONS /arch:AVX512)
else()
    set(LICHEN_SSE2_OPTIONS -msse2)
    set(LICHEN_AVX2_OPTIONS -mavx2 -mfma)
    set(LICHEN_AVX512_OPTIONS -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
    set(LICHEN_AVX2_DOT_OPTIONS -mavxvnni)
    set(LICHEN_AVX512_DOT_OPTIONS -mavx512vnni)
    set(LICHEN_NEON_DOT_OPTIONS -march=armv8.2-a+dotprod)
endif()

# GCC spills wide vectors with aligned moves, but does not align the Win64 stack for them.
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND LICHEN_AVX2_OPTIONS -Wa,-muse-unaligned-vector-move)
    list(APPEND LICHEN_AVX512_OPTIONS -Wa,-muse-unaligned-vector-move)
endif()

set(LICHEN_INSTRUCTION_SETS PLAIN)
set(LICHEN_SET_DEFINITIONS "")

# Adds a set if `statement` compiles with the set's options.
function(lichen_try_instruction_set name header statement)
    list(JOIN LICHEN_${name}_OPTIONS " " CMAKE_REQUIRED_FLAGS)
    check_c_source_compiles(
        "#include <${header}>\n float x[16]; int main(void) { ${statement}; return 0; }"
        LICHEN_COMPILES_${name})
    if(LICHEN_COMPILES_${name})
        set(LICHEN_INSTRUCTION_SETS ${LICHEN_INSTRUCTION_SETS} ${name} PARENT_SCOPE)
        set(LICHEN_SET_DEFINITIONS ${LICHEN_SET_DEFINITIONS} LICHEN_HAVE_${name} PARENT_SCOPE)
    endif()
endfunction()

function(lichen_try_dot_product name header statement)
    string(JOIN " " CMAKE_REQUIRED_FLAGS ${LICHEN_${name}_OPTIONS} ${LICHEN_${name}_DOT_OPTIONS})
    check_c_source_compiles(
        "#include <${header}>\n int x[16]; int main(void) { ${statement}; return 0; }"
        LICHEN_COMPILES_${name}_DOT)
    if(LICHEN_COMPILES_${name}_DOT)
        set(LICHEN_SET_DEFINITIONS ${LICHEN_SET_DEFINITIONS} LICHEN_HAVE_${name}_DOT PARENT_SCOPE)
    endif()
endfunction()

lichen_try_instruction_set(SSE2 emmintrin.h "_mm_storeu_ps(x, _mm_sqrt_ps(_mm_loadu_ps(x)))")
if(LICHEN_COMPILES_SSE2)
    lichen_try_instruction_set(AVX2 immintrin.h
        "__m256 v = _mm256_loadu_ps(x); _mm256_storeu_ps(x, _mm256_fmadd_ps(v, v, v))")
    lichen_try_instruction_set(AVX512 immintrin.h
        "__m512 v = _mm512_loadu_ps(x); _mm512_storeu_ps(x, _mm512_and_ps(v, v))")
    lichen_try_dot_product(AVX2 immintrin.h
        "__m256i *v = (void *)x; *v = _mm256_dpbusd_avx_epi32(*v, *v, *v)")
    lichen_try_dot_product(AVX512 immintrin.h
        "__m512i *v = (void *)x; *v = _mm512_dpbusd_epi32(*v, *v, *v)")
else()
    # Only 64-bit Arm has this division, and vector arithmetic that keeps denormals.
    lichen_try_instruction_set(NEON arm_neon.h
        "float32x4_t v = vld1q_f32(x); vst1q_f32(x, vdivq_f32(v, v))")
    lichen_try_dot_product(NEON arm_neon.h
        "int8x16_t v = vld1q_s8((void *)x); vst1q_s32(x, vdotq_s32(vld1q_s32(x), v, v))")
endif()

if(LICHEN_SIMDE_INCLUDE)
    set(LICHEN_AVX512_OPTIONS ${LICHEN_AVX2_OPTIONS} -Wno-psabi -isystem ${LICHEN_SIMDE_INCLUDE})
    set(LICHEN_AVX512_DOT_OPTIONS "")
    list(APPEND LICHEN_SET_DEFINITIONS LICHEN_EMULATE_AVX512)
endif()

message(STATUS "lichen's instruction sets: ${LICHEN_INSTRUCTION_SETS}")
