/* Sobel, and weighted sums. For the sums an item takes four rows, which share each weight and, down
 * a column, each sample. */

/* A float is too short to say on which side of an integer a length lies, but the squares are so
 * near each other that their difference survives wrapping. */
float truncate_length(float length, int across, int down) {
    uint nearest = (uint)(length + 0.5f);
    int excess = as_int(nearest * nearest - (uint)across * (uint)across - (uint)down * (uint)down);
    return (float)(excess > 0 ? nearest - 1 : nearest);
}

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, SOURCE_ARGUMENTS, TARGET_ARGUMENTS) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot spot = spot_of(SOURCE, run.place.s5, sample);
        float falling = sample_at(spot, 1, 1) - sample_at(spot, -1, -1);
        float rising = sample_at(spot, -1, 1) - sample_at(spot, 1, -1);
        float across = 2.0f * (sample_at(spot, 0, 1) - sample_at(spot, 0, -1)) + (falling + rising);
        float down = 2.0f * (sample_at(spot, 1, 0) - sample_at(spot, -1, 0)) + (falling - rising);
        float result = sqrt(across * across + down * down);
        if (target_size < 4) {
            result = truncate_length(result, (int)across, (int)down);
        }
        store_sample(target, target_size, run.place.s5 * sizes.s6 + sample, result);
    }
}

/* The reach is up, down, left and right. */
float4 weighted_sums(Spot spot, int4 reach, __global const float *weights) {
    int width = reach.z + 1 + reach.w;
    float4 sums = (float4)(0.0f);
    for (int across = -reach.z; across <= reach.w; across++) {
        float4 samples =
            (float4)(0.0f, sample_at(spot, -reach.x, across), sample_at(spot, 1 - reach.x, across),
                     sample_at(spot, 2 - reach.x, across));
        for (int down = -reach.x; down <= reach.y; down++) {
            samples = (float4)(samples.yz, samples.w, sample_at(spot, down + 3, across));
            sums += weights[(down + reach.x) * width + across + reach.z] * samples;
        }
    }
    return sums;
}

void store_rows(TARGET_ARGUMENTS, int position, int pitch, int rows_left, float4 results) {
    for (int row = 0; row < min(rows_left, 4); row++) {
        store_sample(target, target_size, position + row * pitch, results.x);
        results = results.yzwx;
    }
}

IN_GROUPS_OF(GROUP)
__kernel void run_1(int first_group, int8 sizes, SOURCE_ARGUMENTS, TARGET_ARGUMENTS, int height,
                    int4 reach, __global const float *weights, int first_weight) {
    Run run = run_of(ITEM_INDEX, sizes);
    int row = 4 * run.place.s5;
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        float4 sums = weighted_sums(spot_of(SOURCE, row, sample), reach, weights + first_weight);
        store_rows(target, target_size, row * sizes.s6 + sample, sizes.s6, height - row, sums);
    }
}

/* A wave's sums along the rows of two planes, which are laid out alike. */
IN_GROUPS_OF(GROUP)
__kernel void run_2(int first_group, int8 sizes, SOURCE_ARGUMENTS, TARGET_ARGUMENTS, int height,
                    int4 reach, __global const float *weights, int first_weight,
                    __global const uchar *second_plane, int part_count, int wave, int wave_count) {
    Run run = run_of(ITEM_INDEX, sizes);
    int row = 4 * run.place.s5;
    int taps = reach.z + 1 + reach.w;
    for (int sample = run.place.s6; sample < run.place.s6 + run.count; sample++) {
        Spot first = spot_of(SOURCE, row, sample);
        Spot second = first;
        second.bytes = second_plane;
        float4 result = (float4)(0.0f);
        for (int part = 0; part < part_count; part++) {
            __global const float *rows = weights + first_weight + 2 * part * taps;
            float4 sums =
                weighted_sums(first, reach, rows) + weighted_sums(second, reach, rows + taps);
            result = part == 0 ? sums : sqrt(result * result + sums * sums);
        }
        store_rows(target, target_size, (row * sizes.s6 + sample) * wave_count + wave,
                   sizes.s6 * wave_count, height - row, result);
    }
}
