/* The launches of a deconvolution; see graph/deconvolution.h, whose constants the host defines.
 * Folded blocks lie in batches: [block, depth, height / 2, width]. */

/* ---- Between a volume and its blocks -------------------------------------------------------- */

/* The w of `lengths` is the lines in a group, and that of `counts` the batch's first block. */
#define GRID_ARGUMENTS                                                                             \
    int4 sizes, int4 lengths, int4 yields, int4 counts, __global const float *roots

/* A group takes some columns of one plane of a block. */
typedef struct {
    Lines lines;
    __global const float *turns;
    int first_pair;
    int4 place;  /* Of its first column, in the block. */
    int4 corner; /* Of the block's results, in the volume. Its w is the band. */
} Columns;

Columns find_columns(int group, __local float2 *pairs, GRID_ARGUMENTS) {
    Lines lines = {pairs, lengths.y, lengths.w, roots + 3 * lengths.z};
    Columns columns;
    columns.lines = lines;
    columns.turns = lines.roots + 3 * (lengths.y + lengths.x);
    columns.place = (int4)(0);
    columns.place.x = take_coordinate(&group, lengths.x / lengths.w) * lengths.w;
    columns.first_pair = group * lengths.y * lengths.x + columns.place.x;
    columns.place.z = take_coordinate(&group, lengths.z);
    int block = counts.w + group;
    columns.corner.x = take_coordinate(&block, counts.x) * yields.x;
    columns.corner.y = take_coordinate(&block, counts.y) * yields.y;
    columns.corner.z = take_coordinate(&block, counts.z) * yields.z;
    columns.corner.w = block;
    return columns;
}

int position_of(int4 sizes, int4 pixel) {
    return ((pixel.w * sizes.z + pixel.z) * sizes.y + pixel.y) * sizes.x + pixel.x;
}

int place_within(int edges, int place, int size) {
    if ((uint)place < (uint)size) {
        return place;
    }
    if (edges == PAD_CONSTANT) {
        return -1;
    }
    int period = edges == PAD_WRAP ? size : max(2 * size - 2, 1);
    int phase = place % period;
    phase += phase < 0 ? period : 0;
    return phase < size ? phase : period - phase;
}

float read_pixel(__global const float *source, int4 sizes, int4 edges, int4 pixel) {
    pixel.x = place_within(edges.x, pixel.x, sizes.x);
    pixel.y = place_within(edges.y, pixel.y, sizes.y);
    pixel.z = place_within(edges.z, pixel.z, sizes.z);
    return (pixel.x | pixel.y | pixel.z) < 0 ? 0.0f : source[position_of(sizes, pixel)];
}

/* Folds blocks, which begin `lead` before their results, and transforms their columns. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, GRID_ARGUMENTS, int4 lead, int4 edges, float scale,
                    __global const float *source, int source_offset, __global float2 *blocks) {
    __local float2 pairs[LOCAL_PAIRS];
    Columns columns = find_columns(GROUP_INDEX, pairs, sizes, lengths, yields, counts, roots);
    Lines lines = columns.lines;
    EACH_OF(i, lines.length * lines.width) {
        int x = line_of(lines, i);
        int y = place_in(lines, i);
        int4 upper = columns.corner - lead + columns.place + (int4)(x, y, 0, 0);
        int4 lower = upper + (int4)(0, lines.length, 0, 0);
        float2 pair = (float2)(read_pixel(source + source_offset, sizes, edges, upper),
                               read_pixel(source + source_offset, sizes, edges, lower));
        *pair_of(lines, x, y) = times(pair, scale * root_at(columns.turns, y));
    }
    transform(lines);
    EACH_OF(i, lines.length * lines.width) {
        int x = line_of(lines, i);
        int y = place_in(lines, i);
        blocks[columns.first_pair + y * lengths.x + x] = *pair_of(lines, x, y);
    }
}

float correct(float estimate, float sum, float weight) {
    float raised = fmax(weight, LEAST_WEIGHT);
    float next = estimate * ((sum + (raised - weight)) / raised);
    return next > LOWEST_ESTIMATE ? fmin(next, HIGHEST_ESTIMATE) : 0.0f;
}

/* Transforms the columns back. The sums, from `skipped` on, go into the operand that `result`
 * names. `source` is what the blur is compared with, or else the estimate that is corrected. */
