/* The image that a chain reads: chosen bands of one file, or of several of one size. */
#ifndef LICHEN_CLI_IMAGE_INPUT_H
#define LICHEN_CLI_IMAGE_INPUT_H

#include "arguments.h"
#include "image/formats.h"

typedef struct Layer {
    ImageFile *file;
    Destination destination; /* Without its region and pixels. */
} Layer;

typedef struct InputImage {
    lichen_image image;
    Metadata metadata;
    bool has_own_bands; /* They are just those of one file. */
    Layer *layers;
    size_t layer_count;
    int64_t first_slice; /* Of the files, where the image is one volume of several. */
} InputImage;

/* Heeds --with, --input-bands, --no-data and --palette. */
InputImage *open_input(const char *path, const Arguments *arguments, ReadOptions options);
void close_input(InputImage *input);

/* A number, which may be NaN. */
double read_no_data(const char *option, const char *text);

#endif
