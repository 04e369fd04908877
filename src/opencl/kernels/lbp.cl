/* Local binary patterns, as in cpu/kernels/rank_lbp.c, which explains how ties are settled. The
 * host defines Sample and IS_FLOAT. */
#pragma OPENCL FP_CONTRACT OFF

#define WEIGHT_PARTS 10000000000L
#define CORNERS 4

enum { DEFAULT, ROR, UNIFORM, NRI_UNIFORM, VARIANCE };

typedef struct {
    long4 parts; /* The exact weights. */
    float4 weights;
    int4 rows;
    int4 columns; /* In samples. */
    int4 is_on_pixel;
} Point;

/* A sample's surroundings. */
typedef struct {
    __global const Sample *input;
    int2 size; /* The samples in a row of the image, and its rows. */
    int2 place;
} Site;

float neighbour(Site site, int row, int column) {
    int x = site.place.x + column;
    int y = site.place.y + row;
    bool is_inside = (uint)x < (uint)site.size.x && (uint)y < (uint)site.size.y;
    return is_inside ? (float)site.input[y * site.size.x + x] : 0.0f;
}

float4 corners_of(Site site, __global const Point *point) {
    int4 rows = point->rows;
    int4 columns = point->columns;
    return (float4)(neighbour(site, rows.x, columns.x), neighbour(site, rows.y, columns.y),
                    neighbour(site, rows.z, columns.z), neighbour(site, rows.w, columns.w));
}

float total(float4 terms) {
    return (terms.x + terms.y) + (terms.z + terms.w);
}

#if IS_FLOAT

/* Adds integers from the largest exponent down, until the rest cannot change the sign. */
bool reaches_exactly(long4 parts, float4 corners, float centre) {
    const int total_bits = 59;
    int bits[] = {as_int(corners.x), as_int(corners.y), as_int(corners.z), as_int(corners.w),
                  as_int(centre)};
    long weights[] = {parts.x, parts.y, parts.z, parts.w, -WEIGHT_PARTS};
    long sum = 0;
    for (int exponent = 255; exponent > 0;) {
        int next = 0;
        for (int i = 0; i <= CORNERS; i++) {
            int own = bits[i] >> 23 & 0xFF;
            long mantissa = (bits[i] & 0x7FFFFF) | (own > 0 ? 0x800000 : 0);
            own = max(own, 1);
            sum += own == exponent ? (bits[i] < 0 ? -mantissa : mantissa) * weights[i] : 0;
            next = own < exponent ? max(next, own) : next;
        }
        int shift = min(exponent - next, total_bits);
        if (abs(sum) >> (total_bits - shift) != 0) {
            break;
        }
        sum *= 1L << shift;
        exponent = next;
    }
    return sum >= 0;
}

bool settle(long4 parts, float4 corners, float centre, float estimate) {
    float spread = total(fabs(corners - centre));
    if (!(spread > 0.0f) || spread * (4 * FLT_EPSILON) + FLT_MIN < fabs(estimate)) {
        return estimate >= 0.0f;
    }
    if (all(isfinite(corners)) && isfinite(centre)) {
        return reaches_exactly(parts, corners, centre);
    }
    /* A quarter of a finite difference cannot overflow. */
    return total(convert_float4(parts) * 1e-10f * (0.25f * corners - 0.25f * centre)) >= 0.0f;
}

#else

bool settle(long4 parts, float4 corners, float centre, float estimate) {
    uint4 terms = convert_uint4(parts) * as_uint4(convert_int4(corners - centre));
    return fabs(estimate) < 0.125f ? as_int(terms.x + terms.y + terms.z + terms.w) >= 0
                                   : estimate >= 0.0f;
}

#endif

int find_bit(Site site, __global const Point *point, float centre) {
    if (point->is_on_pixel.x) {
        return neighbour(site, point->rows.x, point->columns.x) >= centre;
    }
    float4 corners = corners_of(site, point);
    return settle(point->parts, corners, centre, total((corners - centre) * point->weights));
}

int find_code(Site site, __global const Point *points, int count, int method) {
    float centre = neighbour(site, 0, 0);
    uint code = 0;
    int previous = 0;
    int ones = 0;
    int changes = 0;
    int turn = 0; /* Which brings the run of ones to the first point. */
    for (int i = 0; i < count; i++) {
        int bit = find_bit(site, points + i, centre);
        code |= (uint)bit << i;
        ones += bit;
        changes += i > 0 && bit != previous;
        turn = i > 0 && bit > previous ? count - i : turn;
        previous = bit;
    }
    if (method == UNIFORM) {
        return changes > 2 ? count + 1 : ones;
    }
    if (method == NRI_UNIFORM) {
        return changes > 2 ? count * (count - 1) + 2 : max(1 + (ones - 1) * count + turn, 0);
    }
    uint lowest = code;
    for (int i = 1; i < count && method == ROR; i++) {
        code = code >> 1 | (code & 1) << (count - 1);
        lowest = min(lowest, code);
    }
    return (int)lowest;
}

/* It finds each level twice, since an array of them would not fit in registers. */
float find_variance(Site site, __global const Point *points, int count, float share) {
    float origin = neighbour(site, points->rows.x, points->columns.x);
    float sum = 0.0f;
    for (int i = 0; i < count; i++) {
        sum += total((corners_of(site, points + i) - origin) * points[i].weights);
    }
    float mean = sum * share;
    float squares = 0.0f;
    for (int i = 0; i < count; i++) {
        float deviation = total((corners_of(site, points + i) - origin) * points[i].weights) - mean;
        squares += deviation * deviation;
    }
    return squares * share;
}

/* One program serves all three types of result, by their size. */
void store(__global uchar *output, int size, int index, float result) {
    if (size == 1) {
        output[index] = (uchar)result;
    } else if (size == 2) {
        ((__global ushort *)output)[index] = (ushort)result;
    } else {
        ((__global float *)output)[index] = result;
    }
}

/* A place ends in the crop's row, and the sample in that row. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, __global const Sample *input, int input_offset,
                    __global uchar *output, int output_offset, int result_size, int2 size,
                    int2 corner, __global const Point *points, int count, float share, int method) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int i = 0; i < run.count; i++) {
        int2 place = (int2)(run.place.s6 + i, run.place.s5);
        Site site = {input + input_offset, size, corner + place};
        float result = method == VARIANCE ? find_variance(site, points, count, share)
                                          : (float)find_code(site, points, count, method);
        store(output, result_size, output_offset + place.y * sizes.s6 + place.x, result);
    }
}
