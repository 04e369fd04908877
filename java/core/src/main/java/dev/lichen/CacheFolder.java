package dev.lichen;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * A folder that only this user can write to, locked against other processes.
 *
 * <p>The system drops the lock of a process that is killed. Under it one name serves for all
 * drafts, so none pile up.
 */
final class CacheFolder implements Closeable {
    private static final int GROUP_WRITES = 020;
    private static final int OTHERS_WRITE = 02;
    private static final int STICKY = 01000;
    private static final long PATIENCE_SECONDS = 30;
    private static final long RETRY_MILLISECONDS = 10;

    private final Path folder;
    private final Path draft;
    private final FileChannel lock;

    private CacheFolder(Path folder) throws IOException {
        this.folder = folder;
        draft = folder.resolve("draft");
        lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE, NOFOLLOW_LINKS);
    }

    static CacheFolder lock(CachePlace place) throws IOException {
        Path parent = Paths.get(place.parent);
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        Path folder = parent.toRealPath().resolve(place.name);
        if (hasModes(folder) && !place.isChosen) {
            requireSafeAncestors(folder);
        }
        createPrivately(folder);
        requireOurOwn(folder);
        CacheFolder locked = new CacheFolder(folder);
        try {
            locked.awaitLock();
            Files.deleteIfExists(locked.draft);
            return locked;
        } catch (IOException | RuntimeException failure) {
            locked.close();
            throw failure;
        }
    }

    /** A file that differs is replaced, and not overwritten: some process may have it mapped. */
    Path store(String name, byte[] content) throws IOException {
        Path file = folder.resolve(name);
        if (!holds(file, content)) {
            try {
                Files.write(draft, content, CREATE_NEW, WRITE);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                discard(draft);
            }
        }
        return file;
    }

    /**
     * A hard link shares the library's image and its threads. A copy serves where there is none.
     */
    Path alias(Path file, String name, byte[] content) throws IOException {
        try {
            return Files.createLink(folder.resolve(name), file);
        } catch (IOException | UnsupportedOperationException cannotLink) {
            return store(name, content);
        }
    }

    void discard(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException inUse) {
            // Windows keeps a library that is loaded. The next to need its name will use it.
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static boolean holds(Path file, byte[] content) throws IOException {
        return Files.isRegularFile(file, NOFOLLOW_LINKS) && Files.isReadable(file)
            && Files.size(file) == content.length
            && Arrays.equals(Files.readAllBytes(file), content);
    }

    private static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }

    private static int mode(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS);
    }

    /** Whoever may rename an ancestor could put another folder in this one's place. */
    private static void requireSafeAncestors(Path folder) throws IOException {
        for (Path above = folder.getParent(); above != null; above = above.getParent()) {
            if ((mode(above) & (OTHERS_WRITE | STICKY)) == OTHERS_WRITE) {
                throw new IOException("any user may rename what is in " + above);
            }
        }
    }

    private static void createPrivately(Path folder) throws IOException {
        try {
            if (hasModes(folder)) {
                Files.createDirectory(folder,
                    PosixFilePermissions.asFileAttribute(
                        PosixFilePermissions.fromString("rwx------")));
            } else {
                Files.createDirectory(folder);
            }
        } catch (FileAlreadyExistsException exists) {
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                throw new IOException("it is a link or a file, and not a folder", exists);
            }
        }
    }

    /**
     * A new file says who we are, since in a container the user often has no name. It lies beside
     * the folder: within it, another owner could swap it for one of theirs.
     */
    private static void requireOurOwn(Path folder) throws IOException {
        Path probe = folder.resolveSibling(".lichen-" + ThreadLocalRandom.current().nextLong());
        UserPrincipal self = Files.getOwner(Files.createFile(probe), NOFOLLOW_LINKS);
        Files.delete(probe);
        UserPrincipal owner = Files.getOwner(folder, NOFOLLOW_LINKS);
        if (!owner.equals(self)) {
            throw new IOException("it belongs to another user, " + owner);
        }
        if (hasModes(folder) && (mode(folder) & (GROUP_WRITES | OTHERS_WRITE)) != 0) {
            throw new IOException("other users may write to it");
        }
    }

    /** It does not wait for good, since the holder may have been suspended. */
    private void awaitLock() throws IOException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (lock.tryLock() == null) {
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("another process keeps it locked");
            }
            try {
                Thread.sleep(RETRY_MILLISECONDS);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("the wait for its lock was interrupted");
            }
        }
    }
}
