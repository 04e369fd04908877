package dev.lichen;

import java.util.Locale;

/**
 * The types of a tensor's elements, named as in NumPy. Later releases may add more.
 *
 * <p>A type that Java lacks is held, as its bits, in the integer array of its width: UINT8 in
 * {@code byte[]} and FLOAT16 in {@code short[]}. One narrower than a byte takes a byte an element.
 * A complex number is two floats or doubles.
 */
public enum ElementType {
    UNKNOWN(0, Storage.NONE),
    FLOAT32(4, Storage.FLOATS),
    UINT8(1, Storage.BYTES),
    INT8(1, Storage.BYTES),
    UINT16(2, Storage.SHORTS),
    INT16(2, Storage.SHORTS),
    INT32(4, Storage.INTS),
    INT64(8, Storage.LONGS),
    STRING(0, Storage.STRINGS),
    BOOL(1, Storage.BOOLEANS),
    FLOAT16(2, Storage.SHORTS),
    FLOAT64(8, Storage.DOUBLES),
    UINT32(4, Storage.INTS),
    UINT64(8, Storage.LONGS),
    COMPLEX64(8, Storage.FLOATS),
    COMPLEX128(16, Storage.DOUBLES),
    BFLOAT16(2, Storage.SHORTS),
    FLOAT8_E4M3FN(1, Storage.BYTES),
    FLOAT8_E4M3FNUZ(1, Storage.BYTES),
    FLOAT8_E5M2(1, Storage.BYTES),
    FLOAT8_E5M2FNUZ(1, Storage.BYTES),
    UINT4(1, Storage.BYTES),
    INT4(1, Storage.BYTES),
    FLOAT4_E2M1FN(1, Storage.BYTES),
    FLOAT8_E8M0FNU(1, Storage.BYTES),
    UINT2(1, Storage.BYTES),
    INT2(1, Storage.BYTES),
    FLOAT6_E2M3FN(1, Storage.BYTES),
    FLOAT6_E3M2FN(1, Storage.BYTES);

    /** The order is that of lichen_type. */
    private static final ElementType[] BY_CODE = values();

    private final int bytes;
    private final Storage storage;

    ElementType(int bytes, Storage storage) {
        this.bytes = bytes;
        this.storage = storage;
    }

    /** The bytes in one element; 0 for STRING and UNKNOWN. */
    public int bytes() {
        return bytes;
    }

    /** Such as "float32". */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    static ElementType ofCode(long code) {
        return BY_CODE[(int) code];
    }

    int code() {
        return ordinal();
    }

    Storage storage() {
        return storage;
    }

    /** How long an array is that holds so many elements. */
    long arrayLength(long count) {
        return this == COMPLEX64 || this == COMPLEX128 ? Math.multiplyExact(count, 2L) : count;
    }

    Object newArray(long count) {
        return storage.newArray(arrayLength(count));
    }
}
