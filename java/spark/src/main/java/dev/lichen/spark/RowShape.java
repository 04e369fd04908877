package dev.lichen.spark;

import dev.lichen.ValueInfo;
import java.util.Arrays;

/** The shape that an input declares for one row, and how a column's value is fitted to it. */
final class RowShape {
    /** With -1 for a size that may vary. Null if the model does not say. */
    private final long[] declared;

    RowShape(ValueInfo input, boolean hasBatchAxis) {
        int first = hasBatchAxis ? 1 : 0;
        declared = input.rank() < 0 ? null : Arrays.copyOfRange(input.shape(), first, input.rank());
    }

    /** Whether any value of so many axes could fit. */
    boolean canTake(int depth) {
        if (declared == null || depth == declared.length) {
            return true;
        }
        if (depth > declared.length) {
            return false;
        }
        if (depth == 0) {
            return Arrays.stream(declared).allMatch(size -> size == 1 || size < 0);
        }
        if (depth == 1) {
            return Arrays.stream(declared).filter(size -> size < 0).count() <= 1;
        }
        return Arrays.stream(declared).filter(size -> size != 1).count() == depth;
    }

    long[] fit(long[] given) throws InvalidRowException {
        if (declared == null) {
            return given;
        }
        long[] shape = given.length <= 1 ? fitFlat(given) : fitNested(given);
        if (shape == null) {
            throw new InvalidRowException(given.length <= 1
                    ? "it has " + product(given) + " elements"
                    : "it has the shape " + Arrays.toString(given));
        }
        return shape;
    }

    private long[] fitFlat(long[] given) {
        long count = product(given);
        long fixedCount = product(Arrays.stream(declared).filter(size -> size >= 0).toArray());
        long free = fixedCount == 0 ? 0 : count / fixedCount;
        long[] shape = Arrays.stream(declared).map(size -> size < 0 ? free : size).toArray();
        return product(shape) == count ? shape : null;
    }

    /** A value with fewer axes leaves out those of size 1, as a grey picture does its channel. */
    private long[] fitNested(long[] given) {
        long[] shape = declared.clone();
        int next = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (declared[axis] == 1 && given.length < declared.length) {
                continue;
            }
            shape[axis] = given[next++];
            if (declared[axis] >= 0 && declared[axis] != shape[axis]) {
                return null;
            }
        }
        return shape;
    }

    private static long product(long[] sizes) {
        return Arrays.stream(sizes).reduce(1, Math::multiplyExact);
    }
}
