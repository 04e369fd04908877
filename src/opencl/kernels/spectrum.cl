/* Fourier transforms in local memory; see graph/spectrum.h. A group holds `width` lines side by
 * side, where that is a power of two. The host defines LOCAL_PAIRS, which is room for them. */

typedef struct {
    __local float2 *pairs;
    int length;
    int width;
    __global const float *roots;
} Lines;

/* An odd pitch keeps the items that fill one line off each other's banks. */
__local float2 *pair_of(Lines lines, int line, int place) {
    return lines.pairs + place * (lines.width | 1) + line;
}

#define EACH_OF(i, count) for (int i = (int)get_local_id(0); i < (count); i += GROUP)

int line_of(Lines lines, int i) {
    return i & (lines.width - 1);
}

int place_in(Lines lines, int i) {
    return i >> (31 - clz(lines.width));
}

float2 root_at(__global const float *roots, int index) {
    return vload2(0, roots + 3 * index);
}

float2 times(float2 a, float2 b) {
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

float2 conjugate(float2 a) {
    return (float2)(a.x, -a.y);
}

float2 times_i(float2 a) {
    return (float2)(-a.y, a.x);
}

void butterfly(int radix, float2 *x) {
    if (radix == 2) {
        float2 sum = x[0] + x[1];
        x[1] = x[0] - x[1];
        x[0] = sum;
    } else if (radix == 3) {
        float2 sum = x[1] + x[2];
        float2 cosines = x[0] - 0.5f * sum;
        float2 sines = times_i(0.866025403784f * (x[1] - x[2]));
        x[0] += sum;
        x[1] = cosines - sines;
        x[2] = cosines + sines;
    } else if (radix == 4) {
        float2 even = x[0] + x[2];
        float2 odd = x[1] + x[3];
        float2 cosines = x[0] - x[2];
        float2 sines = times_i(x[1] - x[3]);
        x[0] = even + odd;
        x[1] = cosines - sines;
        x[2] = even - odd;
        x[3] = cosines + sines;
    } else {
        const float2 first = (float2)(0.309016994375f, 0.951056516295f);
        const float2 second = (float2)(-0.809016994375f, 0.587785252292f);
        float2 outer_sum = x[1] + x[4];
        float2 inner_sum = x[2] + x[3];
        float2 outer_cosines = x[0] + first.x * outer_sum + second.x * inner_sum;
        float2 inner_cosines = x[0] + second.x * outer_sum + first.x * inner_sum;
        float2 outer_sines = times_i(first.y * (x[1] - x[4]) + second.y * (x[2] - x[3]));
        float2 inner_sines = times_i(second.y * (x[1] - x[4]) - first.y * (x[2] - x[3]));
        x[0] += outer_sum + inner_sum;
        x[1] = outer_cosines - outer_sines;
        x[2] = inner_cosines - inner_sines;
        x[3] = inner_cosines + inner_sines;
        x[4] = outer_cosines + outer_sines;
    }
}

/* Splits, or joins, each of `count` transforms, whose parts are `span` long. With the real and
 * imaginary parts swapped before and after, a forward step is its own inverse. The loops have a
 * fixed length, so that `x` stays in registers. */
void run_pass(Lines lines, int radix, bool is_inverse, int count, int span) {
    EACH_OF(i, count * span * lines.width) {
        int part = place_in(lines, i);
        int j = take_coordinate(&part, span);
        int first = part * span * radix + j;
        float2 x[5];
#pragma unroll
        for (int k = 0; k < 5; k++) {
            x[k] = k < radix ? *pair_of(lines, line_of(lines, i), first + k * span) : (float2)(0);
            if (is_inverse && k < radix) {
                x[k] = times(x[k].yx, root_at(lines.roots, k * j * count));
            }
        }
        butterfly(radix, x);
#pragma unroll
        for (int k = 0; k < 5; k++) {
            if (k < radix) {
                *pair_of(lines, line_of(lines, i), first + k * span) =
                    is_inverse ? x[k].yx : times(x[k], root_at(lines.roots, k * j * count));
            }
        }
    }
}

/* Both wait for the group before and after. The radices come in the order 5, 3, 2, 4. */
void transform(Lines lines) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = lines.length, count = 1; span > 1; count = lines.length / span) {
        int radix = span % 5 == 0 ? 5 : span % 3 == 0 ? 3 : (span & 0x55555555) == 0 ? 2 : 4;
        span /= radix;
        run_pass(lines, radix, false, count, span);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

void transform_back(Lines lines) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1, count = lines.length; count > 1; span = lines.length / count) {
        int radix = count % 4 == 0 ? 4 : count % 2 == 0 ? 2 : count % 3 == 0 ? 3 : 5;
        count /= radix;
        run_pass(lines, radix, true, count, span);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
