/* What Java's DataOutputStream writes, and ND4J's arrays in it. Everything is big-endian. */
#ifndef LICHEN_DL4J_STREAM_H
#define LICHEN_DL4J_STREAM_H

#include "base/attempt.h"
#include "base/shape.h"

/* Each function steps past what it reads, and abandons at the end of the bytes. */
typedef struct Stream {
    Attempt *attempt;
    const uint8_t *bytes;
    size_t size;
    size_t position;
} Stream;

/* A signed integer of that many bytes. */
int64_t lc_stream_integer(Stream *stream, int size);
double lc_stream_real(Stream *stream);

/* A short string, which is cut if it is not. */
typedef struct Word {
    char text[64];
} Word;

Word lc_stream_word(Stream *stream);

/* The three generations of ND4J's buffers. */
typedef enum BufferMode { MODE_INT_SHAPE, MODE_LONG_SHAPE, MODE_MIXED_TYPES } BufferMode;

/* All that comes before the elements of an array of floats. */
typedef struct ArrayHeader {
    BufferMode mode;
    lichen_type type;
    int rank;
    int64_t count;
} ArrayHeader;

enum { LONGEST_ARRAY_HEADER = 512 };

ArrayHeader lc_stream_array_header(Stream *stream);

/* Writes the elements in this machine's byte order. `target` may be the stream's own bytes. */
void lc_stream_array_elements(Stream *stream, const ArrayHeader *header, void *target);

/* A whole array, as float64 in `arena`. */
double *lc_stream_reals(Stream *stream, Arena *arena, int64_t *count);

/* The float type that ND4J has that name for, or LICHEN_TYPE_UNKNOWN. */
lichen_type lc_nd4j_float_type(const char *name);

#endif
