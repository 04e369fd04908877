#include "codecs/codecs.h"

#include "console.h"

#include <libexif/exif-data.h>

int read_orientation(const uint8_t *exif, size_t size) {
    ExifData *data = exif_data_new();
    if (data == NULL) {
        fail_for_memory();
    }
    exif_data_load_data(data, exif, (unsigned)size);
    /* The other directories describe the thumbnail and the camera. */
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 1;
    if (entry != NULL && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    }
    exif_data_unref(data);
    return orientation;
}
