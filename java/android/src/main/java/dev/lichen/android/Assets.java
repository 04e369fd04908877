package dev.lichen.android;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import dev.lichen.Model;
import dev.lichen.Options;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;

/**
 * Opens models that are packed in the app.
 *
 * <pre>{@code
 * Model model = Assets.openModel(context.getAssets(), "mobilenet.tflite");
 * }</pre>
 */
public final class Assets {
    private Assets() {}

    /** As {@link #openModel(AssetManager, String, Options)}. */
    public static Model openModel(AssetManager assets, String path) throws IOException {
        return openModel(assets, path, new Options());
    }

    /** Maps an asset that is stored as it is. A compressed one is inflated outside Java's heap. */
    public static Model openModel(AssetManager assets, String path, Options options)
        throws IOException {
        try (AssetFileDescriptor stored = openIfStored(assets, path)) {
            if (stored != null) {
                return Descriptors.openModel(stored, options);
            }
        }
        try (InputStream stream = assets.open(path)) {
            return Model.open(stream, options);
        }
    }

    /**
     * An asset's bytes as a direct buffer, for {@link Options#externalData(String, ByteBuffer)}. A
     * stored one is mapped. A compressed one counts against the limit of Java's heap.
     */
    public static ByteBuffer content(AssetManager assets, String path) throws IOException {
        try (AssetFileDescriptor stored = openIfStored(assets, path)) {
            if (stored != null) {
                return Descriptors.map(stored);
            }
        }
        try (InputStream stream = assets.open(path)) {
            // An asset's stream knows its whole length.
            ByteBuffer content = ByteBuffer.allocateDirect(stream.available());
            ReadableByteChannel channel = Channels.newChannel(stream);
            while (content.hasRemaining()) {
                if (channel.read(content) < 0) {
                    throw new EOFException("the asset " + path + " ends early");
                }
            }
            content.flip();
            return content;
        }
    }

    /** Android reports a compressed asset just as it does a missing one. */
    private static AssetFileDescriptor openIfStored(AssetManager assets, String path)
        throws IOException {
        try {
            return assets.openFd(path);
        } catch (FileNotFoundException compressedOrMissing) {
            return null;
        }
    }
}
