#include "base/inflate.h"

#include <string.h>

enum {
    LONGEST_CODE = 15,
    QUICK_BITS = 10,
    END_OF_BLOCK = 256,
    LITERAL_SYMBOLS = 288, /* Bytes, the end of a block, and the lengths of matches. */
    DISTANCE_SYMBOLS = 32,
    LENGTH_SYMBOLS = 19 /* Of the code in which a block describes its other two. */
};

typedef struct Inflater {
    Attempt *attempt;
    const uint8_t *next;
    const uint8_t *end;
    uint64_t bits; /* Fetched but not yet taken, the earliest in the lowest place. */
    unsigned bit_count;
    uint8_t *output;
    size_t written;
    size_t output_size;
    size_t enough; /* It stops once it has written this much. */
} Inflater;

/* A canonical Huffman code. */
typedef struct Code {
    /* By the next bits of the stream: symbol * 16 + length, or 0 where the code word is longer. */
    uint16_t quick[1 << QUICK_BITS];
    uint16_t counts[LONGEST_CODE + 1]; /* Of the code words of each length. */
    uint16_t symbols[LITERAL_SYMBOLS]; /* In the order of their code words. */
} Code;

static NORETURN void reject(const Inflater *inflater, const char *fault) {
    lc_abandon(inflater->attempt, LICHEN_ERROR_FORMAT, "the compressed data is damaged: %s", fault);
}

/* ---- Bits ----------------------------------------------------------------------------------- */

/* At least the next 16 bits, with zeros past the end of the stream. */
ALWAYS_INLINE unsigned peek_bits(Inflater *inflater) {
    if (inflater->bit_count < 16) {
        for (; inflater->bit_count <= 56 && inflater->next < inflater->end; inflater->next++) {
            inflater->bits |= (uint64_t)*inflater->next << inflater->bit_count;
            inflater->bit_count += 8;
        }
    }
    return (unsigned)inflater->bits;
}

ALWAYS_INLINE void drop_bits(Inflater *inflater, unsigned count) {
    if (count > inflater->bit_count) {
        reject(inflater, "it ends early");
    }
    inflater->bits >>= count;
    inflater->bit_count -= count;
}

ALWAYS_INLINE unsigned take_bits(Inflater *inflater, unsigned count) {
    unsigned bits = peek_bits(inflater) & ((1U << count) - 1);
    drop_bits(inflater, count);
    return bits;
}

/* ---- Huffman codes -------------------------------------------------------------------------- */

static unsigned reverse_bits(unsigned word, unsigned length) {
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < length; bit++) {
        reversed = reversed << 1 | (word >> bit & 1);
    }
    return reversed;
}

/* A code may leave words unused; meeting one in the stream is the error. */
static void build_code(const Inflater *inflater, Code *code, const uint8_t *lengths,
                       unsigned symbol_count) {
    memset(code, 0, sizeof *code);
    for (unsigned symbol = 0; symbol < symbol_count; symbol++) {
        code->counts[lengths[symbol]]++;
    }
    unsigned next_word[LONGEST_CODE + 2] = {0};
    unsigned next_place[LONGEST_CODE + 2] = {0};
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        unsigned used = next_word[length] + code->counts[length];
        if (used > 1U << length) {
            reject(inflater, "a code has too many words");
        }
        next_word[length + 1] = used << 1;
        next_place[length + 1] = next_place[length] + code->counts[length];
    }
    for (unsigned symbol = 0; symbol < symbol_count; symbol++) {
        unsigned length = lengths[symbol];
        if (length == 0) {
            continue;
        }
        code->symbols[next_place[length]++] = (uint16_t)symbol;
        if (length <= QUICK_BITS) {
            unsigned first = reverse_bits(next_word[length]++, length);
            for (unsigned i = first; i < COUNT_OF(code->quick); i += 1U << length) {
                code->quick[i] = (uint16_t)(symbol * 16 + length);
            }
        }
    }
}

static unsigned take_long_symbol(Inflater *inflater, const Code *code) {
    unsigned bits = peek_bits(inflater);
    unsigned rank = 0; /* Of the bits so far, among the words of their length. */
    unsigned shorter = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++, bits >>= 1) {
        rank = rank << 1 | (bits & 1);
        if (rank < code->counts[length]) {
            drop_bits(inflater, length);
            return code->symbols[shorter + rank];
        }
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    reject(inflater, "a code word is undefined");
}

ALWAYS_INLINE unsigned take_symbol(Inflater *inflater, const Code *code) {
    unsigned entry = code->quick[peek_bits(inflater) % COUNT_OF(code->quick)];
    if (entry == 0) {
        return take_long_symbol(inflater, code);
    }
    drop_bits(inflater, entry % 16);
    return entry / 16;
}

static void build_fixed_codes(const Inflater *inflater, Code *literals, Code *distances) {
    uint8_t lengths[LITERAL_SYMBOLS];
    memset(lengths, 8, sizeof lengths);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    build_code(inflater, literals, lengths, LITERAL_SYMBOLS);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    build_code(inflater, distances, lengths, DISTANCE_SYMBOLS);
}

static void take_code_lengths(Inflater *inflater, const Code *code, uint8_t *lengths,
                              unsigned count) {
    for (unsigned done = 0; done < count;) {
        unsigned symbol = take_symbol(inflater, code);
        unsigned length = 0;
        unsigned repeats = 1;
        if (symbol < 16) {
            length = symbol;
        } else if (symbol == 16) {
            if (done == 0) {
                reject(inflater, "a code repeats a length before its first");
            }
            length = lengths[done - 1];
            repeats = 3 + take_bits(inflater, 2);
        } else {
            repeats = symbol == 17 ? 3 + take_bits(inflater, 3) : 11 + take_bits(inflater, 7);
        }
        if (repeats > count - done) {
            reject(inflater, "a code has too many lengths");
        }
        memset(lengths + done, (int)length, repeats);
        done += repeats;
    }
}

