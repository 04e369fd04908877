package dev.lichen;

import java.util.List;

/** What a run gave. It needs neither the model nor closing. */
public final class Outputs {
    private final List<String> names;
    private final Value[] values;

    Outputs(List<String> names, Value[] values) {
        this.names = names;
        this.values = values;
    }

    /** How many outputs there are. */
    public int size() {
        return values.length;
    }

    /** Their names, in order. */
    public List<String> names() {
        return names;
    }

    /** An output that is a tensor. */
    public Tensor get(int index) {
        Value value = value(index);
        if (value instanceof Tensor) {
            return (Tensor) value;
        }
        throw new IllegalArgumentException("the output '" + names.get(index) + "' is no tensor ("
            + value + "): take it with value()");
    }

    /** An output that is a tensor. */
    public Tensor get(String name) {
        return get(indexOf(name));
    }

    /** An output of any kind. */
    public Value value(int index) {
        if (index < 0 || index >= values.length) {
            throw new IndexOutOfBoundsException("there is no output " + index + " among " + names);
        }
        return values[index];
    }

    /** An output of any kind. */
    public Value value(String name) {
        return value(indexOf(name));
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            text.append(i == 0 ? "" : ", ").append(names.get(i)).append(": ").append(values[i]);
        }
        return "{" + text + "}";
    }

    private int indexOf(String name) {
        int index = names.indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException("there is no output '" + name + "' among " + names);
        }
        return index;
    }
}
