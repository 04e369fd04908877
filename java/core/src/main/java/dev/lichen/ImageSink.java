package dev.lichen;

import java.io.IOException;

/** Takes a {@link Chain}'s result a tile at a time. {@link Chain#plan} says what that will be. */
@FunctionalInterface
public interface ImageSink {
    /**
     * Stores {@code tile}, which has the region's size, and is valid only during the call. It runs
     * on the thread that runs the chain. Regions come in reading order, and have each pixel once.
     */
    void write(Region region, Pixels tile) throws IOException;

    /** Regions begin at multiples of this, as a file's tiles or strips do. */
    default int blockWidth() {
        return 1;
    }

    /** Regions begin at multiples of this, as a file's tiles or strips do. */
    default int blockHeight() {
        return 1;
    }
}
