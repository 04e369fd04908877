package dev.lichen.android;

import java.io.IOException;
import java.io.InputStream;

/** A part of a stream that may be unable to seek. Closing it leaves that open. */
final class Excerpt extends InputStream {
    private final InputStream whole;
    private long bytesLeft;

    /** A negative length takes all that follows the skipped bytes. */
    Excerpt(InputStream whole, long skipped, long length) throws IOException {
        this.whole = whole;
        bytesLeft = skipped;
        byte[] discarded = new byte[1 << 13];
        int count = 0;
        while (count >= 0) {
            count = read(discarded, 0, discarded.length);
        }
        bytesLeft = length < 0 ? Long.MAX_VALUE : length;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int most) throws IOException {
        if (bytesLeft <= 0) {
            return -1;
        }
        int count = whole.read(bytes, offset, (int) Math.min(most, bytesLeft));
        bytesLeft -= Math.max(count, 0);
        return count;
    }
}
