/* Writes a TIFF file in strips, which every reader takes. */
#include "allocate.h"
#include "codecs/tiff/gdal_items.h"
#include "codecs/tiff/hyperstack.h"
#include "codecs/tiff/tags.h"
#include "console.h"
#include "image/formats.h"

#include <string.h>

typedef struct TiffWriter {
    RowWriter writer;
    TiffHandle *handle;
    lichen_image page_format;
    Metadata metadata;
    const char *description; /* For the first page; or NULL. */
    uint16_t compression;
    int64_t row_bytes;
    int64_t strip_rows;
    int64_t rows_done; /* Of this page, in whole strips. */
    uint8_t *strip;
    int64_t rows_in_strip;
    /* ImageJ takes the uncompressed pages of a stack to adjoin. So their pixels get room of their
     * own, and the directories go after it. This is where the next one goes, or 0. */
    uint64_t directory_offset;
} TiffWriter;

static void describe_bands(const TiffWriter *writer) {
    TIFF *tiff = writer->handle->tiff;
    const lichen_image *format = &writer->page_format;
    bool is_colour = writer->metadata.is_colour && format->bands >= 3;
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)format->bands);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)lichen_type_size(format->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 format->type == LICHEN_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, is_colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    int64_t extra_count = format->bands - (is_colour ? 3 : 1);
    if (extra_count > 0) {
        uint16_t *roles = ALLOCATE(uint16_t, (size_t)extra_count);
        roles[0] = writer->metadata.has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, (int)extra_count, roles);
    }
}

static void begin_page(TiffWriter *writer) {
    enum { QUICK_ZSTD_LEVEL = 3 };
    TIFF *tiff = writer->handle->tiff;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)writer->page_format.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)writer->page_format.height);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)writer->strip_rows);
    describe_bands(writer);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, writer->compression);
    if (writer->compression == COMPRESSION_ZSTD) {
        TIFFSetField(tiff, TIFFTAG_ZSTD_LEVEL, QUICK_ZSTD_LEVEL);
    }
    if (writer->description != NULL) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, writer->description);
        writer->description = NULL;
    }
    write_metadata_tags(writer->handle, &writer->page_format, &writer->metadata);
}

static void end_page(TiffWriter *writer) {
    TiffHandle *handle = writer->handle;
    uint64_t end_of_pixels = handle->end;
    if (writer->directory_offset != 0) {
        handle->end = writer->directory_offset;
    }
    require_tiff(handle, TIFFWriteDirectory(handle->tiff) == 1);
    if (writer->directory_offset != 0) {
        writer->directory_offset = handle->end;
        handle->end = end_of_pixels;
    }
    writer->rows_done = 0;
}

static void write_strip(TiffWriter *writer, const uint8_t *rows, int64_t count) {
    if (writer->rows_done == 0) {
        begin_page(writer);
    }
    uint32_t index = (uint32_t)(writer->rows_done / writer->strip_rows);
    /* Without a predictor or another byte order, libtiff leaves the rows as they are. */
    tmsize_t written =
        TIFFWriteEncodedStrip(writer->handle->tiff, index, (void *)rows, count * writer->row_bytes);
    require_tiff(writer->handle, written >= 0);
    writer->rows_done += count;
    if (writer->rows_done == writer->page_format.height) {
        end_page(writer);
    }
}

static void write_rows(RowWriter *base, const uint8_t *rows, int64_t count) {
    TiffWriter *writer = (TiffWriter *)base;
    while (count > 0) {
        int64_t wanted = least(writer->strip_rows, writer->page_format.height - writer->rows_done);
        int64_t taken = least(wanted - writer->rows_in_strip, count);
        if (taken < wanted) {
            memcpy(writer->strip + writer->rows_in_strip * writer->row_bytes, rows,
                   (size_t)(taken * writer->row_bytes));
        }
        writer->rows_in_strip += taken;
        if (writer->rows_in_strip == wanted) {
            write_strip(writer, taken < wanted ? writer->strip : rows, wanted);
            writer->rows_in_strip = 0;
        }
        rows += taken * writer->row_bytes;
        count -= taken;
    }
}

