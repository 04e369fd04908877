/* lichen: filters and models over images of any size.
 *
 *     lichen_chain *chain = lichen_chain_create(NULL, &error);
 *     lichen_stage *blur = lichen_chain_add_filter(chain, "gaussian", &error);
 *     lichen_stage_set(blur, "sigma", "4", &error);
 *     lichen_chain_add_filter(chain, "sobel", &error);
 *
 *     lichen_image input = {sizeof input, LICHEN_U8, width, height, .bands = 1, .pixels = scene};
 *     lichen_image output = {sizeof output};
 *     lichen_chain_plan(chain, &input, &output, &error);
 *     output.pixels = edges;
 *     lichen_chain_run(chain, &input, &output, &error);
 *
 * The rules at the top of lichen.h hold here too. */
#ifndef LICHEN_IMAGE_H
#define LICHEN_IMAGE_H

#include "lichen.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Images --------------------------------------------------------------------------------- */

typedef struct lichen_region {
    int64_t x;
    int64_t y;
    int64_t z;
    int64_t width;
    int64_t height;
    int64_t depth;
} lichen_region;

/* Fills `pixels` from a region of an input, or stores them in that of an output. They lie slice by
 * slice and row by row without gaps, with each pixel's bands together.
 *
 * It runs on the thread that called the library. It must return, and not throw or jump. To fail the
 * run, it returns a status other than LICHEN_OK and writes `error->message`. */
typedef lichen_status (*lichen_transfer)(void *user_data, const lichen_region *region, void *pixels,
                                         lichen_error *error);

/* An image in memory, or behind a function. Fields that are left as 0 take their defaults. */
typedef struct lichen_image {
    size_t struct_size; /* sizeof(lichen_image) */
    lichen_type type;   /* LICHEN_U8, LICHEN_U16 or LICHEN_F32. */
    int64_t width;      /* Each size is at most 2^31 - 1. */
    int64_t height;
    int64_t depth; /* The slices of a stack or volume; 0 is 1. */
    int64_t bands; /* At most 65,535; 0 is 1. */

    /* Samples with this value, which may be NaN, stand for no measurement. */
    int32_t has_no_data;
    double no_data;

    void *pixels;        /* The first pixel, aligned for its type. An input's are only read. */
    int64_t row_bytes;   /* From one row to the next, perhaps negative; 0 if they adjoin. */
    int64_t slice_bytes; /* Likewise, for slices. */

    /* For an image that has no `pixels`. Regions come in reading order, tile by tile. An input's
     * overlap, and may all be asked for several times. An output gets each pixel once. */
    lichen_transfer transfer;
    void *user_data;
    /* An output's regions begin at multiples of these, as the strips or tiles of a file do. */
    int64_t block_width;
    int64_t block_height;
} lichen_image;

/* ---- The filters that there are ------------------------------------------------------------- */

typedef int32_t lichen_setting_kind;
enum {
    LICHEN_SETTING_NUMBERS = 1, /* One, or a list such as "1,2". */
    LICHEN_SETTING_INTEGERS = 2,
    LICHEN_SETTING_CHOICE = 3,  /* One of `choices`. */
    LICHEN_SETTING_CHOICES = 4, /* A list of them. */
    LICHEN_SETTING_TEXT = 5,
    LICHEN_SETTING_TENSOR = 6
};

typedef struct lichen_setting_info {
    const char *name;
    lichen_setting_kind kind;
    const char *usual; /* The default; "" if the summary describes it; NULL if it must be set. */
    const char *summary;
    const char *choices; /* Such as "mirror,zero"; or NULL. */
    int32_t most_items;  /* In a list of numbers. */
    double lowest;       /* Of each number. */
    double highest;
} lichen_setting_info;

typedef struct lichen_stage_info {
    const char *name;
    const char *summary;
    const lichen_setting_info *const *settings; /* Up to a NULL. */
    int32_t takes_parameters;
} lichen_stage_info;

/* The filters by number, until NULL; and the settings that a model's stage has. These are
 * constants.
 */
LICHEN_API const lichen_stage_info *lichen_filter_stage_info(size_t index);
LICHEN_API const lichen_stage_info *lichen_model_stage_info(void);

/* ---- Chains and their stages ---------------------------------------------------------------- */

/* Stages that an image passes through, in the order that they were added. A chain serves one caller
 * at a time, and any number of images in turn. A failed call leaves it usable. */
typedef struct lichen_chain lichen_chain;

/* Part of a chain, and valid as long as that. */
typedef struct lichen_stage lichen_stage;

/* `options` may be NULL. Its threads and device are the filters'; a model keeps its own. */
LICHEN_API lichen_chain *lichen_chain_create(const lichen_options *options, lichen_error *error);
LICHEN_API void lichen_chain_release(lichen_chain *chain);

LICHEN_API lichen_stage *lichen_chain_add_filter(lichen_chain *chain, const char *name,
                                                 lichen_error *error);

/* A network that maps images to images, or a classifier that takes each pixel's bands as a row. The
 * chain retains the model. */
LICHEN_API lichen_stage *lichen_chain_add_model(lichen_chain *chain, lichen_model *model,
                                                lichen_error *error);

