/* Rank filters. The host defines:
 *
 *   Sample      the image's type, and IS_FLOAT
 *   RUN         the pixels of a row that a group finds the minima of
 *   MOST_HALO   twice the largest radius
 *
 * They work on keys, which sort as the samples do. A NaN has the lowest. */

#define NAN_KEY INT_MIN

typedef struct {
    __global const Sample *input;
    __global Sample *output;
    int4 size; /* The image's width, height and bands. */
    int4 crop; /* Its left, top, width and height. */
    int radius;
    int squared_reach;
    int inversion; /* A maximum is the minimum of inverted keys. */
} Job;

#define JOB_ARGUMENTS                                                                              \
    __global const Sample *input, int input_offset, __global Sample *output, int output_offset,    \
        int4 size, int4 crop, int radius, int squared_reach, int inversion
#define JOB                                                                                        \
    {input + input_offset, output + output_offset, size, crop, radius, squared_reach, inversion}

#if IS_FLOAT

int key_of(float sample, int inversion) {
    int bits = as_int(sample);
    return (bits & INT_MAX) > 0x7F800000 ? NAN_KEY : (bits < 0 ? bits ^ INT_MAX : bits) ^ inversion;
}

float sample_of(int key) {
    return as_float(key < 0 ? key ^ INT_MAX : key);
}

#else

int key_of(Sample sample, int inversion) {
    return (int)sample ^ inversion;
}

Sample sample_of(int key) {
    return (Sample)key;
}

#endif

/* Coordinates are the crop's. */
int key_at(const Job *job, int x, int y, int band) {
    x = min(max(job->crop.x + x, 0), job->size.x - 1);
    y = min(max(job->crop.y + y, 0), job->size.y - 1);
    return key_of(job->input[(y * job->size.x + x) * job->size.z + band], job->inversion);
}

void store_key(const Job *job, int x, int y, int band, int key) {
    job->output[(y * job->crop.z + x) * job->size.z + band] = sample_of(key ^ job->inversion);
}

/* The half width of a row of the window, from that of the row nearer the middle. */
int narrow(const Job *job, int half_width, int row) {
    while (half_width * half_width + row * row > job->squared_reach) {
        half_width--;
    }
    return half_width;
}

#define FOR_SHARE(i, first, end, items)                                                            \
    for (int i = (first) + (int)get_local_id(0); i < (end); i += (items))

/* ---- Minima --------------------------------------------------------------------------------- */

/* A window is a stack of ever taller and narrower rectangles. As in Horner's rule, each joins the
 * result when just its own width remains to be covered. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, JOB_ARGUMENTS) {
    __local int columns[RUN + MOST_HALO];
    __local int joined[RUN + MOST_HALO];
    __local int gathered[RUN + MOST_HALO];
    Job job = JOB;
    int index = GROUP_INDEX;
    int band = take_coordinate(&index, size.z);
    int left = take_coordinate(&index, DIVIDE_UP(crop.z, RUN)) * RUN;
    int y = index;
    int end = min(RUN, crop.z - left) + 2 * radius;
    int width = radius;
    for (int first_row = 0; first_row <= radius;) {
        int end_row = first_row + 1;
        while (end_row <= radius && width * width + end_row * end_row <= squared_reach) {
            end_row++;
        }
        FOR_SHARE(i, radius - width, end - radius + width, GROUP) {
            int lowest = first_row == 0 ? INT_MAX : columns[i];
            for (int row = first_row; row < end_row; row++) {
                lowest = min(lowest, min(key_at(&job, left - radius + i, y - row, band),
                                         key_at(&job, left - radius + i, y + row, band)));
            }
            columns[i] = lowest;
            joined[i] = first_row == 0 ? lowest : min(lowest, gathered[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        int next_width = end_row <= radius ? narrow(&job, width, end_row) : 0;
        FOR_SHARE(i, radius - next_width, end - radius + next_width, GROUP) {
            int lowest = INT_MAX;
            for (int shift = next_width - width; shift <= width - next_width; shift++) {
                lowest = min(lowest, joined[i + shift]);
            }
            gathered[i] = lowest;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        first_row = end_row;
        width = next_width;
    }
    FOR_SHARE(i, radius, end - radius, GROUP) {
        store_key(&job, left - radius + i, y, band, gathered[i]);
    }
}

/* ---- Small medians -------------------------------------------------------------------------- */

