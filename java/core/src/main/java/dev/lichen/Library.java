package dev.lichen;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;

/**
 * Finds and loads the native library. No static initialiser does that, since its failure would turn
 * each later use into a NoClassDefFoundError that names no cause.
 */
final class Library {
    private static final String NAME = "lichen_jni";

    /** As a literal, it is one object in the JVM, for all class loaders and all shaded copies. */
    private static final String LOCK = "lichen is loading its native library";

    private static volatile String location;

    private Library() {}

    /** Returns where the library was loaded from. */
    static String require() {
        String loaded = location;
        return loaded != null ? loaded : loadOnce();
    }

    private static String loadOnce() {
        synchronized (LOCK) {
            if (location == null) {
                // An interrupt that is pending would close the channels to the cache's files.
                boolean wasInterrupted = Thread.interrupted();
                try {
                    location = load();
                } finally {
                    if (wasInterrupted) {
                        Thread.currentThread().interrupt();
                    }
                }
            }
            return location;
        }
    }

    private static String load() {
        String named = System.getProperty("lichen.library", "");
        try {
            if (!named.isEmpty()) {
                return loadNamed(new File(named).getAbsoluteFile());
            }
            if (Platform.isAndroid()) {
                Binding.during(() -> System.loadLibrary(NAME));
                return System.mapLibraryName(NAME);
            }
            Platform platform = Platform.current();
            return loadThroughCache(platform, readResource(platform));
        } catch (UnsatisfiedLinkError | IOException failure) {
            LichenException exception = failure(failure.getMessage());
            exception.initCause(failure);
            throw exception;
        }
    }

    private static String loadNamed(File library) throws IOException {
        if (loadUnlessTaken(library.getPath())) {
            return library.getPath();
        }
        return loadThroughCache(Platform.current(), Files.readAllBytes(library.toPath()));
    }

    private static String loadThroughCache(Platform platform, byte[] content) {
        CRC32 checksum = new CRC32();
        checksum.update(content, 0, content.length);
        String stem = platform.libraryPrefix() + NAME + "-" + Lichen.VERSION + "-"
            + Long.toHexString(checksum.getValue());

        List<String> failures = new ArrayList<>();
        for (CachePlace place : CachePlace.inOrder(platform)) {
            try (CacheFolder folder = CacheFolder.lock(place)) {
                return load(folder, stem, platform.librarySuffix(), content).toString();
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError failure) {
                failures.add(place + ": " + failure);
            }
        }
        throw failure("no folder would serve. Name one that is writable, and not mounted noexec, "
            + "with -Dlichen.cache=FOLDER. These were tried: " + String.join("; ", failures));
    }

    private static Path load(CacheFolder folder, String stem, String suffix, byte[] content)
        throws IOException {
        Path library = folder.store(stem + suffix, content);
        try {
            // The JVM loads each path once, so other copies of lichen take links to the file.
            boolean isLoaded = loadUnlessTaken(library.toString());
            for (int number = 2; !isLoaded; number++) {
                Path alias = folder.alias(library, stem + "-" + number + suffix, content);
                try {
                    isLoaded = loadUnlessTaken(alias.toString());
                } finally {
                    folder.discard(alias);
                }
            }
            return library;
        } catch (UnsatisfiedLinkError failure) {
            folder.discard(library);
            throw failure;
        }
    }

    private static boolean loadUnlessTaken(String path) {
        try {
            Binding.during(() -> System.load(path));
        } catch (UnsatisfiedLinkError failure) {
            String message = String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT);
            if (message.contains("in another classloader")) {
                return false;
            }
            throw failure;
        }
        // The JVM silently does nothing if a shaded copy in this class loader has taken the path.
        return Binding.isDone();
    }

    /** The resource is outside the package and META-INF, where relocating leaves it alone. */
    private static byte[] readResource(Platform platform) throws IOException {
        String resource = "/lichen-natives/" + Lichen.VERSION + "/" + platform + "/"
            + platform.libraryPrefix() + NAME + platform.librarySuffix();
        try (InputStream stream = Library.class.getResourceAsStream(resource)) {
            if (stream == null) {
                throw failure("the class path lacks " + resource + ". Either packaging dropped "
                    + "it, or lichen.jar has no library for " + platform + ". Name one "
                    + "of your own with -Dlichen.library=FILE");
            }
            ByteArrayOutputStream content = new ByteArrayOutputStream(4 << 20);
            byte[] chunk = new byte[1 << 16];
            int count;
            while ((count = stream.read(chunk)) >= 0) {
                content.write(chunk, 0, count);
            }
            return content.toByteArray();
        }
    }

    private static LichenException failure(String cause) {
        return new LichenException(
            LichenException.Code.LIBRARY, "lichen cannot load its native library: " + cause);
    }
}
