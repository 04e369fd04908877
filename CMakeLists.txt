cmake_minimum_required(VERSION 3.16)

file(STRINGS include/lichen.h version_line REGEX "^#define LICHEN_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(lichen VERSION ${version} LANGUAGES C)

set(standalone OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
    set(standalone ON)
endif()

option(LICHEN_BUILD_CLI "Build the lichen command" ${standalone})
option(LICHEN_BUILD_TESTS "Build the C tests" OFF)
option(LICHEN_WERROR "Treat compiler warnings as errors" OFF)
set(LICHEN_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
set(LICHEN_SIMDE_INCLUDE "" CACHE PATH "SIMDe's include folder, to test AVX-512 kernels on AVX2")

if(standalone)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
    endif()
    # Programs sit beside the library, which is where Windows looks for it.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/instruction_sets.cmake)
include(cmake/opencl_sources.cmake)
include(cmake/library.cmake)

if(SKBUILD)
    add_subdirectory(python)
else()
    install(TARGETS lichen)
    install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
endif()

if(LICHEN_BUILD_CLI)
    add_subdirectory(cli)
endif()

if(LICHEN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tools)
endif()