void order_keys(int *lower, int *higher) {
    int lowest = min(*lower, *higher);
    *higher = max(*lower, *higher);
    *lower = lowest;
}

/* A corner that the window lacks is the lowest or the highest, two of each. */
int small_window_key(const Job *job, int side, int tap, int4 place, bool *has_nan) {
    int across = tap % side - side / 2;
    int down = tap / side - side / 2;
    if (across * across + down * down > job->squared_reach) {
        return down < 0 ? INT_MIN : INT_MAX;
    }
    int key = key_at(job, place.x + across, place.y + down, place.z);
    *has_nan |= IS_FLOAT && key == NAN_KEY;
    return key;
}

/* Of more than half of the keys and one, neither extreme can be the median. Both are dropped, and
 * the next key is taken in. Unrolled, it all stays in registers. */
__attribute__((always_inline)) inline static void find_small_medians(const Job *job, int side,
                                                                     Run run) {
    int held = side * side / 2 + 2;
    for (int i = 0; i < run.count; i++) {
        int4 place = (int4)((run.place.s6 + i) / job->size.z, run.place.s5,
                            (run.place.s6 + i) % job->size.z, 0);
        int keys[5 * 5 / 2 + 2];
        bool has_nan = false;
#pragma unroll
        for (int tap = 0; tap < held - 1; tap++) {
            keys[tap] = small_window_key(job, side, tap, place, &has_nan);
        }
#pragma unroll
        for (int first = 0; first < held - 2; first++) {
            keys[held - 1] = small_window_key(job, side, held - 1 + first, place, &has_nan);
#pragma unroll
            for (int other = 1; other < held; other++) {
                if (other > first) {
                    order_keys(&keys[first], &keys[other]);
                }
            }
#pragma unroll
            for (int other = 1; other < held - 1; other++) {
                if (other > first) {
                    order_keys(&keys[other], &keys[held - 1]);
                }
            }
        }
        store_key(job, place.x, place.y, place.z, has_nan ? NAN_KEY : keys[held - 2]);
    }
}

IN_GROUPS_OF(GROUP)
__kernel void run_1(int first_group, JOB_ARGUMENTS, int8 sizes) {
    Job job = JOB;
    find_small_medians(&job, 3, run_of(ITEM_INDEX, sizes));
}

IN_GROUPS_OF(GROUP)
__kernel void run_2(int first_group, JOB_ARGUMENTS, int8 sizes) {
    Job job = JOB;
    find_small_medians(&job, 5, run_of(ITEM_INDEX, sizes));
}

/* ---- Large medians -------------------------------------------------------------------------- */

/* A group sorts a block with its halo. Each item then slides a window down a column, and counts its
 * pixels before a pivot. From there, it steps through the sorted pixels to the new median. */

#define SCRAMBLER 0x9E3779B1U
#define UNSCRAMBLER 0x0E8B2F51U

/* Its coordinates count from the halo's corner, and are scrambled. Were equal keys in the order of
 * the rows, a median that changed its level would have far to go. */
typedef struct {
    int key;
    uint place;
} Pixel;

typedef struct {
    int left; /* In the crop. */
    int top;
    int band;
} Block;

Pixel pixel_at(const Job *job, Block block, int x, int y) {
    int key = key_at(job, block.left - job->radius + x, block.top - job->radius + y, block.band);
    Pixel pixel = {key, (uint)(y << 16 | x) * SCRAMBLER};
    return pixel;
}

int comes_before(Pixel a, Pixel b) {
    return a.key < b.key || (a.key == b.key && a.place < b.place);
}

int is_in_window(const Job *job, Pixel pixel, int x, int y) {
    uint place = pixel.place * UNSCRAMBLER;
    int across = (int)(place & 0xFFFF) - x - job->radius;
    int down = (int)(place >> 16) - y - job->radius;
    return max(abs(across), abs(down)) <= (uint)job->radius &&
           across * across + down * down <= job->squared_reach;
}

