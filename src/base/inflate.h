/* Decompression of DEFLATE streams (RFC 1951). */
#ifndef LICHEN_BASE_INFLATE_H
#define LICHEN_BASE_INFLATE_H

#include "base/attempt.h"

/* No stream expands by more: two bits can stand for 258 bytes. */
enum { MAX_DEFLATE_RATIO = 1032 };

/* Abandons unless the stream is valid and fills `output` exactly. */
void lc_inflate(Attempt *attempt, const uint8_t *stream, size_t stream_size, uint8_t *output,
                size_t output_size);

#endif
