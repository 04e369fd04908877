package dev.lichen;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;

/** Copies values to and from the library's own. */
final class NativeValues {
    // The fields of a header, as Native.describe fills them.
    static final int KIND = 0;
    static final int TYPE = 1;
    static final int ELEMENTS = 2;
    static final int RANK = 3;
    static final int SHAPE = 4;
    private static final int MOST_AXES = 12;

    private NativeValues() {}

    static long[] newHeader() {
        return new long[SHAPE + MOST_AXES];
    }

    static long[] shape(long[] header) {
        return Arrays.copyOfRange(header, SHAPE, SHAPE + (int) header[RANK]);
    }

    static Value read(long value) {
        long[] header = newHeader();
        Native.describe(value, header);
        return read(value, header);
    }

    static Value read(long value, long[] header) {
        Value.Kind kind = Value.Kind.ofCode(header[KIND]);
        return kind == Value.Kind.TENSOR ? readTensor(value, header) : readContainer(value, kind);
    }

    /** Reads a value, and releases it. */
    static Value take(long value) {
        try {
            return read(value);
        } finally {
            release(value);
        }
    }

    /** Lends a native copy of a value to an action. */
    static <T> T with(Value value, LongFunction<T> action) {
        long copy = value.toNative();
        try {
            return action.apply(copy);
        } finally {
            release(copy);
        }
    }

    static long createNumbers(ElementType type, long[] shape, long elements) {
        Request request = Request.to("create numbers").integer(type.code()).integers(shape);
        return request.integer(elements).send().integer();
    }

    static long createStrings(long[] shape, String[] strings) {
        Request request = Request.to("create strings").integers(shape).integer(strings.length);
        for (String string : strings) {
            Objects.requireNonNull(string, "a tensor's string is null");
            request.bytes(string.getBytes(StandardCharsets.UTF_8));
        }
        return request.send().integer();
    }

    static long createContainer(Value.Kind kind, List<? extends Value> items) {
        Request request = Request.to("create container").integer(kind.ordinal());
        request.integer(items.size());
        List<Long> copies = new ArrayList<>(items.size());
        try {
            for (Value item : items) {
                long copy = item.toNative();
                copies.add(copy);
                request.integer(copy);
            }
            return request.send().integer();
        } finally {
            copies.forEach(NativeValues::release);
        }
    }

    private static void release(long value) {
        Request.to("release value").integer(value).send();
    }

    private static Tensor readTensor(long value, long[] header) {
        ElementType type = ElementType.ofCode(header[TYPE]);
        long[] shape = shape(header);
        if (type == ElementType.STRING) {
            List<String> strings =
                Request.to("list strings").integer(value).send().list(Reply::text);
            return new Tensor(type, shape, strings.toArray(new String[0]));
        }
        long count = Tensor.count(shape);
        Object array = type.newArray(count);
        Native.read(header[ELEMENTS], array, count * type.bytes());
        return new Tensor(type, shape, array);
    }

    private static Value readContainer(long value, Value.Kind kind) {
        Reply reply = Request.to("list items").integer(value).send();
        List<Value> items = reply.list(item -> read(item.integer()));
        if (kind == Value.Kind.MAP) {
            return MapValue.of((Tensor) items.get(0), (Tensor) items.get(1));
        }
        return kind == Value.Kind.SEQUENCE ? SequenceValue.of(items) : new OptionalValue(items);
    }
}
