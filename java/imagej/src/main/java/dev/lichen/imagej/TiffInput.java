package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.CompoundDirectory;
import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import dev.lichen.ElementType;
import dev.lichen.ImageSource;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import dev.lichen.Region;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.stream.FileImageInputStream;
import javax.imageio.stream.ImageInputStream;

/** A TIFF that is read a block at a time. It keeps the blocks that were last used. */
final class TiffInput implements AutoCloseable {
    private static final int OVERVIEW_OR_MASK = 1 | 4;
    private static final Pattern HAS_OTHER_AXES =
        Pattern.compile("(?m)^(channels|frames)=(?!1$)|Size[CT]=\"(?!1\")");
    private static final Pattern IMAGEJ_COUNT = Pattern.compile("(?m)^images=(\\d{1,9})$");

    private final Path path;
    private final ImageInputStream file;
    private final List<TiffPage> pages = new ArrayList<>();
    private final ImageSpec spec;
    private final Map<List<Integer>, Pixels> blocks = new LinkedHashMap<>(16, 0.75f, true);
    private final long mostKeptBytes = Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);
    private long keptBytes;

    TiffInput(Path path, boolean asFloats) throws IOException {
        this.path = path;
        file = new FileImageInputStream(path.toFile());
        try {
            readPages();
            spec = specOf(asFloats);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw unreadable(failure);
        }
    }

    TiffPage firstPage() {
        return pages.get(0);
    }

    /** The pages are one stack; but in a hyperstack, each is an image of its own. */
    int imageCount() {
        return pages.size() / spec.depth();
    }

    ImageSource image(int number) {
        return new ImageSource() {
            @Override
            public ImageSpec spec() {
                return spec;
            }

            @Override
            public void read(Region region, Pixels tile) throws IOException {
                for (int z = 0; z < region.depth(); z++) {
                    readSlice(number + region.z() + z, region, tile, z);
                }
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void readPages() throws IOException {
        CompoundDirectory directories = (CompoundDirectory) new TIFFReader().read(file);
        for (int i = 0; i < directories.directoryCount(); i++) {
            Directory directory = directories.getDirectory(i);
            if ((new TiffTags(directory).integer(TIFF.TAG_SUBFILE_TYPE, 0) & OVERVIEW_OR_MASK)
                != 0) {
                continue;
            }
            TiffPage page = new TiffPage(directory);
            pages.add(page);
            if (!page.isLike(firstPage())) {
                throw new IOException(
                    "page " + (i + 1) + " differs from the first in size or type");
            }
        }
        if (pages.isEmpty()) {
            throw new IOException("it has no image, or is cut short");
        }
        Matcher count = IMAGEJ_COUNT.matcher(description());
        if (count.find() && Integer.parseInt(count.group(1)) > pages.size()) {
            throw new IOException("it lists " + pages.size() + " of its " + count.group(1)
                + " images: it is cut short, or is an ImageJ stack of over 4 GB, "
                + "which the lichen command reads");
        }
    }

    private String description() {
        return firstPage().tags.text(TIFF.TAG_IMAGE_DESCRIPTION);
    }

    private ImageSpec specOf(boolean asFloats) {
        TiffPage page = firstPage();
        ImageSpec plain =
            ImageSpec.of(asFloats ? ElementType.FLOAT32 : page.type(), page.width, page.height)
                .withBands(page.bands)
                .withDepth(HAS_OTHER_AXES.matcher(description()).find() ? 1 : pages.size());
        String noData = page.tags.text(TiffTags.GDAL_NO_DATA).trim().toLowerCase(Locale.ROOT);
        if (noData.isEmpty()) {
            return plain;
        }
        double value = Tables.number(
            "the no-data value", noData.replace("nan", "NaN").replace("inf", "Infinity"));
        return plain.withNoData(plain.type() == ElementType.FLOAT32 ? (float) value : value);
    }

    private void readSlice(int number, Region region, Pixels tile, int z) throws IOException {
        TiffPage page = pages.get(number);
        int right = region.x() + region.width();
        int bottom = region.y() + region.height();
        for (int y = region.y() / page.blockHeight * page.blockHeight; y < bottom;
            y += page.blockHeight) {
            for (int x = region.x() / page.blockWidth * page.blockWidth; x < right;
                x += page.blockWidth) {
                int left = Math.max(x, region.x());
                int count = Math.min(x + page.blockWidth, right) - left;
                for (int band = 0; band < page.bands; band++) {
                    int within = band % page.blockBands;
                    Band source = Band.of(block(number, x, y, band - within), 0, within);
                    Band target = Band.of(tile, z, band);
                    for (int row = Math.max(y, region.y());
                        row < Math.min(y + page.blockHeight, bottom); row++) {
                        int to = (row - region.y()) * region.width() + left - region.x();
                        source.copy((row - y) * page.blockWidth + left - x, target, to, count);
                    }
                }
            }
        }
    }

    private Pixels block(int number, int x, int y, int firstBand) throws IOException {
        List<Integer> key = Arrays.asList(number, x, y, firstBand);
        Pixels block = blocks.get(key);
        if (block == null) {
            block = decode(pages.get(number), x, y, firstBand);
            keptBytes += block.spec().byteCount();
            for (Iterator<Pixels> oldest = blocks.values().iterator();
                keptBytes > mostKeptBytes && oldest.hasNext(); oldest.remove()) {
                keptBytes -= oldest.next().spec().byteCount();
            }
            blocks.put(key, block);
        }
        return block;
    }

    private Pixels decode(TiffPage page, int x, int y, int firstBand) throws IOException {
        int rows = Math.min(page.blockHeight, page.height - y);
        Pixels block = Pixels.allocate(
            ImageSpec.of(page.type(), page.blockWidth, rows).withBands(page.blockBands));
        float[] samples;
        try {
            samples = page.decode(file, x, y, firstBand);
        } catch (IOException | RuntimeException failure) {
            throw unreadable(failure);
        }
        if (samples == null) {
            samples = new float[page.blockWidth * rows * page.blockBands];
            Arrays.fill(samples, (float) spec.noData().orElse(0));
        }
        Band.of(samples).copy(0, Band.of(block.slice(0)), 0, samples.length);
        return block;
    }

    private IOException unreadable(Exception failure) {
        String cause = failure instanceof EOFException ? "it is cut short or damaged"
                                                       : Messages.describe(failure);
        return new IOException(path + " cannot be read as a TIFF: " + cause, failure);
    }
}
