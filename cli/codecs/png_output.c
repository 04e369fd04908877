#include "allocate.h"
#include "codecs/codecs.h"
#include "console.h"
#include "image/formats.h"

#include <math.h>
#include <png.h>

typedef struct PngWriter {
    RowWriter writer;
    png_structp png;
    png_infop info;
    int64_t row_bytes;
} PngWriter;

static void report_error(png_structp png, png_const_charp message) {
    fail("cannot write '%s': %s", ((const NewFile *)png_get_error_ptr(png))->path, message);
}

static void note_warning(png_structp png, png_const_charp message) {
    add_note("'%s': %s", ((const NewFile *)png_get_error_ptr(png))->path, message);
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    write_to_file(png_get_io_ptr(png), bytes, size);
}

static void skip_flush(png_structp png) {
    (void)png;
}

static void write_rows(RowWriter *base, const uint8_t *rows, int64_t count) {
    const PngWriter *writer = (PngWriter *)base;
    for (int64_t row = 0; row < count; row++) {
        png_write_row(writer->png, rows + row * writer->row_bytes);
    }
}

static void finish(RowWriter *base) {
    PngWriter *writer = (PngWriter *)base;
    png_write_end(writer->png, NULL);
    png_destroy_write_struct(&writer->png, &writer->info);
}

static void check_fit(const char *path, const lichen_image *format) {
    const char *excess = NULL;
    if (format->type == LICHEN_F32) {
        excess = "float32 samples";
    } else if (format->bands > 4) {
        excess = format_text("%" PRId64 " bands", format->bands);
    } else if (format->depth > 1) {
        excess = format_text("%" PRId64 " slices", format->depth);
    }
    if (excess != NULL) {
        fail("cannot write '%s': the result has %s, which PNG cannot hold; name a .tif file", path,
             excess);
    }
}

static void set_resolution(const PngWriter *writer, const Metadata *metadata) {
    double factor = metadata->resolution_unit == PER_INCH ? 100 / CENTIMETRES_PER_INCH : 100;
    double across = round(metadata->resolution[0] * factor);
    double down = round(metadata->resolution[1] * factor);
    if (metadata->resolution_unit != NO_UNIT && fmin(across, down) >= 1 &&
        fmax(across, down) <= PNG_UINT_31_MAX) {
        png_set_pHYs(writer->png, writer->info, (png_uint_32)across, (png_uint_32)down,
                     PNG_RESOLUTION_METER);
    }
}

RowWriter *start_png(NewFile *file, const lichen_image *format, const Metadata *metadata,
                     Compression compression) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    check_fit(file->path, format);
    if (compression != UNCOMPRESSED && compression != DEFLATE) {
        add_note("--compression is for TIFF; PNG always has deflate");
    }
    if (is_georeferenced(metadata) || metadata->stack.unit != NULL ||
        (format->has_no_data && format->bands > 1)) {
        add_note("'%s' lacks the input's georeferencing, calibration or no-data value; a .tif file "
                 "keeps them",
                 file->path);
    }
    PngWriter *writer = ALLOCATE(PngWriter, 1);
    writer->writer = (RowWriter){.write = write_rows, .finish = finish};
    writer->row_bytes = format->width * pixel_bytes_of(format);
    writer->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, file, report_error, note_warning);
    writer->info = png_create_info_struct(writer->png);
    if (writer->info == NULL) {
        fail_for_memory();
    }
    png_set_write_fn(writer->png, file, write_bytes, skip_flush);
    png_set_user_limits(writer->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(writer->png, writer->info, (png_uint_32)format->width, (png_uint_32)format->height,
                 format->type == LICHEN_U8 ? 8 : 16, colour_types[format->bands - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_resolution(writer, metadata);
    if (format->has_no_data && format->bands == 1) {
        png_color_16 clear = {.gray = (png_uint_16)format->no_data};
        png_set_tRNS(writer->png, writer->info, NULL, 0, &clear);
    }
    png_write_info(writer->png, writer->info);
    png_set_swap(writer->png);
    return &writer->writer;
}
