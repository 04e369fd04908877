package dev.lichen;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * An image in Java's arrays, one for each slice: {@code byte[]} or {@code short[]} of unsigned
 * samples, or {@code float[]}. They lie row by row, with each pixel's bands together.
 *
 * <p>It is a view of the arrays that it was made from.
 */
public final class Pixels implements ImageSource, ImageSink {
    private final ImageSpec spec;
    private final Object[] slices;

    private Pixels(ImageSpec spec, Object[] slices) {
        this.spec = spec;
        this.slices = slices;
    }

    /** One slice of one band of UINT8. */
    public static Pixels of(byte[] samples, int width, int height) {
        return of(ImageSpec.of(ElementType.UINT8, width, height), samples);
    }

    /** One slice of one band of UINT16. */
    public static Pixels of(short[] samples, int width, int height) {
        return of(ImageSpec.of(ElementType.UINT16, width, height), samples);
    }

    /** One slice of one band of FLOAT32. */
    public static Pixels of(float[] samples, int width, int height) {
        return of(ImageSpec.of(ElementType.FLOAT32, width, height), samples);
    }

    /** Any image, from an array for each slice. */
    public static Pixels of(ImageSpec spec, Object... slices) {
        Object[] copy = slices.clone();
        if (copy.length != spec.depth()) {
            throw new IllegalArgumentException(
                spec + " needs " + spec.depth() + " arrays, but there are " + copy.length);
        }
        for (Object slice : copy) {
            int length = spec.type().storage().requireArray(slice, spec.type());
            if (length != spec.samplesPerSlice()) {
                throw new IllegalArgumentException("a slice of " + spec + " has "
                    + spec.samplesPerSlice() + " samples, but the array has " + length);
            }
        }
        return new Pixels(spec, copy);
    }

    /** A new image of zeros. */
    public static Pixels allocate(ImageSpec spec) {
        Object[] slices = new Object[spec.depth()];
        Arrays.setAll(slices, z -> spec.type().newArray(spec.samplesPerSlice()));
        return new Pixels(spec, slices);
    }

    @Override
    public ImageSpec spec() {
        return spec;
    }

    /** The array of a slice, whatever its type. */
    public Object slice(int z) {
        return slices[z];
    }

    /** The array of a slice of UINT8. */
    public byte[] bytes(int z) {
        return (byte[]) sliceOf(ElementType.UINT8, z);
    }

    /** The array of a slice of UINT16. */
    public short[] shorts(int z) {
        return (short[]) sliceOf(ElementType.UINT16, z);
    }

    /** The array of a slice of FLOAT32. */
    public float[] floats(int z) {
        return (float[]) sliceOf(ElementType.FLOAT32, z);
    }

    /** A sample of the first slice and band. */
    public float get(int x, int y) {
        return get(x, y, 0, 0);
    }

    /** Any sample. */
    public float get(int x, int y, int z, int band) {
        Object slice = slices[z];
        int index = indexOf(x, y, band);
        if (slice instanceof float[]) {
            return ((float[]) slice)[index];
        }
        if (slice instanceof byte[]) {
            return Byte.toUnsignedInt(((byte[]) slice)[index]);
        }
        return Short.toUnsignedInt(((short[]) slice)[index]);
    }

    /** Sets a sample of the first slice and band. */
    public void set(int x, int y, float value) {
        set(x, y, 0, 0, value);
    }

    /** Sets any sample. An integer type rounds half up and saturates, and takes NaN as 0. */
    public void set(int x, int y, int z, int band, float value) {
        Object slice = slices[z];
        int index = indexOf(x, y, band);
        if (slice instanceof float[]) {
            ((float[]) slice)[index] = value;
        } else if (slice instanceof byte[]) {
            ((byte[]) slice)[index] = (byte) saturate(value, 0xFF);
        } else {
            ((short[]) slice)[index] = (short) saturate(value, 0xFFFF);
        }
    }

    /** A copy with arrays of its own. */
    public Pixels copy() {
        Pixels copy = allocate(spec);
        read(Region.allOf(spec), copy);
        return copy;
    }

    /** Copies a region out. */
    @Override
    public void read(Region region, Pixels tile) {
        copyRegion(region, tile, true);
    }

    /** Copies a region in. */
    @Override
    public void write(Region region, Pixels tile) {
        copyRegion(region, tile, false);
    }

    @Override
    public String toString() {
        return spec.toString();
    }

    /** Copies a region to native memory, where it lies without gaps, or from there. */
    void transfer(Region region, long address, boolean isIntoArrays) {
        region.requireWithin(spec);
        int sampleBytes = spec.type().bytes();
        long pixelBytes = (long) spec.bands() * sampleBytes;
        long rowBytes = region.width() * pixelBytes;
        long offset = (long) indexOf(region.x(), region.y(), 0) * sampleBytes;
        for (int z = 0; z < region.depth(); z++) {
            long place = address + z * rowBytes * region.height();
            Native.copy(slices[region.z() + z], offset, spec.width() * pixelBytes, place, rowBytes,
                region.height(), isIntoArrays);
        }
    }

    boolean sharesArraysWith(Pixels other) {
        Set<Object> own = Collections.newSetFromMap(new IdentityHashMap<>());
        Collections.addAll(own, slices);
        return Arrays.stream(other.slices).anyMatch(own::contains);
    }

    private void copyRegion(Region region, Pixels tile, boolean isIntoTile) {
        region.requireWithin(spec);
        if (!tile.spec.hasLayoutOf(spec.cutTo(region))) {
            throw new IllegalArgumentException(
                "the tile is " + tile + ", but the region is " + spec.cutTo(region));
        }
        int rowSamples = region.width() * spec.bands();
        for (int z = 0; z < region.depth(); z++) {
            Object own = slices[region.z() + z];
            for (int row = 0; row < region.height(); row++) {
                int start = indexOf(region.x(), region.y() + row, 0);
                if (isIntoTile) {
                    System.arraycopy(own, start, tile.slices[z], row * rowSamples, rowSamples);
                } else {
                    System.arraycopy(tile.slices[z], row * rowSamples, own, start, rowSamples);
                }
            }
        }
    }

    private Object sliceOf(ElementType type, int z) {
        if (spec.type() != type) {
            throw new IllegalStateException("the samples are " + spec.type() + ", and not " + type);
        }
        return slices[z];
    }

    private int indexOf(int x, int y, int band) {
        if ((x | y | band) < 0 || x >= spec.width() || y >= spec.height() || band >= spec.bands()) {
            throw new IndexOutOfBoundsException(
                "band " + band + " of (" + x + ", " + y + ") is not within " + spec);
        }
        return (y * spec.width() + x) * spec.bands() + band;
    }

    private static int saturate(float value, int highest) {
        return Math.max(0, Math.min(Math.round(value), highest));
    }
}
