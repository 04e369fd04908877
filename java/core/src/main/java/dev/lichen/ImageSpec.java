package dev.lichen;

import java.util.Objects;
import java.util.OptionalDouble;

/** All about an image but its pixels. It never changes. */
public final class ImageSpec {
    private static final int MOST_BANDS = 65535;
    private static final double MOST_SAMPLES = 0x1p48;

    private final ElementType type;
    private final int width;
    private final int height;
    private final int depth;
    private final int bands;
    private final OptionalDouble noData;

    private ImageSpec(
        ElementType type, int width, int height, int depth, int bands, OptionalDouble noData) {
        this.type = requireSampleType(type);
        this.width = width;
        this.height = height;
        this.depth = depth;
        this.bands = bands;
        this.noData = noData;
        if (width < 1 || height < 1 || depth < 1 || bands < 1) {
            throw new IllegalArgumentException("an image cannot be " + this);
        }
        if (bands > MOST_BANDS || (double) width * height * depth * bands > MOST_SAMPLES) {
            throw new LichenException(LichenException.Code.LIMIT,
                this + " is over the limit of 65,535 bands or 2^48 samples");
        }
    }

    /** One slice of one band, of UINT8, UINT16 or FLOAT32. */
    public static ImageSpec of(ElementType type, int width, int height) {
        return new ImageSpec(type, width, height, 1, 1, OptionalDouble.empty());
    }

    /** The same, as a stack or volume of so many slices. */
    public ImageSpec withDepth(int slices) {
        return new ImageSpec(type, width, height, slices, bands, noData);
    }

    /** The same, with so many samples in each pixel. */
    public ImageSpec withBands(int count) {
        return new ImageSpec(type, width, height, depth, count, noData);
    }

    /** The same, where samples with this value, which may be NaN, stand for no measurement. */
    public ImageSpec withNoData(double value) {
        return new ImageSpec(type, width, height, depth, bands, OptionalDouble.of(value));
    }

    /** The type of the samples. */
    public ElementType type() {
        return type;
    }

    /** In pixels. */
    public int width() {
        return width;
    }

    /** In pixels. */
    public int height() {
        return height;
    }

    /** The number of slices. */
    public int depth() {
        return depth;
    }

    /** The number of samples in a pixel. */
    public int bands() {
        return bands;
    }

    /** The value that stands for no measurement. */
    public OptionalDouble noData() {
        return noData;
    }

    /** The size of all its samples. */
    public long byteCount() {
        return samplesPerSlice() * depth * type.bytes();
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof ImageSpec)) {
            return false;
        }
        ImageSpec spec = (ImageSpec) other;
        return hasLayoutOf(spec) && noData.equals(spec.noData);
    }

    @Override
    public int hashCode() {
        return Objects.hash(type, width, height, depth, bands, noData);
    }

    /** Such as "640x480x1 uint8 with 3 bands". */
    @Override
    public String toString() {
        return width + "x" + height + "x" + depth + " " + type + " with " + bands
            + (bands == 1 ? " band" : " bands");
    }

    static ElementType requireSampleType(ElementType type) {
        if (type != ElementType.UINT8 && type != ElementType.UINT16
            && type != ElementType.FLOAT32) {
            throw new IllegalArgumentException(
                "samples are uint8, uint16 or float32, and not " + type);
        }
        return type;
    }

    static ImageSpec read(Reply reply) {
        ElementType type = ElementType.ofCode(reply.integer());
        ImageSpec spec = of(type, reply.smallInteger(), reply.smallInteger());
        spec = spec.withDepth(reply.smallInteger()).withBands(reply.smallInteger());
        boolean hasNoData = reply.flag();
        double value = reply.real();
        return hasNoData ? spec.withNoData(value) : spec;
    }

    /** An address of 0 has the library call back for the pixels. */
    void writeTo(Request request, long address) {
        request.integer(type.code()).integer(width).integer(height).integer(depth).integer(bands);
        request.flag(noData.isPresent()).real(noData.orElse(0)).integer(address);
    }

    long samplesPerSlice() {
        return (long) width * height * bands;
    }

    boolean hasLayoutOf(ImageSpec other) {
        return type == other.type && width == other.width && height == other.height
            && depth == other.depth && bands == other.bands;
    }

    /** That of a part of the image. */
    ImageSpec cutTo(Region region) {
        return new ImageSpec(type, region.width(), region.height(), region.depth(), bands, noData);
    }
}
