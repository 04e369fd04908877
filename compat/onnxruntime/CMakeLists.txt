# The drop-in for ONNX Runtime's C API. Programs keep ONNX Runtime's own headers.

# 32-bit Windows has another calling convention: see api.c.
if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    return()
endif()

file(STRINGS api.c version_line REGEX "^#define NEWEST_API_VERSION ")
string(REGEX MATCH "[0-9]+" api_version "${version_line}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/posix\\.c$")
else()
    list(FILTER sources EXCLUDE REGEX "/windows\\.c$")
endif()

add_library(lichen_onnxruntime SHARED ${sources})
target_include_directories(lichen_onnxruntime PRIVATE ${PROJECT_SOURCE_DIR}/compat)
target_link_libraries(lichen_onnxruntime PRIVATE lichen_static)
set_target_properties(lichen_onnxruntime PROPERTIES
                      OUTPUT_NAME onnxruntime
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(WIN32)
    set_target_properties(lichen_onnxruntime PROPERTIES PREFIX "")
elseif(APPLE)
    foreach(name OrtGetApiBase OrtSessionOptionsAppendExecutionProvider_CPU)
        target_link_options(lichen_onnxruntime PRIVATE LINKER:-exported_symbol,_${name})
    endforeach()
else()
    if(NOT ANDROID)
        set_target_properties(lichen_onnxruntime PROPERTIES SOVERSION 1)
    endif()
    # A program that was linked with ONNX Runtime asks for its exact release, as a symbol version.
    # Each is defined here, empty: the exports have no version, and so answer to any.
    set(script "LICHEN { local: lichen_*; _*; };\n")
    foreach(minor RANGE 1 ${api_version})
        foreach(patch RANGE 0 9)
            string(APPEND script "VERS_1.${minor}.${patch} {};\n")
        endforeach()
    endforeach()
    set(script_file ${CMAKE_CURRENT_BINARY_DIR}/versions.map)
    file(GENERATE OUTPUT ${script_file} CONTENT "${script}")
    lichen_seal(lichen_onnxruntime ${script_file})
endif()

if(LICHEN_INSTALL)
    install(TARGETS lichen_onnxruntime)
endif()
