package dev.lichen;

/** The library as a whole. Any call loads the native half, if that has not been done. */
public final class Lichen {
    /** As in lichen.h. The native library refuses to serve another. */
    static final String VERSION = "0.1.0";

    private Lichen() {}

    /** The release, such as "0.1.0". */
    public static String version() {
        return Request.to("describe library").send().text();
    }

    /** The instruction set that the CPU's kernels use, such as "avx2" or "neon". */
    public static String instructionSet() {
        Reply reply = Request.to("describe library").send();
        reply.text();
        return reply.text();
    }

    /** The file that the native library was loaded from. On Android, only its name. */
    public static String libraryPath() {
        return Library.require();
    }
}