/* Pixels lie as for a lichen_transfer. The input is the output's region with the halo round it, as
 * far as the image has that. */
typedef struct lichen_tile {
    lichen_type input_type;
    int64_t input_bands;
    lichen_region input_region;
    const void *input;
    lichen_type output_type;
    int64_t output_bands;
    lichen_region output_region;
    void *output;
} lichen_tile;

typedef struct lichen_tile_function {
    size_t struct_size; /* sizeof(lichen_tile_function) */
    /* Writes all of the output, for part of one slice. It fails as a lichen_transfer does. */
    lichen_status (*compute)(void *user_data, const lichen_tile *tile, lichen_error *error);
    void *user_data;
    void (*release)(void *user_data); /* Optional. Called once, when the chain ends. */
    int64_t halo;                     /* How far from a pixel its result may look. */
    lichen_type output_type;          /* 0 keeps the input's. */
    int64_t output_bands;             /* Likewise. */
    int32_t is_thread_safe;           /* 1 has the chain's threads call it at once. */
} lichen_tile_function;

/* Copies the definition. On failure, `release` is not called. */
LICHEN_API lichen_stage *lichen_chain_add_function(lichen_chain *chain,
                                                   const lichen_tile_function *function,
                                                   lichen_error *error);

/* Gives a setting its value as text, which serves any kind but a tensor. */
LICHEN_API lichen_status lichen_stage_set(lichen_stage *stage, const char *name, const char *text,
                                          lichen_error *error);
LICHEN_API lichen_status lichen_stage_set_numbers(lichen_stage *stage, const char *name,
                                                  const double *numbers, size_t count,
                                                  lichen_error *error);

/* These copy a tensor of any number type. A parameter is one that the source of an "expression" or
 * "opencl" filter names. */
LICHEN_API lichen_status lichen_stage_set_tensor(lichen_stage *stage, const char *name,
                                                 const lichen_value *tensor, lichen_error *error);
LICHEN_API lichen_status lichen_stage_set_parameter(lichen_stage *stage, const char *name,
                                                    const lichen_value *tensor,
                                                    lichen_error *error);

/* ---- Running -------------------------------------------------------------------------------- */

typedef int32_t lichen_chain_option;
enum {
    /* The most memory for tiles and the work on them, apart from weights and the caller's images.
     * The default, 0, is 1 GiB. Tiles are no larger than pays, so most chains take far less. */
    LICHEN_CHAIN_MEMORY_BYTES = 1,
    /* The size of a tile of the output, without its halo. With 0, the default, lichen chooses. */
    LICHEN_CHAIN_TILE_WIDTH = 2,
    LICHEN_CHAIN_TILE_HEIGHT = 3,
    LICHEN_CHAIN_TILE_DEPTH = 4
};

LICHEN_API lichen_status lichen_chain_set(lichen_chain *chain, lichen_chain_option option,
                                          int64_t value, lichen_error *error);

/* Called between tiles, and within long ones, on the caller's thread, with how much is done from 0
 * to 1. Returning anything but 0 cancels the run. */
typedef int32_t (*lichen_progress)(void *user_data, double fraction);

LICHEN_API void lichen_chain_set_progress(lichen_chain *chain, lichen_progress progress,
                                          void *user_data);

/* Fills in the type, sizes, bands and no-data value that `output` gets from such an input, and
 * leaves its other fields. It reads no pixels. */
LICHEN_API lichen_status lichen_chain_plan(lichen_chain *chain, const lichen_image *input,
                                           lichen_image *output, lichen_error *error);

/* `output` has what a plan gives, though its no-data value may be another. Its pixels overlap none
 * of the input's. After a failure, some of them have been written. */
LICHEN_API lichen_status lichen_chain_run(lichen_chain *chain, const lichen_image *input,
                                          const lichen_image *output, lichen_error *error);

/* Makes the run in progress, if there is one, return LICHEN_ERROR_CANCELLED soon. Only this may be
 * called while another thread uses the chain, and from a signal handler. */
LICHEN_API void lichen_chain_cancel(lichen_chain *chain);

typedef struct lichen_tiling {
    int64_t tile_width;
    int64_t tile_height;
    int64_t tile_depth;
    int64_t tile_count;
    uint64_t planned_bytes; /* What it expects to take of the budget. */
    uint64_t peak_bytes;    /* What a run took on the host. */
    /* 1 if the result is that of one tile over the whole image. If not, a warning says why. */
    int32_t is_exact;
    const char *device; /* Where the filters run: "cpu" or "opencl:N". */
    /* An output pixel's size, in pixels of the input: 2 for a model that halves the image. The two
     * begin at the same corner, and the output's last pixel may reach past the input. */
    double pixel_width;
    double pixel_height;
    double pixel_depth;
} lichen_tiling;

/* These describe the last plan or run, and are valid until the next. */
LICHEN_API const lichen_tiling *lichen_chain_tiling(const lichen_chain *chain);
LICHEN_API size_t lichen_chain_warning_count(const lichen_chain *chain);
LICHEN_API const char *lichen_chain_warning(const lichen_chain *chain, size_t index);

#ifdef __cplusplus
}
#endif

#endif
