package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFWriter;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import dev.lichen.ElementType;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * One page of a TIFF, as a grid of blocks: its tiles, its strips, or some rows of an uncompressed
 * strip.
 *
 * <p>To read any part of a page, the TIFF library decodes every block above it. So each block is
 * handed to it as a small TIFF of its own.
 */
final class TiffPage {
    static final int BLACK_IS_ZERO = 1;
    static final int RGB = 2;
    static final int UNSIGNED = 1;
    static final int FLOATING = 3;

    private static final int UNCOMPRESSED = 1;
    private static final int JPEG = 7;
    /** None, LZW, JPEG, two names of Deflate, and PackBits. */
    private static final List<Integer> COMPRESSIONS = Arrays.asList(1, 5, 7, 8, 32946, 32773);
    private static final int YCBCR = 6;
    private static final int PLANAR = 2;
    private static final int SIGNED = 2;
    private static final int PIECE_BYTES = 1 << 20;

    final TiffTags tags;
    final int width;
    final int height;
    final int bands;
    final int blockWidth;
    final int blockHeight;
    /** All of them, or one if each band has blocks of its own. */
    final int blockBands;

    private final int bits;
    private final int sampleFormat;
    private final int compression;
    private final boolean isTiled;
    /** The rows of a tile or strip in the file, which may be several blocks. */
    private final int storedHeight;
    private final double[] offsets;
    private final double[] byteCounts;

