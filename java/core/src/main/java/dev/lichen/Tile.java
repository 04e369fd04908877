package dev.lichen;

/** Part of one slice, for a {@link TileFunction}. Coordinates are those of the whole image. */
public final class Tile {
    private final Region inputRegion;
    private final Pixels input;
    private final Region region;
    private final Pixels output;

    Tile(Region inputRegion, Pixels input, Region region, Pixels output) {
        this.inputRegion = inputRegion;
        this.input = input;
        this.region = region;
        this.output = output;
    }

    /** The pixels to compute. */
    public Region region() {
        return region;
    }

    /** The region with the halo round it, as far as the image has that. */
    public Region inputRegion() {
        return inputRegion;
    }

    /** The samples of {@link #inputRegion}, whose first pixel is at (0, 0) here. */
    public Pixels input() {
        return input;
    }

    /** The samples of {@link #region}, whose first pixel is at (0, 0) here. They begin as zeros. */
    public Pixels output() {
        return output;
    }

    /** An input sample of the first band. */
    public float get(int x, int y) {
        return get(x, y, 0);
    }

    /** An input sample within the halo. Past the image's edges, the nearest pixel repeats. */
    public float get(int x, int y, int band) {
        return input.get(clamp(x - inputRegion.x(), inputRegion.width()),
            clamp(y - inputRegion.y(), inputRegion.height()), 0, band);
    }

    /** Sets a result in the first band. */
    public void set(int x, int y, float value) {
        set(x, y, 0, value);
    }

    /** Sets a result, as {@link Pixels#set(int, int, int, int, float)} does. */
    public void set(int x, int y, int band, float value) {
        output.set(x - region.x(), y - region.y(), 0, band, value);
    }

    private static int clamp(int index, int size) {
        return Math.max(0, Math.min(index, size - 1));
    }
}
