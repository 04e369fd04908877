package dev.lichen;

/**
 * A model's input or output: a {@link Tensor} or, rarely, a {@link SequenceValue}, a {@link
 * MapValue} or an {@link OptionalValue}. It holds no native memory, so there is nothing to close.
 */
public abstract class Value {
    /** What a value is. */
    public enum Kind {
        UNKNOWN,
        TENSOR,
        SEQUENCE,
        MAP,
        OPTIONAL;

        /** The order is that of lichen_kind. */
        private static final Kind[] BY_CODE = values();

        static Kind ofCode(long code) {
            return BY_CODE[(int) code];
        }
    }

    Value() {}

    /** Which of the subclasses this is. */
    public abstract Kind kind();

    /** Makes a copy in the library, for the caller to release. */
    abstract long toNative();
}
