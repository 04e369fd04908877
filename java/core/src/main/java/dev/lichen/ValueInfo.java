package dev.lichen;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** An input or output, as a model declares it. */
public final class ValueInfo {
    private final String name;
    private final Value.Kind kind;
    private final ElementType type;
    /** Null if even the rank is unknown. */
    private final long[] shape;
    private final List<String> axisNames = new ArrayList<>();
    private final double scale;
    private final long zeroPoint;
    private final ValueInfo item;

    ValueInfo(Reply reply) {
        name = Optional.ofNullable(reply.text()).orElse("");
        kind = Value.Kind.ofCode(reply.integer());
        type = ElementType.ofCode(reply.integer());
        int rank = reply.smallInteger();
        shape = rank < 0 ? null : new long[rank];
        for (int axis = 0; axis < rank; axis++) {
            shape[axis] = reply.integer();
            axisNames.add(reply.text());
        }
        scale = reply.real();
        zeroPoint = reply.integer();
        item = reply.flag() ? new ValueInfo(reply) : null;
    }

    /** The name that a run knows it by. */
    public String name() {
        return name;
    }

    /** Whether it is a tensor or a container. */
    public Value.Kind kind() {
        return kind;
    }

    /** The type of a tensor's elements, or of a map's keys. */
    public ElementType type() {
        return type;
    }

    /** The number of axes, or -1 if the model does not say. */
    public int rank() {
        return shape == null ? -1 : shape.length;
    }

    /** The size of each axis, with -1 for one that may vary. It is empty if the rank is unknown. */
    public long[] shape() {
        return shape == null ? new long[0] : shape.clone();
    }

    /** What the model calls a size that may vary, such as "batch". */
    public Optional<String> axisName(int axis) {
        return Optional.ofNullable(axisNames.get(axis));
    }

    /** A quantised element stands for {@code (element - zeroPoint) * scale}. Otherwise it is 0. */
    public double scale() {
        return scale;
    }

    /** See {@link #scale}. */
    public long zeroPoint() {
        return zeroPoint;
    }

    /** What a container holds; for a map, its values. */
    public Optional<ValueInfo> item() {
        return Optional.ofNullable(item);
    }

    /** Such as "input: float32[batch, 3, 224, 224]". */
    @Override
    public String toString() {
        return name + ": " + describe();
    }

    static List<String> names(List<ValueInfo> values) {
        List<String> names = new ArrayList<>();
        values.forEach(value -> names.add(value.name));
        return names;
    }

    void writeTo(Request request) {
        request.text(name).integer(kind.ordinal()).integer(type.code());
        request.real(scale).integer(zeroPoint).integers(shape);
    }

    private String describe() {
        if (item != null) {
            return kind.name().toLowerCase(Locale.ROOT) + " of " + item.describe();
        }
        List<String> sizes = new ArrayList<>();
        for (int axis = 0; axis < rank(); axis++) {
            sizes.add(shape[axis] < 0 ? axisName(axis).orElse("?") : Long.toString(shape[axis]));
        }
        return shape == null ? type.toString() : type + sizes.toString();
    }
}
