package dev.lichen;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** What the native library has answered, field by field. */
final class Reply {
    private final ByteBuffer fields;

    private Reply(byte[] bytes) {
        fields = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    static Reply unlessFailed(byte[] bytes) {
        Reply reply = new Reply(bytes);
        long status = reply.integer();
        if (status != 0) {
            throw new LichenException(LichenException.Code.ofStatus(status), reply.text());
        }
        return reply;
    }

    long integer() {
        return fields.getLong();
    }

    int smallInteger() {
        return Math.toIntExact(integer());
    }

    boolean flag() {
        return integer() != 0;
    }

    double real() {
        return fields.getDouble();
    }

    /** May be null. */
    String text() {
        int size = smallInteger();
        if (size < 0) {
            return null;
        }
        int start = fields.position();
        fields.position(start + Request.padded(size));
        return new String(fields.array(), start, size, StandardCharsets.UTF_8);
    }

    /** A count, and then that many items. The list cannot be changed. */
    <T> List<T> list(Function<Reply, T> readItem) {
        int count = smallInteger();
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(readItem.apply(this));
        }
        return Collections.unmodifiableList(items);
    }
}
