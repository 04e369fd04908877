# The native half of lichen.jar, with lichen inside. It exports only JNI_OnLoad.

file(GLOB jni_sources CONFIGURE_DEPENDS *.c)

add_library(lichen_jni SHARED ${jni_sources})
target_include_directories(lichen_jni PRIVATE include)
target_include_directories(lichen_jni SYSTEM PRIVATE ${LICHEN_JDK}/include)
target_link_libraries(lichen_jni PRIVATE lichen_static)
set_target_properties(lichen_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(WIN32)
    set_target_properties(lichen_jni PROPERTIES PREFIX "")
elseif(APPLE)
    target_link_options(lichen_jni PRIVATE LINKER:-exported_symbol,_JNI_OnLoad)
else()
    lichen_seal(lichen_jni ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(lichen_jni PRIVATE LINKER:-z,nodelete)
endif()