IN_GROUPS_OF(GROUP)
__kernel void run_1(int first_group, GRID_ARGUMENTS, int4 skipped, int result, float base_weight,
                    int is_weighted, __global const float2 *blocks, __global const float *source,
                    int source_offset, __global const float *weights, __global float *target) {
    __local float2 pairs[LOCAL_PAIRS];
    Columns columns = find_columns(GROUP_INDEX, pairs, sizes, lengths, yields, counts, roots);
    Lines lines = columns.lines;
    EACH_OF(i, lines.length * lines.width) {
        int x = line_of(lines, i);
        int y = place_in(lines, i);
        *pair_of(lines, x, y) = blocks[columns.first_pair + y * lengths.x + x];
    }
    transform_back(lines);
    int4 valid = min(yields, sizes - columns.corner);
    EACH_OF(i, 2 * lines.length * lines.width) {
        int x = line_of(lines, i);
        int y = place_in(lines, i);
        int4 place = columns.place + (int4)(x, y, 0, 0) - skipped;
        if ((uint)place.x >= (uint)valid.x || (uint)place.y >= (uint)valid.y ||
            (uint)place.z >= (uint)valid.z) {
            continue;
        }
        int row = y < lines.length ? y : y - lines.length;
        float2 pair = times(*pair_of(lines, x, row), conjugate(root_at(columns.turns, row)));
        float sum = y < lines.length ? pair.x : pair.y;
        int at = position_of(sizes, columns.corner + place);
        if (result == WEIGHTS) {
            target[at] = base_weight + sum;
        } else if (result == RATIOS) {
            target[at] = sum > FAINTEST_BLUR ? source[source_offset + at] / sum : 0.0f;
        } else {
            target[at] = correct(source[at], sum, is_weighted ? weights[at] : 1.0f);
        }
    }
}

/* ---- Along the other axes ------------------------------------------------------------------- */

/* Where pair `i` of a group's lines is in the batch. Neighbouring items take neighbouring pairs. */
int locate_pair(Lines lines, int group, int stride, int i, int *line, int *place) {
    int first = group * lines.width;
    if (stride == 1) {
        *line = i / lines.length;
        *place = i - *line * lines.length;
        return first * lines.length + i;
    }
    *line = line_of(lines, i);
    *place = place_in(lines, i);
    return (first / stride * lines.length + *place) * stride + first % stride + *line;
}

/* With both directions, it multiplies by the spectrum between them; by its conjugate if `sign` is
 * -1. A transform of length 1 does nothing, which is how a direction is left out. */
IN_GROUPS_OF(GROUP)
__kernel void run_2(int first_group, int length, int stride, int width, int forward, int backward,
                    float sign, int block_pairs, __global const float *roots, int first_root,
                    __global const float2 *spectrum, __global float2 *blocks) {
    __local float2 pairs[LOCAL_PAIRS];
    Lines lines = {pairs, length, width, roots + 3 * first_root};
    Lines there = {pairs, forward ? length : 1, width, lines.roots};
    Lines back = {pairs, backward ? length : 1, width, lines.roots};
    int line;
    int place;
    int block_start = locate_pair(lines, GROUP_INDEX, stride, 0, &line, &place);
    block_start -= block_start % block_pairs;
    EACH_OF(i, length * width) {
        int at = locate_pair(lines, GROUP_INDEX, stride, i, &line, &place);
        *pair_of(lines, line, place) = blocks[at];
    }
    transform(there);
    EACH_OF(i, forward && backward ? length * width : 0) {
        float2 factor =
            spectrum[locate_pair(lines, GROUP_INDEX, stride, i, &line, &place) - block_start];
        __local float2 *pair = pair_of(lines, line, place);
        *pair = times(*pair, (float2)(factor.x, sign * factor.y));
    }
    transform_back(back);
    EACH_OF(i, length * width) {
        int at = locate_pair(lines, GROUP_INDEX, stride, i, &line, &place);
        blocks[at] = *pair_of(lines, line, place);
    }
}

/* ---- Total variation ------------------------------------------------------------------------ */

/* The direction in which the estimate rises. `after` leads to the next pixels, or is 0. */
float4 direction(__global const float *pixel, int4 after, float variation) {
    float here = *pixel;
    float4 slopes = (float4)(pixel[after.x] - here, pixel[after.y] - here, pixel[after.z] - here,
                             SOFTENING * variation * here + FAINTEST_BLUR);
    return slopes / sqrt(dot(slopes, slopes));
}

/* With no variation it copies, which is how the estimate starts. */
IN_GROUPS_OF(GROUP)
__kernel void run_3(int first_group, int8 runs, float variation, __global const float *source,
                    int8 layout, __global float *target) {
    Run run = run_of(ITEM_INDEX, runs);
    int4 sizes = (int4)(runs.s6, runs.s5, runs.s4, runs.s3);
    int4 pitch = (int4)(layout.s6, layout.s5, layout.s4, 0);
    for (int i = 0; i < run.count; i++) {
        int4 place = (int4)(run.place.s6 + i, run.place.s5, run.place.s4, run.place.s3);
        __global const float *pixel = source + LOCATE(layout, run.place, i);
        float divergence = 0.0f;
        if (variation > 0.0f) {
            int4 after = pitch & (place + 1 < sizes);
            float4 here = direction(pixel, after, variation);
            divergence = here.x + here.y + here.z;
            if (place.x > 0) {
                divergence -=
                    direction(pixel - pitch.x, (int4)(pitch.x, after.y, after.zw), variation).x;
            }
            if (place.y > 0) {
                divergence -=
                    direction(pixel - pitch.y, (int4)(after.x, pitch.y, after.zw), variation).y;
            }
            if (place.z > 0) {
                divergence -= direction(pixel - pitch.z, (int4)(after.xy, pitch.z, 0), variation).z;
            }
        }
        target[position_of(sizes, place)] = *pixel / (1.0f - variation * divergence);
    }
}
