# Android 7 and later without the NDK: Debian's Clang, and a sysroot that scripts/dist.sh makes from
# cmake/android/. Pass that as -DCMAKE_SYSROOT=DIR, and -DCMAKE_SYSTEM_PROCESSOR=aarch64 or x86_64.
set(CMAKE_SYSTEM_NAME Android)
# Keeps CMake from looking for an NDK.
set(CMAKE_SYSTEM_VERSION 1)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR)
set(CMAKE_C_COMPILER clang-15)
set(CMAKE_C_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-linux-android24)
set(CMAKE_C_FLAGS_INIT "-Werror=implicit-function-declaration")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    string(APPEND CMAKE_C_FLAGS_INIT " -mno-outline-atomics")
endif()
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-fuse-ld=lld-15 -nostdlib")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld-15 -nostdlib -Wl,--entry=main")
set(CMAKE_C_STANDARD_LIBRARIES "${CMAKE_SYSROOT}/usr/lib/crtbegin_so.o -lc")
include(${CMAKE_CURRENT_LIST_DIR}/target_libraries_only.cmake)
