package dev.lichen;

import java.util.Arrays;
import java.util.Objects;

/** ONNX's map, such as a scikit-learn classifier's from each class to its probability. */
public final class MapValue extends Value {
    private final Tensor keys;
    private final Tensor values;

    private MapValue(Tensor keys, Tensor values) {
        this.keys = Objects.requireNonNull(keys, "keys");
        this.values = Objects.requireNonNull(values, "values");
    }

    /** Takes two tensors of one axis and one length. The keys are int64 or strings. */
    public static MapValue of(Tensor keys, Tensor values) {
        return new MapValue(keys, values);
    }

    /** The keys. */
    public Tensor keys() {
        return keys;
    }

    /** The value of each key. */
    public Tensor values() {
        return values;
    }

    @Override
    public Kind kind() {
        return Kind.MAP;
    }

    @Override
    public String toString() {
        return "map from " + keys + " to " + values;
    }

    @Override
    long toNative() {
        return NativeValues.createContainer(kind(), Arrays.asList(keys, values));
    }
}