    TiffPage(Directory directory) throws IOException {
        tags = new TiffTags(directory);
        width = tags.integer(TIFF.TAG_IMAGE_WIDTH, 0);
        height = tags.integer(TIFF.TAG_IMAGE_HEIGHT, 0);
        bands = tags.integer(TIFF.TAG_SAMPLES_PER_PIXEL, 1);
        bits = tags.integer(TIFF.TAG_BITS_PER_SAMPLE, 1);
        sampleFormat = tags.integer(TIFF.TAG_SAMPLE_FORMAT, UNSIGNED);
        compression = tags.integer(TIFF.TAG_COMPRESSION, UNCOMPRESSED);
        isTiled = tags.entry(TIFF.TAG_TILE_OFFSETS) != null;
        blockBands = tags.integer(TIFF.TAG_PLANAR_CONFIGURATION, 1) == PLANAR ? 1 : bands;
        blockWidth = isTiled ? tags.integer(TIFF.TAG_TILE_WIDTH, 0) : width;
        storedHeight = isTiled ? tags.integer(TIFF.TAG_TILE_HEIGTH, 0)
                               : Math.min(height, tags.integer(TIFF.TAG_ROWS_PER_STRIP, height));
        offsets = tags.numbers(isTiled ? TIFF.TAG_TILE_OFFSETS : TIFF.TAG_STRIP_OFFSETS);
        byteCounts = tags.numbers(isTiled ? TIFF.TAG_TILE_BYTE_COUNTS : TIFF.TAG_STRIP_BYTE_COUNTS);
        requireReadable();
        blockHeight = compression == UNCOMPRESSED && !isTiled ? pieceHeight() : storedHeight;
        if ((double) rowBytes() * blockHeight
            > Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16)) {
            throw new IOException("its strips or tiles take "
                + Messages.size((double) rowBytes() * blockHeight)
                + " each, which is too much for ImageJ's memory; save it with smaller ones");
        }
    }

    /** Signed and wide samples become floats. */
    ElementType type() {
        if (sampleFormat != UNSIGNED || bits > 16) {
            return ElementType.FLOAT32;
        }
        return bits == 8 ? ElementType.UINT8 : ElementType.UINT16;
    }

    boolean isLike(TiffPage other) {
        return width == other.width && height == other.height && bands == other.bands
            && type() == other.type();
    }

    /** The samples of the block that begins at x and y; or null, if a sparse file leaves it out. */
    float[] decode(ImageInputStream file, int x, int y, int firstBand) throws IOException {
        int index =
            (firstBand / blockBands * down() + y / storedHeight) * across() + x / blockWidth;
        if (byteCounts[index] == 0) {
            return null;
        }
        int rows = Math.min(blockHeight, height - y);
        long start = (long) offsets[index] + y % storedHeight * rowBytes();
        long length = compression == UNCOMPRESSED ? rows * rowBytes() : (long) byteCounts[index];
        if (length > Integer.MAX_VALUE || start + length > file.length()) {
            throw new IOException("it is cut short");
        }
        byte[] stored = new byte[(int) length];
        file.seek(start);
        file.readFully(stored);
        Raster raster = decode(asTiff(
            stored, isTiled && compression == JPEG ? blockHeight : rows, file.getByteOrder()));
        return samplesOf(raster, rows);
    }

    private float[] samplesOf(Raster raster, int rows) {
        float[] samples = new float[blockWidth * rows * blockBands];
        if (bits == 32 && sampleFormat == UNSIGNED) {
            int[] wide = raster.getPixels(0, 0, blockWidth, rows, (int[]) null);
            for (int i = 0; i < samples.length; i++) {
                samples[i] = Integer.toUnsignedLong(wide[i]);
            }
            return samples;
        }
        raster.getPixels(0, 0, blockWidth, rows, samples);
        if (sampleFormat == SIGNED && bits < 32) {
            for (int i = 0; i < samples.length; i++) {
                samples[i] = bits == 8 ? (byte) (int) samples[i] : (short) (int) samples[i];
            }
        }
        return samples;
    }

    private Raster decode(byte[] tiff) throws IOException {
        ImageReader reader = new TIFFImageReaderSpi().createReaderInstance(null);
        try (ImageInputStream stream = new ByteArrayImageInputStream(tiff)) {
            reader.setInput(stream);
            // A picture has its colours converted, as JPEG needs, but its floats clamped.
            return compression == JPEG ? reader.read(0).getRaster() : reader.readRaster(0, null);
        } finally {
            reader.dispose();
        }
    }

    private byte[] asTiff(byte[] stored, int rows, ByteOrder order) throws IOException {
        List<Entry> entries = new ArrayList<>();
        entries.add(TiffTags.longEntry(TIFF.TAG_IMAGE_WIDTH, blockWidth));
        entries.add(TiffTags.longEntry(TIFF.TAG_IMAGE_HEIGHT, rows));
        entries.add(TiffTags.shortEntry(TIFF.TAG_SAMPLES_PER_PIXEL, blockBands));
        entries.add(TiffTags.shortsEntry(TIFF.TAG_BITS_PER_SAMPLE, bits, blockBands));
        // Integers are decoded as unsigned, for which the library has every layout.
        entries.add(TiffTags.shortsEntry(
            TIFF.TAG_SAMPLE_FORMAT, sampleFormat == SIGNED ? UNSIGNED : sampleFormat, blockBands));
        entries.add(TiffTags.shortEntry(TIFF.TAG_COMPRESSION, compression));
        boolean isColourJpeg = compression == JPEG && blockBands == 3;
        entries.add(TiffTags.shortEntry(
            TIFF.TAG_PHOTOMETRIC_INTERPRETATION, isColourJpeg ? photometric() : BLACK_IS_ZERO));
        if (blockBands > 1 && !isColourJpeg) {
            entries.add(TiffTags.shortsEntry(TIFF.TAG_EXTRA_SAMPLES, 0, blockBands - 1));
        }
        for (int tag : new int[] {TIFF.TAG_PREDICTOR, TIFF.TAG_FILL_ORDER, TIFF.TAG_JPEG_TABLES}) {
            if (tags.entry(tag) != null && compression != UNCOMPRESSED) {
                entries.add(tags.entry(tag));
            }
        }
        entries.add(TiffTags.longEntry(TIFF.TAG_STRIP_OFFSETS, TiffOutput.SMALL_HEADER_BYTES));
        entries.add(TiffTags.longEntry(TIFF.TAG_STRIP_BYTE_COUNTS, stored.length));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream stream = new MemoryCacheImageOutputStream(bytes)) {
            stream.setByteOrder(order);
            TIFFWriter writer = new TIFFWriter();
            TiffOutput.writeHeader(writer, stream);
            stream.write(stored);
            TiffOutput.writeDirectories(writer, stream, Collections.singletonList(entries));
        }
        return bytes.toByteArray();
    }

    private void requireReadable() throws IOException {
        if (width < 1 || height < 1 || bands < 1 || blockWidth < 1 || storedHeight < 1
            || Math.min(offsets.length, byteCounts.length)
                < (double) across() * down() * (bands / blockBands)) {
            throw new IOException("its directory is damaged");
        }
        if (!COMPRESSIONS.contains(compression)) {
            throw new IOException("its compression is number " + compression
                + ", and only LZW, Deflate, PackBits and JPEG are read; the lichen command reads "
                + "more");
        }
        if (!Arrays.asList(8, 16, 32).contains(bits) && !(bits == 64 && sampleFormat == FLOATING)
            || sampleFormat > FLOATING) {
            throw new IOException("its samples have " + bits + " bits in format " + sampleFormat
                + ", and only integers of 8, 16 or 32 bits and floats are read");
        }
        if (photometric() == YCBCR && compression != JPEG) {
            throw new IOException("it is YCbCr without JPEG compression, which is not read");
        }
    }

    private int photometric() {
        return tags.integer(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, BLACK_IS_ZERO);
    }

    /** A piece lies within one strip. */
    private int pieceHeight() {
        int rows = (int) Math.max(1, Math.min(storedHeight, PIECE_BYTES / rowBytes()));
        while (storedHeight < height && storedHeight % rows != 0) {
            rows--;
        }
        return rows;
    }

    private long rowBytes() {
        return (long) blockWidth * blockBands * (bits / 8);
    }

    private int across() {
        return (width - 1) / blockWidth + 1;
    }

    private int down() {
        return (height - 1) / storedHeight + 1;
    }
}
