/* Local means and variances, in rounds of two launches. The first makes the columns round each row
 * taller. The second adds those of that height to each window, from the outside in. A square takes
 * one round. Between launches, they are in planes as wide as the image and as the crop. */

/* The columns had `grown` rows on each side, and will have `half_height`. The windows had `size`
 * samples, and take the columns from `farthest` to `nearest`; after 1, they take their own. */
#define ROUND_ARGUMENTS int grown, int half_height, int farthest, int nearest, int size

/* Where a column lies in its plane. */
int column_at(Spot spot, int4 source_corner, int across) {
    return position_of(spot, 0, across) - source_corner.x * spot.pitch - source_corner.z;
}

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, SOURCE_ARGUMENTS, ROUND_ARGUMENTS,
                    __global float *column_sums) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot spot = spot_of(SOURCE, run.place.s5, sample);
        int position = run.place.s5 * sizes.s6 + sample;
        float sum = grown > 0 ? column_sums[position] : sample_at(spot, 0, 0);
        for (int down = grown + 1; down <= half_height; down++) {
            sum += sample_at(spot, -down, 0) + sample_at(spot, down, 0);
        }
        column_sums[position] = sum;
    }
}

IN_GROUPS_OF(GROUP)
__kernel void run_1(int first_group, int8 sizes, SOURCE_ARGUMENTS, ROUND_ARGUMENTS,
                    __global const float *column_sums, __global float *window_sums,
                    TARGET_ARGUMENTS) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot spot = spot_of(SOURCE, run.place.s5, sample);
        int position = run.place.s5 * sizes.s6 + sample;
        float sum = size > 0 ? window_sums[position] : 0.0f;
        for (int across = farthest; across >= nearest; across--) {
            sum += column_sums[column_at(spot, source_corner, -across)] +
                   column_sums[column_at(spot, source_corner, across)];
        }
        if (nearest > 1) {
            window_sums[position] = sum;
        } else {
            sum += column_sums[column_at(spot, source_corner, 0)];
            int whole_size = size + (2 * farthest + 1) * (2 * half_height + 1);
            store_sample(target, target_size, position, sum / (float)whole_size);
        }
    }
}

/* A set's mean, less the sample that it stands on; the sum of its squared deviations; and its size.
 * Merging adds only squares, so nothing cancels. */
typedef struct {
    float mean;
    float squares;
    float size;
} Moments;

Moments merge(Moments set, float mean, float squares, float size) {
    float gap = mean - set.mean;
    float share = size / (set.size + size);
    set.mean += gap * share;
    set.squares += squares + gap * (share * set.size) * gap;
    set.size += size;
    return set;
}

IN_GROUPS_OF(GROUP)
__kernel void run_2(int first_group, int8 sizes, SOURCE_ARGUMENTS, ROUND_ARGUMENTS,
                    __global float2 *columns) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot spot = spot_of(SOURCE, run.place.s5, sample);
        int position = run.place.s5 * sizes.s6 + sample;
        float origin = sample_at(spot, 0, 0);
        float2 stored = grown > 0 ? columns[position] : (float2)(0.0f);
        Moments column = {stored.x, stored.y, (float)(2 * grown + 1)};
        for (int down = grown + 1; down <= half_height; down++) {
            column = merge(column, sample_at(spot, -down, 0) - origin, 0.0f, 1.0f);
            column = merge(column, sample_at(spot, down, 0) - origin, 0.0f, 1.0f);
        }
        columns[position] = (float2)(column.mean, column.squares);
    }
}

Moments merge_column(Moments window, Spot spot, int across, float2 column, int half_height) {
    float shift = sample_at(spot, 0, across) - sample_at(spot, 0, 0);
    return merge(window, shift + column.x, column.y, (float)(2 * half_height + 1));
}

IN_GROUPS_OF(GROUP)
__kernel void run_3(int first_group, int8 sizes, SOURCE_ARGUMENTS, ROUND_ARGUMENTS,
                    __global const float2 *columns, __global float2 *windows, TARGET_ARGUMENTS) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot spot = spot_of(SOURCE, run.place.s5, sample);
        int position = run.place.s5 * sizes.s6 + sample;
        float2 stored = size > 0 ? windows[position] : (float2)(0.0f);
        Moments window = {stored.x, stored.y, (float)size};
        for (int across = farthest; across >= nearest; across--) {
            float2 left = columns[column_at(spot, source_corner, -across)];
            float2 right = columns[column_at(spot, source_corner, across)];
            window = merge_column(window, spot, -across, left, half_height);
            window = merge_column(window, spot, across, right, half_height);
        }
        if (nearest > 1) {
            windows[position] = (float2)(window.mean, window.squares);
        } else {
            float2 own = columns[column_at(spot, source_corner, 0)];
            window = merge_column(window, spot, 0, own, half_height);
            float variance = isfinite(window.mean) ? window.squares / window.size : NAN;
            store_sample(target, target_size, position, variance);
        }
    }
}
