# x86-64 Linux as old as CentOS 6, with the host's GCC.
# Pass its sysroot as -DCMAKE_SYSROOT=DIR; `scripts/setup.sh ci` installs one.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER gcc)
# Without this, GCC links the host's glibc in silence.
set(CMAKE_C_FLAGS_INIT "-B${CMAKE_SYSROOT}/usr/lib64")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,${CMAKE_SYSROOT}/lib64")
include(${CMAKE_CURRENT_LIST_DIR}/target_libraries_only.cmake)
