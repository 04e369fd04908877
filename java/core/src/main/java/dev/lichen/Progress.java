package dev.lichen;

/** Follows a {@link Chain}'s run, on the thread that began it. */
@FunctionalInterface
public interface Progress {
    /**
     * Is called between tiles, and within long ones.
     *
     * @param fraction how much is done, from 0 to 1
     * @return false to cancel the run
     */
    boolean update(double fraction);
}
