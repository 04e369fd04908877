/* Transposition, in squares of four. Wider ones would gain little, as their stores bound them. */
#include "base/integers.h"
#include "cpu/kernels/set.h"

enum { SIZE = sizeof(float), SIDE = 4 };

/* Takes `rows` rows of four, from 1 to SIDE, and writes four rows of SIDE. Pitches are in bytes. */
ALWAYS_INLINE void transpose_square(const char *source, int64_t source_pitch, int64_t rows,
                                    char *target, int64_t target_pitch) {
    const void *row_0 = source;
    const void *row_1 = source + (rows > 1 ? source_pitch : 0);
    const void *row_2 = source + (rows > 2 ? 2 * source_pitch : 0);
    const void *row_3 = source + (rows > 3 ? 3 * source_pitch : 0);
#if defined(LICHEN_ISA_PLAIN)
    const char *starts[SIDE] = {row_0, row_1, row_2, row_3};
    for (int64_t column = 0; column < SIDE; column++) {
        for (int64_t row = 0; row < SIDE; row++) {
            memcpy(target + column * target_pitch + row * SIZE, starts[row] + column * SIZE, SIZE);
        }
    }
#elif defined(LICHEN_ISA_NEON)
    uint32x4x2_t upper =
        vzipq_u32(vreinterpretq_u32_u8(vld1q_u8(row_0)), vreinterpretq_u32_u8(vld1q_u8(row_2)));
    uint32x4x2_t lower =
        vzipq_u32(vreinterpretq_u32_u8(vld1q_u8(row_1)), vreinterpretq_u32_u8(vld1q_u8(row_3)));
    uint32x4x2_t left = vzipq_u32(upper.val[0], lower.val[0]);
    uint32x4x2_t right = vzipq_u32(upper.val[1], lower.val[1]);
    vst1q_u8((void *)target, vreinterpretq_u8_u32(left.val[0]));
    vst1q_u8((void *)(target + target_pitch), vreinterpretq_u8_u32(left.val[1]));
    vst1q_u8((void *)(target + 2 * target_pitch), vreinterpretq_u8_u32(right.val[0]));
    vst1q_u8((void *)(target + 3 * target_pitch), vreinterpretq_u8_u32(right.val[1]));
#else
    __m128i upper_left = _mm_unpacklo_epi32(_mm_loadu_si128(row_0), _mm_loadu_si128(row_2));
    __m128i upper_right = _mm_unpackhi_epi32(_mm_loadu_si128(row_0), _mm_loadu_si128(row_2));
    __m128i lower_left = _mm_unpacklo_epi32(_mm_loadu_si128(row_1), _mm_loadu_si128(row_3));
    __m128i lower_right = _mm_unpackhi_epi32(_mm_loadu_si128(row_1), _mm_loadu_si128(row_3));
    _mm_storeu_si128((void *)target, _mm_unpacklo_epi32(upper_left, lower_left));
    _mm_storeu_si128((void *)(target + target_pitch), _mm_unpackhi_epi32(upper_left, lower_left));
    _mm_storeu_si128((void *)(target + 2 * target_pitch),
                     _mm_unpacklo_epi32(upper_right, lower_right));
    _mm_storeu_si128((void *)(target + 3 * target_pitch),
                     _mm_unpackhi_epi32(upper_right, lower_right));
#endif
}

static void transpose_singly(const Transposition *job, int64_t first_column) {
    for (int64_t row = 0; row < job->rows; row++) {
        for (int64_t column = first_column; column < job->columns; column++) {
            memcpy(job->target + (column * job->target_pitch + row) * SIZE,
                   job->source + (row * job->source_pitch + column) * SIZE, SIZE);
        }
    }
}

/* The planes of a picture become its pixels. What a store writes past its pixel, the next one
 * replaces. Returns how many columns it has done. */
static int64_t interleave(const Transposition job) {
    int64_t column = 0;
    for (; column + SIDE + SIDE <= job.columns; column += SIDE) {
        transpose_square(job.source + column * SIZE, job.source_pitch * SIZE, job.rows,
                         job.target + column * job.rows * SIZE, job.rows * SIZE);
    }
    return column;
}

/* A band of rows fills whole cache lines of the target. The last square of a side overlaps the one
 * before it. */
void KERNEL(lc_transpose_words)(const Transposition *shared) {
    enum { BAND = 16, BLOCK = 256 };
    const Transposition job = *shared;
    if (job.rows < SIDE || job.columns < SIDE) {
        bool is_dense = job.rows < SIDE && job.target_pitch == job.rows;
        transpose_singly(&job, is_dense ? interleave(job) : 0);
        return;
    }
    for (int64_t left = 0; left < job.columns; left += BLOCK) {
        for (int64_t top = 0; top < job.rows; top += BAND) {
            for (int64_t x = left; x < min_i64(left + BLOCK, job.columns); x += SIDE) {
                int64_t column = min_i64(x, job.columns - SIDE);
                for (int64_t y = top; y < min_i64(top + BAND, job.rows); y += SIDE) {
                    int64_t row = min_i64(y, job.rows - SIDE);
                    transpose_square(job.source + (row * job.source_pitch + column) * SIZE,
                                     job.source_pitch * SIZE, SIDE,
                                     job.target + (column * job.target_pitch + row) * SIZE,
                                     job.target_pitch * SIZE);
                }
            }
        }
    }
}
