package dev.lichen;

import java.lang.reflect.Array;

/** The kinds of array that hold elements. */
enum Storage {
    NONE(void.class),
    BOOLEANS(boolean.class),
    BYTES(byte.class),
    SHORTS(short.class),
    INTS(int.class),
    LONGS(long.class),
    FLOATS(float.class),
    DOUBLES(double.class),
    STRINGS(String.class);

    /** Some JVMs refuse the last few lengths. */
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Class<?> element;

    Storage(Class<?> element) {
        this.element = element;
    }

    Object newArray(long length) {
        if (length > LONGEST_ARRAY) {
            throw new LichenException(LichenException.Code.LIMIT,
                length + " elements are over the limit of a Java array");
        }
        return Array.newInstance(element, (int) length);
    }

    /** Returns the array's length. */
    int requireArray(Object array, ElementType type) {
        if (array.getClass().getComponentType() != element) {
            throw new IllegalArgumentException(type + " is held in " + element.getSimpleName()
                + "[], and not in " + array.getClass().getSimpleName());
        }
        return Array.getLength(array);
    }
}
