/** The releases of DL4J that save fixtures, oldest first. */
enum Release {
    V0_9_1("0.9.1"),
    BETA("1.0.0-beta",
        "batch_norm.*|conv1d|depthwise|separable|deconv2d|lenet|lstm|parameter_order"),
    BETA2("1.0.0-beta2", "batch_norm.*|conv1d|depthwise|separable|deconv2d|lenet"),
    BETA4("1.0.0-beta4"),
    BETA6("1.0.0-beta6"),
    BETA7("1.0.0-beta7"),
    M1_1("1.0.0-M1.1", "conv1d|conv1d_modes|conv1d_causal|lenet|locally_connected2d|merge_nwc"),
    M2_1("1.0.0-M2.1");

    /** The one on the class path. */
    static final Release CURRENT = named(System.getProperty("dl4j.version"));

    private final String version;
    private final String cases;

    Release(String version) {
        this(version, ".*");
    }

    /** To keep the fixtures small, it saves only the cases in which its files may differ. */
    Release(String version, String cases) {
        this.version = version;
        this.cases = cases;
    }

    boolean saves(String caseName) {
        return caseName.matches(cases);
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
