package dev.lichen;

import java.util.List;

/** How a {@link Chain} has cut an image up. */
public final class Tiling {
    private final long tileWidth;
    private final long tileHeight;
    private final long tileDepth;
    private final long tileCount;
    private final long plannedBytes;
    private final long peakBytes;
    private final boolean isExact;
    private final String device;
    private final double pixelWidth;
    private final double pixelHeight;
    private final double pixelDepth;
    private final List<String> warnings;

    Tiling(Reply reply) {
        tileWidth = reply.integer();
        tileHeight = reply.integer();
        tileDepth = reply.integer();
        tileCount = reply.integer();
        plannedBytes = reply.integer();
        peakBytes = reply.integer();
        isExact = reply.flag();
        device = reply.text();
        pixelWidth = reply.real();
        pixelHeight = reply.real();
        pixelDepth = reply.real();
        warnings = reply.list(Reply::text);
    }

    /** Of a tile of the output, without its halo. */
    public long tileWidth() {
        return tileWidth;
    }

    /** Of a tile of the output, without its halo. */
    public long tileHeight() {
        return tileHeight;
    }

    /** Of a tile of the output, without its halo. */
    public long tileDepth() {
        return tileDepth;
    }

    /** How many tiles there are. */
    public long tileCount() {
        return tileCount;
    }

    /** What the chain expects to take of its budget. */
    public long plannedBytes() {
        return plannedBytes;
    }

    /** The native memory that a run took. */
    public long peakBytes() {
        return peakBytes;
    }

    /** Whether the result is that of one tile over the whole image. If not, a warning says why. */
    public boolean isExact() {
        return isExact;
    }

    /** Where the filters run: "cpu" or "opencl:N". */
    public String device() {
        return device;
    }

    /** An output pixel's size, in pixels of the input: 2 for a model that halves the image. */
    public double pixelWidth() {
        return pixelWidth;
    }

    /** See {@link #pixelWidth}. */
    public double pixelHeight() {
        return pixelHeight;
    }

    /** See {@link #pixelWidth}. */
    public double pixelDepth() {
        return pixelDepth;
    }

    /** What lichen has to say about the result. */
    public List<String> warnings() {
        return warnings;
    }

    @Override
    public String toString() {
        return tileCount + " tiles of " + tileWidth + "x" + tileHeight + "x" + tileDepth + " on "
            + device;
    }
}
