package dev.lichen;

/** A filter of your own, in Java. See {@link Filters#function}. */
@FunctionalInterface
public interface TileFunction {
    /**
     * Sets the pixels of the tile's region. The chain's threads call it at once, each with a tile
     * of its own. What it throws ends the run, and comes out of that as it is. It may cancel or
     * close its chain, but not otherwise use it.
     */
    void compute(Tile tile);
}
