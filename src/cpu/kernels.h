/* The inner loops, which are compiled once for each instruction set.
 *
 * They work on one thread, in float32 unless they say otherwise, and never touch memory outside the
 * elements that they are given. Strides and pitches count elements. */
#ifndef LICHEN_CPU_KERNELS_H
#define LICHEN_CPU_KERNELS_H

#include "graph/map.h"
#include "graph/recurrent.h"
#include "graph/reduce.h"

enum { TILE_ROWS = 6, MOST_LANES = 16 };

/* What happens to sums before they leave the registers, in this order. */
typedef struct Finish {
    const float *bias;   /* One for each column, or NULL. */
    const float *scales; /* Likewise. */
    const float *shifts; /* Added as the scales multiply, and there if they are. */
    const float *addend; /* A matrix, or NULL. */
    int64_t addend_pitch;
    const float *slopes; /* What multiplies the negative sums of each column, or NULL. */
    bool clamps;         /* If not, the bounds are infinite. */
    float low;
    float high;
    float *output;
    int64_t output_pitch;
} Finish;

/* A block of a matrix product. A row of the left matrix is `taps` pieces of `depth` elements, found
 * through a table, so a convolution needs no copy of its input. */
typedef struct Product {
    const float *const *table; /* [taps][rows] */
    int64_t table_offset;      /* Added to each of the table's pointers. */
    const float *zeros;        /* What the table has for padding, or NULL. */
    int64_t taps;
    int64_t depth;
    int64_t rows;
    int64_t columns;
    /* The right matrix is packed in panels of `panel_width` columns, each row after row. The last
     * is narrower if fewer vectors hold it, and is padded with zeros. */
    const float *panels;
    int64_t panel_rows;
    int64_t first_panel_row;
    const float *upcoming; /* The panel that will be used after these, to be fetched meanwhile. */
    Finish finish;
} Product;

/* Computes (sum + bias) * (scale * gain) + offset * gain, and clamps that. If it rounds, it
 * ends as MAP_SATURATE and an addition of `zero` do. */
typedef struct Requantizer {
    const float *sums; /* Their rows are padded to whole vectors. */
    int64_t sums_pitch;
    int64_t rows;
    int64_t columns;
    bool takes_integers; /* The sums are int32s. */
    bool rounds;
    /* One for each column, or NULL. */
    const int32_t *biases;
    const float *scales;
    const float *offsets;
    /* Or NULL. These int16s, or else floats, times their scale take the place of the offsets. Its
     * columns are then whole vectors. */
    const char *residual;
    int64_t residual_pitch;
    bool has_residual_words;
    float residual_scale;
    float scale; /* Where there are no scales. */
    float gain;
    float low;
    float high;
    float zero;
    void *output;
    int64_t output_pitch;
    int64_t output_size; /* That of a float32, or of an integer type that holds every result. */
} Requantizer;

/* Rows of 8-bit codes, less their zero point. */
typedef struct Centring {
    bool is_signed;
    bool gives_words; /* int16s, and not floats. */
    float zero;
    int64_t rows;
    int64_t columns; /* At least a vector of them. */
    int64_t source_pitch;
    int64_t target_pitch;
} Centring;

typedef struct Tap {
    const float *input;   /* For the first pixel of a run. */
    const float *weights; /* One for each channel, in a depthwise convolution. */
} Tap;

/* Output pixels in a line, whose windows have the same taps on the input. */
typedef struct WindowRun {
    const Tap *taps;
    int64_t tap_count;
    int64_t pixel_step; /* From one window to the next. */
    int64_t pixels;
    int64_t channels;
    float scale;   /* For a pooled sum. */
    Finish finish; /* Only a convolution's has more than the output. */
} WindowRun;

/* Output pixels in a line, whose windows may hang over its ends. */
typedef struct DepthwiseLine {
    const Tap *rows; /* Those of the window that are on the input, each at its first tap. */
    int64_t row_count;
    int64_t row_offset; /* From a row's `input` to its first pixel. */
    int64_t input_pixels;
    int64_t input_pitch;
    int64_t first_column; /* Where the first window begins; negative in the padding. */
    int64_t pixels;
    int64_t channels; /* At least a vector of them. */
    Finish finish;
} DepthwiseLine;

typedef void DepthwiseKernel(const DepthwiseLine *line);

/* Winograd's convolution turns a square of `tile` + 2 pixels into as many planes, multiplies each
 * by its own weights, and turns the products into a square of `tile` pixels. `tile` is 2 or 4. */
enum { WINOGRAD_SIDE = 6, WINOGRAD_TILES_AHEAD = 2 /* Of those that are prefetched. */ };

typedef struct WinogradPatch {
    uintptr_t corner;
    const int64_t *offsets; /* In bytes from the corner, to each pixel or to zeros. */
    uintptr_t prefetch_distance;
    int64_t channels;
    float *planes; /* They get whole vectors, past `channels`. */
    int64_t pitch;
} WinogradPatch;

typedef struct WinogradTile {
    const float *planes; /* The products, `pitch` apart. */
    int64_t pitch;
    int64_t channels;
    int64_t height; /* How much of the tile is on the output. */
    int64_t width;
    int64_t image_width;
    Finish finish; /* Its rows are pixels, from the tile's first. */
} WinogradTile;

typedef enum CellStage {
    STAGE_PLAIN,
    STAGE_LSTM,
    STAGE_GRU,
    /* A GRU that resets before its candidate's product takes two. The first writes that product's
     * input to `memory`. */
    STAGE_GRU_RESET,
    STAGE_GRU_AFTER_RESET
} CellStage;

