package dev.lichen.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The folder "model" of a saved stage: numbered files, and a manifest that names them. */
final class SavedModel {
    /** Raise it for a new parameter too, which an older release could not load. */
    private static final int FORMAT_VERSION = 1;
    private static final String FOLDER = "model";
    private static final String MANIFEST = "manifest.properties";

    private SavedModel() {}

    static void write(ModelFiles files, String stage, Configuration hadoop) throws IOException {
        Path folder = new Path(stage, FOLDER);
        FileSystem system = folder.getFileSystem(hadoop);
        Properties manifest = new Properties();
        manifest.setProperty("formatVersion", Integer.toString(FORMAT_VERSION));
        manifest.setProperty("digest", files.digest());
        int index = 0;
        for (Map.Entry<String, byte[]> file : files.contents().entrySet()) {
            manifest.setProperty(fileName(index), file.getKey());
            try (OutputStream stream = system.create(new Path(folder, fileName(index)))) {
                stream.write(file.getValue());
            }
            index++;
        }
        // Last, so that an interrupted save cannot pass for a whole one.
        try (OutputStream stream = system.create(new Path(folder, MANIFEST))) {
            manifest.store(stream, null);
        }
    }

    static ModelFiles read(String stage, Configuration hadoop) throws IOException {
        Path folder = new Path(stage, FOLDER);
        Properties manifest = new Properties();
        try (InputStream stream = folder.getFileSystem(hadoop).open(new Path(folder, MANIFEST))) {
            manifest.load(stream);
        }
        String version = manifest.getProperty("formatVersion", "");
        if (!version.matches("[1-9][0-9]{0,8}")) {
            throw new IOException(stage + " is damaged: its manifest has no format version");
        }
        if (Integer.parseInt(version) > FORMAT_VERSION) {
            throw new IOException(stage + " was saved in format " + version
                + ", and this release reads up to " + FORMAT_VERSION
                + ": use a newer lichen-spark");
        }

        Map<String, byte[]> contents = new LinkedHashMap<>();
        for (int index = 0; manifest.containsKey(fileName(index)); index++) {
            byte[] content = ModelFiles.readFile(new Path(folder, fileName(index)), hadoop);
            contents.put(manifest.getProperty(fileName(index)), content);
        }
        ModelFiles files = new ModelFiles(contents);
        if (!files.digest().equals(manifest.getProperty("digest"))) {
            throw new IOException(stage + " is damaged: its model is not the one that was saved");
        }
        return files;
    }

    private static String fileName(int index) {
        return "file-" + index;
    }
}
