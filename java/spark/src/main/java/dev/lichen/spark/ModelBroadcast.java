package dev.lichen.spark;

import dev.lichen.Model;
import dev.lichen.Options;
import java.io.Serializable;
import java.util.LinkedHashMap;
import org.apache.spark.broadcast.Broadcast;

/** What a task knows of a model. Its executor fetches the bytes only if it must open them. */
final class ModelBroadcast implements Serializable {
    private static final long serialVersionUID = 1;

    private final String digest;
    private final LinkedHashMap<String, Broadcast<byte[]>> files;

    ModelBroadcast(String digest, LinkedHashMap<String, Broadcast<byte[]>> files) {
        this.digest = digest;
        this.files = files;
    }

    String digest() {
        return digest;
    }

    Model open(Options options) {
        return ModelFiles.open(files, Broadcast::value, options);
    }
}