/* One step of a recurrent cell with the usual activations, for one sequence. */
typedef struct Gates {
    int64_t units;
    const float *from_input;  /* [gates][units], each with its bias. */
    const float *from_hidden; /* Likewise. */
    float *hidden;
    float *memory;
    const float *peepholes; /* An LSTM's, [3][units]; or NULL. */
    float memory_clip;
} Gates;

/* An argument of an elementwise operation. With `step` 0, each row is one whole vector, repeated.
 */
typedef struct Lanes {
    const float *data;
    int64_t pitch;
    int64_t step;
} Lanes;

typedef struct Strip {
    Lanes arguments[3];
    float *output;
    int64_t output_pitch;
    int64_t rows;
    int64_t columns;
} Strip;

typedef void StripKernel(const Strip *strip);

/* Operations beyond a map's own, which each stand for several. */
enum {
    STRIP_IS_NONZERO = MAP_OP_COUNT,
    STRIP_MULTIPLY_ADD, /* a * b + c */
    STRIP_CLAMP,        /* a, from b to c, which are not NaN */
    STRIP_RECTIFY,      /* max(a * b + c, 0) */
    STRIP_GELU,         /* a * (erf(a * b) * c + c) */
    STRIP_SILU,         /* a * sigmoid(a) */
    STRIP_HARD_SWISH,   /* a * (a * b + c, from 0 to 1) */
    STRIP_OP_COUNT
};

typedef struct Matrix {
    const float *data;
    int64_t pitch;
    int64_t rows;
    int64_t columns;
} Matrix;

/* Of any 32-bit elements, at any alignment. */
typedef struct Transposition {
    const char *source;
    int64_t source_pitch;
    int64_t rows; /* The source's. */
    int64_t columns;
    char *target;
    int64_t target_pitch;
} Transposition;

/* Each output row is a weighted sum of some of the input's. */
typedef struct Resampling {
    Matrix input;
    const int64_t *sources; /* [rows][taps] */
    const double *weights;  /* Likewise. */
    int64_t taps;
    int64_t rows;
    float *output;
    int64_t output_pitch;
} Resampling;

typedef struct Rows {
    RowOp op;
    float epsilon;
    bool zeroes_nan; /* For a softmax. */
    Matrix input;
    Finish finish; /* Only its scales, shifts and output. */
} Rows;

/* For processors that multiply bytes in fours. An element is then four of them. */
typedef struct DotKernels {
    /* Joins the int16 pieces of each of a product's rows, which together span at most 256 numbers,
     * into bytes. They are `pitch` apart, and their ends are left as they were. A piece has at
     * least FEWEST_NARROWED of them. Returns what it took from each to make it fit. */
    int32_t (*narrow)(const Product *product, char *bytes, int64_t pitch);
    /* Its Finish has an output as that of `multiply_pairs` does, and int32s for a bias. */
    void (*multiply)(const Product *product);
} DotKernels;

enum { FEWEST_NARROWED = 16 };

typedef struct CpuKernels {
    const char *name;
    int lanes;
    int panel_width;
    void (*multiply)(const Product *product);
    /* Each element is two int16s. Its Finish has only an output, of whole vectors of int32s. */
    void (*multiply_pairs)(const Product *product);
    const DotKernels *dot; /* Or NULL. */
    void (*requantize)(const Requantizer *job);
    /* These convert as a cast does. The elements are aligned. */
    void (*read_floats)(lichen_type type, const void *source, int64_t stride, int64_t count,
                        float *target);
    void (*write_floats)(lichen_type type, void *target, int64_t stride, int64_t count,
                         const float *source);
    /* For integers that fit elements of 1 or 2 bytes. The source is padded to whole vectors. */
    void (*write_codes)(int64_t size, void *target, int64_t count, const float *source);
    void (*centre_codes)(const Centring *job, const void *source, void *target);
    void (*transpose)(const Transposition *job);
    void (*winograd_spread)(int tile, const WinogradPatch *patch);
    void (*winograd_gather)(int tile, const WinogradTile *target);
    /* `taps` is [9][count], and `count` is whole vectors. */
    void (*winograd_weights)(int tile, const float *taps, int64_t count, float *planes,
                             int64_t pitch);
    void (*advance_cell)(CellStage stage, const Gates *gates);
    void (*depthwise)(const WindowRun *run);
    /* A faster kernel for windows of that width and stride, or NULL. */
    DepthwiseKernel *(*find_depthwise)(int64_t width, int64_t stride);
    void (*max_pool)(const WindowRun *run);
    void (*sum_pool)(const WindowRun *run);
    void (*resample)(const Resampling *job);
    void (*rescale_rows)(const Rows *job);
    /* For sums, means, minima and maxima. */
    void (*reduce_rows)(ReduceOp op, const Matrix *input, float *output, int64_t output_stride);
    void (*reduce_columns)(ReduceOp op, const Matrix *input, float *output);
    StripKernel *const *strip; /* By operation; NULL where there is no vector form. */
    /* For images. Each family has a header of its own. */
    const struct StencilKernels *stencil;
    const struct RankKernels *rank;
    const struct CooccurrenceKernels *cooccurrence;
    const struct SpectrumKernels *spectrum;
} CpuKernels;

extern const CpuKernels lc_kernels_plain;
extern const CpuKernels lc_kernels_sse2;
extern const CpuKernels lc_kernels_avx2;
extern const CpuKernels lc_kernels_avx512;
extern const CpuKernels lc_kernels_neon;

/* The same with their dot products. */
extern const CpuKernels lc_dot_kernels_avx2;
extern const CpuKernels lc_dot_kernels_avx512;
extern const CpuKernels lc_dot_kernels_neon;

#endif
