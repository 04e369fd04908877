/* The XML in which GDAL keeps an image's metadata. */
#ifndef LICHEN_CLI_CODECS_TIFF_GDAL_ITEMS_H
#define LICHEN_CLI_CODECS_TIFF_GDAL_ITEMS_H

#include "image/metadata.h"

/* The input's items that are still true of a result, or NULL. Statistics never are. */
const char *describe_for_gdal(const Metadata *metadata);

#endif
