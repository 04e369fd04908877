package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.Rational;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFEntry;
import dev.lichen.ImageSpec;
import dev.lichen.Tiling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** What a result's TIFF takes from its input's: where it lies, and how large its pixels are. */
final class CarriedTags {
    private static final int PIXEL_SCALE = 33550;
    private static final int TIE_POINTS = 33922;
    private static final int MATRIX = 34264;
    private static final int GEO_KEYS = 34735;
    private static final int GEO_NUMBERS = 34736;
    private static final int GEO_TEXT = 34737;
    private static final int GDAL_METADATA = 42112;
    private static final int RPC = 50844;
    private static final int RASTER_TYPE_KEY = 1025;
    private static final int PIXEL_IS_POINT = 2;
    private static final int[] UNCHANGED = {
        GEO_KEYS, GEO_NUMBERS, GEO_TEXT, TIFF.TAG_RESOLUTION_UNIT, TIFF.TAG_ORIENTATION};

    private final TiffTags tags;
    /** A result's pixel, in the input's: across, then down. The top left corner stays fixed. */
    private final double[] scale;
    private final List<Entry> entries = new ArrayList<>();

    CarriedTags(TiffPage input, Tiling tiling) {
        tags = input.tags;
        scale = new double[] {tiling.pixelWidth(), tiling.pixelHeight()};
    }

    List<Entry> forResult(ImageSpec input, ImageSpec result) {
        Arrays.stream(UNCHANGED)
            .mapToObj(tags::entry)
            .filter(Objects::nonNull)
            .forEach(entries::add);
        addPosition();
        addResolution(TIFF.TAG_X_RESOLUTION, scale[0]);
        addResolution(TIFF.TAG_Y_RESOLUTION, scale[1]);
        result.noData().ifPresent(value
            -> addText(TiffTags.GDAL_NO_DATA,
                Double.toString(value)
                    .replaceFirst("\\.0$", "")
                    .replace("NaN", "nan")
                    .replace("Infinity", "inf")));
        boolean keepsBands = input.bands() == result.bands() && input.type() == result.type();
        String stale = keepsBands ? "STATISTICS_" : "sample=";
        addText(GDAL_METADATA,
            tags.text(GDAL_METADATA).replaceAll("<Item [^>]*" + stale + "[^>]*>[^<]*</Item>", ""));
        String description = tags.text(TIFF.TAG_IMAGE_DESCRIPTION);
        if (description.startsWith("ImageJ=") && input.depth() == result.depth()) {
            // The display range and the density calibration were those of the input's values.
            addText(TIFF.TAG_IMAGE_DESCRIPTION,
                description.replaceAll("(?m)^(min|max|cf|c\\d|vunit)=.*\n?", ""));
        }
        return entries;
    }

    private void addPosition() {
        double[] pixelScale = tags.numbers(PIXEL_SCALE);
        double[] tiePoints = tags.numbers(TIE_POINTS);
        double[] matrix = tags.numbers(MATRIX);
        double[] rpc = tags.numbers(RPC);
        // Where coordinates count from: the first pixel's centre, or its corner.
        double origin = isPixelAPoint() ? 0.5 : 0;
        for (int axis = 0; axis < 2; axis++) {
            if (pixelScale.length > axis) {
                pixelScale[axis] *= scale[axis];
            }
            // A tie point is a pixel's x, y and z, and then the world's.
            for (int i = axis; i < tiePoints.length; i += 6) {
                tiePoints[i] = (tiePoints[i] + origin) / scale[axis] - origin;
            }
            for (int row = 0; row + 3 < matrix.length; row += 4) {
                matrix[row + 3] += matrix[row + axis] * origin * (scale[axis] - 1);
                matrix[row + axis] *= scale[axis];
            }
            // Offsets are at 2 and 3 and scales at 7 and 8, y first. They count from the centre.
            if (rpc.length > 8) {
                rpc[3 - axis] = (rpc[3 - axis] + 0.5) / scale[axis] - 0.5;
                rpc[8 - axis] /= scale[axis];
            }
        }
        addNumbers(PIXEL_SCALE, pixelScale);
        addNumbers(TIE_POINTS, tiePoints);
        addNumbers(MATRIX, matrix);
        addNumbers(RPC, rpc);
    }

    private boolean isPixelAPoint() {
        double[] keys = tags.numbers(GEO_KEYS);
        for (int i = 4; i + 3 < keys.length; i += 4) {
            if (keys[i] == RASTER_TYPE_KEY) {
                return keys[i + 3] == PIXEL_IS_POINT;
            }
        }
        return false;
    }

    private void addResolution(int tag, double pixelSize) {
        double resolution = Arrays.stream(tags.numbers(tag)).sum() / pixelSize;
        if (resolution > 0 && resolution < Integer.MAX_VALUE) {
            long denominator = (long) (Integer.MAX_VALUE / Math.max(1, resolution));
            Rational scaled = new Rational(Math.round(resolution * denominator), denominator);
            entries.add(
                pixelSize == 1 ? tags.entry(tag) : new TIFFEntry(tag, TIFF.TYPE_RATIONAL, scaled));
        }
    }

    private void addNumbers(int tag, double[] numbers) {
        if (numbers.length > 0) {
            entries.add(new TIFFEntry(tag, TIFF.TYPE_DOUBLE, numbers));
        }
    }

    private void addText(int tag, String text) {
        if (!text.isEmpty()) {
            entries.add(TiffTags.textEntry(tag, text));
        }
    }
}
