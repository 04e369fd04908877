/* The tags that carry over from an input to its result. */
#ifndef LICHEN_CLI_CODECS_TIFF_TAGS_H
#define LICHEN_CLI_CODECS_TIFF_TAGS_H

#include "codecs/tiff/handle.h"
#include "image/metadata.h"

/* Tells libtiff of GeoTIFF's tags and GDAL's. */
void declare_geo_tags(TIFF *tiff);

/* These read the current page. A missing number is TIFF's default. A text is a copy, or NULL. */
uint16_t read_short_tag(TIFF *tiff, uint32_t tag);
const char *read_text_tag(TIFF *tiff, uint32_t tag);
void read_metadata_tags(TIFF *tiff, Metadata *metadata);
bool read_no_data_tag(TIFF *tiff, double *value);

void write_metadata_tags(TiffHandle *handle, const lichen_image *format, const Metadata *metadata);

#endif
