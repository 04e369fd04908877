#include "codecs/codecs.h"

#include "allocate.h"
#include "console.h"

#include <jpeglib.h>

#include <jerror.h>
#include <string.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, LONGEST_MARKER = 0xFFFF };

static const char *path_of(j_common_ptr jpeg) {
    return ((const File *)jpeg->client_data)->path;
}

static void report_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    fail("'%s': the JPEG picture is damaged or of a rare kind: %s", path_of(jpeg), message);
}

/* libjpeg calls lost data a warning, and makes up the pixels. */
static void judge_message(j_common_ptr jpeg, int level) {
    if (level >= 0) {
        return;
    }
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        fail("'%s': the JPEG picture is cut short", path_of(jpeg));
    case JWRN_EXTRANEOUS_DATA:
        /* Some cameras pad their files, and damage can look the same. */
        add_note("'%s' has stray bytes, so the picture may be damaged", path_of(jpeg));
        break;
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        break;
    default:
        report_error(jpeg);
    }
}

static void keep_exif(const struct jpeg_decompress_struct *jpeg, Decoded *decoded) {
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker != NULL; marker = marker->next) {
        if (marker->data_length > EXIF_SIGNATURE_SIZE &&
            memcmp(marker->data, EXIF_SIGNATURE, EXIF_SIGNATURE_SIZE) == 0) {
            decoded->exif_size = marker->data_length;
            decoded->exif =
                memcpy(ALLOCATE(uint8_t, marker->data_length), marker->data, marker->data_length);
            return;
        }
    }
}

/* Files hold the inks inverted, as Photoshop writes them. */
static void convert_inks(const uint8_t *inks, int64_t width, uint8_t *colours) {
    for (int64_t x = 0; x < width; x++, inks += 4) {
        for (int colour = 0; colour < 3; colour++) {
            *colours++ = (uint8_t)((inks[colour] * inks[3] + 127) / 255);
        }
    }
}

static lichen_picture read_pixels(struct jpeg_decompress_struct *jpeg) {
    bool is_grey = jpeg->jpeg_color_space == JCS_GRAYSCALE;
    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    if (!is_grey && !has_inks) {
        jpeg->out_color_space = JCS_RGB;
    }
    jpeg_start_decompress(jpeg);
    lichen_picture picture = {.width = jpeg->output_width,
                              .height = jpeg->output_height,
                              .type = LICHEN_U8,
                              .channels = is_grey ? LICHEN_GREY : LICHEN_RGB};
    uint8_t *row = allocate_pixels(&picture);
    uint8_t *inks = ALLOCATE(uint8_t, (size_t)picture.width * 4);
    for (int64_t y = 0; y < picture.height; y++, row += picture.row_bytes) {
        jpeg_read_scanlines(jpeg, has_inks ? &inks : &row, 1);
        if (has_inks) {
            convert_inks(inks, picture.width, row);
        }
    }
    return picture;
}

static void keep_density(const struct jpeg_decompress_struct *jpeg, Decoded *decoded) {
    enum { PER_INCH = 1, PER_CENTIMETRE = 2 };
    if (jpeg->density_unit == PER_INCH || jpeg->density_unit == PER_CENTIMETRE) {
        double factor = jpeg->density_unit == PER_INCH ? 1 : CENTIMETRES_PER_INCH;
        decoded->pixels_per_inch[0] = jpeg->X_density * factor;
        decoded->pixels_per_inch[1] = jpeg->Y_density * factor;
    }
}

Decoded decode_jpeg(const File *file, bool keeps_indices) {
    (void)keeps_indices;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors),
                                          .client_data = (void *)file};
    errors.error_exit = report_error;
    errors.emit_message = judge_message;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file->bytes, (unsigned long)file->size);
    jpeg_save_markers(&jpeg, EXIF_MARKER, LONGEST_MARKER);
    jpeg_read_header(&jpeg, TRUE);
    check_picture_size(jpeg.image_width, jpeg.image_height, file->path);

    Decoded decoded = {.picture = read_pixels(&jpeg)};
    decoded.is_grey = decoded.picture.channels == LICHEN_GREY;
    keep_exif(&jpeg, &decoded);
    keep_density(&jpeg, &decoded);
    jpeg_finish_decompress(&jpeg);
    jpeg_destroy_decompress(&jpeg);
    return decoded;
}
