/* What each format of image files gives the command. Any trouble ends it with a message. */
#ifndef LICHEN_CLI_IMAGE_FORMATS_H
#define LICHEN_CLI_IMAGE_FORMATS_H

#include "files.h"
#include "image/destination.h"
#include "image/metadata.h"
#include "image/store.h"

/* ---- Reading -------------------------------------------------------------------------------- */

typedef enum PaletteUse { PALETTE_AS_USUAL, PALETTE_COLOURS, PALETTE_INDICES } PaletteUse;

typedef struct ReadOptions {
    Allowance allowance;
    int64_t largest_piece; /* In bytes, of a tile or row that must be in memory all at once. */
    PaletteUse palette;
} ReadOptions;

typedef struct ImageFile {
    const char *path;
    lichen_image format; /* Its type, sizes and no-data value. */
    Metadata metadata;
    void (*read)(struct ImageFile *file, const Destination *destination);
    void (*close)(struct ImageFile *file);
} ImageFile;

/* Recognises the format from the content. NULL if it is none that holds images. */
ImageFile *try_image_file(const char *path, const ReadOptions *options);
ImageFile *open_image_file(const char *path, const ReadOptions *options);

/* The first takes over the stream. */
ImageFile *open_tiff(const char *path, FILE *stream, const ReadOptions *options);
ImageFile *open_picture(const File *file, const ReadOptions *options);

void note_palette(const char *path, const ReadOptions *options);

/* ---- Writing -------------------------------------------------------------------------------- */

typedef enum Compression { UNCOMPRESSED, LZW, DEFLATE, ZSTD, PACKBITS } Compression;

/* Takes whole rows in order, page after page. */
typedef struct RowWriter {
    bool splits_bands; /* Each band of each slice has a page. */
    void (*write)(struct RowWriter *writer, const uint8_t *rows, int64_t count);
    void (*finish)(struct RowWriter *writer);
} RowWriter;

typedef RowWriter *StartWriter(NewFile *file, const lichen_image *format, const Metadata *metadata,
                               Compression compression);

StartWriter start_tiff;
StartWriter start_png;

/* By the path's extension. */
StartWriter *choose_writer(const char *path);

/* For --version. */
const char *describe_tiff_support(void);

static inline int64_t pixel_bytes_of(const lichen_image *format) {
    return format->bands * (int64_t)lichen_type_size(format->type);
}

#endif
