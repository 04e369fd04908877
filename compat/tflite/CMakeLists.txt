# TensorFlow Lite's C API, with lichen inside: one file that replaces TensorFlow's.

file(GLOB tflite_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER tflite_sources EXCLUDE REGEX "/${foreign_system}\\.c$")

add_library(tensorflowlite_c SHARED ${tflite_sources})
add_library(lichen::tensorflowlite_c ALIAS tensorflowlite_c)
target_include_directories(tensorflowlite_c PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(tensorflowlite_c PRIVATE ${PROJECT_SOURCE_DIR}/compat)
target_link_libraries(tensorflowlite_c PRIVATE lichen_static)
set_target_properties(tensorflowlite_c PROPERTIES
                      DEFINE_SYMBOL TFL_COMPILE_LIBRARY
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(WIN32)
    set_target_properties(tensorflowlite_c PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
elseif(NOT APPLE)
    lichen_seal(tensorflowlite_c ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(LICHEN_INSTALL)
    install(TARGETS tensorflowlite_c EXPORT lichen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()
