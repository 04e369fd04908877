package dev.lichen;

import java.nio.Buffer;
import java.util.function.Predicate;

/**
 * The only native methods; see java/native/natives.c. They check nothing.
 *
 * <p>They are bound by their types, so no two may have the same, counting all objects as one.
 */
final class Native {
    private Native() {}

    static native byte[] answer(byte[] request, int size, Predicate<long[]> callbacks);

    /** Where a direct buffer begins, whatever its position. */
    static native long addressOf(Buffer buffer);

    /**
     * Copies rows that adjoin at {@code address}, and lie {@code pitch} bytes apart in the array.
     */
    static native void copy(Object array, long offset, long pitch, long address, long rowBytes,
        int rows, boolean isIntoArray);

    /** Returns the reply of a failure, or else null. */
    static native byte[] run(long session);

    static native long heldBytes(long session);

    static native long output(long session, int index);

    /** Gives a value's kind, its type, the address of its elements, its rank and its shape. */
    static native void describe(long value, long[] header);

    static void read(long address, Object array, long bytes) {
        if (bytes > 0) {
            copy(array, 0, 0, address, bytes, 1, true);
        }
    }

    static void write(Object array, long address, long bytes) {
        if (bytes > 0) {
            copy(array, 0, 0, address, bytes, 1, false);
        }
    }
}
