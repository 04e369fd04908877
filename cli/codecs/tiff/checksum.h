/* Deflate's checksum. libtiff ignores it where damage makes a stream too long, which is common, and
 * then gives wrong pixels in silence. */
#ifndef LICHEN_CLI_CODECS_TIFF_CHECKSUM_H
#define LICHEN_CLI_CODECS_TIFF_CHECKSUM_H

#include "codecs/tiff/pages.h"

/* Fails if a block of the current page is deflated and damaged. `rows` is what libtiff made of it,
 * which usually saves inflating it again; or NULL. `room` holds a row. */
void verify_block(const Pages *pages, uint32_t index, const uint8_t *rows, int64_t size,
                  uint8_t *room);

#endif
