package dev.lichen;

/** The bytes that a model takes outside Java's heap, which -Xmx does not bound. */
public final class MemoryUse {
    private final long modelBytes;
    private final long sessionBytes;
    private final long mappedBytes;

    MemoryUse(long modelBytes, long sessionBytes, long mappedBytes) {
        this.modelBytes = modelBytes;
        this.sessionBytes = sessionBytes;
        this.mappedBytes = mappedBytes;
    }

    /** Its weights, and any copy of its file. It grows as the first runs pack the weights. */
    public long modelBytes() {
        return modelBytes;
    }

    /** The working memory of all its sessions: one for each run that was ever under way at once. */
    public long sessionBytes() {
        return sessionBytes;
    }

    /** What is mapped from files, which the system can page out. */
    public long mappedBytes() {
        return mappedBytes;
    }

    /** The sum of the other three. */
    public long totalBytes() {
        return modelBytes + sessionBytes + mappedBytes;
    }

    @Override
    public String toString() {
        return modelBytes + " bytes for the model, " + sessionBytes + " for its sessions, and "
            + mappedBytes + " mapped";
    }
}
