/* The optional libraries for pictures. A damaged file ends the command. */
#ifndef LICHEN_CLI_CODECS_CODECS_H
#define LICHEN_CLI_CODECS_CODECS_H

#include "picture.h"

/* A picture as it is stored. */
typedef struct Decoded {
    lichen_picture picture;
    const uint8_t *exif; /* From the "Exif" signature on, as in a JPEG file; or NULL. */
    size_t exif_size;
} Decoded;

#define EXIF_SIGNATURE "Exif\0\0"
enum { EXIF_SIGNATURE_SIZE = 6 };

Decoded decode_png(const File *file);
Decoded decode_jpeg(const File *file);

/* EXIF's number, where 1 is upright and 2 to 8 are mirrored or turned. */
int read_orientation(const uint8_t *exif, size_t size);

/* For a decoder to call before it allocates anything by the picture's size. */
void check_picture_size(int64_t width, int64_t height, const char *path);

/* Completes a picture that has its size, type and channels, and returns its pixels. */
uint8_t *allocate_pixels(lichen_picture *picture);

#endif
