/* What a TIFF page's numbers stand for. */
#ifndef LICHEN_CLI_CODECS_TIFF_COLOURS_H
#define LICHEN_CLI_CODECS_TIFF_COLOURS_H

#include "codecs/tiff/pages.h"

/* Has libtiff decode the current page to RGB, if it is JPEG in YCbCr. Returns whether it is. */
bool ask_for_rgb(TIFF *tiff);

/* From the current page. It also gives the file its no-data value, and its colours and alpha. */
Coding read_coding(const TiffHandle *handle, const Layout *layout, const ReadOptions *options,
                   ImageFile *file);

#endif
