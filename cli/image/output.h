/* The image that a chain writes. Its regions are put into the order of a file's rows. */
#ifndef LICHEN_CLI_IMAGE_OUTPUT_H
#define LICHEN_CLI_IMAGE_OUTPUT_H

#include "image/formats.h"

typedef struct OutputImage {
    lichen_image image;
    RowWriter *writer;
    Store waiting; /* Rows that are not complete, or whose turn has not come. */
    uint8_t *batch;
} OutputImage;

/* The format is that of a plan. */
OutputImage *start_output(const lichen_image *format, RowWriter *writer, Allowance allowance);
void finish_output(OutputImage *output);

#endif
