/* What an image file says beside its pixels, and how that passes to a result. */
#ifndef LICHEN_CLI_IMAGE_METADATA_H
#define LICHEN_CLI_IMAGE_METADATA_H

#include "lichen_image.h"

#include <stdbool.h>

/* The numbers of a TIFF tag: doubles, unless it says otherwise. */
typedef struct TagValues {
    void *items;
    uint32_t count;
} TagValues;

/* GeoTIFF's tags. */
typedef struct Georeference {
    TagValues pixel_scale;
    TagValues tie_points; /* Several are ground control points. */
    TagValues transformation;
    TagValues rpc;
    TagValues keys; /* Of uint16_t. */
    TagValues key_numbers;
    const char *key_text;
} Georeference;

/* What ImageJ and OME-TIFF make of a file's pages. Sizes that are unknown are 0. */
typedef struct Hyperstack {
    bool is_described;
    bool is_imagej;
    int64_t channels; /* Those that have pages of their own. */
    int64_t slices;
    int64_t frames;
    const char *order;       /* Such as "CZT", with the fastest first. */
    const char *unit;        /* Of the resolution and the spacing; or NULL. */
    double spacing;          /* Between slices. */
    double interval;         /* Between frames. */
    const char *other_lines; /* Of ImageJ's calibration, which no scale changes; or NULL. */
} Hyperstack;

/* TIFF's numbers. */
typedef enum ResolutionUnit { NO_UNIT = 1, PER_INCH = 2, PER_CENTIMETRE = 3 } ResolutionUnit;

typedef struct Metadata {
    Georeference geo;
    const char *gdal_items; /* GDAL's XML, or NULL. */
    bool keeps_bands;       /* In a result: what that says of single bands still holds. */
    double resolution[2];   /* Pixels to the unit, across and down; or 0. */
    ResolutionUnit resolution_unit;
    Hyperstack stack;
    int orientation; /* As TIFF numbers it; or 0. */
    bool is_colour;  /* The first three bands are red, green and blue. */
    bool has_alpha;  /* The band after the grey or the colours is alpha. */
} Metadata;

bool is_georeferenced(const Metadata *metadata);

/* For a result whose pixels have the size that the tiling says. */
void scale_metadata(Metadata *metadata, const lichen_tiling *tiling);

/* Takes the position from a world file beside an image that has none, and makes a note of other
 * side files with georeferencing. */
void read_side_files(const char *path, Metadata *metadata);

/* For a new image, to which GDAL would apply those of an earlier one. */
void note_stale_side_files(const char *path);

#endif
