/* Which of a TIFF file's pages make its image, and how their samples are stored. */
#ifndef LICHEN_CLI_CODECS_TIFF_PAGES_H
#define LICHEN_CLI_CODECS_TIFF_PAGES_H

#include "codecs/tiff/handle.h"
#include "image/formats.h"
#include "image/samples.h"

/* A block is a strip or a tile. */
typedef struct Layout {
    uint32_t width;
    uint32_t height;
    uint16_t samples; /* In a pixel. */
    uint16_t bits;
    uint16_t sample_format;
    bool is_tiled;
    int64_t block_width;
    int64_t block_height;
    int64_t planes;    /* 1, or the samples if each has blocks of its own. */
    int64_t row_bytes; /* In a block. */
} Layout;

typedef struct Pages {
    TiffHandle *handle;
    Layout layout; /* Of every page. */
    Coding coding;
    uint64_t *offsets; /* Of their directories. */
    int64_t count;
    /* If not 0, there is only one directory, and the pages' pixels lie so many bytes apart. */
    uint64_t stride;
} Pages;

/* Fills in the file's format and metadata too. */
Pages find_pages(TiffHandle *handle, const ReadOptions *options, ImageFile *file);

/* Makes a page libtiff's current one. Returns whether its blocks can be read without libtiff. */
bool turn_to_page(const Pages *pages, TiffHandle *handle, int64_t page);

static inline int64_t blocks_across(const Layout *layout) {
    return divide_up(layout->width, layout->block_width);
}

static inline int64_t blocks_in_plane(const Layout *layout) {
    return blocks_across(layout) * divide_up(layout->height, layout->block_height);
}

#endif
