package dev.lichen;

import java.util.Objects;

/** A box within an image. */
public final class Region {
    private final int x;
    private final int y;
    private final int z;
    private final int width;
    private final int height;
    private final int depth;

    /** A box whose first pixel is at x and y in the slice z. */
    public Region(int x, int y, int z, int width, int height, int depth) {
        this.x = x;
        this.y = y;
        this.z = z;
        this.width = width;
        this.height = height;
        this.depth = depth;
    }

    /** The first column. */
    public int x() {
        return x;
    }

    /** The first row. */
    public int y() {
        return y;
    }

    /** The first slice. */
    public int z() {
        return z;
    }

    /** How many columns it has. */
    public int width() {
        return width;
    }

    /** How many rows it has. */
    public int height() {
        return height;
    }

    /** How many slices it has. */
    public int depth() {
        return depth;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Region)) {
            return false;
        }
        Region region = (Region) other;
        return x == region.x && y == region.y && z == region.z && width == region.width
            && height == region.height && depth == region.depth;
    }

    @Override
    public int hashCode() {
        return Objects.hash(x, y, z, width, height, depth);
    }

    @Override
    public String toString() {
        return width + "x" + height + "x" + depth + " at (" + x + ", " + y + ", " + z + ")";
    }

    static Region allOf(ImageSpec spec) {
        return new Region(0, 0, 0, spec.width(), spec.height(), spec.depth());
    }

    void requireWithin(ImageSpec spec) {
        if (!fits(x, width, spec.width()) || !fits(y, height, spec.height())
            || !fits(z, depth, spec.depth())) {
            throw new IndexOutOfBoundsException(this + " is not within " + spec);
        }
    }

    private static boolean fits(int start, int length, int size) {
        return start >= 0 && length >= 0 && length <= size - start;
    }
}
