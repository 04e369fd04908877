package dev.lichen;

import java.io.IOException;

/** An image that a {@link Chain} reads a tile at a time, so that it need not fit in memory. */
public interface ImageSource {
    /** Its type and size. */
    ImageSpec spec();

    /**
     * Fills {@code tile}, which has the region's size, and is valid only during the call. It runs
     * on the thread that runs the chain. Regions come in reading order. They overlap, and may all
     * be asked for several times.
     */
    void read(Region region, Pixels tile) throws IOException;
}
