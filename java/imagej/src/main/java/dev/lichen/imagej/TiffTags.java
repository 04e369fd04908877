package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFEntry;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Reads a TIFF directory's values, whichever type and count they are stored with. */
final class TiffTags {
    static final int GDAL_NO_DATA = 42113;

    private final Directory directory;

    TiffTags(Directory directory) {
        this.directory = directory;
    }

    /** Null if there is none. */
    Entry entry(int tag) {
        return directory.getEntryById(tag);
    }

    /** None, if the tag is absent. A double holds any offset in a file exactly. */
    double[] numbers(int tag) {
        Object value = entry(tag) == null ? new double[0] : entry(tag).getValue();
        if (value instanceof Number) {
            return new double[] {((Number) value).doubleValue()};
        }
        double[] numbers = new double[Array.getLength(value)];
        Arrays.setAll(numbers, i -> ((Number) Array.get(value, i)).doubleValue());
        return numbers;
    }

    int integer(int tag, int defaultValue) {
        double[] numbers = numbers(tag);
        return numbers.length == 0 ? defaultValue : (int) numbers[0];
    }

    /** Empty, if the tag is absent. */
    String text(int tag) {
        Object value = entry(tag) == null ? null : entry(tag).getValue();
        return value instanceof String ? (String) value : "";
    }

    static Entry shortEntry(int tag, int value) {
        return new TIFFEntry(tag, TIFF.TYPE_SHORT, value);
    }

    /** The same value for each band. */
    static Entry shortsEntry(int tag, int value, int count) {
        int[] values = new int[count];
        Arrays.fill(values, value);
        return new TIFFEntry(tag, TIFF.TYPE_SHORT, values);
    }

    static Entry longEntry(int tag, long value) {
        return new TIFFEntry(tag, TIFF.TYPE_LONG, value);
    }

    static Entry textEntry(int tag, String value) {
        return new TIFFEntry(tag, TIFF.TYPE_ASCII, value);
    }
}
