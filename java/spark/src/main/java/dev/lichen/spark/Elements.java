package dev.lichen.spark;

import dev.lichen.ElementType;
import dev.lichen.Tensor;
import dev.lichen.ValueInfo;
import java.lang.reflect.Array;
import java.math.BigDecimal;

/** Gathers one row's elements for an input, in the nearest type that Java has an array of. */
final class Elements {
    private final ValueInfo input;
    private final Object array;
    private int count;

    Elements(ValueInfo input, int length) {
        this.input = input;
        array = Array.newInstance(javaType(input.type()), length);
    }

    static boolean isInteger(ElementType type) {
        return type.name().startsWith("INT") || type.name().startsWith("UINT");
    }

    /** The array that a row of this tensor would be gathered in. */
    static Object arrayOf(Tensor tensor) {
        if (tensor.type() == ElementType.FLOAT32) {
            return tensor.floats();
        }
        return isInteger(tensor.type()) ? tensor.longs() : tensor.doubles();
    }

    static Tensor toTensor(Object array, ElementType type, long[] shape) {
        ElementType gathered = type;
        if (array instanceof long[]) {
            gathered = ElementType.INT64;
        } else if (array instanceof double[]) {
            gathered = ElementType.FLOAT64;
        }
        return Tensor.of(gathered, array).reshape(shape).convert(type);
    }

    Object array() {
        return array;
    }

    /** Takes a number, a boolean or a string. */
    void add(Object element) throws InvalidRowException {
        if (element == null) {
            throw isNull(0);
        } else if (element instanceof Float) {
            addReal((Float) element);
        } else if (element instanceof Double) {
            addReal((Double) element);
        } else if (element instanceof String) {
            ((String[]) array)[count++] = (String) element;
        } else if (element instanceof Boolean) {
            addWhole((Boolean) element ? 1 : 0);
        } else if (element instanceof BigDecimal) {
            addDecimal((BigDecimal) element);
        } else {
            addWhole(((Number) element).longValue());
        }
    }

    void addReals(float[] numbers) throws InvalidRowException {
        if (array instanceof float[]) {
            System.arraycopy(numbers, 0, array, count, numbers.length);
            count += numbers.length;
            return;
        }
        for (float number : numbers) {
            addReal(number);
        }
    }

    void addReals(double[] numbers) throws InvalidRowException {
        for (double number : numbers) {
            addReal(number);
        }
    }

    /** The failure for an element that lies so many past those gathered. */
    InvalidRowException isNull(int ahead) {
        return new InvalidRowException("its element " + (count + ahead) + " is null");
    }

    private void addReal(double number) throws InvalidRowException {
        if (array instanceof float[]) {
            ((float[]) array)[count++] = (float) number;
        } else if (array instanceof double[]) {
            ((double[]) array)[count++] = number;
        } else if (input.scale() != 0 && !Double.isNaN(number)) {
            double level = Math.rint(number / input.scale()) + input.zeroPoint();
            addWhole(Math.max(lowest(), Math.min((long) level, highest())));
        } else if (number == Math.rint(number) && Math.abs(number) < 0x1p63) {
            addWhole((long) number);
        } else {
            throw doesNotFit(number);
        }
    }

    /** A double would lose the last digits of a large key. */
    private void addDecimal(BigDecimal number) throws InvalidRowException {
        boolean isWhole = number.compareTo(BigDecimal.valueOf(number.longValue())) == 0;
        if (isWhole && input.scale() == 0) {
            addWhole(number.longValue());
        } else {
            addReal(number.doubleValue());
        }
    }

    private void addWhole(long number) throws InvalidRowException {
        if (array instanceof float[] || array instanceof double[]) {
            addReal(number);
        } else if (number < lowest() || number > highest()) {
            throw doesNotFit(number);
        } else if (array instanceof long[]) {
            ((long[]) array)[count++] = number;
        } else {
            ((boolean[]) array)[count++] = number != 0;
        }
    }

    private long lowest() {
        return input.type().name().startsWith("INT") ? -highest() - 1 : 0;
    }

    private long highest() {
        switch (input.type()) {
            case BOOL:
            case INT2:
                return 1;
            case UINT2:
                return 3;
            case INT4:
                return 7;
            case UINT4:
                return 15;
            case INT8:
                return Byte.MAX_VALUE;
            case UINT8:
                return 0xFF;
            case INT16:
                return Short.MAX_VALUE;
            case UINT16:
                return 0xFFFF;
            case INT32:
                return Integer.MAX_VALUE;
            case UINT32:
                return 0xFFFFFFFFL;
            default:
                return Long.MAX_VALUE;
        }
    }

    private InvalidRowException doesNotFit(Number number) {
        return new InvalidRowException(
            "its element " + count + " is " + number + ", which " + input.type() + " cannot hold");
    }

    private static Class<?> javaType(ElementType type) {
        switch (type) {
            case FLOAT32:
                return float.class;
            case BOOL:
                return boolean.class;
            case STRING:
                return String.class;
            default:
                return isInteger(type) ? long.class : double.class;
        }
    }
}