/* The form of the bitonic sort whose comparisons all go one way, so that any count will do. */
void sort_pixels(__global Pixel *pixels, int count) {
    for (int merged = 1; merged < count; merged *= 2) {
        for (int gap = merged; gap > 0; gap /= 2) {
            FOR_SHARE(pair, 0, DIVIDE_UP(count, 2 * gap) * gap, (int)get_local_size(0)) {
                int lower = 2 * pair - (pair & (gap - 1));
                int higher = lower ^ (gap == merged ? 2 * gap - 1 : gap);
                if (higher < count && comes_before(pixels[higher], pixels[lower])) {
                    Pixel swapped = pixels[lower];
                    pixels[lower] = pixels[higher];
                    pixels[higher] = swapped;
                }
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }
}

/* What a pixel adds to a window's counts: of those before the pivot, of NaNs, and of all. */
int4 count_pixel(const Job *job, Block block, int x, int y, Pixel pivot) {
    Pixel pixel = pixel_at(job, block, x, y);
    return (int4)(comes_before(pixel, pivot), IS_FLOAT && pixel.key == NAN_KEY, 1, 0);
}

/* The counts of the first window, or else how they change from the one above. */
int4 count_changes(const Job *job, Block block, int x, int y, Pixel pivot) {
    int4 changes = (int4)(0);
    int reach = job->radius;
    for (int across = 0; across <= job->radius; across++) {
        reach = narrow(job, reach, across);
        for (int side = across > 0 ? -1 : 1; side <= 1; side += 2) {
            int column = x + job->radius + side * across;
            for (int down = y == 0 ? -reach : reach; down <= reach; down++) {
                changes += count_pixel(job, block, column, y + job->radius + down, pivot);
            }
            if (y > 0) {
                changes -= count_pixel(job, block, column, y + job->radius - reach - 1, pivot);
            }
        }
    }
    return changes;
}

void slide_down(const Job *job, Block block, __global const Pixel *pixels, int count, int x,
                int rows) {
    int rank = count / 2;
    int4 counts = (int4)(0);
    for (int y = 0; y < rows; y++) {
        counts += count_changes(job, block, x, y, pixels[rank]);
        int middle = counts.z / 2;
        int is_member = is_in_window(job, pixels[rank], x, y);
        /* A median is never at either end. Mesa's llvmpipe needs that bound for its idle lanes. */
        while ((counts.x != middle || !is_member) && rank > 0 && rank < count - 1) {
            bool descends = counts.x > middle;
            counts.x += descends ? 0 : is_member;
            rank += descends ? -1 : 1;
            is_member = is_in_window(job, pixels[rank], x, y);
            counts.x -= descends ? is_member : 0;
        }
        store_key(job, block.left + x, block.top + y, block.band,
                  counts.y > 0 ? NAN_KEY : pixels[rank].key);
    }
}

/* Each group of a launch has `room` pixels of the scratch buffer. */
__kernel void run_3(int first_group, JOB_ARGUMENTS, __global Pixel *scratch, int room, int side,
                    int first_block) {
    Job job = JOB;
    int index = first_block + GROUP_INDEX;
    Block block;
    block.band = take_coordinate(&index, size.z);
    block.left = take_coordinate(&index, DIVIDE_UP(crop.z, side)) * side;
    block.top = index * side;
    int columns = min(side, crop.z - block.left);
    int rows = min(side, crop.w - block.top);
    int width = columns + 2 * radius;
    int count = width * (rows + 2 * radius);
    __global Pixel *pixels = scratch + GROUP_INDEX * room;
    FOR_SHARE(i, 0, count, (int)get_local_size(0)) {
        pixels[i] = pixel_at(&job, block, i % width, i / width);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    sort_pixels(pixels, count);
    FOR_SHARE(x, 0, columns, (int)get_local_size(0)) {
        slide_down(&job, block, pixels, count, x, rows);
    }
}
