/* The optional libraries for pictures. A damaged file ends the command. */
#ifndef LICHEN_CLI_CODECS_CODECS_H
#define LICHEN_CLI_CODECS_CODECS_H

#include "picture.h"

#define CENTIMETRES_PER_INCH 2.54

/* A picture as it is stored. */
typedef struct Decoded {
    lichen_picture picture;
    const uint8_t *exif; /* From the "Exif" signature on, as in a JPEG file; or NULL. */
    size_t exif_size;

    bool is_grey; /* Even if it has come out as colour. */
    bool has_palette;
    bool has_clear_grey; /* One grey level stands for transparent. */
    int clear_grey;
    double pixels_per_inch[2]; /* Across and down; or 0. */
} Decoded;

#define EXIF_SIGNATURE "Exif\0\0"
enum { EXIF_SIGNATURE_SIZE = 6 };

/* With `keeps_indices`, a palette's numbers come as grey. */
Decoded decode_png(const File *file, bool keeps_indices);
Decoded decode_jpeg(const File *file, bool keeps_indices);

/* Either kind, turned upright. */
Decoded decode_picture(const File *file, bool keeps_indices);

/* EXIF's number, where 1 is upright and 2 to 8 are mirrored or turned. */
int read_orientation(const uint8_t *exif, size_t size);

/* For a decoder to call before it allocates anything by the picture's size. */
void check_picture_size(int64_t width, int64_t height, const char *path);

/* Completes a picture that has its size, type and channels, and returns its pixels. */
uint8_t *allocate_pixels(lichen_picture *picture);

#endif
