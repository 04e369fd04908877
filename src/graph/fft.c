/* Lengths with small factors take Stockham's passes, which need no reordering. Any other is written
 * as a convolution with a chirp, by Bluestein's method, at a length that has small factors.
 *
 * A table holds the roots of unity for the buffer's length. For Bluestein's method the spectrum of
 * the filter, and then the chirp, follow them. */
#include "graph/fft.h"

#include <math.h>
#include <string.h>

enum { LARGEST_RADIX = 31 };

static inline Complex add(Complex a, Complex b) {
    return (Complex){a.re + b.re, a.im + b.im};
}

static inline Complex subtract(Complex a, Complex b) {
    return (Complex){a.re - b.re, a.im - b.im};
}

static inline Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline Complex scale(Complex a, double factor) {
    return (Complex){a.re * factor, a.im * factor};
}

static inline Complex conjugate(Complex a) {
    return (Complex){a.re, -a.im};
}

static inline Complex times_i(Complex a) {
    return (Complex){-a.im, a.re};
}

/* The transform of `radix` elements, `gap` apart. `radix` is 4 or a prime. */
ALWAYS_INLINE void butterfly(int radix, const Complex *roots, const Complex *x, int64_t gap,
                             Complex *y) {
    if (radix == 2) {
        y[0] = add(x[0], x[gap]);
        y[1] = subtract(x[0], x[gap]);
        return;
    }
    if (radix == 4) {
        Complex even_sum = add(x[0], x[2 * gap]);
        Complex even_difference = subtract(x[0], x[2 * gap]);
        Complex odd_sum = add(x[gap], x[3 * gap]);
        Complex odd_difference = times_i(subtract(x[gap], x[3 * gap]));
        y[0] = add(even_sum, odd_sum);
        y[1] = subtract(even_difference, odd_difference);
        y[2] = subtract(even_sum, odd_sum);
        y[3] = add(even_difference, odd_difference);
        return;
    }
    /* Outputs j and radix - j share their cosine terms, and differ in the sign of the others. */
    y[0] = x[0];
    for (int j = 1; j <= radix / 2; j++) {
        Complex cosines = x[0];
        Complex sines = {0, 0};
        for (int k = 1; k <= radix / 2; k++) {
            Complex root = roots[j * k % radix * gap];
            cosines = add(cosines, scale(add(x[k * gap], x[(radix - k) * gap]), root.re));
            sines = add(sines, scale(subtract(x[k * gap], x[(radix - k) * gap]), root.im));
        }
        y[0] = add(y[0], add(x[j * gap], x[(radix - j) * gap]));
        y[j] = add(cosines, times_i(sines));
        y[radix - j] = subtract(cosines, times_i(sines));
    }
}

/* Splits each of `count` interleaved transforms into `radix` shorter ones. */
ALWAYS_INLINE void run_pass(int radix, int64_t length, int64_t count, const Complex *roots,
                            const Complex *source, Complex *target) {
    int64_t gap = length / radix;
    for (int64_t start = 0; start < gap; start += count) {
        for (int64_t i = 0; i < count; i++) {
            Complex y[LARGEST_RADIX];
            butterfly(radix, roots, source + start + i, gap, y);
            target[start * radix + i] = y[0];
            for (int j = 1; j < radix; j++) {
                target[start * radix + j * count + i] = multiply(y[j], roots[start * j]);
            }
        }
    }
}

/* 0 if it has no small factor. */
static int next_radix(int64_t length) {
    for (int radix = 2; radix <= LARGEST_RADIX; radix++) {
        if (length % radix == 0) {
            return length % 4 == 0 ? 4 : radix;
        }
    }
    return 0;
}

static Complex *run_passes(int64_t length, const Complex *roots, Complex *data, Complex *spare) {
    for (int64_t count = 1; count < length;) {
        int radix = next_radix(length / count);
        switch (radix) {
        case 2:
            run_pass(2, length, count, roots, data, spare);
            break;
        case 3:
            run_pass(3, length, count, roots, data, spare);
            break;
        case 4:
            run_pass(4, length, count, roots, data, spare);
            break;
        case 5:
            run_pass(5, length, count, roots, data, spare);
            break;
        default:
            run_pass(radix, length, count, roots, data, spare);
        }
        Complex *result = spare;
        spare = data;
        data = result;
        count *= radix;
    }
    return data;
}

int64_t lc_fft_buffer_length(int64_t length) {
    int64_t rest = length;
    for (int radix = next_radix(rest); radix > 0; radix = next_radix(rest)) {
        rest /= radix;
    }
    if (rest == 1) {
        return length;
    }
    int64_t padded = 1;
    while (padded < 2 * length - 1) {
        padded *= 2;
    }
    return padded;
}

int64_t lc_fft_table_length(int64_t length) {
    int64_t padded = lc_fft_buffer_length(length);
    return padded == length ? length : 2 * padded + length;
}

/* exp(-2 pi i part / whole). */
static Complex root_of_unity(int64_t part, int64_t whole) {
    double angle = FULL_TURN * (double)part / (double)whole;
    return (Complex){cos(angle), -sin(angle)};
}

void lc_fft_fill_table(int64_t length, Complex *table, Complex *spare) {
    int64_t padded = lc_fft_buffer_length(length);
    for (int64_t i = 0; i < padded; i++) {
        table[i] = root_of_unity(i, padded);
    }
    if (padded == length) {
        return;
    }
    Complex *filter = table + padded;
    Complex *chirp = filter + padded;
    memset(filter, 0, (size_t)padded * sizeof *filter);
    for (int64_t i = 0; i < length; i++) {
        chirp[i] = root_of_unity(i * i % (2 * length), 2 * length);
        filter[i] = scale(conjugate(chirp[i]), 1 / (double)padded);
        filter[(padded - i) % padded] = filter[i];
    }
    memmove(filter, run_passes(padded, table, filter, spare), (size_t)padded * sizeof *filter);
}

Complex *lc_fft(int64_t length, const Complex *table, Complex *data, Complex *spare) {
    int64_t padded = lc_fft_buffer_length(length);
    if (padded == length) {
        return run_passes(length, table, data, spare);
    }
    const Complex *filter = table + padded;
    const Complex *chirp = filter + padded;
    for (int64_t i = 0; i < padded; i++) {
        data[i] = i < length ? multiply(data[i], chirp[i]) : (Complex){0, 0};
    }
    /* The inverse transform is the forward one between two conjugations. */
    const Complex *result = run_passes(padded, table, data, spare);
    for (int64_t i = 0; i < padded; i++) {
        data[i] = conjugate(multiply(result[i], filter[i]));
    }
    result = run_passes(padded, table, data, spare);
    for (int64_t i = 0; i < length; i++) {
        data[i] = multiply(conjugate(result[i]), chirp[i]);
    }
    return data;
}
