#include "image/metadata.h"

#include "allocate.h"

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
