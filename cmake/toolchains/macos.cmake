# macOS from Linux, with Debian's Clang and LLD, and the system headers that come with Zig. Zig's
# own linker cannot limit a library's exports.
# Pass the sysroot that scripts/dist.sh makes as -DCMAKE_OSX_SYSROOT=DIR, and
# -DCMAKE_SYSTEM_PROCESSOR=arm64 or x86_64.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20.0.0)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR)
set(oldest_macos_arm64 11.0)
set(oldest_macos_x86_64 10.13)
set(CMAKE_C_COMPILER clang-15)
set(CMAKE_C_COMPILER_TARGET
    ${CMAKE_SYSTEM_PROCESSOR}-apple-macos${oldest_macos_${CMAKE_SYSTEM_PROCESSOR}})
set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
find_program(CMAKE_AR llvm-ar-15)
find_program(CMAKE_RANLIB llvm-ranlib-15)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-15)
set(CMAKE_FIND_ROOT_PATH ${CMAKE_OSX_SYSROOT})
include(${CMAKE_CURRENT_LIST_DIR}/target_libraries_only.cmake)
