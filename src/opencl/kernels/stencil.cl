/* What the stencils share. An item takes samples of one row, so neighbouring items read and write
 * neighbouring samples. Types are arguments: all items branch alike, and one program serves. */

/* The shape is the height, the width, the bands, and the bytes of a sample. The corner is the row
 * and the column that the first result stands on, and then the offset of the first sample. */
#define SOURCE_ARGUMENTS __global const uchar *source_bytes, int4 source_shape, int4 source_corner
#define SOURCE source_bytes, source_shape, source_corner

#define TARGET_ARGUMENTS __global uchar *target, int target_size

typedef struct {
    __global const uchar *bytes;
    int sample_size;
    int bands;
    int pitch;
    int last_row;
    int last_column;
    int row;
    int column;
    int start; /* Of the band. */
} Spot;

/* The surroundings of a result. */
Spot spot_of(SOURCE_ARGUMENTS, int row, int sample) {
    Spot spot;
    spot.bytes = source_bytes;
    spot.sample_size = source_shape.w;
    spot.bands = source_shape.z;
    spot.pitch = source_shape.y * source_shape.z;
    spot.last_row = source_shape.x - 1;
    spot.last_column = source_shape.y - 1;
    spot.start = source_corner.z + take_coordinate(&sample, spot.bands);
    spot.row = source_corner.x + row;
    spot.column = source_corner.y + sample;
    return spot;
}

int position_of(Spot spot, int down, int across) {
    return spot.start + min(max(spot.row + down, 0), spot.last_row) * spot.pitch +
           min(max(spot.column + across, 0), spot.last_column) * spot.bands;
}

float sample_at(Spot spot, int down, int across) {
    int position = position_of(spot, down, across);
    if (spot.sample_size == 4) {
        return ((__global const float *)spot.bytes)[position];
    }
    if (spot.sample_size == 2) {
        return ((__global const ushort *)spot.bytes)[position];
    }
    return spot.bytes[position];
}

/* Integers round half up and saturate. */
void store_sample(TARGET_ARGUMENTS, int position, float result) {
    if (target_size == 4) {
        ((__global float *)target)[position] = result;
    } else if (target_size == 2) {
        ((__global ushort *)target)[position] = (ushort)fmin(fmax(result + 0.5f, 0.0f), 65535.0f);
    } else {
        target[position] = (uchar)fmin(fmax(result + 0.5f, 0.0f), 255.0f);
    }
}
