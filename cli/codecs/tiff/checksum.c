#include "codecs/tiff/checksum.h"

#include "codecs/tiff/tags.h"
#include "console.h"

#include <zlib.h>

#define SUBTRACT(Sample)                                                                           \
    for (int64_t i = 0; i < layout->row_bytes / (int64_t)sizeof(Sample); i++) {                    \
        const Sample *samples = row;                                                               \
        ((Sample *)differences)[i] = (Sample)(samples[i] - (i >= step ? samples[i - step] : 0));   \
    }

static void redo_predictor(const Layout *layout, const void *row, void *differences) {
    int64_t step = layout->samples / layout->planes;
    if (layout->bits == 8) {
        SUBTRACT(uint8_t)
    } else if (layout->bits == 16) {
        SUBTRACT(uint16_t)
    } else {
        SUBTRACT(uint32_t)
    }
}

/* False also for rows that libtiff has changed in other ways. */
static bool matches_trailer(const Pages *pages, uint64_t end, const uint8_t *rows, int64_t size,
                            uint8_t *room) {
    const Layout *layout = &pages->layout;
    bool has_differences =
        read_short_tag(pages->handle->tiff, TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL;
    uLong sum = adler32(0, NULL, 0);
    for (const uint8_t *row = rows; row < rows + size; row += layout->row_bytes) {
        if (has_differences) {
            redo_predictor(layout, row, room);
        }
        sum = adler32(sum, has_differences ? room : row, (uInt)layout->row_bytes);
    }
    uint8_t trailer[4];
    read_tiff_bytes(pages->handle, end - sizeof trailer, trailer, sizeof trailer);
    uLong expected = 0;
    for (size_t i = 0; i < sizeof trailer; i++) {
        expected = expected << 8 | trailer[i];
    }
    return sum == expected;
}

static void inflate_again(const TiffHandle *handle, uint64_t start, uint64_t end) {
    uint8_t input[1 << 15];
    uint8_t output[1 << 16];
    z_stream stream = {0};
    if (inflateInit(&stream) != Z_OK) {
        fail_for_memory();
    }
    int status = Z_OK;
    while (status == Z_OK) {
        if (stream.avail_in == 0) {
            stream.next_in = input;
            stream.avail_in = (uInt)least(sizeof input, (int64_t)(end - start));
            read_tiff_bytes(handle, start, input, stream.avail_in);
            start += stream.avail_in;
        }
        stream.next_out = output;
        stream.avail_out = sizeof output;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    if (status != Z_STREAM_END) {
        fail_as_damaged(handle, stream.msg != NULL ? stream.msg : "a strip or tile has no end");
    }
    inflateEnd(&stream);
}

void verify_block(const Pages *pages, uint32_t index, const uint8_t *rows, int64_t size,
                  uint8_t *room) {
    TIFF *tiff = pages->handle->tiff;
    uint16_t compression = read_short_tag(tiff, TIFFTAG_COMPRESSION);
    if ((compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) ||
        read_short_tag(tiff, TIFFTAG_FILLORDER) != FILLORDER_MSB2LSB) {
        return;
    }
    uint64_t start = TIFFGetStrileOffset(tiff, index);
    uint64_t end = start + TIFFGetStrileByteCount(tiff, index);
    if (rows == NULL || !matches_trailer(pages, end, rows, size, room)) {
        inflate_again(pages->handle, start, end);
    }
}
