# Embeds the OpenCL kernels: src/opencl/kernels/NAME.cl becomes lc_cl_NAME_source.

file(GLOB kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/opencl/kernels/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})

set(embedded "#include \"opencl/sources.h\"\n")
foreach(kernel_file IN LISTS kernel_files)
    get_filename_component(name ${kernel_file} NAME_WE)
    file(READ ${kernel_file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(APPEND embedded "const char lc_cl_${name}_source[] = {${bytes}0};\n")
endforeach()

set(LICHEN_OPENCL_SOURCES ${PROJECT_BINARY_DIR}/opencl_sources.c)
file(GENERATE OUTPUT ${LICHEN_OPENCL_SOURCES} CONTENT "${embedded}")
