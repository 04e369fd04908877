package dev.lichen;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** Somewhere to unpack the native library to: a folder of our own within one that exists for us. */
final class CachePlace {
    final String parent;
    final String name;
    /** Whether the user has named the parent, and so vouches for the folders above. */
    final boolean isChosen;

    private CachePlace(String parent, String name, boolean isChosen) {
        this.parent = parent;
        this.name = name;
        this.isChosen = isChosen;
    }

    static List<CachePlace> inOrder(Platform platform) {
        List<CachePlace> places = new ArrayList<>();
        String own = "lichen-" + System.getProperty("user.name", "").replaceAll("[^\\w.-]", "_");
        String chosen = System.getProperty("lichen.cache", "");
        if (!chosen.isEmpty()) {
            places.add(new CachePlace(chosen, own, true));
        }
        String caches = userCaches(platform);
        if (caches != null) {
            places.add(new CachePlace(caches + File.separator + "lichen", "java", false));
        }
        places.add(new CachePlace(System.getProperty("java.io.tmpdir"), own, false));
        places.add(new CachePlace(System.getProperty("user.dir"), "." + own, false));
        return places;
    }

    @Override
    public String toString() {
        return parent + File.separator + name;
    }

    /** Null for a user without a home, which is not ours to make. */
    private static String userCaches(Platform platform) {
        String named = System.getenv(platform.isWindows() ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
        if (named != null && !platform.isMac() && new File(named).isAbsolute()) {
            return named;
        }
        File home = new File(System.getProperty("user.home", ""));
        if (!home.isAbsolute() || !home.isDirectory()) {
            return null;
        }
        return new File(home, platform.isMac() ? "Library/Caches" : ".cache").getPath();
    }
}
