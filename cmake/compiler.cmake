# Compiler settings for every target of the project: library, command, Python module and tests.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(MSVC)
    add_compile_options(/W3 /utf-8 /fp:precise)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
    if(LICHEN_WERROR)
        add_compile_options(/WX)
    endif()
    if(LICHEN_SANITIZE)
        add_compile_options(/fsanitize=${LICHEN_SANITIZE})
    endif()
    return()
endif()

# The hot loops are vectorised by hand, so -O3 would only make the library larger.
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

# A multiply and an add fuse only where the source says so; results then do not vary by compiler.
add_compile_options(-ffp-contract=off)

add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 8)
    # It lacks the unrolling hint, and takes some designated initialisers for incomplete ones.
    add_compile_options(-Wno-unknown-pragmas -Wno-missing-field-initializers)
endif()
if(LICHEN_WERROR)
    add_compile_options(-Werror)
endif()

if(LICHEN_SANITIZE)
    add_compile_options(-fsanitize=${LICHEN_SANITIZE} -fno-sanitize-recover=all)
    add_compile_options(-g1 -fno-omit-frame-pointer -fno-unroll-loops)
    add_link_options(-fsanitize=${LICHEN_SANITIZE})
endif()

if(MINGW)
    # msvcrt's own snprintf predates C99.
    add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
    add_link_options(-static-libgcc)
elseif(NOT APPLE)
    add_link_options(LINKER:-z,noexecstack LINKER:--as-needed)
endif()

# Android 15 has devices with 16 KiB pages, which NDKs before r28 do not align for.
if(ANDROID)
    add_link_options(LINKER:-z,max-page-size=16384)
endif()

# CMake asks sw_vers whether there are rpaths, and only a Mac has that.
if(APPLE AND NOT CMAKE_HOST_APPLE)
    set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,")
    set(CMAKE_EXECUTABLE_RUNTIME_C_FLAG "-Wl,-rpath,")
endif()
