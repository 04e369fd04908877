/* Chooses the format of an image file, among those whose libraries were found. */
#include "image/formats.h"

#include "allocate.h"
#include "console.h"
#include "picture.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PICTURE_BYTES ((uint64_t)4 << 30)

#ifndef HAS_TIFF
#define open_tiff NULL
#define start_tiff NULL
#endif
#ifndef HAS_PNG
#define start_png NULL
#endif

static ImageFile *(*const tiff_reader)(const char *, FILE *, const ReadOptions *) = open_tiff;

const char *describe_tiff_support(void) {
    return tiff_reader != NULL ? "TIFF" : "no TIFF (built without libtiff and Expat)";
}

static _Noreturn void refuse_format(const char *path, const char *format, const char *library) {
    fail("'%s' is a %s image, but this lichen was built without %s; install that and build again",
         path, format, library);
}

enum { SIGNATURE_SIZE = 4 };

static bool is_tiff(const uint8_t *start) {
    static const char *const signatures[] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (memcmp(start, signatures[i], SIGNATURE_SIZE) == 0) {
            return true;
        }
    }
    return false;
}

ImageFile *try_image_file(const char *path, const ReadOptions *options) {
    if (system_exists(path) && !system_is_plain_file(path)) {
        fail("cannot read '%s' as an image: it is a %s", path,
             system_is_folder(path) ? "folder" : "device or a pipe");
    }
    FILE *stream = system_open(path);
    if (stream == NULL) {
        fail_to_read(path);
    }
    setvbuf(stream, NULL, _IONBF, 0);
    uint8_t start[SIGNATURE_SIZE] = {0};
    File file = {path, start, fread(start, 1, sizeof start, stream)};
    if (is_tiff(start)) {
        if (tiff_reader == NULL) {
            refuse_format(path, "TIFF", "libtiff and Expat");
        }
        return tiff_reader(path, stream, options);
    }
    fclose(stream);
    if (file.size == 0) {
        fail("'%s' is empty", path);
    }
    if (!is_picture(&file)) {
        return NULL;
    }
    file = read_file(path, MAX_PICTURE_BYTES);
    ImageFile *picture = open_picture(&file, options);
    free(file.bytes);
    return picture;
}

ImageFile *open_image_file(const char *path, const ReadOptions *options) {
    ImageFile *file = try_image_file(path, options);
    if (file == NULL) {
        fail("'%s' is not a TIFF, PNG or JPEG image", path);
    }
    return file;
}

void note_palette(const char *path, const ReadOptions *options) {
    if (options->palette == PALETTE_AS_USUAL) {
        add_note("'%s' has a palette, and its colours were used; --palette indices takes its "
                 "numbers",
                 path);
    }
}

StartWriter *choose_writer(const char *path) {
    static const struct {
        const char *extension;
        const char *format;
        const char *library;
        StartWriter *start;
    } writers[] = {{".tif", "TIFF", "libtiff and Expat", start_tiff},
                   {".tiff", "TIFF", "libtiff and Expat", start_tiff},
                   {".png", "PNG", "libpng", start_png}};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (!has_extension(path, writers[i].extension)) {
            continue;
        }
        if (writers[i].start == NULL) {
            refuse_format(path, writers[i].format, writers[i].library);
        }
        return writers[i].start;
    }
    fail_usage("OUT is '%s'; expected a name that ends in .tif, .tiff or .png", path);
}
