#include "codecs/codecs.h"

#include "allocate.h"
#include "console.h"

#include <png.h>
#include <string.h>

typedef struct Source {
    const File *file;
    size_t offset;
} Source;

static void report_error(png_structp png, png_const_charp message) {
    const Source *source = png_get_error_ptr(png);
    fail("'%s': the PNG picture is damaged: %s", source->file->path, message);
}

/* Warnings are about chunks that do not affect the pixels. */
static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    Source *source = png_get_io_ptr(png);
    if (size > source->file->size - source->offset) {
        fail("'%s': the PNG picture is cut short", source->file->path);
    }
    memcpy(bytes, source->file->bytes + source->offset, size);
    source->offset += size;
}

/* Asks for grey, RGB or RGBA, with 8 or 16 bits a sample. */
static lichen_picture choose_format(png_structp png, png_infop info, bool gives_indices) {
    if (gives_indices) {
        png_set_packing(png);
    } else {
        png_set_expand(png);
        png_set_swap(png);
        if (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
            png_get_valid(png, info, PNG_INFO_tRNS)) {
            png_set_gray_to_rgb(png);
        }
    }
    png_read_update_info(png, info);
    int count = png_get_channels(png, info);
    lichen_channels colour = count == 3 ? LICHEN_RGB : LICHEN_RGBA;
    return (lichen_picture){.width = png_get_image_width(png, info),
                            .height = png_get_image_height(png, info),
                            .type = png_get_bit_depth(png, info) == 16 ? LICHEN_U16 : LICHEN_U8,
                            .channels = count == 1 ? LICHEN_GREY : colour};
}

static void keep_exif(png_structp png, png_infop info, Decoded *decoded) {
    png_bytep tags;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &tags) == 0) {
        return;
    }
    decoded->exif_size = EXIF_SIGNATURE_SIZE + (size_t)size;
    uint8_t *exif = ALLOCATE(uint8_t, decoded->exif_size);
    memcpy(exif, EXIF_SIGNATURE, EXIF_SIGNATURE_SIZE);
    memcpy(exif + EXIF_SIGNATURE_SIZE, tags, size);
    decoded->exif = exif;
}

static bool has_grey_palette(png_structp png, png_infop info) {
    png_colorp colours = NULL;
    int count = 0;
    png_get_PLTE(png, info, &colours, &count);
    for (int i = 0; i < count; i++) {
        if (colours[i].red != colours[i].green || colours[i].red != colours[i].blue) {
            return false;
        }
    }
    return true;
}

/* What the header says, before a format is chosen. */
static Decoded describe(png_structp png, png_infop info) {
    int type = png_get_color_type(png, info);
    Decoded decoded = {.has_palette = type == PNG_COLOR_TYPE_PALETTE};
    decoded.is_grey =
        decoded.has_palette ? has_grey_palette(png, info) : (type & PNG_COLOR_MASK_COLOR) == 0;
    png_color_16p clear;
    if (type == PNG_COLOR_TYPE_GRAY && png_get_tRNS(png, info, NULL, NULL, &clear) != 0) {
        int bits = png_get_bit_depth(png, info);
        decoded.has_clear_grey = true;
        decoded.clear_grey = bits < 8 ? clear->gray * UINT8_MAX / ((1 << bits) - 1) : clear->gray;
    }
    png_uint_32 across;
    png_uint_32 down;
    int unit;
    if (png_get_pHYs(png, info, &across, &down, &unit) != 0 && unit == PNG_RESOLUTION_METER) {
        decoded.pixels_per_inch[0] = across * CENTIMETRES_PER_INCH / 100;
        decoded.pixels_per_inch[1] = down * CENTIMETRES_PER_INCH / 100;
    }
    return decoded;
}

Decoded decode_png(const File *file, bool keeps_indices) {
    Source source = {file, 0};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, report_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (info == NULL) {
        fail_for_memory();
    }
    png_set_read_fn(png, &source, read_bytes);
    /* The limit is our own, whose message names it. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    check_picture_size(png_get_image_width(png, info), png_get_image_height(png, info), file->path);
    int passes = png_set_interlace_handling(png);

    Decoded decoded = describe(png, info);
    decoded.picture = choose_format(png, info, keeps_indices && decoded.has_palette);
    uint8_t *pixels = allocate_pixels(&decoded.picture);
    for (int pass = 0; pass < passes; pass++) {
        for (int64_t y = 0; y < decoded.picture.height; y++) {
            png_read_row(png, pixels + y * decoded.picture.row_bytes, NULL);
        }
    }
    png_read_end(png, info);
    keep_exif(png, info, &decoded);
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}
