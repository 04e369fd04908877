# The lichen command. It sees only the public headers, and every library that it uses is optional.

if(MSVC)
    message(STATUS "lichen: the command is left out, since MSVC lacks getopt_long")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c image/*.c)
add_executable(lichen_command ${sources})
set_target_properties(lichen_command PROPERTIES OUTPUT_NAME lichen)
target_include_directories(lichen_command PRIVATE .)
target_link_libraries(lichen_command PRIVATE lichen)

if(WIN32)
    target_sources(lichen_command PRIVATE system/windows.c)
    target_link_libraries(lichen_command PRIVATE shell32)
else()
    target_sources(lichen_command PRIVATE system/posix.c)
    if(NOT LICHEN_LIBC_HAS_CLOCKS)
        target_link_libraries(lichen_command PRIVATE rt)
    endif()
    # -fPIE would copy stdout by a relocation that glibc 2.12's loader, run by hand, gets wrong.
    target_compile_options(lichen_command PRIVATE -fPIC)

    # The same in both trees, or CMake pads the build's with entries for the working folder.
    set(origin $ORIGIN)
    if(APPLE)
        set(origin @loader_path)
    endif()
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(lichen_command PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
        BUILD_WITH_INSTALL_RPATH ON
        INSTALL_RPATH "${origin};${origin}/${to_library}")
endif()

# A static libtiff needs libjpeg, zlib and libm after it.
find_package(TIFF 4.1 QUIET)
find_package(ZLIB QUIET)
find_package(EXPAT QUIET)
if(TIFF_FOUND AND ZLIB_FOUND AND EXPAT_FOUND)
    file(GLOB tiff_sources CONFIGURE_DEPENDS codecs/tiff/*.c)
    target_sources(lichen_command PRIVATE ${tiff_sources})
    target_compile_definitions(lichen_command PRIVATE HAS_TIFF)
    target_link_libraries(lichen_command PRIVATE TIFF::TIFF ZLIB::ZLIB EXPAT::EXPAT)
else()
    message(STATUS "lichen: libtiff, zlib or Expat not found, so the command will not handle TIFF")
endif()

find_package(PNG 1.6.32 QUIET)
if(PNG_FOUND)
    target_sources(lichen_command PRIVATE codecs/png.c codecs/png_output.c)
    target_compile_definitions(lichen_command PRIVATE HAS_PNG)
    target_link_libraries(lichen_command PRIVATE PNG::PNG)
else()
    message(STATUS "lichen: libpng not found, so the command will not read or write PNG pictures")
endif()

find_package(JPEG QUIET)
if(JPEG_FOUND)
    target_sources(lichen_command PRIVATE codecs/jpeg.c)
    target_compile_definitions(lichen_command PRIVATE HAS_JPEG)
    target_link_libraries(lichen_command PRIVATE JPEG::JPEG)
else()
    message(STATUS "lichen: libjpeg not found, so the command will not read JPEG pictures")
endif()

find_path(EXIF_INCLUDE_DIR libexif/exif-data.h)
find_library(EXIF_LIBRARY exif)
if(EXIF_INCLUDE_DIR AND EXIF_LIBRARY)
    target_sources(lichen_command PRIVATE codecs/exif.c)
    target_compile_definitions(lichen_command PRIVATE HAS_EXIF)
    target_include_directories(lichen_command SYSTEM PRIVATE ${EXIF_INCLUDE_DIR})
    target_link_libraries(lichen_command PRIVATE ${EXIF_LIBRARY})
else()
    message(STATUS "lichen: libexif not found, so the command will not turn pictures upright")
endif()

if(NOT WIN32)
    target_link_libraries(lichen_command PRIVATE m)
endif()

install(TARGETS lichen_command)
