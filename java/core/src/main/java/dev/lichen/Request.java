package dev.lichen;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;

/** A call of the native library; java/native/message.h has the format. */
final class Request {
    private static final int FIELD_BYTES = 8;
    private static final int LARGEST = Integer.MAX_VALUE - FIELD_BYTES;

    private ByteBuffer fields = allocate(128);

    private Request() {}

    static Request to(String operation) {
        return new Request().text(operation);
    }

    static int padded(int size) {
        return (size / FIELD_BYTES + 1) * FIELD_BYTES;
    }

    Request integer(long integer) {
        reserve(FIELD_BYTES);
        fields.putLong(integer);
        return this;
    }

    Request flag(boolean flag) {
        return integer(flag ? 1 : 0);
    }

    Request real(double real) {
        return integer(Double.doubleToRawLongBits(real));
    }

    /** The text may be null. */
    Request text(String text) {
        if (text == null) {
            return integer(-1);
        }
        int end = text.indexOf('\0');
        if (end >= 0) {
            throw new IllegalArgumentException("a name, path or source has a NUL at index " + end);
        }
        return bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    Request bytes(byte[] bytes) {
        integer(bytes.length);
        reserve((long) bytes.length + FIELD_BYTES);
        int end = fields.position() + padded(bytes.length);
        fields.put(bytes);
        fields.position(end);
        return this;
    }

    /** The array may be null. */
    Request integers(long[] integers) {
        if (integers == null) {
            return integer(-1);
        }
        integer((long) integers.length * FIELD_BYTES);
        for (long integer : integers) {
            integer(integer);
        }
        return integer(0);
    }

    Request reals(double[] reals) {
        integer((long) reals.length * FIELD_BYTES);
        for (double real : reals) {
            real(real);
        }
        return integer(0);
    }

    Reply send() {
        return send(null);
    }

    Reply send(Predicate<long[]> callbacks) {
        Library.require();
        return Reply.unlessFailed(Native.answer(fields.array(), fields.position(), callbacks));
    }

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    private void reserve(long bytes) {
        if (fields.remaining() >= bytes) {
            return;
        }
        long needed = fields.position() + bytes;
        if (needed > LARGEST) {
            throw new LichenException(
                LichenException.Code.LIMIT, "the text in one tensor is over the limit of 2 GiB");
        }
        ByteBuffer grown = allocate((int) Math.min(2 * needed, LARGEST));
        fields = grown.put(fields.array(), 0, fields.position());
    }
}
