package dev.lichen.spark;

import java.lang.reflect.Array;

/** One row's part of one input: an array from {@link Elements}, and its shape in the model. */
final class Cell {
    final Object elements;
    final long[] shape;

    Cell(Object elements, long[] shape) {
        this.elements = elements;
        this.shape = shape;
    }

    int count() {
        return Array.getLength(elements);
    }
}
