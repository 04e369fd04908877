package dev.lichen;

/** A failure, with the library's own message. What failed stays usable. */
public final class LichenException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure. Later releases may add more. */
    public enum Code {
        /** The native library could not be loaded. Each later call tries again. */
        LIBRARY,
        /** The call itself is wrong, as with an unknown setting. */
        ARGUMENT,
        /** A file is missing or cannot be read. */
        FILE,
        /** A file is damaged, invalid, or of another kind. */
        FORMAT,
        /** A valid model needs something that lichen lacks. */
        UNSUPPORTED,
        /** An input's name, type, shape or content does not fit. */
        INPUT,
        /** Native memory has run out. */
        MEMORY,
        /** A documented limit was passed; the message names it. */
        LIMIT,
        /** The run was cancelled. */
        CANCELLED,
        /** An OpenCL device is missing, or has failed. */
        DEVICE;

        /** The order is that of lichen_status, whose 0 is no failure. */
        static Code ofStatus(long status) {
            return values()[(int) status];
        }
    }

    /** Not the enum, so that the exception can still be serialised once that is minified. */
    private final int status;

    LichenException(Code code, String message) {
        super(message);
        status = code.ordinal();
    }

    /** What kind of failure this is. */
    public Code code() {
        return Code.ofStatus(status);
    }
}
