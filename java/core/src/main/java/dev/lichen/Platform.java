package dev.lichen;

import java.util.Locale;

/** The system and processor that the JVM runs on, as far as the native library depends on them. */
final class Platform {
    final String system;
    final String processor;

    private Platform(String system, String processor) {
        this.system = system;
        this.processor = processor;
    }

    static Platform current() {
        return new Platform(system(property("os.name")), processor(property("os.arch")));
    }

    static boolean isAndroid() {
        return property("java.vm.name").equals("dalvik");
    }

    boolean isWindows() {
        return system.equals("windows");
    }

    boolean isMac() {
        return system.equals("macos");
    }

    String libraryPrefix() {
        return isWindows() ? "" : "lib";
    }

    String librarySuffix() {
        if (isWindows()) {
            return ".dll";
        }
        return isMac() ? ".dylib" : ".so";
    }

    @Override
    public String toString() {
        return system + "-" + processor;
    }

    private static String property(String name) {
        return System.getProperty(name, "").toLowerCase(Locale.ROOT);
    }

    private static String system(String name) {
        if (name.startsWith("windows")) {
            return "windows";
        }
        return name.startsWith("mac") || name.equals("darwin") ? "macos" : name;
    }

    private static String processor(String name) {
        if (name.equals("amd64") || name.equals("x86-64") || name.equals("x64")) {
            return "x86_64";
        }
        return name.equals("arm64") ? "aarch64" : name;
    }
}
