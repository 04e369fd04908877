# zlib and libexif for scripts/build-codecs.sh. Their own build files need what Debian's sources
# leave out, and each is a plain list of C files.

cmake_minimum_required(VERSION 3.16)
project(plain_codecs LANGUAGES C)

file(GLOB zlib_sources ${SOURCES}/zlib/*.c)
add_library(z STATIC ${zlib_sources})
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
install(FILES ${SOURCES}/zlib/zlib.h ${SOURCES}/zlib/zconf.h DESTINATION include)

file(GLOB_RECURSE exif_sources ${SOURCES}/libexif/libexif/*.c)
file(WRITE ${PROJECT_BINARY_DIR}/config.h "#define GETTEXT_PACKAGE \"libexif\"\n")
file(WRITE ${PROJECT_BINARY_DIR}/libexif/_stdint.h "#include <stdint.h>\n")
add_library(exif STATIC ${exif_sources})
target_include_directories(exif PRIVATE ${SOURCES}/libexif ${PROJECT_BINARY_DIR})
file(GLOB exif_headers ${SOURCES}/libexif/libexif/exif-*.h)
install(FILES ${exif_headers} ${PROJECT_BINARY_DIR}/libexif/_stdint.h DESTINATION include/libexif)

install(TARGETS z exif)
