/* Georeferencing that lies beside an image, and not in it. */
#include "image/metadata.h"

#include "allocate.h"
#include "arguments.h"
#include "console.h"
#include "files.h"
#include "system.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_SIDE_FILE_BYTES = 64 << 20 };

/* The file with the image's name and another extension, in either case; or NULL. */
static const char *find_beside(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    int stem_size = dot != NULL ? (int)(dot - path) : (int)strlen(path);
    char *name = format_text("%.*s.%s", stem_size, path, extension);
    int (*const cases[])(int) = {tolower, toupper};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (char *next = name + stem_size; *next != '\0'; next++) {
            *next = (char)cases[i]((unsigned char)*next);
        }
        if (system_is_plain_file(name)) {
            return name;
        }
    }
    return NULL;
}

/* For a.tif, it is a.tfw, a.tifw or a.wld. */
static const char *find_world_file(const char *path) {
    const char *dot = strrchr(path, '.');
    const char *extension = dot != NULL && dot[1] != '\0' ? dot + 1 : "tif";
    const char *choices[] = {format_text("%c%cw", *extension, extension[strlen(extension) - 1]),
                             format_text("%sw", extension), "wld"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(choices) && found == NULL; i++) {
        found = find_beside(path, choices[i]);
    }
    return found;
}

static TagValues keep_numbers(const double *numbers, uint32_t count) {
    return (TagValues){memcpy(ALLOCATE(double, count), numbers, count * sizeof *numbers), count};
}

static void read_world_file(const char *path, Georeference *geo) {
    char *text = read_text_file(path, MAX_SIDE_FILE_BYTES);
    /* With one number a line, a comma can only be a decimal one. */
    for (char *comma = strchr(text, ','); comma != NULL; comma = strchr(comma, ',')) {
        *comma = '.';
    }
    /* A step across, a step down, and the first pixel's centre. */
    double pairs[3][2];
    const char *next = text;
    for (int i = 0; i < 6; i++) {
        pairs[i / 2][i % 2] = take_number(&next);
        if (!isfinite(pairs[i / 2][i % 2])) {
            fail("'%s' is no world file; expected six numbers, one a line", path);
        }
    }
    const double *across = pairs[0];
    const double *down = pairs[1];
    double x = pairs[2][0] - (across[0] + down[0]) / 2;
    double y = pairs[2][1] - (across[1] + down[1]) / 2;
    if (across[1] == 0 && down[0] == 0 && down[1] < 0) {
        geo->pixel_scale = keep_numbers((double[]){across[0], -down[1], 0}, 3);
        geo->tie_points = keep_numbers((double[]){0, 0, 0, x, y, 0}, 6);
    } else {
        const double matrix[16] = {across[0], down[0], 0, x, across[1], down[1], 0, y, [15] = 1};
        geo->transformation = keep_numbers(matrix, COUNT_OF(matrix));
    }
}

static const char *find_unread_side_file(const char *path, const Georeference *geo) {
    const char *auxiliary = format_text("%s.aux.xml", path);
    if (system_is_plain_file(auxiliary)) {
        const char *text = read_text_file(auxiliary, MAX_SIDE_FILE_BYTES);
        const char *const elements[] = {"<SRS", "<GeoTransform", "<GCPList", "<NoDataValue"};
        for (size_t i = 0; i < COUNT_OF(elements); i++) {
            if (strstr(text, elements[i]) != NULL) {
                return auxiliary;
            }
        }
    }
    return geo->rpc.count == 0 ? find_beside(path, "rpb") : NULL;
}

void read_side_files(const char *path, Metadata *metadata) {
    const char *world_file = is_georeferenced(metadata) ? NULL : find_world_file(path);
    if (world_file != NULL) {
        read_world_file(world_file, &metadata->geo);
    }
    const char *unread = find_unread_side_file(path, &metadata->geo);
    if (unread != NULL) {
        add_note("'%s' was not read; gdal_translate puts what it says into a GeoTIFF", unread);
    }
}

void note_stale_side_files(const char *path) {
    static const char *const extensions[] = {".aux.xml", ".ovr"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const char *side_file = format_text("%s%s", path, extensions[i]);
        if (system_exists(side_file)) {
            add_note("'%s' describes an earlier image; delete it, or GDAL will use it", side_file);
        }
    }
}
