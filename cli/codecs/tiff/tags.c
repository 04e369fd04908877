#include "codecs/tiff/tags.h"

#include "allocate.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { GEO_KEY_TEXT_TAG = 34737, GDAL_ITEMS_TAG = 42112, NO_DATA_TAG = 42113 };

typedef struct NumberTag {
    uint32_t tag;
    TIFFDataType type;
    const char *name;
    size_t place; /* In a Georeference. */
} NumberTag;

static const NumberTag number_tags[] = {
    {33550, TIFF_DOUBLE, "ModelPixelScale", offsetof(Georeference, pixel_scale)},
    {33922, TIFF_DOUBLE, "ModelTiepoint", offsetof(Georeference, tie_points)},
    {34264, TIFF_DOUBLE, "ModelTransformation", offsetof(Georeference, transformation)},
    {34735, TIFF_SHORT, "GeoKeyDirectory", offsetof(Georeference, keys)},
    {34736, TIFF_DOUBLE, "GeoDoubleParams", offsetof(Georeference, key_numbers)},
    {50844, TIFF_DOUBLE, "RPCCoefficient", offsetof(Georeference, rpc)},
};

static TIFFFieldInfo describe_tag(uint32_t tag, TIFFDataType type, const char *name) {
    bool has_count = type != TIFF_ASCII;
    short count = has_count ? TIFF_VARIABLE2 : TIFF_VARIABLE;
    return (TIFFFieldInfo){tag, count, count, type, FIELD_CUSTOM, true, has_count, (char *)name};
}

/* In one call, since libtiff sorts all of its tags after each, on every page. */
void declare_geo_tags(TIFF *tiff) {
    enum { TEXT_TAGS = 3 };
    TIFFFieldInfo fields[TEXT_TAGS + COUNT_OF(number_tags)] = {
        describe_tag(GEO_KEY_TEXT_TAG, TIFF_ASCII, "GeoAsciiParams"),
        describe_tag(GDAL_ITEMS_TAG, TIFF_ASCII, "GDALMetadata"),
        describe_tag(NO_DATA_TAG, TIFF_ASCII, "GDALNoData")};
    for (size_t i = 0; i < COUNT_OF(number_tags); i++) {
        const NumberTag *tag = &number_tags[i];
        fields[TEXT_TAGS + i] = describe_tag(tag->tag, tag->type, tag->name);
    }
    TIFFMergeFieldInfo(tiff, fields, COUNT_OF(fields));
}

/* ---- Reading -------------------------------------------------------------------------------- */

uint16_t read_short_tag(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

const char *read_text_tag(TIFF *tiff, uint32_t tag) {
    const char *text = NULL;
    return TIFFGetField(tiff, tag, &text) == 1 && text != NULL ? format_text("%s", text) : NULL;
}

static TagValues read_numbers(TIFF *tiff, const NumberTag *tag) {
    /* A libtiff that knows the tag itself may give a narrower count. */
    bool has_wide_count = TIFFFieldReadCount(TIFFFieldWithTag(tiff, tag->tag)) == TIFF_VARIABLE2;
    uint32_t wide = 0;
    uint16_t narrow = 0;
    const void *items = NULL;
    TIFFGetField(tiff, tag->tag, has_wide_count ? (void *)&wide : (void *)&narrow, &items);
    uint32_t count = has_wide_count ? wide : narrow;
    if (items == NULL) {
        return (TagValues){0};
    }
    size_t size = (size_t)TIFFDataWidth(tag->type);
    return (TagValues){memcpy(allocate(count, size), items, count * size), count};
}

void read_metadata_tags(TIFF *tiff, Metadata *metadata) {
    for (size_t i = 0; i < COUNT_OF(number_tags); i++) {
        void *values = (char *)&metadata->geo + number_tags[i].place;
        *(TagValues *)values = read_numbers(tiff, &number_tags[i]);
    }
    metadata->geo.key_text = read_text_tag(tiff, GEO_KEY_TEXT_TAG);
    metadata->gdal_items = read_text_tag(tiff, GDAL_ITEMS_TAG);

    float across = 0;
    float down = 0;
    uint16_t unit = PER_INCH;
    uint16_t orientation = 0;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    metadata->resolution[0] = across;
    metadata->resolution[1] = down > 0 ? down : across;
    metadata->resolution_unit = (ResolutionUnit)unit;
    metadata->orientation = orientation;
}

bool read_no_data_tag(TIFF *tiff, double *value) {
    const char *text = read_text_tag(tiff, NO_DATA_TAG);
    if (text == NULL) {
        return false;
    }
    char *end;
    *value = strtod(text, &end);
    return end != text;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void write_text(TiffHandle *handle, uint32_t tag, const char *text) {
    require_tiff(handle, text == NULL || TIFFSetField(handle->tiff, tag, text) == 1);
}

void write_metadata_tags(TiffHandle *handle, const lichen_image *format, const Metadata *metadata) {
    TIFF *tiff = handle->tiff;
    for (size_t i = 0; i < COUNT_OF(number_tags); i++) {
        const TagValues *values =
            (const void *)((const char *)&metadata->geo + number_tags[i].place);
        require_tiff(handle, values->count == 0 || TIFFSetField(tiff, number_tags[i].tag,
                                                                values->count, values->items) == 1);
    }
    write_text(handle, GEO_KEY_TEXT_TAG, metadata->geo.key_text);
    write_text(handle, GDAL_ITEMS_TAG, metadata->gdal_items);
    if (format->has_no_data) {
        write_text(handle, NO_DATA_TAG,
                   isnan(format->no_data) ? "nan" : format_text("%.17g", format->no_data));
    }
    if (metadata->resolution[0] > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, metadata->resolution[0]);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, metadata->resolution[1]);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, (int)metadata->resolution_unit);
    }
    if (metadata->orientation > ORIENTATION_TOPLEFT) {
        TIFFSetField(tiff, TIFFTAG_ORIENTATION, metadata->orientation);
    }
}
