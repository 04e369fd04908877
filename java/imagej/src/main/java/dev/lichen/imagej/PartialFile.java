package dev.lichen.imagej;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** A file that takes its name only once it is whole. Until then, an earlier one stays as it is. */
final class PartialFile implements AutoCloseable {
    private final Path target;
    private final Path path;

    PartialFile(Path named) throws IOException {
        target = Files.exists(named) ? named.toRealPath() : named;
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new IOException(named + " is a folder or a device, and not a file");
        }
        if (!Files.isDirectory(target.getParent())) {
            throw new IOException("there is no folder " + target.getParent());
        }
        path = Files.createFile(target.resolveSibling("lichen-" + UUID.randomUUID() + ".partial"));
        path.toFile().deleteOnExit();
    }

    Path path() {
        return path;
    }

    void finish() throws IOException {
        Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(path);
    }
}
