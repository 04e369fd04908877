package dev.lichen.android;

import android.content.res.AssetFileDescriptor;
import android.os.ParcelFileDescriptor;
import dev.lichen.Model;
import dev.lichen.Options;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Opens models from file descriptors, such as a ContentResolver's or a raw resource's.
 *
 * <p>A descriptor is left open, and may be closed as soon as the model has been opened. A file is
 * mapped where it can be, whatever {@link Options#mapFiles} says, and must stay as it is while the
 * model is open. Open one that may change as a stream.
 */
public final class Descriptors {
    private Descriptors() {}

    /** As {@link #openModel(ParcelFileDescriptor, Options)}. */
    public static Model openModel(ParcelFileDescriptor descriptor) throws IOException {
        return openModel(descriptor, new Options());
    }

    /** Opens the whole of a file, or the rest of a pipe or a socket. */
    public static Model openModel(ParcelFileDescriptor descriptor, Options options)
        throws IOException {
        return openModel(whole(descriptor), options);
    }

    /** As {@link #openModel(AssetFileDescriptor, Options)}. */
    public static Model openModel(AssetFileDescriptor descriptor) throws IOException {
        return openModel(descriptor, new Options());
    }

    /** Opens the part of a file or a pipe that the descriptor names. */
    public static Model openModel(AssetFileDescriptor descriptor, Options options)
        throws IOException {
        FileInputStream stream = borrowStream(descriptor);
        if (descriptor.getParcelFileDescriptor().getStatSize() <= 0) {
            long length = descriptor.getDeclaredLength();
            return Model.open(new Excerpt(stream, descriptor.getStartOffset(), length), options);
        }
        long length = lengthInFile(descriptor);
        ByteBuffer mapped;
        try {
            mapped = map(descriptor);
        } catch (IOException unmappable) {
            // Some providers' files can only be read.
            stream.getChannel().position(descriptor.getStartOffset());
            return Model.open(new Excerpt(stream, 0, length), options);
        }
        return Model.open(mapped, options);
    }

    /** Maps the part of a file that the descriptor names, as for a model's external data. */
    public static ByteBuffer map(AssetFileDescriptor descriptor) throws IOException {
        long length = lengthInFile(descriptor);
        if (length > Integer.MAX_VALUE) {
            throw new IOException("a buffer cannot hold " + length + " bytes");
        }
        FileChannel channel = borrowStream(descriptor).getChannel();
        return channel.map(FileChannel.MapMode.READ_ONLY, descriptor.getStartOffset(), length);
    }

    private static AssetFileDescriptor whole(ParcelFileDescriptor descriptor) {
        return new AssetFileDescriptor(descriptor, 0, AssetFileDescriptor.UNKNOWN_LENGTH);
    }

    /** It needs no closing, since it does not own the descriptor, as createInputStream's would. */
    private static FileInputStream borrowStream(AssetFileDescriptor descriptor) {
        return new FileInputStream(descriptor.getFileDescriptor());
    }

    private static long lengthInFile(AssetFileDescriptor descriptor) throws IOException {
        long fileBytes = descriptor.getParcelFileDescriptor().getStatSize();
        if (fileBytes < 0) {
            throw new IOException("the descriptor is closed, or is not of a file");
        }
        long rest = fileBytes - descriptor.getStartOffset();
        long declared = descriptor.getDeclaredLength();
        if (rest < Math.max(declared, 0)) {
            throw new EOFException("the descriptor names " + declared + " bytes from "
                + descriptor.getStartOffset() + ", but its file has " + fileBytes);
        }
        return declared < 0 ? rest : declared;
    }
}