static void finish(RowWriter *base) {
    TIFFClose(((TiffWriter *)base)->handle->tiff);
}

static uint16_t choose_scheme(Compression compression) {
    static const uint16_t schemes[] = {[UNCOMPRESSED] = COMPRESSION_NONE,
                                       [LZW] = COMPRESSION_LZW,
                                       [DEFLATE] = COMPRESSION_ADOBE_DEFLATE,
                                       [ZSTD] = COMPRESSION_ZSTD,
                                       [PACKBITS] = COMPRESSION_PACKBITS};
    if (!TIFFIsCODECConfigured(schemes[compression])) {
        fail("this libtiff was built without the compression that --compression names");
    }
    return schemes[compression];
}

/* A microscope's image stays one. GDAL would see only the first of its channels. */
static void arrange_pages(TiffWriter *writer, const char *path, const lichen_image *format) {
    const Metadata *metadata = &writer->metadata;
    bool is_ome = has_extension(path, ".ome.tif") || has_extension(path, ".ome.tiff");
    if (!is_ome && (!metadata->stack.is_described || is_georeferenced(metadata))) {
        return;
    }
    bool is_rgb = metadata->is_colour && format->bands == 3 && format->type == LICHEN_U8;
    int64_t channels = is_rgb ? 1 : format->bands;
    writer->writer.splits_bands = channels > 1;
    writer->page_format.bands = format->bands / channels;
    writer->description = is_ome ? describe_for_ome(metadata, format, channels)
                                 : describe_for_imagej(metadata, channels);
}

/* The most that the file could take. LZW can make noise half as large again. */
static double bound_size(const TiffWriter *writer, double page_count) {
    enum { TAG_BYTES = 4096, BYTES_FOR_A_STRIP = 64, BYTES_FOR_A_BAND = 128 };
    const Metadata *metadata = &writer->metadata;
    const lichen_image *format = &writer->page_format;
    double tags = TAG_BYTES + BYTES_FOR_A_BAND * (double)format->bands +
                  BYTES_FOR_A_STRIP * (double)divide_up(format->height, writer->strip_rows) +
                  (double)(metadata->geo.tie_points.count * sizeof(double)) +
                  (double)(metadata->gdal_items != NULL ? strlen(metadata->gdal_items) : 0);
    double growth = writer->compression == COMPRESSION_NONE ? 1 : 1.5;
    return page_count * (tags + growth * (double)writer->row_bytes * (double)format->height);
}

RowWriter *start_tiff(NewFile *file, const lichen_image *format, const Metadata *metadata,
                      Compression compression) {
    TiffWriter *writer = ALLOCATE(TiffWriter, 1);
    *writer = (TiffWriter){.writer = {.write = write_rows, .finish = finish},
                           .page_format = *format,
                           .metadata = *metadata,
                           .compression = choose_scheme(compression)};
    writer->metadata.stack.frames = greatest(metadata->stack.frames, 1);
    writer->metadata.gdal_items = describe_for_gdal(metadata);
    arrange_pages(writer, file->path, format);
    writer->row_bytes = format->width * pixel_bytes_of(&writer->page_format);
    writer->strip_rows = least(rows_in_batch(writer->row_bytes), format->height);
    writer->strip = ALLOCATE(uint8_t, (size_t)(writer->strip_rows * writer->row_bytes));

    int64_t page_count = format->depth * (format->bands / writer->page_format.bands);
    bool is_big = bound_size(writer, (double)page_count) > UINT32_MAX;
    setvbuf(file->stream, NULL, _IONBF, 0);
    writer->handle = open_tiff_handle(file->path, file->stream, is_big ? "w8" : "w");
    if (compression == UNCOMPRESSED && page_count > 1) {
        writer->directory_offset =
            writer->handle->end + (uint64_t)(page_count * format->height * writer->row_bytes);
    }
    return &writer->writer;
}