static void take_dynamic_codes(Inflater *inflater, Code *literals, Code *distances) {
    static const uint8_t order[LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned literal_count = 257 + take_bits(inflater, 5);
    unsigned distance_count = 1 + take_bits(inflater, 5);
    unsigned length_count = 4 + take_bits(inflater, 4);

    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (unsigned i = 0; i < length_count; i++) {
        lengths[order[i]] = (uint8_t)take_bits(inflater, 3);
    }
    Code length_code;
    build_code(inflater, &length_code, lengths, LENGTH_SYMBOLS);
    take_code_lengths(inflater, &length_code, lengths, literal_count + distance_count);
    build_code(inflater, literals, lengths, literal_count);
    build_code(inflater, distances, lengths + literal_count, distance_count);
}

/* ---- Blocks --------------------------------------------------------------------------------- */

ALWAYS_INLINE uint8_t *claim_output(Inflater *inflater, size_t size) {
    if (size > inflater->output_size - inflater->written) {
        reject(inflater, "it expands past its stated size");
    }
    inflater->written += size;
    return inflater->output + inflater->written - size;
}

/* Lengths and distances are floating-point numbers of a kind: `index` holds an exponent and
 * `precision` leading bits, and the stream holds the bits that follow. */
static unsigned take_magnitude(Inflater *inflater, unsigned index, unsigned precision) {
    unsigned unit = 1U << precision;
    if (index < unit) {
        return index;
    }
    unsigned extra_bits = index / unit - 1;
    return ((unit + index % unit) << extra_bits) + take_bits(inflater, extra_bits);
}

static void copy_match(Inflater *inflater, unsigned symbol, const Code *distances) {
    if (symbol > 285) {
        reject(inflater, "a length is undefined");
    }
    size_t length = symbol == 285 ? LONGEST_MATCH : 3 + take_magnitude(inflater, symbol - 257, 2);
    unsigned distance_symbol = take_symbol(inflater, distances);
    size_t distance = 1 + take_magnitude(inflater, distance_symbol, 1);
    if (distance_symbol > 29 || distance > inflater->written) {
        reject(inflater, "a match lies too far back");
    }
    uint8_t *target = claim_output(inflater, length);
    const uint8_t *source = target - distance;
    /* Byte by byte, since a match may repeat its own beginning. */
    for (size_t i = 0; i < length; i++) {
        target[i] = source[i];
    }
}

static void inflate_coded_block(Inflater *inflater, const Code *literals, const Code *distances) {
    while (inflater->written < inflater->enough) {
        unsigned symbol = take_symbol(inflater, literals);
        if (symbol < END_OF_BLOCK) {
            *claim_output(inflater, 1) = (uint8_t)symbol;
        } else if (symbol > END_OF_BLOCK) {
            copy_match(inflater, symbol, distances);
        } else {
            return;
        }
    }
}

static void copy_stored_block(Inflater *inflater) {
    drop_bits(inflater, inflater->bit_count % 8);
    size_t size = take_bits(inflater, 16);
    if ((size ^ take_bits(inflater, 16)) != 0xFFFF) {
        reject(inflater, "a block's size fails its check");
    }
    inflater->next -= inflater->bit_count / 8;
    inflater->bits = 0;
    inflater->bit_count = 0;
    if (size > (size_t)(inflater->end - inflater->next)) {
        reject(inflater, "it ends early");
    }
    size_t wanted = inflater->enough - inflater->written;
    size_t copied = size < wanted ? size : wanted;
    memcpy(claim_output(inflater, copied), inflater->next, copied);
    inflater->next += size;
}

static void inflate_blocks(Inflater *inflater) {
    enum { STORED, FIXED, DYNAMIC };
    Code literals;
    Code distances;
    Code fixed_literals;
    Code fixed_distances;
    build_fixed_codes(inflater, &fixed_literals, &fixed_distances);
    for (bool is_last = false; !is_last && inflater->written < inflater->enough;) {
        is_last = take_bits(inflater, 1) != 0;
        unsigned kind = take_bits(inflater, 2);
        if (kind == STORED) {
            copy_stored_block(inflater);
        } else if (kind == FIXED) {
            inflate_coded_block(inflater, &fixed_literals, &fixed_distances);
        } else if (kind == DYNAMIC) {
            take_dynamic_codes(inflater, &literals, &distances);
            inflate_coded_block(inflater, &literals, &distances);
        } else {
            reject(inflater, "a block is of an undefined kind");
        }
    }
}

static void inflate_until(Attempt *attempt, const uint8_t *stream, size_t stream_size,
                          uint8_t *output, size_t output_size, size_t enough) {
    Inflater inflater = {.attempt = attempt, .next = stream, .end = stream + stream_size};
    inflater.output = output;
    inflater.output_size = output_size;
    inflater.enough = enough;
    inflate_blocks(&inflater);
    if (inflater.written < output_size && inflater.written < enough) {
        reject(&inflater, "it falls short of its stated size");
    }
}

void lc_inflate(Attempt *attempt, const uint8_t *stream, size_t stream_size, uint8_t *output,
                size_t output_size) {
    inflate_until(attempt, stream, stream_size, output, output_size, SIZE_MAX);
}

void lc_inflate_head(Attempt *attempt, const uint8_t *stream, size_t stream_size, uint8_t *output,
                     size_t head_size) {
    inflate_until(attempt, stream, stream_size, output, head_size + LONGEST_MATCH, head_size);
}
