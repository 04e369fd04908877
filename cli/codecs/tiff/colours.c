#include "codecs/tiff/colours.h"

#include "allocate.h"
#include "codecs/tiff/tags.h"
#include "console.h"

static uint16_t read_photometric(TIFF *tiff) {
    uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    return photometric;
}

bool ask_for_rgb(TIFF *tiff) {
    return read_short_tag(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
           read_photometric(tiff) == PHOTOMETRIC_YCBCR &&
           read_short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
           TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) == 1;
}

static Coding read_numbers(const char *path, const Layout *layout) {
    Coding coding = {.bits = layout->bits, .table_bands = 1};
    switch (layout->sample_format) {
    case SAMPLEFORMAT_INT:
        coding.kind = SIGNED_INTEGERS;
        break;
    case SAMPLEFORMAT_IEEEFP:
        coding.kind = REALS;
        break;
    case SAMPLEFORMAT_COMPLEXINT:
    case SAMPLEFORMAT_COMPLEXIEEEFP:
        fail("'%s' has complex samples; expected real ones", path);
    default:
        coding.kind = UNSIGNED_INTEGERS;
    }
    if (!is_supported(&coding)) {
        fail("'%s' has samples of %d bits; expected 1 to 16 if unsigned, or else 8, 16, 32 or 64",
             path, coding.bits);
    }
    if (may_lose_digits(&coding)) {
        add_note("'%s' has %d-bit %s, which were rounded to float32", path, coding.bits,
                 coding.kind == REALS ? "floats" : "integers");
    }
    coding.type = usual_type(&coding);
    return coding;
}

static void use_palette(const TiffHandle *handle, Coding *coding) {
    const uint16_t *maps[3];
    if (TIFFGetField(handle->tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) != 1) {
        fail_as_damaged(handle, "its palette is missing");
    }
    size_t count = (size_t)1 << coding->bits;
    bool is_grey = true;
    /* The colours should have 16 bits, but some programs write 8. */
    int shift = 0;
    for (size_t i = 0; i < count; i++) {
        is_grey &= maps[0][i] == maps[1][i] && maps[0][i] == maps[2][i];
        shift = (maps[0][i] | maps[1][i] | maps[2][i]) > UINT8_MAX ? 8 : shift;
    }
    size_t bands = is_grey ? 1 : 3;
    uint16_t *table = ALLOCATE(uint16_t, count *bands);
    for (size_t i = 0; i < count * bands; i++) {
        table[i] = (uint16_t)(maps[i % bands][i / bands] >> shift);
    }
    coding->table = table;
    coding->table_bands = (int)bands;
    coding->type = LICHEN_U8;
}

/* Black becomes 0. With fewer than 8 bits, white becomes 255. */
static void use_levels(Coding *coding, bool is_inverted) {
    uint32_t highest = (1U << coding->bits) - 1;
    uint32_t white = coding->bits < 8 ? UINT8_MAX : highest;
    uint16_t *table = ALLOCATE(uint16_t, (size_t)highest + 1);
    for (uint32_t i = 0; i <= highest; i++) {
        table[i] = (uint16_t)((is_inverted ? highest - i : i) * white / highest);
    }
    coding->table = table;
}

static void check_colour_space(const TiffHandle *handle, uint16_t photometric) {
    uint16_t across = 1;
    uint16_t down = 1;
    if (photometric == PHOTOMETRIC_YCBCR) {
        TIFFGetFieldDefaulted(handle->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    }
    if (across != 1 || down != 1 || photometric == PHOTOMETRIC_LOGL ||
        photometric == PHOTOMETRIC_LOGLUV) {
        fail("'%s' has LogLuv colours, or subsampled ones that are not JPEG; convert it to RGB",
             handle->path);
    }
    if (photometric >= PHOTOMETRIC_SEPARATED && photometric <= PHOTOMETRIC_ITULAB) {
        add_note("'%s' has CMYK, YCbCr or Lab colours, which were taken as plain bands",
                 handle->path);
    }
}

static bool has_alpha(TIFF *tiff, int samples_after_colours) {
    uint16_t count = 0;
    const uint16_t *roles = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &roles);
    return count > 0 && count == samples_after_colours && roles[0] != EXTRASAMPLE_UNSPECIFIED;
}

static void read_no_data(const TiffHandle *handle, const Coding *coding, lichen_image *format) {
    double value;
    if (!read_no_data_tag(handle->tiff, &value) || !can_hold(usual_type(coding), value)) {
        return;
    }
    if (coding->table_bands > 1) {
        add_note("'%s' has a no-data value, which only its indices can use", handle->path);
    } else if (coding->table == NULL || value < 1 << coding->bits) {
        format->has_no_data = true;
        format->no_data = narrow_real(coding->table != NULL ? coding->table[(int)value] : value);
    }
}

Coding read_coding(const TiffHandle *handle, const Layout *layout, const ReadOptions *options,
                   ImageFile *file) {
    Coding coding = read_numbers(handle->path, layout);
    Metadata *metadata = &file->metadata;
    uint16_t photometric =
        ask_for_rgb(handle->tiff) ? PHOTOMETRIC_RGB : read_photometric(handle->tiff);
    check_colour_space(handle, photometric);

    /* To ImageJ, a palette or an inverted scale is only a way to show the numbers. */
    bool keeps_numbers = options->palette == PALETTE_INDICES ||
                         (options->palette == PALETTE_AS_USUAL && metadata->stack.is_imagej);
    bool takes_table = coding.type != LICHEN_F32 && !keeps_numbers;
    if (takes_table && photometric == PHOTOMETRIC_PALETTE && layout->samples == 1) {
        use_palette(handle, &coding);
    } else if (takes_table && (photometric == PHOTOMETRIC_MINISWHITE || coding.bits < 8)) {
        use_levels(&coding, photometric == PHOTOMETRIC_MINISWHITE);
    }
    if (coding.table_bands > 1) {
        note_palette(handle->path, options);
    }
    metadata->is_colour =
        coding.table_bands > 1 || (photometric == PHOTOMETRIC_RGB && layout->samples >= 3);
    metadata->has_alpha = has_alpha(handle->tiff, layout->samples - (metadata->is_colour ? 3 : 1));
    read_no_data(handle, &coding, &file->format);
    return coding;
}
