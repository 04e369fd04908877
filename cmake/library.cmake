# The library, compiled once and linked twice:
#
#   lichen          shared; exports only the public functions
#   lichen_static   for programs that want one file, the Python module, and the C tests, which
#                   call internal functions

include(CheckFunctionExists)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cpu/kernels/*.c)
file(GLOB dot_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cpu/kernels/dot/*.c)
list(REMOVE_ITEM sources "" ${kernel_sources} ${dot_sources})

if(WIN32)
    set(foreign_system posix)
else()
    set(foreign_system windows)
endif()
list(FILTER sources EXCLUDE REGEX "/src/os/${foreign_system}/[^/]+$")

# A part that is left out gives way to one file, which says so when it is asked for.
list(APPEND sources ${LICHEN_OPENCL_SOURCES})
foreach(part onnx tflite dl4j opencl)
    string(TOUPPER LICHEN_WITH_${part} is_wanted)
    if(${is_wanted})
        list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/absent/${part}.c)
    else()
        file(GLOB_RECURSE part_sources ${PROJECT_SOURCE_DIR}/src/${part}/*.c)
        list(REMOVE_ITEM sources ${part_sources})
    endif()
endforeach()
if(NOT LICHEN_WITH_OPENCL)
    list(REMOVE_ITEM sources ${LICHEN_OPENCL_SOURCES})
endif()

set(objects "")
function(lichen_add_objects target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PRIVATE include src)
    target_compile_definitions(${target} PRIVATE LICHEN_BUILDING ${LICHEN_SET_DEFINITIONS})
    if(WIN32)
        # lichen.def lists the exports. dllexport would leak them from whatever links lichen_static.
        target_compile_definitions(${target} PRIVATE LICHEN_STATIC)
    endif()
    set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

lichen_add_objects(lichen_objects ${sources})
if(LICHEN_FUZZ)
    # The kernels' loops are left out: tracing them would slow each run, and they decide nothing.
    target_compile_options(lichen_objects PRIVATE -fsanitize=fuzzer-no-link)
endif()
foreach(name IN LISTS LICHEN_INSTRUCTION_SETS)
    string(TOLOWER lichen_kernels_${name} target)
    lichen_add_objects(${target} ${kernel_sources})
    target_compile_definitions(${target} PRIVATE LICHEN_ISA_${name})
    target_compile_options(${target} PRIVATE ${LICHEN_${name}_OPTIONS})
    if(LICHEN_COMPILES_${name}_DOT)
        target_compile_definitions(${target} PRIVATE LICHEN_WITH_DOT)
        lichen_add_objects(${target}_dot ${dot_sources})
        target_compile_definitions(${target}_dot PRIVATE LICHEN_ISA_${name})
        target_compile_options(${target}_dot PRIVATE
                               ${LICHEN_${name}_OPTIONS} ${LICHEN_${name}_DOT_OPTIONS})
    endif()
endforeach()

set(c_runtime "")
if(NOT WIN32)
    set(THREADS_PREFER_PTHREAD_FLAG ON)
    find_package(Threads REQUIRED)
    set(c_runtime Threads::Threads m ${CMAKE_DL_LIBS})
    # Before 2.17, glibc kept the clocks in librt.
    check_function_exists(clock_gettime LICHEN_LIBC_HAS_CLOCKS)
    if(NOT LICHEN_LIBC_HAS_CLOCKS)
        list(APPEND c_runtime rt)
    endif()
endif()

add_library(lichen SHARED ${objects})
add_library(lichen::lichen ALIAS lichen)
target_include_directories(lichen INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(lichen PRIVATE ${c_runtime})
if(SKBUILD)
    set_target_properties(lichen PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(WIN32)
    include(${CMAKE_CURRENT_LIST_DIR}/windows_exports.cmake)
    target_sources(lichen PRIVATE ${PROJECT_BINARY_DIR}/lichen.def)
    # MinGW's linker finds lichen.lib too.
    set_target_properties(lichen PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
elseif(NOT APPLE)
    lichen_seal(lichen ${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

add_library(lichen_static STATIC ${objects})
add_library(lichen::static ALIAS lichen_static)
set_target_properties(lichen_static PROPERTIES EXPORT_NAME static)
if(NOT LICHEN_INSTALL)
    set_target_properties(lichen_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_include_directories(lichen_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(lichen_static INTERFACE LICHEN_STATIC)
target_link_libraries(lichen_static INTERFACE ${c_runtime})
