package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFEntry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFWriter;
import dev.lichen.ElementType;
import dev.lichen.ImageSink;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import dev.lichen.Region;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.stream.FileImageOutputStream;
import javax.imageio.stream.ImageOutputStream;

/**
 * A TIFF that is written as results arrive: in Deflate tiles, or in the uncompressed strips that
 * ImageJ reads. The TIFF library writes the directories; its image writer would pull all the pixels
 * into one strip.
 */
final class TiffOutput implements AutoCloseable {
    static final int SMALL_HEADER_BYTES = 8;

    private static final int TILE_SIDE = 256;
    private static final int STRIP_BYTES = 1 << 18;
    private static final int UNCOMPRESSED = 1;
    private static final int DEFLATE = 8;
    /** Leaves room under 4 GB for directories, and for tiles that Deflate makes larger. */
    private static final double MOST_SMALL_BYTES = 4e9;

    private final ImageSpec spec;
    private final boolean compresses;
    private final int blockWidth;
    private final int blockHeight;
    private final int pixelBytes;
    /** By page, then by block. */
    private final long[][] offsets;
    private final long[][] byteCounts;
    private final TIFFWriter writer;
    private final ImageOutputStream file;
    private final long firstOffset;
    private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);

    /** It holds so many images like {@code spec}, one after the other. */
    TiffOutput(Path path, ImageSpec spec, int images, boolean compresses) throws IOException {
        this.spec = spec;
        this.compresses = compresses;
        pixelBytes = spec.bands() * spec.type().bytes();
        blockWidth = compresses ? TILE_SIDE : spec.width();
        blockHeight = compresses ? TILE_SIDE : (int) Math.max(1, STRIP_BYTES / rowBytes());
        int blocks = Math.multiplyExact(across(), (spec.height() - 1) / blockHeight + 1);
        offsets = new long[images * spec.depth()][blocks];
        byteCounts = new long[offsets.length][blocks];
        double bytes = (double) offsets.length * blocks * blockWidth
            * Math.min(blockHeight, compresses ? TILE_SIDE : spec.height()) * pixelBytes;
        writer = new TIFFWriter(bytes > MOST_SMALL_BYTES ? Long.BYTES : Integer.BYTES);
        file = new FileImageOutputStream(path.toFile());
        file.setByteOrder(ByteOrder.LITTLE_ENDIAN);
        firstOffset = 2L * writer.offsetSize();
        file.seek(firstOffset);
    }

    ImageSink image(int number) {
        return new ImageSink() {
            @Override
            public void write(Region region, Pixels tile) throws IOException {
                for (int z = 0; z < region.depth(); z++) {
                    int page = number * spec.depth() + region.z() + z;
                    if (compresses) {
                        writeTiles(page, region, tile.slice(z));
                    } else {
                        writeRows(page, region, tile.slice(z));
                    }
                }
            }

            @Override
            public int blockWidth() {
                return compresses ? TILE_SIDE : 1;
            }

            @Override
            public int blockHeight() {
                return blockWidth();
            }
        };
    }

    /** Writes the directories. The first page gets the tags. */
    void finish(List<Entry> tags) throws IOException {
        List<List<Entry>> directories = new ArrayList<>();
        for (int page = 0; page < offsets.length; page++) {
            directories.add(directoryOf(page));
        }
        directories.get(0).addAll(tags);
        file.seek(0);
        writeHeader(writer, file);
        file.seek(file.length());
        writeDirectories(writer, file, directories);
    }

    @Override
    public void close() throws IOException {
        deflater.end();
        file.close();
    }

    static void writeHeader(TIFFWriter writer, ImageOutputStream stream) throws IOException {
        writer.writeTIFFHeader(stream);
        writer.writeOffset(stream, 0);
    }

    /** Writes them at the stream's position, and has the header point to the first. */
    static void writeDirectories(TIFFWriter writer, ImageOutputStream stream,
        List<List<Entry>> directories) throws IOException {
        long link = writer.offsetSize();
        for (List<Entry> entries : directories) {
            if (stream.getStreamPosition() % 2 != 0) {
                stream.write(0);
            }
            long offset = writer.writeIFD(entries, stream);
            long end = stream.getStreamPosition();
            stream.seek(link);
            writer.writeOffset(stream, offset);
            stream.seek(end);
            writer.writeOffset(stream, 0);
            link = end;
        }
    }

    private void writeRows(int page, Region region, Object samples) throws IOException {
        ByteBuffer row =
            ByteBuffer.allocate(region.width() * pixelBytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int y = 0; y < region.height(); y++) {
            put(samples, y * region.width(), region.width(), row, 0);
            file.seek(rowOffset(page, region.y() + y) + (long) region.x() * pixelBytes);
            file.write(row.array());
        }
    }

    private void writeTiles(int page, Region region, Object samples) throws IOException {
        ByteBuffer tile =
            ByteBuffer.allocate(TILE_SIDE * TILE_SIDE * pixelBytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int top = 0; top < region.height(); top += TILE_SIDE) {
            for (int left = 0; left < region.width(); left += TILE_SIDE) {
                Arrays.fill(tile.array(), (byte) 0);
                int count = Math.min(TILE_SIDE, region.width() - left);
                for (int y = 0; y < Math.min(TILE_SIDE, region.height() - top); y++) {
                    put(samples, (top + y) * region.width() + left, count, tile, y * TILE_SIDE);
                }
                int block =
                    (region.y() + top) / TILE_SIDE * across() + (region.x() + left) / TILE_SIDE;
                byte[] compressed = deflate(tile.array());
                offsets[page][block] = file.getStreamPosition();
                byteCounts[page][block] = compressed.length;
                file.write(compressed);
            }
        }
    }

    /** Positions and the count are in pixels. */
    private void put(Object samples, int from, int count, ByteBuffer target, int to) {
        int bands = spec.bands();
        ByteBuffer place = ByteBuffer.wrap(target.array(), to * pixelBytes, count * pixelBytes)
                               .order(target.order());
        if (samples instanceof byte[]) {
            place.put((byte[]) samples, from * bands, count * bands);
        } else if (samples instanceof short[]) {
            place.asShortBuffer().put((short[]) samples, from * bands, count * bands);
        } else {
            place.asFloatBuffer().put((float[]) samples, from * bands, count * bands);
        }
    }

    private byte[] deflate(byte[] tile) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream(tile.length);
        deflater.reset();
        try (OutputStream stream = new DeflaterOutputStream(compressed, deflater, 1 << 16)) {
            stream.write(tile);
        }
        return compressed.toByteArray();
    }

    private List<Entry> directoryOf(int page) {
        int bands = spec.bands();
        boolean isRgb = bands == 3 && spec.type() == ElementType.UINT8;
        List<Entry> entries = new ArrayList<>();
        entries.add(TiffTags.longEntry(TIFF.TAG_IMAGE_WIDTH, spec.width()));
        entries.add(TiffTags.longEntry(TIFF.TAG_IMAGE_HEIGHT, spec.height()));
        entries.add(TiffTags.shortEntry(TIFF.TAG_SAMPLES_PER_PIXEL, bands));
        entries.add(TiffTags.shortsEntry(TIFF.TAG_BITS_PER_SAMPLE, 8 * spec.type().bytes(), bands));
        entries.add(TiffTags.shortsEntry(TIFF.TAG_SAMPLE_FORMAT,
            spec.type() == ElementType.FLOAT32 ? TiffPage.FLOATING : TiffPage.UNSIGNED, bands));
        entries.add(TiffTags.shortEntry(
            TIFF.TAG_PHOTOMETRIC_INTERPRETATION, isRgb ? TiffPage.RGB : TiffPage.BLACK_IS_ZERO));
        entries.add(TiffTags.shortEntry(TIFF.TAG_COMPRESSION, compresses ? DEFLATE : UNCOMPRESSED));
        if (bands > 1 && !isRgb) {
            entries.add(TiffTags.shortsEntry(TIFF.TAG_EXTRA_SAMPLES, 0, bands - 1));
        }
        if (compresses) {
            entries.add(TiffTags.longEntry(TIFF.TAG_TILE_WIDTH, TILE_SIDE));
            entries.add(TiffTags.longEntry(TIFF.TAG_TILE_HEIGTH, TILE_SIDE));
        } else {
            entries.add(TiffTags.longEntry(TIFF.TAG_ROWS_PER_STRIP, blockHeight));
            Arrays.setAll(offsets[page], strip -> rowOffset(page, strip * blockHeight));
            Arrays.setAll(byteCounts[page],
                strip -> Math.min(blockHeight, spec.height() - strip * blockHeight) * rowBytes());
        }
        short type = writer.offsetSize() == Long.BYTES ? TIFF.TYPE_LONG8 : TIFF.TYPE_LONG;
        entries.add(new TIFFEntry(
            compresses ? TIFF.TAG_TILE_OFFSETS : TIFF.TAG_STRIP_OFFSETS, type, offsets[page]));
        entries.add(
            new TIFFEntry(compresses ? TIFF.TAG_TILE_BYTE_COUNTS : TIFF.TAG_STRIP_BYTE_COUNTS, type,
                byteCounts[page]));
        return entries;
    }

    private long rowOffset(int page, int y) {
        return firstOffset + ((long) page * spec.height() + y) * rowBytes();
    }

    private long rowBytes() {
        return (long) spec.width() * pixelBytes;
    }

    private int across() {
        return (spec.width() - 1) / blockWidth + 1;
    }
}
