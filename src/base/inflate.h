/* Decompression of DEFLATE streams (RFC 1951). */
#ifndef LICHEN_BASE_INFLATE_H
#define LICHEN_BASE_INFLATE_H

#include "base/attempt.h"

/* No stream expands by more: two bits can stand for the longest match. */
enum { LONGEST_MATCH = 258, MAX_DEFLATE_RATIO = 4 * LONGEST_MATCH };

/* Abandons unless the stream is valid and fills `output` exactly. */
void lc_inflate(Attempt *attempt, const uint8_t *stream, size_t stream_size, uint8_t *output,
                size_t output_size);

/* Only the first `head_size` bytes. `output` has room for LONGEST_MATCH more. */
void lc_inflate_head(Attempt *attempt, const uint8_t *stream, size_t stream_size, uint8_t *output,
                     size_t head_size);

#endif
