# The extension module, built by scikit-build-core against Python's stable ABI.

# CMake knows the stable ABI only from 3.26. On Unix a module links no Python library at all.
if(WIN32)
    cmake_minimum_required(VERSION 3.26)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)
    set(python_headers Python::SABIModule)
    set(suffix .pyd)
else()
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
    set(python_headers Python::Module)
    set(suffix .abi3.so)
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(lichen_python MODULE ${sources})
set_target_properties(lichen_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX ${suffix})
target_link_libraries(lichen_python PRIVATE lichen_static ${python_headers})

# Only the init function is exported, so another liblichen in the process cannot interpose.
if(APPLE)
    target_link_options(lichen_python PRIVATE LINKER:-exported_symbol,_PyInit__native)
elseif(NOT WIN32)
    target_link_options(lichen_python PRIVATE
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
endif()

install(TARGETS lichen_python LIBRARY DESTINATION lichen)
