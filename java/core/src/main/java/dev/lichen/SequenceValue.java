package dev.lichen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** ONNX's sequence of values. */
public final class SequenceValue extends Value {
    private final List<Value> items;

    private SequenceValue(List<? extends Value> items) {
        this.items = Collections.unmodifiableList(new ArrayList<>(items));
    }

    /** A sequence of these items, which are all of one type. */
    public static SequenceValue of(List<? extends Value> items) {
        return new SequenceValue(items);
    }

    /** The items, in order. */
    public List<Value> items() {
        return items;
    }

    @Override
    public Kind kind() {
        return Kind.SEQUENCE;
    }

    @Override
    public String toString() {
        return "sequence of " + items.size();
    }

    @Override
    long toNative() {
        return NativeValues.createContainer(kind(), items);
    }
}
