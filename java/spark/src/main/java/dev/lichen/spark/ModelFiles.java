package dev.lichen.spark;

import dev.lichen.LichenException;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.ValueInfo;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** The bytes of a model and of its external weights, as the driver holds them. Never changed. */
final class ModelFiles implements Serializable {
    /** The name of the model's own file. The others have the names that it knows them by. */
    static final String MODEL = "";

    private static final long serialVersionUID = 1;
    private static final long MOST_BYTES = Integer.MAX_VALUE - 8;
    private static final Pattern MISSING_FILE =
        Pattern.compile("keeps weights in '(.+)'; open it by its path");

    private final LinkedHashMap<String, byte[]> contents;
    private final String digest;

    private transient List<ValueInfo> inputs;
    private transient List<ValueInfo> defaultInputs;
    private transient List<ValueInfo> outputs;
    private transient boolean isStateful;
    private transient SparkContext broadcastBy;
    private transient ModelBroadcast broadcast;

    ModelFiles(Map<String, byte[]> contents) {
        this.contents = new LinkedHashMap<>(contents);
        MessageDigest sum = DigestUtils.getSha256Digest();
        contents.forEach((name, content) -> {
            sum.update((name + "\0" + content.length + "\0").getBytes(StandardCharsets.UTF_8));
            sum.update(content);
        });
        digest = Hex.encodeHexString(sum.digest());
    }

    /** Reads a model, and then each file beside it that the library finds missing. */
    static ModelFiles read(Path path, Configuration hadoop) throws IOException {
        Map<String, byte[]> contents = new LinkedHashMap<>();
        contents.put(MODEL, readFile(path, hadoop));
        Options options = new Options().threads(1);
        while (true) {
            try (Model model = Model.open(contents.get(MODEL), options)) {
                ModelFiles files = new ModelFiles(contents);
                files.describe(model);
                return files;
            } catch (LichenException failure) {
                Matcher missing = MISSING_FILE.matcher(failure.getMessage());
                if (!missing.find() || contents.containsKey(missing.group(1))) {
                    throw new IllegalArgumentException(path + ": " + failure.getMessage(), failure);
                }
                String name = missing.group(1);
                byte[] content = readFile(beside(path, name), hadoop);
                contents.put(name, content);
                // Direct, so that each further try does not copy it again.
                ByteBuffer copy = ByteBuffer.allocateDirect(content.length);
                copy.duplicate().put(content);
                options.externalData(name, copy);
            }
        }
    }

    static byte[] readFile(Path path, Configuration hadoop) throws IOException {
        FileSystem system = path.getFileSystem(hadoop);
        FileStatus status = system.getFileStatus(path);
        if (status.isDirectory()) {
            throw new IOException(path + " is a folder, and not a model's file");
        }
        if (status.getLen() > MOST_BYTES) {
            throw new IOException(path + " has " + status.getLen()
                + " bytes; each of a model's files must be under 2 GiB");
        }
        byte[] content = new byte[(int) status.getLen()];
        try (FSDataInputStream stream = system.open(path)) {
            stream.readFully(content);
        }
        return content;
    }

    static <T> Model open(Map<String, T> files, Function<T, byte[]> content, Options options) {
        files.forEach((name, file) -> {
            if (!name.equals(MODEL)) {
                options.externalData(name, content.apply(file));
            }
        });
        return Model.open(content.apply(files.get(MODEL)), options);
    }

    Model open(Options options) {
        return open(contents, Function.identity(), options);
    }

    Map<String, byte[]> contents() {
        return contents;
    }

    String digest() {
        return digest;
    }

    /** Matches the model with a DataFrame's columns. It is opened for that at most once. */
    synchronized Layout layOut(Settings settings) {
        if (inputs == null) {
            try (Model model = open(settings.options(1).device("cpu"))) {
                describe(model);
            }
        }
        return new Layout(settings, inputs, defaultInputs, outputs, isStateful);
    }

    /** Spark drops the executors' copies once neither this nor a DataFrame refers to them. */
    synchronized ModelBroadcast broadcast(SparkContext spark) {
        if (broadcastBy != spark) {
            // Plain arrays, which Kryo takes without registration.
            LinkedHashMap<String, Broadcast<byte[]>> files = new LinkedHashMap<>();
            JavaSparkContext context = JavaSparkContext.fromSparkContext(spark);
            contents.forEach((name, content) -> files.put(name, context.broadcast(content)));
            broadcast = new ModelBroadcast(digest, files);
            broadcastBy = spark;
        }
        return broadcast;
    }

    private void describe(Model model) {
        inputs = model.inputs();
        defaultInputs = model.defaultInputs();
        outputs = model.outputs();
        isStateful = model.isStateful();
    }

    private static Path beside(Path model, String name) throws IOException {
        Path relative = new Path(null, null, "./" + name);
        boolean isAbsolute = name.startsWith("/") || name.startsWith("\\");
        if (isAbsolute || Arrays.asList(name.split("[/\\\\]")).contains("..")) {
            throw new IOException(
                model + " keeps weights in '" + name + "'; expected a path inside its own folder");
        }
        return new Path(model.getParent(), relative);
    }
}
