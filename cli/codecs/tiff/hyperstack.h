/* The descriptions by which ImageJ and OME-TIFF give a meaning to pages, and a size to pixels. */
#ifndef LICHEN_CLI_CODECS_TIFF_HYPERSTACK_H
#define LICHEN_CLI_CODECS_TIFF_HYPERSTACK_H

#include "image/metadata.h"

/* Fills in the stack, and perhaps the resolution. Any other text, or NULL, changes nothing. */
void read_description(const char *text, int64_t samples_per_page, Metadata *metadata);

/* The page of a channel, where `z` counts the slices of all frames. */
int64_t find_page(const Hyperstack *stack, int64_t z, int64_t channel);

/* The channels come first in the pages that these describe. */
const char *describe_for_imagej(const Metadata *metadata, int64_t channels);
const char *describe_for_ome(const Metadata *metadata, const lichen_image *format,
                             int64_t channels);

#endif
