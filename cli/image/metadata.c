#include "image/metadata.h"

#include "allocate.h"
#include "text.h"

#include <string.h>

bool is_georeferenced(const Metadata *metadata) {
    const Georeference *geo = &metadata->geo;
    return geo->tie_points.count > 0 || geo->transformation.count > 0 || geo->rpc.count > 0;
}

/* The raster coordinate of the first pixel's corner: 0, or -0.5 where 0 is its centre. */
static double raster_corner(const Georeference *geo) {
    enum { KEY_SIZE = 4, RASTER_TYPE_KEY = 1025, PIXEL_IS_POINT = 2 };
    const uint16_t *keys = geo->keys.items;
    for (uint32_t i = KEY_SIZE; i + KEY_SIZE <= geo->keys.count; i += KEY_SIZE) {
        if (keys[i] == RASTER_TYPE_KEY && keys[i + 1] == 0 && keys[i + 3] == PIXEL_IS_POINT) {
            return -0.5;
        }
    }
    return 0;
}

static double scale_coordinate(double coordinate, double corner, double pixel_size) {
    return (coordinate - corner) / pixel_size + corner;
}

/* Axis 0 runs across, and axis 1 down. */
static void scale_georeference(Georeference *geo, uint32_t axis, double pixel_size) {
    enum { TIE_POINT_SIZE = 6, MATRIX_SIDE = 4, RPC_SAMPLE_OFFSET = 3, RPC_SAMPLE_SCALE = 8 };
    double corner = raster_corner(geo);
    if (axis < geo->pixel_scale.count) {
        ((double *)geo->pixel_scale.items)[axis] *= pixel_size;
    }
    double *points = geo->tie_points.items;
    for (uint32_t i = axis; i < geo->tie_points.count; i += TIE_POINT_SIZE) {
        points[i] = scale_coordinate(points[i], corner, pixel_size);
    }
    for (uint32_t i = 0; i + MATRIX_SIDE <= geo->transformation.count; i += MATRIX_SIDE) {
        double *row = (double *)geo->transformation.items + i;
        row[MATRIX_SIDE - 1] += row[axis] * corner * (1 - pixel_size);
        row[axis] *= pixel_size;
    }
    /* RPCs always count from the first pixel's centre, and have each line before its sample. */
    if (geo->rpc.count > RPC_SAMPLE_SCALE) {
        double *offset = (double *)geo->rpc.items + RPC_SAMPLE_OFFSET - axis;
        *offset = scale_coordinate(*offset, -0.5, pixel_size);
        ((double *)geo->rpc.items)[RPC_SAMPLE_SCALE - axis] /= pixel_size;
    }
}

void scale_metadata(Metadata *metadata, const lichen_tiling *tiling) {
    const double sizes[] = {tiling->pixel_width, tiling->pixel_height};
    for (uint32_t axis = 0; axis < COUNT_OF(sizes); axis++) {
        if (sizes[axis] != 1) {
            scale_georeference(&metadata->geo, axis, sizes[axis]);
            metadata->resolution[axis] /= sizes[axis];
        }
    }
    Hyperstack *stack = &metadata->stack;
    *(stack->slices > 1 ? &stack->spacing : &stack->interval) *= tiling->pixel_depth;
}

static bool still_applies(const char *start_tag, bool keeps_bands) {
    static const char *const stale[] = {"name=\"STATISTICS_", "domain=\"IMAGE_STRUCTURE\"",
                                        "name=\"OVR_RESAMPLING", "name=\"NODATA_VALUES\""};
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        if (strstr(start_tag, stale[i]) != NULL) {
            return false;
        }
    }
    return keeps_bands || strstr(start_tag, " sample=\"") == NULL;
}

void prune_gdal_items(Metadata *metadata, bool keeps_bands) {
    static const char end_tag[] = "</Item>";
    if (metadata->gdal_items == NULL) {
        return;
    }
    char *kept = ALLOCATE(char, strlen(metadata->gdal_items) + 1);
    size_t kept_size = 0;
    const char *item = strstr(metadata->gdal_items, "<Item ");
    while (item != NULL && strchr(item, '>') != NULL) {
        const char *content = strchr(item, '>') + 1;
        bool is_empty = content[-2] == '/';
        const char *end = is_empty ? content : strstr(content, end_tag);
        if (end == NULL) {
            break;
        }
        size_t size = (size_t)(end - item) + (is_empty ? 0 : strlen(end_tag));
        if (still_applies(copy_text(item, (size_t)(content - item)), keeps_bands)) {
            memcpy(kept + kept_size, item, size);
            kept_size += size;
        }
        item = strstr(end, "<Item ");
    }
    metadata->gdal_items =
        kept_size > 0 ? format_text("<GDALMetadata>%s</GDALMetadata>", kept) : NULL;
}
