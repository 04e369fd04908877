package dev.lichen;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Checks on the buffers that users lend. */
final class Buffers {
    private Buffers() {}

    /** The address of the element at a direct buffer's position. */
    static long address(Buffer buffer, int elementBytes) {
        Library.require();
        return Native.addressOf(buffer) + (long) buffer.position() * elementBytes;
    }

    static void requireDirect(Buffer buffer) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("the buffer is not direct: make it with "
                + "ByteBuffer.allocateDirect, or use an array");
        }
    }

    static void requireNativeOrder(ByteOrder order, ElementType type) {
        if (type.bytes() > 1 && order != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("a buffer of " + type + " is " + order
                + ": call order(ByteOrder.nativeOrder()) before use");
        }
    }

    static void requireWritable(ByteBuffer buffer) {
        requireDirect(buffer);
        if (buffer.isReadOnly()) {
            throw new IllegalArgumentException("the buffer for the output is read-only");
        }
    }
}
