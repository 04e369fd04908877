/** The releases of DL4J that save fixtures, oldest first. */
enum Release {
    V0_9_1("0.9.1"),
    BETA("1.0.0-beta"),
    BETA2("1.0.0-beta2"),
    BETA4("1.0.0-beta4"),
    BETA6("1.0.0-beta6"),
    BETA7("1.0.0-beta7"),
    M1_1("1.0.0-M1.1"),
    M2_1("1.0.0-M2.1");

    /** The one on the class path. */
    static final Release CURRENT = named(System.getProperty("dl4j.version"));

    private final String version;

    Release(String version) {
        this.version = version;
    }

    boolean isAtLeast(Release other) {
        return compareTo(other) >= 0;
    }

    private static Release named(String version) {
        for (Release release : values()) {
            if (release.version.equals(version)) {
                return release;
            }
        }
        throw new IllegalArgumentException("Release does not list DL4J " + version);
    }
}
