/* Converting runs of other types to and from float32. */
#include "base/integers.h"
#include "cpu/kernels/set.h"

#include <math.h>
#include <string.h>

/* Compilers turn a loop of a fixed length into vectors. */
enum { CHUNK = 16, NUMBERS_AT_ONCE = 64 };

static inline float float_from_half(uint16_t half) {
    /* Scaling moves the exponent's bias, and serves the denormals too. */
    uint32_t bits = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7FFF) << 13;
    bits |= (half & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
    float scaled;
    memcpy(&scaled, &bits, sizeof scaled);
    return scaled * 0x1p112F;
}

#define READ_EACH(Element, expression)                                                             \
    do {                                                                                           \
        const Element *elements = source;                                                          \
        int64_t i = 0;                                                                             \
        for (; stride == 1 && i + CHUNK <= count; i += CHUNK) {                                    \
            for (int lane = 0; lane < CHUNK; lane++) {                                             \
                Element element = elements[i + lane];                                              \
                target[i + lane] = (float)(expression);                                            \
            }                                                                                      \
        }                                                                                          \
        for (; i < count; i++) {                                                                   \
            Element element = elements[i * stride];                                                \
            target[i] = (float)(expression);                                                       \
        }                                                                                          \
    } while (0)

static void read_by_numbers(lichen_type type, const char *source, int64_t stride, int64_t count,
                            float *target) {
    for (int64_t first = 0; first < count; first += NUMBERS_AT_ONCE) {
        Number numbers[NUMBERS_AT_ONCE];
        int64_t length = min_i64(NUMBERS_AT_ONCE, count - first);
        lc_load_numbers(type, source + first * stride * type_size(type), stride, length, numbers);
        lc_convert_numbers(type, LICHEN_F32, length, numbers);
        for (int64_t i = 0; i < length; i++) {
            target[first + i] = (float)numbers[i].real;
        }
    }
}

void KERNEL(lc_read_floats)(lichen_type type, const void *restrict source, int64_t stride,
                            int64_t count, float *restrict target) {
    switch (type) {
    case LICHEN_F32:
        READ_EACH(float, element);
        break;
    case LICHEN_F16:
        READ_EACH(uint16_t, float_from_half(element));
        break;
    case LICHEN_BOOL:
        READ_EACH(uint8_t, element != 0);
        break;
    case LICHEN_U8:
        READ_EACH(uint8_t, element);
        break;
    case LICHEN_I8:
        READ_EACH(int8_t, element);
        break;
    case LICHEN_I16:
        READ_EACH(int16_t, element);
        break;
    case LICHEN_U16:
        READ_EACH(uint16_t, element);
        break;
    case LICHEN_I32:
        READ_EACH(int32_t, element);
        break;
    default:
        read_by_numbers(type, source, stride, count, target);
    }
}

static void write_by_numbers(lichen_type type, char *target, int64_t stride, int64_t count,
                             const float *source) {
    for (int64_t first = 0; first < count; first += NUMBERS_AT_ONCE) {
        Number numbers[NUMBERS_AT_ONCE];
        int64_t length = min_i64(NUMBERS_AT_ONCE, count - first);
        for (int64_t i = 0; i < length; i++) {
            numbers[i].real = source[first + i];
        }
        if (!type_is_float(type)) {
            lc_convert_numbers(LICHEN_F32, type, length, numbers);
        }
        lc_store_numbers(type, target + first * stride * type_size(type), stride, length, numbers);
    }
}

static bool chunk_fits_int32(const float *source) {
    int misfits = 0;
    for (int lane = 0; lane < CHUNK; lane++) {
        misfits += !(fabsf(source[lane]) < 0x1p31F);
    }
    return misfits == 0;
}

/* Writes whole chunks as long as C defines their conversion. */
#define WRITE_CHUNKS(Element, expression)                                                          \
    for (; stride == 1 && done + CHUNK <= count && chunk_fits_int32(source + done);                \
         done += CHUNK) {                                                                          \
        Element chunk[CHUNK];                                                                      \
        for (int lane = 0; lane < CHUNK; lane++) {                                                 \
            float element = source[done + lane];                                                   \
            chunk[lane] = (Element)(expression);                                                   \
        }                                                                                          \
        memcpy((Element *)target + done, chunk, sizeof chunk);                                     \
    }

void KERNEL(lc_write_floats)(lichen_type type, void *target, int64_t stride, int64_t count,
                             const float *source) {
    int64_t done = 0;
    if (type == LICHEN_F32) {
        for (; done < count; done++) {
            ((float *)target)[done * stride] = source[done];
        }
    } else if (type == LICHEN_BOOL) {
        WRITE_CHUNKS(uint8_t, element != 0)
    } else if (type == LICHEN_U8 || type == LICHEN_I8) {
        WRITE_CHUNKS(uint8_t, (int32_t)element)
    } else if (type == LICHEN_U16 || type == LICHEN_I16) {
        WRITE_CHUNKS(uint16_t, (int32_t)element)
    } else if (type == LICHEN_I32) {
        WRITE_CHUNKS(int32_t, element)
    }
    if (done < count) {
        write_by_numbers(type, (char *)target + done * type_size(type), stride, count - done,
                         source + done);
    }
}

void KERNEL(lc_write_codes)(int64_t size, void *target, int64_t count, const float *source) {
    for (int64_t i = 0; i < count; i += LANES) {
        vec_store_codes(size, (char *)target + i * size, vec_load(source + i), count - i);
    }
}

ALWAYS_INLINE void centre_rows(const Centring *job, const char *source, char *target,
                               const bool is_signed, const int64_t size) {
    const Vec zero = vec_splat(job->zero);
    const int64_t last = job->columns - LANES;
    for (int64_t row = 0; row < job->rows; row++) {
        /* The last vector overlaps the one before it. */
        for (int64_t next = 0; next < last + LANES; next += LANES) {
            int64_t i = min_i64(next, last);
            Vec codes =
                is_signed ? vec_load_bytes(source + i) : vec_load_unsigned_bytes(source + i);
            vec_store_codes(size, target + i * size, vec_subtract(codes, zero), LANES);
        }
        source += job->source_pitch;
        target += job->target_pitch * size;
    }
}

void KERNEL(lc_centre_codes)(const Centring *shared, const void *source, void *target) {
    const Centring job = *shared;
    if (job.gives_words) {
        centre_rows(&job, source, target, job.is_signed, sizeof(int16_t));
    } else {
        centre_rows(&job, source, target, job.is_signed, sizeof(float));
    }
}
