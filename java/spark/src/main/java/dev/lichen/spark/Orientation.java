package dev.lichen.spark;

import com.drew.imaging.ImageMetadataReader;
import com.drew.imaging.ImageProcessingException;
import com.drew.metadata.Directory;
import com.drew.metadata.exif.ExifIFD0Directory;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** How a camera says that its picture is to be turned. ImageIO gives the pixels as stored. */
final class Orientation {
    private static final int UPRIGHT = 1;

    final boolean transposes;
    private final boolean reversesColumns;
    private final boolean reversesRows;

    /** Takes EXIF's number. Any outside 2 to 8 changes nothing. */
    private Orientation(int code) {
        transposes = code >= 5 && code <= 8;
        reversesColumns = code == 2 || code == 3 || code == 7 || code == 8;
        reversesRows = code == 3 || code == 4 || code == 6 || code == 7;
    }

    static Orientation of(byte[] file) {
        try {
            Directory tags = ImageMetadataReader.readMetadata(new ByteArrayInputStream(file))
                                 .getFirstDirectoryOfType(ExifIFD0Directory.class);
            Integer code = tags == null ? null : tags.getInteger(ExifIFD0Directory.TAG_ORIENTATION);
            return new Orientation(code == null ? UPRIGHT : code);
        } catch (ImageProcessingException | IOException unreadable) {
            // Viewers show such a picture as it is stored, too.
            return new Orientation(UPRIGHT);
        }
    }

    /** Takes one number for each pixel, and the sides that they are stored with. */
    int[] turnUpright(int[] stored, int width, int height) {
        if (!transposes && !reversesColumns && !reversesRows) {
            return stored;
        }
        int[] upright = new int[stored.length];
        for (int y = 0; y < height; y++) {
            int row = reversesRows ? height - 1 - y : y;
            for (int x = 0; x < width; x++) {
                int column = reversesColumns ? width - 1 - x : x;
                int place = transposes ? column * height + row : row * width + column;
                upright[place] = stored[y * width + x];
            }
        }
        return upright;
    }
}
