package dev.lichen;

import java.util.Locale;

/** What {@code java -jar lichen.jar} does: it shows whether lichen works on this machine. */
final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            System.err.println("usage: java -jar lichen.jar\n"
                + "It takes no arguments, and tests lichen on each device.");
            System.exit(2);
        }
        try {
            System.exit(testDevices() ? 0 : 1);
        } catch (LichenException failure) {
            System.err.println(failure.getMessage());
            System.exit(1);
        }
    }

    private static boolean testDevices() {
        System.out.println("lichen " + Lichen.version() + " (" + Lichen.instructionSet()
            + ") on Java " + System.getProperty("java.version"));
        System.out.println("library: " + Lichen.libraryPath());
        boolean haveAllPassed = true;
        for (Device device : Device.list()) {
            try {
                System.out.printf(Locale.ROOT, "%s: self-test passed, worst error %.1e%n", device,
                    device.selfTest());
            } catch (LichenException failure) {
                System.out.println(device + ": self-test FAILED: " + failure.getMessage());
                haveAllPassed = false;
            }
        }
        Device.whyNoOpenCl().ifPresent(System.out::println);
        return haveAllPassed;
    }
}
