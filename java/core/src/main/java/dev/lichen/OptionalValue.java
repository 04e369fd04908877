package dev.lichen;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** ONNX's value that may be absent. */
public final class OptionalValue extends Value {
    private final List<Value> items;

    OptionalValue(List<Value> items) {
        this.items = items;
    }

    /** One that has a value. */
    public static OptionalValue of(Value item) {
        return new OptionalValue(Collections.singletonList(Objects.requireNonNull(item, "item")));
    }

    /** One that has none. */
    public static OptionalValue empty() {
        return new OptionalValue(Collections.emptyList());
    }

    /** The value, if there is one. */
    public Optional<Value> item() {
        return items.isEmpty() ? Optional.empty() : Optional.of(items.get(0));
    }

    @Override
    public Kind kind() {
        return Kind.OPTIONAL;
    }

    @Override
    public String toString() {
        return items.isEmpty() ? "empty optional" : "optional " + items.get(0);
    }

    @Override
    long toNative() {
        return NativeValues.createContainer(kind(), items);
    }
}
