/* From centred int16s to the bytes that a dot product takes. The last chunk of a piece overlaps the
 * one before it. */
#include "base/integers.h"
#include "cpu/kernels/dot/dot.h"

enum { CHUNK = FEWEST_NARROWED };

static const int16_t *find_piece(const Product *product, int64_t index) {
    return (const int16_t *)(product->table[index] + product->table_offset);
}

static int16_t find_lowest(const Product *product) {
    int16_t lanes[CHUNK] = {0};
    const int64_t last = 2 * product->depth - CHUNK;
    Words lowest = words_load(lanes);
    for (int64_t index = 0; index < product->taps * product->rows; index++) {
        const int16_t *piece = find_piece(product, index);
        Words own = words_load(piece + last);
        for (int64_t i = 0; i < last; i += CHUNK) {
            own = words_min(own, words_load(piece + i));
        }
        lowest = words_min(lowest, own);
    }
    memcpy(lanes, &lowest, sizeof lanes);
    for (int lane = 1; lane < CHUNK; lane++) {
        lanes[0] = (int16_t)min_i64(lanes[0], lanes[lane]);
    }
    return lanes[0];
}

int32_t KERNEL(lc_narrow_rows)(const Product *shared, char *bytes, int64_t pitch) {
    const Product product = *shared;
    const int64_t last = 2 * product.depth - CHUNK;
    const int16_t taken = (int16_t)(find_lowest(&product) - LOWEST_BYTE);
    for (int64_t row = 0; row < product.rows; row++) {
        for (int64_t tap = 0; tap < product.taps; tap++) {
            const int16_t *piece = find_piece(&product, tap * product.rows + row);
            char *target = bytes + row * pitch + tap * 2 * product.depth;
            for (int64_t i = 0; i < last; i += CHUNK) {
                words_store_bytes(target + i, words_load(piece + i), taken);
            }
            words_store_bytes(target + last, words_load(piece + last), taken);
        }
    }
    return taken;
}
